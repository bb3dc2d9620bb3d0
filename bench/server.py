"""The MCP server beside minimal servers on the official Rust, Go and TypeScript SDKs.

The peers have one tool, which returns the very JSON that wendy_status does."""

import json
import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from doors import Http
from harness import (
    BIN,
    ROOT,
    Argv,
    Row,
    Stdio,
    agent_pid,
    call_line,
    cpu_seconds,
    duration,
    median_seconds,
    reins,
    request_line,
    rss_mib,
    scratch_home,
    serve,
    timed,
)

PEERS = ROOT / "build/tools/peers"
SERVERS: dict[str, Argv] = {
    "reins": [BIN / "reins", "mcp", "serve"],
    "Rust": [PEERS / "rust/target/release/peer"],
    "Go": [ROOT / "build/tools/go/server"],
    "TypeScript": ["node", PEERS / "typescript/server.js"],
}
LIST = request_line("tools/list", {})
STATUS = call_line("wendy_status")
APP_PORT = 9000


def beside(figures: dict[str, float], show: Callable[[float], str]) -> tuple[str, str]:
    peers = [f"{name} {show(figure)}" for name, figure in figures.items() if name != "reins"]
    return show(figures["reins"]), ", ".join(peers)


def mib(figure: float) -> str:
    return f"{figure:.1f} MiB"


def in_turns(work: dict[str, Callable[[], object]], rounds: int, each: int) -> dict[str, float]:
    """Median times, taken in alternation so that a noisy moment hits all alike."""
    samples: dict[str, list[float]] = {name: [] for name in work}
    for _ in range(rounds):
        for name, one in work.items():
            samples[name] += [timed(one) for _ in range(each)]
    return {name: statistics.median(times) for name, times in samples.items()}


def start_up() -> list[Row]:
    times: dict[str, list[float]] = {name: [] for name in SERVERS}
    memory = {}
    for _ in range(30):
        for name, argv in SERVERS.items():
            start = time.perf_counter()
            with Stdio(argv) as server:
                server.exchange(LIST)
                times[name].append(time.perf_counter() - start)
                memory[name] = rss_mib(server.process.pid)
    spawn = {name: statistics.median(samples) for name, samples in times.items()}
    fast = spawn["reins"] <= min(spawn["Go"] / 2, spawn["TypeScript"] / 30)
    return [
        Row("spawn to first `tools/list`", *beside(spawn, duration), "½ Go, 1/30 TypeScript", fast),
        Row("RSS then", *beside(memory, mib), "½ Go", memory["reins"] <= memory["Go"] / 2),
    ]


def local_call() -> list[Row]:
    servers = {name: Stdio(argv) for name, argv in SERVERS.items()}
    servers["pipe echo"] = Stdio(["cat"], initialize=False)
    work: dict[str, Callable[[], object]] = {
        name: partial(server.exchange, STATUS) for name, server in servers.items()
    }
    in_turns(work, 1, 5000)
    before = {name: cpu_seconds(servers[name].process.pid) for name in SERVERS}
    latency = in_turns(work, 40, 500)
    cpu = {
        name: (cpu_seconds(servers[name].process.pid) - before[name]) / 20000 for name in SERVERS
    }
    size = len(
        json.dumps(json.loads(servers["reins"].exchange(LIST))["result"], separators=(",", ":"))
    )
    for server in servers.values():
        server.close()
    quick = latency["reins"] <= 1.2 * latency["pipe echo"]
    lean = cpu["reins"] <= min(figure for name, figure in cpu.items() if name != "reins") / 2
    return [
        Row("local tool call", *beside(latency, duration), "1.2× the echo", quick),
        Row("CPU per call", *beside(cpu, duration), "½ the best SDK", lean),
        Row("core `tools/list`", f"{size} bytes", "", "8 KB", size <= 8000),
    ]


def start_sleeper(project: Path) -> str:
    """Starts an app that only sleeps, and returns the path of its network namespace."""
    project.mkdir()
    shutil.copy("/bin/busybox", project)
    command = ["/busybox", "sleep", f"{os.getpid()}d"]
    (project / "Dockerfile").write_text(
        f"FROM scratch\nCOPY busybox /\nCMD {json.dumps(command)}\n"
    )
    manifest = {"appId": "peer", "entitlements": [{"type": "mcp", "port": APP_PORT}]}
    (project / "wendy.json").write_text(json.dumps(manifest))
    reins("run", project)
    pid = subprocess.check_output(["pgrep", "-xf", " ".join(command)], text=True)
    return f"/proc/{pid.strip()}/ns/net"


def sleeps_per_call(work: Callable[[], object], pids: list[int]) -> float:
    def so_far() -> int:
        threads = (path for pid in pids for path in Path(f"/proc/{pid}/task").glob("*/status"))
        return sum(
            int(path.read_text().split("\nvoluntary_ctxt_switches:")[1].split()[0])
            for path in threads
        )

    before = so_far()
    median_seconds(work, 499)
    return (so_far() - before) / 500


def through_the_agent(folder: Path) -> list[Row]:
    """One TypeScript server runs in a sleeping app's network, and its twin runs in ours."""
    inside = ["nsenter", f"--net={start_sleeper(folder / 'project')}"]
    twins = [
        subprocess.Popen([*place, *SERVERS["TypeScript"], str(APP_PORT)]) for place in (inside, [])
    ]
    try:
        with serve() as server:
            while b"peer__" not in server.exchange(LIST):
                time.sleep(0.1)
            direct = Http(APP_PORT)
            relayed = call_line("peer__wendy_status")
            assert b"isError" not in server.exchange(relayed)
            work: dict[str, Callable[[], object]] = {
                "direct": partial(direct.exchange, STATUS),
                "relayed": partial(server.exchange, relayed),
            }
            in_turns(work, 15, 200)
            times = in_turns(work, 20, 200)
            sleeps = sleeps_per_call(work["relayed"], [server.process.pid, agent_pid()])
    finally:
        for twin in twins:
            twin.terminate()
            twin.wait()
    added = times["relayed"] - times["direct"]
    return [
        Row(
            "call through the agent to an app",
            f"{duration(times['relayed'])}, adding {duration(max(added, 0))}",
            f"direct HTTP call {duration(times['direct'])}",
            "adds under ½",
            added < times["direct"] / 2,
        ),
        Row("threads of reins and the agent that sleep and wake in it", f"{sleeps:.0f}"),
    ]


def idle_agent() -> list[Row]:
    reins("run", ROOT / "examples/hello")
    pid = agent_pid()
    time.sleep(2)
    before = cpu_seconds(pid)
    time.sleep(5)
    busy = cpu_seconds(pid) - before
    figure = f"{mib(rss_mib(pid))}, {duration(busy)} of CPU in 5 s"
    return [
        Row(
            "idle agent with one app",
            figure,
            "",
            "12 MiB, no polling",
            rss_mib(pid) <= 12 and busy < 1e-3,
        )
    ]


def run() -> list[Row]:
    with scratch_home() as folder:
        os.environ["PEER_STATUS"] = json.dumps(reins("status"))
        rows = start_up() + local_call() + idle_agent()
        return rows + through_the_agent(folder)
