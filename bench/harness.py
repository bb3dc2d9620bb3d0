"""What the benchmarks share. Each module beside this one has `run() -> list[Row]`."""

import contextlib
import importlib
import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
BIN = ROOT / "build" / "bin"
Json = dict[str, Any]
Argv = Sequence[str | Path]


@dataclass
class Row:
    work: str
    ours: str
    peer: str = ""
    goal: str = ""
    met: bool | None = None


def duration(seconds: float) -> str:
    if seconds < 0.9995e-3:
        return f"{seconds * 1e6:.3g} µs"
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    """The median time of `work`, after one run that is not counted."""
    work()
    return statistics.median(timed(work) for _ in range(repeats))


def rss_mib(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("VmRSS:")[1].split()[0]) / 1024


def cpu_seconds(pid: int) -> float:
    """All of a process's threads, to the nanosecond. The id is as clock_getcpuclockid makes it."""
    return time.clock_gettime(~pid << 3 | 2)


def request_line(method: str, params: Json) -> bytes:
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return json.dumps(message).encode() + b"\n"


def call_line(tool: str, /, **arguments: object) -> bytes:
    return request_line("tools/call", {"name": tool, "arguments": arguments})


INITIALIZE = request_line(
    "initialize",
    {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "bench", "version": "1"},
    },
)
INITIALIZED = b'{"jsonrpc":"2.0","method":"notifications/initialized"}\n'


class Stdio:
    """A server on stdio, driven one request at a time with as little work as can be."""

    def __init__(self, argv: Argv, initialize: bool = True) -> None:
        self.process = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdin and self.process.stdout
        self._input = self.process.stdin.fileno()
        self._read_line = self.process.stdout.readline
        if initialize:
            self.exchange(INITIALIZE)
            os.write(self._input, INITIALIZED)

    def exchange(self, line: bytes) -> bytes:
        """Sends a request and returns the next line that is no notification."""
        os.write(self._input, line)
        while b'"notifications/' in (answer := self._read_line())[:48]:
            pass
        return answer

    def call(self, tool: str, /, **arguments: object) -> Json:
        result: Json = json.loads(self.exchange(call_line(tool, **arguments)))["result"]
        assert not result.get("isError"), result
        payload: Json = result.get("structuredContent", result)
        return payload

    def tool_names(self) -> set[str]:
        listing = json.loads(self.exchange(request_line("tools/list", {})))["result"]
        return {tool["name"] for tool in listing["tools"]}

    def __enter__(self) -> "Stdio":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self.process:
            self.process.terminate()


@contextlib.contextmanager
def running(argv: Argv) -> Iterator["subprocess.Popen[bytes]"]:
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.terminate()


def serve() -> Stdio:
    return Stdio([BIN / "reins", "mcp", "serve"])


def reins(*words: str | Path) -> Json:
    """The structured result of a CLI command."""
    done = subprocess.run([BIN / "reins", "--json", *words], capture_output=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    payload: Json = json.loads(done.stdout)
    return payload


def test_support(name: str) -> Any:
    """A module of tests/e2e/support."""
    sys.path.append(str(ROOT / "tests/e2e"))
    return importlib.import_module(f"support.{name}")


def agent_pid() -> int:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(f"{os.environ['REINS_HOME']}/run/agent.sock")
        return connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED)


@contextlib.contextmanager
def scratch_home() -> Iterator[Path]:
    """Points $REINS_HOME into a new folder, and afterwards removes its apps and its agent."""
    with tempfile.TemporaryDirectory(prefix="reins-bench-") as folder:
        os.environ["REINS_HOME"] = f"{folder}/home"
        try:
            yield Path(folder)
        finally:
            for app in reins("call", "container_list")["containers"]:
                reins("call", "container_delete", f"app_name={app['app_name']}")
            subprocess.run([BIN / "reins-agent", "stop"], check=True)
