"""reins-robot in front of each stand-in autopilot: starting, stopping, accuracy and pictures."""

import contextlib
import importlib.util
import json
import math
import random
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from harness import BIN, Json, Row, cpu_seconds, duration, median_seconds, rss_mib, running

from robot import STOP_GOAL, Client, load, spread

LINKS = {"px4": "udpin://127.0.0.1:14540", "ardupilot": "tcpout://127.0.0.1:5760"}


def ask_sim(request: Json) -> Json:
    with socket.socket(socket.AF_UNIX) as control:
        control.connect("\0reins-sim")
        control.sendall(json.dumps(request).encode() + b"\n")
        reply: Json = json.loads(control.recv(4096))
    return reply


def truth() -> Json:
    return ask_sim({"truth": True})


def mavsdk_server() -> Path:
    spec = importlib.util.find_spec("mavsdk_grpc")
    assert spec and spec.origin
    return Path(spec.origin).parent / "bin" / "mavsdk_server"


@contextlib.contextmanager
def drone(kind: str, grpc: bool, speed: int) -> Iterator[tuple["subprocess.Popen[bytes]", float]]:
    """Gives reins-robot, and the seconds from its start to its first position."""
    with contextlib.ExitStack() as stack:
        sim = stack.enter_context(running([BIN / "reins-sim", kind, "--speed", str(speed)]))
        assert sim.stdout and sim.stdout.readline()
        if grpc:
            argv = [str(mavsdk_server()), "-p", "50051", LINKS[kind]]
            quiet = subprocess.DEVNULL
            stack.callback(
                stack.enter_context(subprocess.Popen(argv, stdout=quiet, stderr=quiet)).kill
            )
        link = "grpc://127.0.0.1:50051" if grpc else LINKS[kind]
        began = time.perf_counter()
        server = stack.enter_context(
            running([BIN / "reins-robot", "serve", "--simulated", "drone", "--link", link])
        )
        while True:
            with contextlib.suppress(ConnectionRefusedError):
                Client().call("get_flight_state")
                break
            time.sleep(0.001)
        yield server, time.perf_counter() - began


def seconds_to_mode(mode: str, began: float) -> float:
    while truth()["mode"] != mode:
        assert time.perf_counter() - began < 10
        time.sleep(0.0002)
    return time.perf_counter() - began


def stopping(kind: str, grpc: bool) -> list[Row]:
    """Times stops up to the autopilot's change of mode, so each starts from a landing."""
    name, hold = kind + " over gRPC" * grpc, "HOLD" if kind == "px4" else "BRAKE"
    with drone(kind, grpc, 1) as (server, started):
        client, stops = Client(), []
        client.call("takeoff", altitude=4)
        before = cpu_seconds(server.pid)
        time.sleep(2)
        busy = (cpu_seconds(server.pid) - before) / 2
        view = median_seconds(lambda: client.call("get_view"), 5)
        with load():
            for _ in range(10):
                client.call("land", timeout_seconds=0.1)
                began = time.perf_counter()
                client.begin("hold")
                stops.append(seconds_to_mode(hold, began))
                client.finish()
        memory = rss_mib(server.pid)
        client.call("land")
    goal, met = duration(STOP_GOAL), max(stops) <= STOP_GOAL
    return [
        Row(f"{name}: reins-robot's start to its first position", duration(started)),
        Row(
            f"{name}: hold to the autopilot's change of mode, under load",
            spread(stops),
            "",
            goal,
            met,
        ),
        Row(f"{name}: get_view", duration(view)),
        Row(f"{name}: reins-robot in a hover", f"{busy:.1%} of a core, {memory:.0f} MiB"),
    ]


def accuracy(kind: str) -> Row:
    uniform = random.Random(1).uniform
    with drone(kind, False, 20):
        ask_sim({"fault": "packet_loss", "values": [20]})
        client, errors = Client(), []
        client.call("takeoff", altitude=5)
        for _ in range(10):
            target = {"x": uniform(-30, 30), "y": uniform(-30, 30), "z": uniform(3, 20)}
            client.call("go_to", **target)
            at = truth()
            errors.append(math.dist([at[axis] for axis in target], list(target.values())))
        client.call("land")
    work = f"{kind}: worst miss of 10 seeded targets, with 20% packet loss"
    return Row(work, f"{max(errors):.2f} m", "", "0.5 m", max(errors) <= 0.5)


def run() -> list[Row]:
    return [
        *stopping("px4", False),
        *stopping("px4", True),
        *stopping("ardupilot", False),
        *map(accuracy, LINKS),
    ]
