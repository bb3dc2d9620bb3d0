"""The three ways into reins, and a stopwatch that takes each call through all of them in turns."""

import contextlib
import http.client
import json
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from harness import BIN, INITIALIZE, Json, Row, Stdio, call_line, duration

DOORS = ("stdio", "HTTP", "CLI")
HTTP_PORT = 9001
SECRETS = ("password", "enrollment_token")  # the CLI reads these from stdin

# By tool and input, the times through each door.
Times = dict[tuple[str, str], dict[str, list[float]]]


class Http:
    """One kept-alive connection and one session."""

    def __init__(self, port: int) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port)
        self.headers = {
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
        }
        self.connection.request("POST", "/mcp", INITIALIZE, self.headers)
        response = self.connection.getresponse()
        response.read()
        self.headers["Mcp-Session-Id"] = response.headers["Mcp-Session-Id"]

    def exchange(self, line: bytes) -> bytes:
        self.connection.request("POST", "/mcp", line, self.headers)
        return self.connection.getresponse().read()


def over_mcp(exchange: Callable[[bytes], bytes], tool: str, arguments: Json) -> tuple[float, Json]:
    line = call_line(tool, **arguments)
    start = time.perf_counter()
    answer = exchange(line)
    seconds = time.perf_counter() - start
    last_message = answer.strip().rpartition(b"\n")[2].removeprefix(b"data:")
    result = json.loads(last_message).get("result", {"isError": True})
    assert not result.get("isError"), (tool, answer[:2000])
    return seconds, result.get("structuredContent", result)


def by_cli(tool: str, arguments: Json) -> tuple[float, Json]:
    pairs = [
        f"{key}={value if isinstance(value, str) else json.dumps(value)}"
        for key, value in arguments.items()
        if key not in SECRETS
    ]
    secret = "".join(arguments.get(key, "") for key in SECRETS).encode()
    argv = [str(BIN / "reins"), "--json", "call", tool, *pairs]
    start = time.perf_counter()
    done = subprocess.run(argv, input=secret, capture_output=True, check=False)
    seconds = time.perf_counter() - start
    assert done.returncode == 0, (tool, done.stdout[:2000], done.stderr)
    return seconds, json.loads(done.stdout)


@dataclass
class Turn:
    """Calls a tool through one door, and notes the time: `call(TOOL, INPUT, key=value)`."""

    door: str
    send: Callable[[str, Json], tuple[float, Json]]
    times: Times

    def __call__(self, tool: str, given: str = "", /, **arguments: object) -> Json:
        seconds, payload = self.send(tool, arguments)
        self.times.setdefault((tool, given), {}).setdefault(self.door, []).append(seconds)
        return payload

    def untimed(self, tool: str, /, **arguments: object) -> Json:
        return self.send(tool, arguments)[1]


class Doors(contextlib.ExitStack):
    """A server on stdio and one on HTTP, both with every tool listed."""

    def __init__(self, times: Times, *flags: str) -> None:
        super().__init__()
        argv = [str(BIN / "reins"), "mcp", "serve", "--tool-groups=all", "--dispatcher", *flags]
        self.times = times
        self.stdio = self.enter_context(Stdio(argv))
        listening = [*argv, f"--http={HTTP_PORT}", "--no-token"]
        server = self.enter_context(subprocess.Popen(listening, stderr=subprocess.PIPE))
        self.callback(server.terminate)
        assert server.stderr and server.stderr.readline()
        web = Http(HTTP_PORT)
        self.turns = [
            Turn("stdio", lambda *call: over_mcp(self.stdio.exchange, *call), times),
            Turn("HTTP", lambda *call: over_mcp(web.exchange, *call), times),
            Turn("CLI", by_cli, times),
        ]

    def rounds(self, count: int, with_cli: bool = True) -> Iterator[Turn]:
        for _ in range(count):
            yield from self.turns if with_cli else self.turns[:2]

    def repeat(self, tool: str, given: str = "", /, **arguments: object) -> None:
        """For a call that changes nothing: up to 200 times, or for 0.3 s, through each door."""
        for call in self.turns:
            call.untimed(tool, **arguments)
            until, count = time.monotonic() + 0.3, 0
            while count < 3 or (count < 200 and time.monotonic() < until):
                call(tool, given, **arguments)
                count += 1

    def untimed(self, tool: str, /, **arguments: object) -> Json:
        return self.stdio.call(tool, **arguments)


def rows_of(times: Times) -> list[Row]:
    """Each has the medians through stdio, HTTP and the CLI."""
    return [
        Row(
            f"`{tool}`{given and ', '}{given}",
            ", ".join(
                duration(statistics.median(ways[door])) if door in ways else "–" for door in DOORS
            ),
        )
        for (tool, given), ways in times.items()
    ]
