"""`run`: from a project's folder to a running app."""

import json
import os
import shutil
import subprocess

import pytest
from support import ROOT, wait_until
from support.apps import Device
from support.rpc import ToolError

SHOWS_FILE = 'COPY message /message\nCMD ["/bin/sh", "-c", "cat /message; sleep 1000"]'


def run(device, project, /, **arguments):
    return device.call("run", project_path=str(project), **arguments)


def says(text):
    return f'CMD ["/bin/sh", "-c", "echo {text}; sleep 1000"]'


def test_the_example_runs_and_comes_back_with_its_tools(any_device):
    device = any_device
    result = run(device, device.home.copy_in(ROOT / "examples/hello"))
    assert (result["status"], result["target"], result["device"]) == ("started", "local", "local")
    assert (result["readiness"], result["warnings"]) == ("not_checked", [])
    assert "hello__greet" in result["app_tools"] and "greet" in result["workflow"]
    assert device.call("hello__greet", name="Ada")["message"] == "Hello, Ada!"
    device.await_line("greeted Ada", "hello")

    device.kill_agent()
    device.reconnect()
    device.apps()
    wait_until(lambda: "hello__count" in device.client.tool_names(), "its tools are back")
    assert device.call("hello__count")["greetings"] == 1
    device.reboot()
    device.await_state("RUNNING", "hello")
    wait_until(lambda: "hello__count" in device.client.tool_names(), "its tools are back")
    assert device.call("hello__count")["greetings"] == 0


def test_the_example_on_the_hosts_network(any_device):
    project = any_device.home.copy_in(ROOT / "examples/hello")
    entitlements = [{"type": "network"}, {"type": "mcp", "port": 8090}]
    (project / "wendy.json").write_text(json.dumps({"appId": "hi", "entitlements": entitlements}))
    assert "hi__greet" in run(any_device, project)["app_tools"]


def test_only_missing_layers_are_sent(any_device):
    device = any_device
    project = device.project(SHOWS_FILE)
    for text, layers in [("one", 2), ("one", 0), ("two", 1), ("three", 1), ("four", 1)]:
        if layers:
            (project / "message").write_text(text + "\n")
        result = run(device, project)
        assert result["layers_sent"] == layers
        device.await_line(text)
    assert result["bytes_sent"] < 20000
    wait_until(lambda: len(device.stored("images/layers")) == 4, "only two versions are kept")


def test_run_steps_and_build_arguments(any_device):
    device = any_device
    steps = "ARG WENDY_DEBUG\nARG WENDY_PLATFORM\nRUN echo $WENDY_DEBUG $WENDY_PLATFORM > /message"
    project = device.project(steps + "\n" + SHOWS_FILE.splitlines()[1])
    (project / "Dockerfile").rename(project / "Containerfile")
    run(device, project, debug=True)
    device.await_line("true generic")


def test_the_users_own_base_images_are_found(make_home):
    device = Device(make_home(rootless=True))
    base = device.project("", folder="base")
    build = ["buildah", "--storage-driver=overlay", "build", "-q", "-t", "mine", base]
    subprocess.run(build, check=True, **device.home.popen)
    project = device.project("")
    (project / "Dockerfile").write_text("FROM mine\n" + says("based"))
    run(device, project)
    device.await_line("based")


def test_a_failed_build_shows_the_builders_error_and_leaves_the_app(device):
    device.deploy(version="old")
    before = device.processes()
    project = device.project("RUN seq 3000; echo the compiler objects >&2; exit 2")
    with pytest.raises(ToolError, match="(?s)COMMAND_FAILED.*exit status 2") as failure:
        run(device, project, max_bytes=9000)
    fields = failure.value.fields
    assert (fields["status"], fields["truncated"]) == ("failed", True)
    assert len(fields["output"]) == 9000 and "the compiler objects" in fields["output"]
    assert device.processes() == before


def test_progress_goes_on_while_the_builder_is_silent_until_the_timeout(device):
    project = device.project("RUN sleep 600")
    request = device.client.begin_call("run", project_path=str(project), timeout_seconds=6)

    def reports():
        return device.client.notifications("notifications/progress")

    wait_until(lambda: sum("sleep 600" in r["message"] for r in reports()) >= 4, "it keeps saying")
    with pytest.raises(ToolError, match="TIMEOUT.*timeout_seconds"):
        device.client.finish_call(request)
    assert device.apps() == {}


def test_whatever_is_not_applied_is_reported(device):
    device.home.env["REINS_TEST_WORD"] = "filled"
    device.reconnect()
    project = device.project(
        says("$A"),
        brewfile="Brewfile",
        restartpolicy="no",
        env={"A": "${REINS_TEST_WORD}-in", "B": "${REINS_TEST_UNSET}"},
        run={"shell": True},
        entitlements=[{"type": "gpus"}, {"type": "network", "mode": "mesh", "ports": []}],
    )
    warnings = {w["path"]: w["message"] for w in run(device, project)["warnings"]}
    assert set(warnings) == {
        "brewfile",
        "restartpolicy",
        "env.B",
        "run.shell",
        "entitlements[0]",
        "entitlements[1].mode",
        "entitlements[1].ports",
    }
    assert "restartPolicy" in warnings["restartpolicy"]
    device.await_line("filled-in")


def test_a_broken_project_is_refused_before_anything_is_built(device):
    project = device.project("")
    for text, cause in [
        ('{"appId": "app",\n}', "line 2"),
        ("{}", "appId is missing"),
        ('{"appId": "app", "version": 1}', "version must be a string"),
    ]:
        (project / "wendy.json").write_text(text)
        with pytest.raises(ToolError, match=f"INVALID_ARGUMENT.*wendy.json.*{cause}"):
            run(device, project)
    (project / "wendy.json").write_bytes(b'\xef\xbb\xbf{\r\n"appId": "app"\r\n}\r\n')
    (project / "Dockerfile").unlink()
    with pytest.raises(ToolError, match="no Dockerfile"):
        run(device, project)
    with pytest.raises(ToolError, match="there is no such folder"):
        run(device, project / "nowhere")
    assert not (device.home.path / "cache").exists()


def test_legacy_arguments_and_contradictions(device):
    project = device.project(says("up"))
    for arguments, code in [
        ({"detach": False}, "INVALID_ARGUMENT"),
        ({"deploy": True, "start": True}, "INVALID_ARGUMENT"),
        ({"deploy": False, "start": False}, "INVALID_ARGUMENT"),
        ({"device": "local", "device_name": "a"}, "INVALID_ARGUMENT"),
        ({"device": "local", "cloud_grpc": "a"}, "INVALID_ARGUMENT"),
        ({"device": "local", "broker_url": "a"}, "INVALID_ARGUMENT"),
        ({"timeout_seconds": 0}, "INVALID_ARGUMENT"),
        ({"device_name": "a"}, "AUTH_REQUIRED"),
        ({"build_type": "swift"}, "Package.swift"),
        ({"watch": True}, "at a prompt"),
    ]:
        with pytest.raises(ToolError, match=code):
            run(device, project, **arguments)
    for arguments in ({"start": False}, {"deploy": True}, {"deploy": True, "start": False}):
        assert run(device, project, **arguments)["status"] == "created"
    assert device.apps()["app"]["running_state"] == "STOPPED"
    assert run(device, project, detach=True, deploy=False, device="local")["status"] == "started"


def test_docker_is_used_where_there_is_no_buildah(device):
    """A stand-in takes docker's arguments and has buildah do the work."""
    device.apps()
    tools = device.home.folder / "tools"
    tools.mkdir()
    device.home.env["PATH"] = str(tools)
    device.reconnect()
    device.home.env["PATH"] = os.environ["PATH"]
    project = device.project(says("docked"))
    with pytest.raises(ToolError, match="UNSUPPORTED.*buildah or docker"):
        run(device, project)

    buildah = f"buildah --root={tools}/root --runroot={tools}/state --storage-driver=vfs"
    (tools / "tar").symlink_to(shutil.which("tar"))
    (tools / "docker").write_text(
        f"#!/bin/sh\nexport PATH={os.environ['PATH']}\n"
        f'[ "$1" = save ] && exec {buildah} push "$4" "docker-archive:$3"\nexec {buildah} "$@"\n'
    )
    (tools / "docker").chmod(0o755)
    run(device, project)
    device.await_line("docked")
