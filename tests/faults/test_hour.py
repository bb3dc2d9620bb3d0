"""The longest wait that reins allows, in real time."""

import threading
import time

import pytest
from support import otlp, wait_until
from support.rpc import ToolError, patiently
from support.scripted import ScriptedServer, tool


def test_an_app_that_never_answers(local, within_caps):
    local.deploy("exec sleep 4000")
    with otlp.inside(local):
        server = ScriptedServer(8090, [tool("work")], lambda _: server.stopped.wait())
    threading.Thread(target=server.serve_forever, daemon=True).start()
    wait_until(lambda: "app__work" in local.client.tool_names(), "listed")
    began = time.monotonic()
    with within_caps(seconds=3615), pytest.raises(ToolError, match="TIMEOUT"):
        patiently(local.client, "app__work")
    assert time.monotonic() - began >= 3600
    server.stop()
