"""Files of the user's that are past their limits, under the caps."""

import json
import os
import subprocess

import pytest
from caps import capped
from rig import named
from support.disks import MIB
from support.rpc import ToolError

GIB = 1024 * MIB


def sparse(path, size):
    path.parent.mkdir(exist_ok=True)
    path.touch()
    os.truncate(path, size)
    return str(path)


def complaint_of(home, *words):
    """What a command says as it fails, with 256 MiB to allocate and 15 s."""
    argv = ["prlimit", f"--data={256 * MIB}", home.bin / "reins", *words]
    done = subprocess.run(argv, input="", capture_output=True, text=True, timeout=15, **home.popen)
    assert done.returncode in (1, 2)
    return done.stdout + done.stderr


def test_a_client_s_configuration(home):
    home.env["HOME"] = str(home.folder)
    sparse(home.folder / ".cursor/mcp.json", 8 * GIB)
    assert "over the limit" in complaint_of(home, "mcp", "setup", "cursor")


def test_a_policy(home, tmp_path):
    devices = [{"device": f"d{number}", "apps": ["*"]} for number in range(1001)]
    (tmp_path / "policy").write_text(json.dumps({"format": 1, "scopes": [], "devices": devices}))
    assert "1000" in complaint_of(home, "mcp", "serve", "--policy", tmp_path / "policy")


def test_an_add_on(local, within_caps, tmp_path):
    path = sparse(tmp_path / "a.raw", 2 * GIB + 1)
    with within_caps(), pytest.raises(ToolError, match="2 GiB"):
        local.call("device_admin", action="install_driver", file=path, device="local")


def test_a_map(local, within_caps, tmp_path):
    def start(side):
        (tmp_path / "a.pgm").write_bytes(b"P5 %d %d 255\n" % (side, side) + b"\xfe" * side**2)
        local.call("robot_sim_start", kind="nav2", map=str(tmp_path / "a.yaml"))

    settings = "origin: [-10, -10, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
    (tmp_path / "a.yaml").write_text("image: a.pgm\nresolution: 0.05\n" + settings)
    with within_caps(), pytest.raises(ToolError, match="1 to 4096"):
        start(4097)
    with within_caps():
        start(4096)
    with capped(*named(local.home, "reins-sim"), *named(local.home, "reins-robot"), mib=384):
        assert local.call("nav2__navigate_to", x=0.3, y=0, yaw=0)["status"] == "succeeded"
