"""Input at and past the limits on messages, telemetry, apps and projects, under the caps."""

import contextlib
import gzip
import json
import socket
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from caps import capped
from rig import named
from support import http, otlp, wait_until
from support.apps import IDLE
from support.disks import MIB, run
from support.images import Layout, entry, image, tar, zstd
from support.rpc import ToolError
from support.scripted import ScriptedServer, text, tool

MESSAGE = 16 * MIB


def array_of(item):
    """As many as a message has room for."""
    return b"[" + (item + b",") * ((MESSAGE - 200) // (len(item) + 1) - 1) + item + b"]"


PADDINGS = {
    "too long": lambda: b'"' + b"x" * 4 * MESSAGE + b'"',
    "too deep": lambda: b"[" * MIB + b"]" * MIB,
    "one string": lambda: b'"' + b"x" * (MESSAGE - 200) + b'"',
    "numbers": lambda: array_of(b"0"),
    "objects": lambda: array_of(b"{}"),
    "the most objects": lambda: b"[" + b"{}," * 499_000 + b"0]",
}


@pytest.mark.parametrize("padding", PADDINGS)
@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_a_message(home, transport, padding):
    message = b'{"jsonrpc":"2.0","id":0,"method":"ping","params":{"x":%s}}' % PADDINGS[padding]()
    if transport == "stdio":
        client = home.serve()
        with capped(client.process.pid):
            client.send_bytes(message + b"\n")
            assert client.request("ping")["result"] == {}
            assert len(client.messages) == 3
    else:
        server, port = home.spawn("reins", "mcp", "serve", "--http", "0", "--no-token")
        url = f"http://127.0.0.1:{port}/mcp"
        with capped(server.pid):
            with contextlib.suppress(ConnectionError):
                assert http.fetch(url, message).status in (400, 413)
            assert http.fetch(url, **http.stateless("tools/list")).status == 200


def test_open_requests(local, within_caps):
    with within_caps():
        client = local.client
        wait = {"scope": "host", "domain_id": 0, "topic": "/none", "duration_seconds": 3}
        requests = [client.begin_call("ros2_topic_sample", **wait) for _ in range(1000)]
        assert "256" in str(client.response(requests[-1]))
        for request in requests:
            client.response(request)


def test_http_sessions(home):
    server, port = home.spawn("reins", "mcp", "serve", "--http", "0", "--no-token")
    params = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test"}}
    hello = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params}
    for _ in range(3):
        with capped(server.pid):
            for _ in range(1024):
                assert http.fetch(f"http://127.0.0.1:{port}/mcp", hello).status == 200


def test_strangers_at_the_agent(remote):
    pid = remote.lan.agent.pid
    with capped(pid), contextlib.ExitStack() as held:
        for _ in range(600):
            held.enter_context(socket.create_connection(("10.77.0.2", 7460)))
        assert remote.call("device_info")
        argv = ["ip", "netns", "exec", remote.lan.netns.name, "ss", "-Htn", "state", "established"]
        assert len(run(*argv).splitlines()) <= 128 + 1


def _field(tag, body):
    size, prefix = len(body), b""
    while size > 127:
        size, prefix = size >> 7, prefix + bytes([size & 127 | 128])
    return tag + prefix + bytes([size]) + body


EXPORTS = {
    "too long": lambda: (bytes(MESSAGE + 1), {}),
    "a bomb": lambda: (gzip.compress(bytes(16 * MIB)) * 64, {"Content_Encoding": "gzip"}),
    "too deep": lambda: (b"[" * MIB, {"kind": "application/json"}),
    "objects": lambda: (b'{"resourceLogs":%s}' % array_of(b"{}"), {"kind": "application/json"}),
    "records": lambda: (_field(b"\x0a", _field(b"\x12", b"\x12\0" * (MESSAGE // 2 - 20))), {}),
    "the most records": lambda: (_field(b"\x0a", _field(b"\x12", b"\x12\0" * 999_000)), {}),
    "the most attributes": lambda: (
        _field(b"\x0a", _field(b"\x12", _field(b"\x12", b"\x32\0" * 999_000))),
        {},
    ),
}


@pytest.mark.parametrize("export", EXPORTS)
def test_telemetry(local, within_caps, export):
    body, options = EXPORTS[export]()
    with within_caps():
        with contextlib.suppress(ConnectionError):
            assert otlp.post(body, **options)[0] in (200, 400, 413)
        otlp.send(otlp.logs(["next"]))
        assert local.call("telemetry_logs", app_name="@host")["logs"][-1]["body"] == "next"


@pytest.mark.parametrize("export", ["a bomb", "objects", "the most records"])
def test_many_exports_at_once(local, within_caps, export):
    body, options = EXPORTS[export]()
    with within_caps(seconds=45, mib=768), ThreadPoolExecutor(24) as senders:
        statuses = set(senders.map(lambda _: otlp.post(body, **options)[0], range(24)))
        assert statuses <= {200, 413, 503} and statuses != {503}


def test_the_telemetry_store(local, within_caps):
    with within_caps():
        for _ in range(20):
            otlp.send(otlp.logs(["x" * 8000] * 1000))
    assert sum(path.stat().st_size for path in local.data.glob("telemetry/*/*")) <= 64 * MIB


def test_a_line_without_end(local, within_caps):
    with within_caps():
        local.deploy(f"head -c {64 * MIB} /dev/zero | tr '\\0' x; echo; echo end; {IDLE}")
        with capped(*named(local.home, "reins-log")):
            local.await_line("end")
        assert max(map(len, local.lines())) == 8192
    assert sum(path.stat().st_size for path in (local.data / "logs/app").iterdir()) < 9 * MIB


def _many_files():
    header = tar(entry("a", type=tarfile.DIRTYPE))[:512]
    return image(header * 1_000_001 + bytes(1024), compress=zstd)


def _long_metadata():
    layout = Layout()
    return layout.archive(layout.add_image([tar()], Env=["A=" + "x" * MIB]))


IMAGES = {
    "256": lambda: image(*(tar(entry(str(number))) for number in range(256))),
    "1 MiB|1048576|too large": _long_metadata,
    "1000000|1,000,000": _many_files,
}


@pytest.mark.parametrize("complaint", IMAGES)
def test_an_image(local, within_caps, complaint):
    archive = IMAGES[complaint]()
    with within_caps(seconds=45), pytest.raises(ToolError, match=complaint):
        local.send(archive)


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
SERVICES = {f"s{number}": {"context": "."} for number in range(33)}
PORT = {"type": "http", "port": 80}
PORTS = [f"{port}:80" for port in range(1, 10_000)]
PROJECTS = {
    "long JSON": ("wendy.json", " " * 64 * MIB),
    "deep JSON": ("wendy.json", "[" * 200_000),
    "services": ("wendy.json", json.dumps({"appId": "a", "services": SERVICES})),
    "findings": ("wendy.json", json.dumps({"appId": "a", "entitlements": [0] * 50_000})),
    "entitlements": ("wendy.json", json.dumps({"appId": "a", "entitlements": [PORT] * 129})),
    "ports": ("compose.yaml", json.dumps({"services": {"a": {"build": ".", "ports": PORTS}}})),
    "long YAML": ("compose.yaml", "#" * 2 * MIB),
    "deep YAML": ("compose.yaml", "[" * 500_000),
    "aliases": ("compose.yaml", ALIASES),
}


@pytest.mark.parametrize("project", PROJECTS)
def test_a_project(local, within_caps, tmp_path, project):
    name, content = PROJECTS[project]
    (tmp_path / name).write_text(content)
    with within_caps(), pytest.raises(ToolError, match="INVALID_ARGUMENT"):
        local.call("run", project_path=str(tmp_path))


@pytest.mark.parametrize("campaign", [ALIASES, "[" * 65_000], ids=["aliases", "deep"])
def test_a_campaign(local, within_caps, campaign):
    with within_caps(), pytest.raises(ToolError, match="INVALID_ARGUMENT"):
        local.call("data_campaign_deploy", yaml=campaign)


RESULTS = {
    "long": lambda: text("x" * 15 * MIB),
    "too long": lambda: text("x" * 4 * MESSAGE),
    "a picture": lambda: {
        "content": [{"type": "image", "mimeType": "image/png", "data": "A" * 15 * MIB}]
    },
    "objects": lambda: b"HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n\r\n"
    + array_of(b"{}"),
}


@pytest.mark.parametrize("result", RESULTS)
def test_an_app_s_tools(local, within_caps, result):
    answer = RESULTS[result]()
    local.deploy()
    with otlp.inside(local):
        server = ScriptedServer(8090, [tool(f"t{n}") for n in range(999)], lambda _: answer)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with within_caps():
        listed = wait_until(lambda: [n for n in local.client.tool_names() if "__" in n], "listed")
        assert len(listed) == 128
        assert len(str(local.client.response(local.client.begin_call("app__t0")))) < 250_000
    server.stop()


def test_an_app_s_words_and_open_calls(local, within_caps):
    tools = [
        tool("wordy") | {"description": "x" * 4 * MIB},
        tool("wide", a={"description": "x" * 4 * MIB}),
    ]
    local.deploy()
    with otlp.inside(local):
        server = ScriptedServer(8090, tools, lambda _: server.stopped.wait(), "x" * 15 * MIB)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    client = local.client
    with within_caps():
        assert wait_until(lambda: [n for n in client.tool_names() if "__" in n], "listed") == [
            "app__wordy"
        ]
        assert str(client.request("tools/list")).count("x") < 2200
        assert 8192 <= str(local.call("device_connect", device="local")).count("x") < 8300
        calls = [client.begin_call("app__wordy") for _ in range(200)]
        wait_until(lambda: sum(bool(client.answer(call)) for call in calls) == 200 - 64, "refused")
    server.stop()


TICK = '(func (export "process") (param i64) %s)'
CONTROLLERS = {
    "long": "(module)" + " " * MIB,
    "deep": "(module " + TICK % ("(block " * 100_000 + ")" * 100_000) + " (start 9))",
    "memory": "(module (memory 65536) " + TICK % "" + ")",
    "table": "(module (table 1000000000 funcref) " + TICK % "" + ")",
    "endless tick": "(module " + TICK % "(loop (br 0))" + ")",
    "endless start": "(module (func $s (loop (br 0))) (start $s) " + TICK % "" + ")",
    "recursion": "(module " + TICK % "(call 0 (local.get 0))" + ")",
}


def test_controllers(local):
    local.call("robot_sim_start", kind="nav2")
    for name, code in CONTROLLERS.items():
        with capped(named(local.home, "reins-robot")[0]), pytest.raises(ToolError) as refusal:
            local.call("nav2__deploy_controller", code=code)
        print(name, str(refusal.value)[:150])
    with capped(named(local.home, "reins-robot")[0]), pytest.raises(ToolError, match="65536"):
        idle = "(module " + TICK % "" + ")"
        local.call("nav2__deploy_controller", code=idle, config={"a": "x" * 8 * MIB})
