"""A first virtual device, from nothing to a robot inside it."""

import json

import pytest
from support import wait_until
from support.apps import Device
from support.bundles import BUNDLES
from support.hub import browse
from support.rpc import ToolError, patiently, payload


@pytest.fixture
def client(builder):
    made = builder.serve("--tool-groups", "all")
    yield made
    for vm in builder.json("vm", "list")["simulators"]:
        print(builder.cli("vm", "logs", vm["name"], "--max-bytes", 4000).stdout)
        builder.json("vm", "stop", vm["name"], "--force")


def web_app(home):
    start = 'CMD ["/bin/sh", "-c", "echo served >/index.html; exec httpd -f -p 8080 -h /"]'
    entitlements = [{"type": "http", "port": 8080}, {"type": "network"}]
    project = Device(home).project(
        start, entitlements=entitlements, readiness={"tcpSocket": {"port": 8080}}
    )
    return str(project)


@pytest.mark.timeout(1500)
def test_the_first_virtual_device(client, builder):
    created = patiently(client, "simulator_create", name="first", profile="go2", cpus=1)
    assert (created["device"], created["simulator"]["state"]) == ("vm:first", "stopped")
    steps = {note["message"] for note in client.notifications("notifications/progress")}
    assert {"Packing the root file system", "Unpacking the image"} <= steps

    patiently(client, "device_connect", device="vm:first")
    info = client.call("device_info")
    assert (info["name"], info["device_type"], info["device"]) == ("first", "vm-amd64", "vm:first")
    (row,) = client.call("simulator_list")["simulators"]
    assert row["state"] == "running" and row["address"].startswith("127.0.0.1:")
    if row["accelerator"] == "kvm":
        assert json.loads((builder.path / "cache/kvm.json").read_text())["works"]
    assert {"device": "vm:first", "online": True}.items() <= client.call("device_list")["devices"][
        1
    ].items()
    assert "reins-agent.service" in builder.cli("vm", "logs", "first").stdout
    with pytest.raises(ToolError, match="is running"):
        client.call("simulator_delete", name="first")

    for robot, joints in (("go2", 12), ("g1", 29)):
        assert builder.json("vm", "robot", "status", "first")["profile"] == robot
        assert f"{robot}__walk" in wait_until(client.tool_names, "its tools are listed")
        topics = {topic["name"] for topic in patiently(client, "ros2_topics")["topics"]}
        assert {"/joint_states", "/lowstate", "/scan", "/utlidar/cloud"} <= topics
        sample = client.call(
            "ros2_topic_sample", topic="/joint_states", count=1, duration_seconds=40
        )
        assert sample["samples"][0]["yaml"].count("_joint") == joints
        scan = client.call("ros2_lidar_summary", topic="/utlidar/cloud", duration_seconds=40)
        assert scan["samples"][0]["total_points"] > 0
        if robot == "go2":
            for action in ("reset", "restart"):
                assert builder.json("vm", "robot", action, "first")["robot"] == "running"
            assert builder.json("vm", "robot", "configure", "first", "g1")["robot"] == "running"
            client.call("device_connect", device="vm:first")
    assert builder.json("vm", "robot", "configure", "first", "generic")["robot"] == "none"

    (url,) = patiently(client, "run", project_path=web_app(builder))["urls"]
    assert browse(url) == (200, "served\n")

    # Under systemd, where the root is read-only.
    small = str(BUNDLES / "agent-amd64.tar.gz")
    request = client.begin_call("device_update_agent", binary_path=small, timeout_seconds=500)
    assert payload(client.response(request, 520)["result"])["status"] == "success"
    assert client.call("container_list")["containers"][0]["running_state"] == "RUNNING"

    stopped = patiently(client, "simulator_stop", name="first", timeout_seconds=100)
    assert stopped["simulator"]["state"] == "stopped" and stopped["disconnected"]
    assert "Power down" in client.call("simulator_logs", name="first")["stdout"]
    with pytest.raises(ToolError, match="NOT_CONNECTED"):
        client.call("device_info")

    # By force, while it boots and so could not answer its power button.
    def firmware_runs():
        console = client.call("simulator_logs", name="first", max_bytes=1000000)["stdout"]
        return "BdsDxe" in console and "Power down" not in console

    booting = client.begin_call("device_connect", device="vm:first")
    wait_until(firmware_runs, "it boots again", 120)
    forced = client.call("simulator_stop", name="first", force=True, timeout_seconds=15)
    assert forced["simulator"]["state"] == "stopped"
    with pytest.raises(ToolError, match="it is stopped"):
        client.finish_call(booting)
    assert client.call("simulator_delete", name="first")["deleted"] == "first"
