"""reins-robot in front of a bare reins-sim: planning, stopping and pictures."""

import contextlib
import http.client
import json
import random
import statistics
import subprocess
import threading
import time
from collections.abc import Iterator

from harness import BIN, ROOT, Json, Row, duration, median_seconds, rss_mib, running, timed

REVISION = "2026-07-28"
META = {
    "io.modelcontextprotocol/protocolVersion": REVISION,
    "io.modelcontextprotocol/clientCapabilities": {},
}
STOP_GOAL = 0.011


class Client:
    def __init__(self) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1:8090")

    def begin(self, tool: str, /, **arguments: object) -> None:
        params = {"name": tool, "arguments": arguments, "_meta": META}
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        headers = {
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": REVISION,
            "Mcp-Method": "tools/call",
            "Mcp-Name": tool,
        }
        self._connection.request("POST", "/mcp", body.encode(), headers)

    def finish(self) -> Json:
        result: Json = json.loads(self._connection.getresponse().read())["result"]
        assert not result.get("isError"), result
        payload: Json = result.get("structuredContent", result)
        return payload

    def call(self, tool: str, /, **arguments: object) -> Json:
        self.begin(tool, **arguments)
        return self.finish()


@contextlib.contextmanager
def robot(kind: str, robot_class: str) -> Iterator[tuple["subprocess.Popen[bytes]", float]]:
    """Gives reins-robot, and the seconds from its start to its first measurement."""
    with running([BIN / "reins-sim", kind]) as sim:
        assert sim.stdout and sim.stdout.readline()
        began = time.perf_counter()
        with running([BIN / "reins-robot", "serve", "--simulated", robot_class]) as server:
            while True:
                with contextlib.suppress(ConnectionRefusedError):
                    Client().call("get_pose")
                    break
                time.sleep(0.001)
            yield server, time.perf_counter() - began


@contextlib.contextmanager
def load() -> Iterator[None]:
    """Another client that asks for pictures without a pause."""
    done = threading.Event()

    def look() -> None:
        client = Client()
        while not done.is_set():
            client.call("get_view")

    thread = threading.Thread(target=look)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def spread(samples: list[float]) -> str:
    return f"median {duration(statistics.median(samples))}, worst {duration(max(samples))}"


def stopping(name: str, server: "subprocess.Popen[bytes]", topic: Json, move: Json) -> list[Row]:
    """Times stops up to the moment that another ROS node receives the command."""
    mover, stopper = Client(), Client()
    with running([ROOT / "build/tests/bin/fixture_ros_tool", "jazzy"]) as listener:

        def heard_at() -> float:
            assert listener.stdin and listener.stdout
            listener.stdin.write(json.dumps({"do": "listen", **topic}).encode() + b"\n")
            listener.stdin.flush()
            return float(json.loads(listener.stdout.readline())["value"]) / 1e6

        def set_off() -> float:
            mover.begin(move["tool"], **move["arguments"])
            time.sleep(0.4)
            heard_at()
            return time.monotonic()

        commands, rests = [], []
        heard_at()
        with load():
            for _ in range(15):
                began = set_off()
                rests.append(timed(lambda: stopper.call("halt")))
                commands.append(heard_at() - began)
                assert mover.finish()["status"] == "cancelled"
        began = set_off()
        server.kill()
        time.sleep(1.5)
        guarded = heard_at() - began
    assert min(*commands, guarded) > 0
    goal, met = duration(STOP_GOAL), max(commands) <= STOP_GOAL
    return [
        Row(f"{name}: stop request to stop command, under load", spread(commands), "", goal, met),
        Row(f"{name}: stop request to measured rest", spread(rests)),
        Row(f"{name}: reins-robot killed to the guardian's stop command", duration(guarded)),
    ]


def measure(
    name: str, kind: str, tool: str, goals: list[Json], topic: Json, far: Json
) -> list[Row]:
    with robot(kind, name) as (server, started):
        client, plans = Client(), []
        for goal in goals:
            began = time.perf_counter()
            client.call(tool, dry_run=True, **goal)
            plans.append(time.perf_counter() - began)
        view = median_seconds(lambda: client.call("get_view"), 5)
        return [
            Row(f"{name}: reins-robot's start to its first pose", duration(started)),
            Row(f"{name}: plan and check, {len(goals)} seeded goals", spread(plans)),
            Row(f"{name}: get_view", duration(view)),
            Row(f"{name}: reins-robot's RSS", f"{rss_mib(server.pid):.0f} MiB"),
            *stopping(name, server, topic, {"tool": tool, "arguments": far}),
        ]


def run() -> list[Row]:
    uniform = random.Random(1).uniform
    poses: list[Json] = [
        {"x": uniform(0.3, 0.55) * side, "y": uniform(-0.3, 0.3), "z": uniform(0.3, 0.5)}
        for side in (1, -1) * 25
    ]
    places: list[Json] = [{"x": uniform(-4.4, -2.6), "y": uniform(-2.6, -0.6)} for _ in range(50)]
    event = {"name": "/trajectory_execution_event", "type": "std_msgs/msg/String"}
    twist = {"name": "/cmd_vel", "type": "geometry_msgs/msg/TwistStamped"}
    behind = {"x": -0.4, "y": -0.2, "z": 0.4, "speed": 0.1}
    return [
        *measure("arm", "manipulator", "move_to_pose", poses, event, behind),
        *measure("base", "nav2", "navigate_to", places, twist, {"x": 4, "y": 0}),
    ]
