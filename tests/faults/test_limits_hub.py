"""A hub and tunnels at and past their limits, under the caps."""

import contextlib
import resource
import select
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from caps import capped, peak_mib
from hub.conftest import hub, owner  # noqa: F401
from hub.test_limits import join
from support import wait_until
from support.hub import Peer
from support.rpc import ToolError


@pytest.fixture
def held():
    """Keeps thousands of sockets. Ask for it after the programs, which would inherit its limit."""
    usual = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (usual[1], usual[1]))
    with contextlib.ExitStack() as stack:
        yield stack.enter_context
    resource.setrlimit(resource.RLIMIT_NOFILE, usual)


def count_open(connections):
    """Of those to which nothing is said."""
    poll = select.poll()
    for connection in connections:
        poll.register(connection, select.POLLIN)
    return len(connections) - len(poll.poll(0))


def ask_often(peer, *call, **arguments):
    with ThreadPoolExecutor(8) as askers:
        return list(askers.map(lambda _: str(peer.ask(*call, **arguments)), range(300)))


def test_a_request(hub):  # noqa: F811
    peer = Peer(hub)
    with capped(hub.process.pid):
        with peer.context.wrap_socket(peer.dial()) as line, pytest.raises(OSError):
            line.sendall(b"[" * (64 << 20))
        assert peer.ask("describe") == {}


@pytest.mark.parametrize(("sources", "kept"), [(1, 256), (17, 4096)])
def test_connections_that_say_nothing(hub, held, sources, kept):  # noqa: F811
    with capped(hub.process.pid):
        silent = [
            held(socket.create_connection((hub.host, hub.port), 30, (f"127.0.1.{source + 1}", 0)))
            for source in range(sources)
            for _ in range(300)
        ]
        wait_until(lambda: count_open(silent) == kept, "the rest are turned away")
        wait_until(lambda: not count_open(silent), "their time is up")
        assert Peer(hub).ask("describe") == {}


def test_guesses(hub):  # noqa: F811
    peer = Peer(hub)
    proof = {"code_challenge": "c" * 43, "redirect_uri": "r"}
    with capped(hub.process.pid, seconds=45):
        said = ask_often(peer, "authorize", user="owner", password="wrong", **proof)
    assert sum("too many failed attempts" not in answer for answer in said) <= 2 * 10


def test_a_login_s_relays(hub, home, owner):  # noqa: F811
    device, client = Peer(hub), Peer(hub)
    asset = join(home, device, "edge")
    line, _ = device.open("hello", asset_id=asset)
    token = client.redeem(client.code())["access_token"]
    with line, capped(hub.process.pid, seconds=45):
        said = ask_often(client, "connect", token, organization="1", asset=str(asset))
    assert sum("ticket" in answer for answer in said) == 256
    assert all("ticket" in answer or "close some" in answer for answer in said)


def test_a_hub_s_relays(hub, home, owner, held):  # noqa: F811
    """The hub's clock is slowed, so that none lapses meanwhile. Its memory is measured but has no
    hard cap, which would count 4,096 untouched stacks."""
    (library,) = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
    hub.kill()
    hub.home.env.update(LD_PRELOAD=str(library), FAKETIME="+0 x0.05")
    hub.start()
    device, client = Peer(hub), Peer(hub)
    asset = join(home, device, "edge")
    invitations = held(held(device.open("hello", asset_id=asset)[0]).makefile())
    tokens = [client.redeem(client.code())["access_token"] for _ in range(17)]
    # One takes six more descriptors once its ends have come. Where those run short, the rest wait.
    joined = (resource.getrlimit(resource.RLIMIT_NOFILE)[1] - 4500) // 6

    def connect(number):
        return client.ask("connect", tokens[number % 17], organization="1", asset=str(asset))

    began, ends = time.monotonic(), []
    for number in range(4096):
        ticket = connect(number)["ticket"]
        assert ticket in invitations.readline()
        for _ in range(2 * (number < joined)):
            ends.append(held(client.dial()))
            ends[-1].sendall(ticket.encode())
    assert "a hub carries 4096" in connect(4096)
    for near, far in zip(ends[::2], ends[1::2], strict=True):
        near.sendall(b"!")
        assert far.recv(1) == b"!"
    took, most = time.monotonic() - began, peak_mib(hub.process.pid)
    print(f"{took:.1f} s, and at most {most} MiB")
    assert took < 180 and most < 256


def test_a_fleet_and_its_labels(hub, owner):  # noqa: F811
    hub.sql("""
        WITH RECURSIVE numbers (n) AS (SELECT 1 UNION SELECT n + 1 FROM numbers WHERE n < 1001)
        INSERT INTO devices (uuid, organization_id, name, labels, token, token_expires, device_key)
        SELECT n, 1, 'd' || n, json_object('all', 'a', iif(n > 1, 'most', 'odd'), 'a'), n, 0, n
        FROM numbers""")
    with capped(hub.process.pid, owner.process.pid, seconds=45):
        with pytest.raises(ToolError, match="over 1000 devices"):
            owner.call("fleet_call", tool="device_info", labels=["all"])
        request = owner.begin_call(
            "fleet_call", tool="device_info", labels=["most"], max_bytes=1_000_000
        )
        assert len(owner.response(request)["result"]["structuredContent"]["results"]) == 1000
        with pytest.raises(ToolError, match="at most 32 labels"):
            device = f"cloud://{hub.address}/org/1/asset/1"
            owner.call("device_rename", device=device, labels=[f"k{n}=v" for n in range(32)])


def test_tunnels_and_their_connections(local, within_caps, held):
    held(socket.create_server(("127.0.0.1", 5000), backlog=1024))
    with within_caps():
        for port in range(6000, 6256):
            local.call("cloud_tunnel", local_port=port, remote_port=5000, device="local")
        with pytest.raises(ToolError, match="256 tunnels"):
            local.call("cloud_tunnel", local_port=7000, remote_port=5000, device="local")
        flows = [held(socket.create_connection(("127.0.0.1", 6000))) for _ in range(600)]
        wait_until(lambda: count_open(flows) <= 512, "the rest are turned away")
        assert local.call("device_info") and count_open(flows) == 512
