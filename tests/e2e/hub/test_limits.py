"""Slow, flooding and garbled peers."""

import contextlib
import json
import socket

import pytest
from support import wait_until
from support.hub import Peer
from support.rpc import ToolError


def is_hung_up(connection, seconds=5):
    connection.settimeout(seconds)
    with connection, contextlib.suppress(ConnectionError):
        while connection.recv(1 << 16):
            pass
    return True


def join(home, peer, name):
    token = home.json("cloud", "token", name)
    return peer.ask("enroll", enrollment_token=token["enrollment_token"])["asset_id"]


def test_a_source_that_dawdles_is_bounded_and_holds_up_no_other(hub, owner):
    idler = Peer(hub, "127.0.0.9")
    silent = [idler.dial() for _ in range(253)]
    silent += [idler.dial(), idler.context.wrap_socket(idler.dial()), idler.dial()]
    silent[-3].sendall(b"RELAY1 ")
    silent[-2].sendall(b'{"version":')
    silent[-1].sendall(b"\x16\x03\x01")
    assert is_hung_up(idler.dial())
    assert owner.call("cloud_discover")["devices"] == []
    assert all(is_hung_up(connection, 20) for connection in silent)
    assert idler.ask("describe") == {}


def test_garbage_is_refused(hub):
    peer = Peer(hub)
    for opening in (b"GET / HTTP/1.1\r\n" * 9, b"RELAY1 " + b"0" * 48, b"\x16" + b"\xff" * 99):
        connection = peer.dial()
        connection.sendall(opening)
        assert is_hung_up(connection)
    for request in (b"nonsense\n", b"[]\n", b'{"version": 2, "call": "describe"}\n'):
        with peer.context.wrap_socket(peer.dial()) as line:
            line.sendall(request)
            assert json.loads(line.recv(1000))["error_code"] == "UNSUPPORTED"
    line = peer.context.wrap_socket(peer.dial())
    line.sendall(b"[" * 20_000)
    assert is_hung_up(line)
    assert "INVALID_ARGUMENT" in peer.ask("hello", asset_id="1; DROP TABLE devices")
    assert "AUTH_REQUIRED" in peer.ask("hello", asset_id=1)
    permit = {"device": 1, "login": 1, "organization": 1, "role": "admin", "key": "a"}
    assert "only a hub" in peer.ask("summon", **permit)


def test_guessing_is_throttled_by_source_and_audited(hub, home, owner):
    guesser = Peer(hub, "127.0.0.9")
    answers = [guesser.ask("enroll", enrollment_token=str(guess)) for guess in range(22)]
    assert "unknown, used or expired" in answers[0]
    assert "too many failed attempts" in answers[-1]
    assert Peer(hub).code()
    refusals = [e for e in home.json("cloud", "audit")["audit"] if e["action"] == "refused"]
    assert 0 < len(refusals) < 10 and "127.0.0.9" in refusals[0]["actor"]


def test_a_device_may_ping_but_not_flood(hub, home, owner):
    device = Peer(hub)
    line, answer = device.open("hello", asset_id=join(home, device, "chatty"))
    assert (answer["result"]["name"], answer["addresses"]) == ("chatty", [hub.address])
    line.sendall(b"{}\n")
    assert line.recv(100) == b"{}\n"
    wait_until(lambda: owner.call("cloud_discover")["devices"], "it is online")
    line.sendall(b"{}\n" * 1000)
    assert is_hung_up(line)
    wait_until(lambda: not owner.call("cloud_discover")["devices"], "it is offline")


def test_a_ticket_joins_two_and_only_the_pinned_key_is_believed(hub, home, owner):
    device, impostor = Peer(hub), Peer(hub)
    line, _ = device.open("hello", asset_id=join(home, device, "edge"))
    call = owner.begin_call("cloud_connect", device_name="edge")
    with line, line.makefile() as news:
        invitation = json.loads(news.readline())
    assert invitation["role"] == "admin"
    relay = impostor.dial()
    relay.sendall(invitation["ticket"].encode())
    assert relay.recv(1, socket.MSG_PEEK) == b"\x16"
    third = impostor.dial()
    third.sendall(invitation["ticket"].encode())
    assert is_hung_up(third)
    met = impostor.as_server().wrap_socket(relay, server_side=True)
    with met, pytest.raises(ToolError, match="not the pinned one"):
        owner.finish_call(call)


def test_a_database_from_a_newer_hub_is_left_alone(hub):
    hub.kill()
    hub.sql("UPDATE settings SET value = '2' WHERE name = 'format'")
    assert "newer hub" in hub.home.run("reins-hub", "serve", check=False).stderr


def test_the_audit_log_is_trimmed_and_refusals_push_out_nothing_else(hub, owner):
    hub.kill()
    hub.sql(
        "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100005)"
        " INSERT INTO audit (time, organization_id, actor, action, detail)"
        " SELECT 0, 0, '', 'refused', i FROM n"
    )
    others = hub.sql("SELECT * FROM audit WHERE action != 'refused'")
    hub.start()
    kept = "SELECT COUNT(*), MIN(detail + 0) FROM audit WHERE action = 'refused'"
    wait_until(lambda: hub.sql(kept) == [(100000, 6)], "the oldest refusals have gone")
    assert others and hub.sql("SELECT * FROM audit WHERE action != 'refused'") == others
