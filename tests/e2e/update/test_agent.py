"""Updating the agent."""

import contextlib
import os
import shutil
from pathlib import Path

import pytest
from support import wait_until
from support.apps import Device, kill
from support.bundles import BUNDLES, scripted_bundle
from support.rpc import ToolError

SMALL = str(BUNDLES / "agent-amd64.tar.gz")


def program_of(home):
    return Path(os.readlink(f"/proc/{home.agent_pid()}/exe"))


def test_the_default_bundle_keeps_apps_and_the_selector(home, device, tmp_path):
    device.pair(home)
    there = Device(device.home)
    there.deploy()
    app = there.processes()
    client = home.serve()
    client.call("device_connect", device=device.selector)
    assert client.call("device_update_agent") == {
        "status": "success",
        "version": "0.1.0",
        "target": device.selector,
        "device": device.selector,
        "connection": "connected",
    }
    updated = program_of(device.home)
    assert updated.is_relative_to(device.home.path) and (updated.parent / "reins-robot").exists()
    assert client.call("container_list")["containers"][0]["running_state"] == "RUNNING"
    assert there.processes() == app and there.sh("echo here") == "here\n"
    assert client.call("device_update_agent")["status"] == "up-to-date"

    # The service that was installed starts the update from now on, and its end is the service's.
    def restart():
        device.agent.terminate()
        assert device.agent.wait(20) == 0 and not device.home.agent_pid()
        device.start()
        wait_until(device.home.agent_pid, "it listens")
        return program_of(device.home)

    kill(there.client.process.pid)
    assert restart() == updated
    assert device.home.run("reins-agent", "serve", check=False).stderr.count("already") == 1

    # While the update cannot start, the installed agent serves.
    aside = updated.rename(updated.with_name("aside"))
    shutil.copy("/bin/false", updated)
    assert restart() == device.home.bin.resolve() / "reins-agent"
    assert "ended as it started 3 times, last with status 1" in device.home.logs[-1].read_text()
    aside.replace(updated)
    assert restart() == updated

    # A bad one goes back to that update, not further.
    with pytest.raises(ToolError, match="old one is back: it ended with status 3") as caught:
        client.call("device_update_agent", binary_path=scripted_bundle(tmp_path / "bad.tar.gz"))
    assert caught.value.fields["status"] == "rolled_back"
    assert program_of(device.home) == updated and there.processes() == app


def test_a_rootless_agent_from_the_nightly_index(make_home):
    user = make_home(rootless=True)
    local = Device(user)
    local.deploy()
    with pytest.raises(ToolError, match="nightly"):
        local.call("device_update_agent", nightly=True)
    bundle = user.folder / "bundle.tar.gz"
    bundle.write_bytes(Path(SMALL).read_bytes())
    user.json("os", "import", "robot-amd64", bundle, "--nightly")
    # A package's upgrade has replaced the program under the running agent.
    Path(shutil.copy(user.bin / "reins-agent", user.bin / "new")).replace(user.bin / "reins-agent")
    assert local.call("device_update_agent", nightly=True)["status"] == "success"
    assert program_of(user).is_relative_to(user.path) and local.sh("echo here") == "here\n"


def test_a_timeout_is_unconfirmed_and_another_choice_stands(home, device, tmp_path):
    device.pair(home)
    client = home.serve()
    client.call("device_connect", device=device.selector)
    hanging = scripted_bundle(tmp_path / "hang.tar.gz", f"echo $$ >{tmp_path}/pid; exec sleep 100")
    request = client.begin_call("device_update_agent", binary_path=hanging, timeout_seconds=5)
    pid = wait_until(
        lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text(), "it runs"
    )
    client.call("device_connect", device="local")
    result = client.finish_call(request)
    assert (result["status"], result["target"]) == ("unconfirmed", device.selector)
    assert client.call("wendy_status")["device"] == "local"

    # The power goes during the trial.
    kill(device.agent.pid)
    kill(int(pid))
    device.start()
    assert client.call("device_info", device=device.selector)["version"] == "0.1.0"
    assert "restarted while it was on trial" in device.home.logs[-1].read_text()


def test_a_bad_bundle_leaves_the_agent_alone(home, tmp_path):
    client = home.serve()
    client.call("device_info")
    before = home.agent_pid()
    (tmp_path / "cut.tar.gz").write_bytes(Path(SMALL).read_bytes()[:300_000])
    cases = {
        str(home.bin / "reins-agent"): "no reins bundle",
        str(tmp_path / "absent"): "cannot read",
        str(tmp_path / "cut.tar.gz"): "agent is unchanged",
        scripted_bundle(tmp_path / "a.tar.gz", architecture="arm64"): "is for arm64",
        scripted_bundle(tmp_path / "b.tar.gz", says="1.0"): "not the version",
    }
    for path, complaint in cases.items():
        with pytest.raises(ToolError, match=complaint):
            client.call("device_update_agent", binary_path=path)
    assert home.agent_pid() == before
    for folder in ("agents", "staged"):
        with contextlib.suppress(FileNotFoundError):
            assert not any((home.path / "data" / folder).iterdir())


def test_an_os_without_slots_is_not_updated(home):
    assert home.json("os", "update-status")["has_result"] is False
    for words in ([], [SMALL]):
        with pytest.raises(ToolError, match="package manager") as caught:
            home.json("os", "update", *words)
        assert caught.value.code == "UNSUPPORTED"
