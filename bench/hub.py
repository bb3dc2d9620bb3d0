"""The hub: a large fleet, what it adds to a call, and tunnels beside OpenSSH's."""

import contextlib
import os
import re
import socket
import sqlite3
import statistics
import subprocess
import threading
import time
import urllib.parse
import urllib.request
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import (
    BIN,
    ROOT,
    Argv,
    Row,
    Stdio,
    call_line,
    cpu_seconds,
    duration,
    median_seconds,
    reins,
    rss_mib,
    running,
    scratch_home,
    serve,
    timed,
)

HUB = "127.0.0.1:7461"
SINK_PORT = 5000


class Hub(contextlib.ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self.start()
        self.callback(self.kill)

    def start(self) -> None:
        argv: Argv = [BIN / "reins-hub", "serve", "--address", HUB]
        self.process = subprocess.Popen(argv, stderr=subprocess.PIPE, text=True)
        assert self.process.stderr
        said = next(line for line in self.process.stderr if "auth login" in line)
        os.environ["REINS_HUB"] = re.findall("'(.*)'", said)[0]

    def kill(self) -> None:
        with self.process:
            self.process.kill()


def sign_in(server: Stdio, home: Path) -> None:
    password = (home / "config/hub/first-password").read_text().strip()
    form = urllib.parse.urlencode({"user": "owner", "password": password}).encode()
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    opener.open(server.call("auth_login")["url"], form).close()


def register(home: Path, keys: list[str]) -> None:
    """Writes devices straight into the registry."""
    rows = [(f"d{number}", key) for number, key in enumerate(keys)]
    with contextlib.closing(sqlite3.connect(home / "data/hub/hub.db")) as store, store:
        store.executemany(
            "INSERT INTO devices (id, uuid, organization_id, name, labels, token, token_expires,"
            " device_key) SELECT 1 + coalesce(max(id), 0), ?1, 1, ?1, '{}', ?1, 0, ?2 FROM devices",
            rows,
        )


def fleet(count: int) -> list[Row]:
    """The devices are a Go program."""
    argv: Argv = [ROOT / "build/tools/go/fleet", HUB, str(count)]
    pipe = subprocess.PIPE
    with (
        scratch_home() as folder,
        Hub() as hub,
        serve() as server,
        subprocess.Popen(argv, stdin=pipe, stdout=pipe, text=True) as devices,
    ):
        assert devices.stdin and devices.stdout
        register(folder / "home", [devices.stdout.readline().strip() for _ in range(count)])
        sign_in(server, folder / "home")
        empty = rss_mib(hub.process.pid)
        print(file=devices.stdin, flush=True)
        devices.stdout.readline()
        time.sleep(2)
        each = (rss_mib(hub.process.pid) - empty) * 1024 / count
        before = cpu_seconds(hub.process.pid)
        time.sleep(15)
        idle = (cpu_seconds(hub.process.pid) - before) / 15
        listing = median_seconds(partial(server.call, "cloud_discover"), 5)
        hub.kill()
        hub.start()
        back = timed(devices.stdout.readline)
        time.sleep(1)
        found = server.call("cloud_discover")
        assert found["returned"] + found["omitted"] == count
    return [
        Row(f"{count:,} connected devices", f"{each:.0f} KiB each, {idle:.1%} of a core"),
        Row("all of them back, after the hub is killed and started", duration(back)),
        Row("`cloud_discover` among them", duration(listing)),
    ]


def latency(server: Stdio, relayed: str, direct: str) -> list[Row]:
    def both(tool: str, repeats: int) -> tuple[float, float]:
        lines = [call_line(tool, device=device) for device in (relayed, direct)]
        turns = [
            [median_seconds(partial(server.exchange, line), repeats) for line in lines]
            for _ in range(5)
        ]
        return statistics.median(t[0] for t in turns), statistics.median(t[1] for t in turns)

    ours, theirs = both("container_list", 400)
    first = [
        duration(median_seconds(partial(reins, "device", "apps", "list", "--device", device), 20))
        for device in (relayed, direct)
    ]
    added = f"{duration(ours)}, adding {duration(max(ours - theirs, 0))}"
    return [
        Row("a call through the hub", added, f"paired directly {duration(theirs)}"),
        Row("the same from the CLI, connecting first", first[0], f"paired directly {first[1]}"),
    ]


def megabytes_a_second(sink: socket.socket, port: int, megabytes: int = 1000) -> float:
    def send() -> None:
        with socket.create_connection(("127.0.0.1", port)) as near:
            for _ in range(megabytes):
                near.sendall(block)

    block, left = os.urandom(10**6), megabytes * 10**6
    space = bytearray(1 << 20)
    start = time.perf_counter()
    threading.Thread(target=send).start()
    with sink.accept()[0] as far:
        while got := far.recv_into(space):
            left -= got
    assert left == 0
    return megabytes / (time.perf_counter() - start)


@contextlib.contextmanager
def ssh_tunnels(folder: Path) -> Iterator[None]:
    """Through a jump host: port 6001 with the default cipher, and 6002 with AES-128-GCM."""
    key = folder / "id"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    Path("/run/sshd").mkdir(exist_ok=True)
    (folder / "sshd").write_text(
        f"ListenAddress 127.0.0.1:2201\nListenAddress 127.0.0.1:2202\nHostKey {key}\n"
        f"AuthorizedKeysFile {key}.pub\nStrictModes no\nPidFile none\nUsePAM yes\n"
    )
    with contextlib.ExitStack() as stack:
        stack.enter_context(running(["/usr/sbin/sshd", "-D", "-f", folder / "sshd"]))
        time.sleep(1)
        for port, ciphers in ((6001, ""), (6002, "Ciphers aes128-gcm@openssh.com\n")):
            config = folder / f"ssh{port}"
            config.write_text(
                f"IdentityFile {key}\nStrictHostKeyChecking no\nUserKnownHostsFile /dev/null\n"
                f"BatchMode yes\n{ciphers}"
            )
            words = f"-N -J 127.0.0.1:2201 -p 2202 -L {port}:127.0.0.1:{SINK_PORT} 127.0.0.1"
            stack.enter_context(running(["ssh", "-F", config, *words.split()]))
        time.sleep(3)
        yield


def tunnels(server: Stdio, folder: Path, device: str) -> list[Row]:
    server.call("cloud_tunnel", local_port=6000, remote_port=SINK_PORT, device=device)
    with socket.create_server(("127.0.0.1", SINK_PORT)) as sink, ssh_tunnels(folder):
        turns = [[megabytes_a_second(sink, port) for port in (6000, 6001, 6002)] for _ in range(3)]
    ours, default, fastest = map(statistics.median, zip(*turns, strict=True))
    return [
        Row("tunnel, 1 GB", f"{ours:.0f} MB/s", f"{peer} {speed:.0f} MB/s", "2×", ours >= 2 * speed)
        for peer, speed in (("`ssh -J -L`", default), ("the same with AES-128-GCM", fastest))
    ]


def one_device() -> list[Row]:
    agent: Argv = [BIN / "reins-agent", "serve", "--listen", "127.0.0.1:7460"]
    with scratch_home() as folder, Hub(), running(agent), serve() as server:
        sign_in(server, folder / "home")
        code = subprocess.check_output([BIN / "reins-agent", "pair"], stderr=subprocess.DEVNULL)
        pair: Argv = [BIN / "reins", "device", "pair", "127.0.0.1"]
        subprocess.run(pair, input=code, check=True, capture_output=True)
        device = server.call("cloud_enroll_device", name="edge", device="local")["device"]
        server.call("device_set_default", address="local")
        return latency(server, device, "127.0.0.1") + tunnels(server, folder, device)


def run() -> list[Row]:
    return one_device() + fleet(1000) + fleet(10_000)
