"""SIGKILL while a card is written, a virtual device is made or the agent is updated."""

import contextlib
import os
import time
from pathlib import Path

from rig import named
from strikes import outcome, strike, succeeded, timed
from support import wait_until
from support.apps import Device, kill
from support.bundles import BUNDLES
from support.disks import MIB, Loop, seeded_image
from support.jobs import Job
from support.rpc import ToolError

BUNDLE = str(BUNDLES / "agent-amd64.tar.gz")
ROOT_PARTITION = slice(5 * MIB, 15 * MIB)


def test_an_install_is_whole_untouched_or_says_that_it_is_unknown(local, dice, rounds, tmp_path):
    image = seeded_image(tmp_path / "pi.img")
    local.home.json("os", "import", "raspberry-pi-5", image, "--version", "1")
    seconds = None
    for _ in [0, *rounds]:
        with contextlib.closing(Loop(tmp_path / "card", 24)) as card:
            job = Job(local.client, device_type="raspberry-pi-5", drive=card.device)
            if not seconds:
                seconds = timed(job.write)
                continue
            job.probe()
            request = local.client.begin_call("os_install_resume", job_id=job.id, **job.approval)
            name = dice.choice(["reins", "reins-os", "reins-os"])
            time.sleep(dice.uniform(0, seconds))
            for pid in named(local.home, name):
                kill(pid)
            outcome(local, request)
            job.client = local.client
            state = job.settle()["state"]
            print(name, state)
            if state == "waiting_for_boot":
                assert card.content()[ROOT_PARTITION] == image.read_bytes()[ROOT_PARTITION]
            elif state == "write_outcome_unknown":
                left = card.content()
                assert job.confirm()["state"] == state and card.content() == left
            else:
                assert card.is_untouched()


def test_a_virtual_device_is_whole_or_leaves_nothing(local, dice, rounds, tmp_path):
    image = str(seeded_image(tmp_path / "vm.img", "vm-amd64"))
    seconds = timed(lambda: local.call("simulator_create", name="first", image=image))
    made = {"first"}
    for name in map(str, rounds):
        request = local.client.begin_call("simulator_create", name=name, image=image)
        if succeeded(strike(local, dice, request, ["reins", "reins", "reins-os"], seconds)):
            made.add(name)
    wait_until(lambda: not named(local.home, "reins-os"), "the helpers have gone")
    local.call("simulator_delete", name="first")
    listed = local.call("simulator_list")["simulators"]
    assert local.stored("vms") == sorted(row["name"] for row in listed)
    assert made - {"first"} <= {row["name"] for row in listed if row["state"] == "stopped"}


def test_an_update_leaves_an_agent_and_the_apps(make_home, dice, rounds):
    def is_updated(device):
        with contextlib.suppress(ToolError):
            device.call("device_info")
            program = Path(os.readlink(f"/proc/{device.home.agent_pid()}/exe"))
            return [program.is_relative_to(device.home.path)]

    first = Device(make_home())
    seconds = timed(lambda: first.call("device_update_agent", binary_path=BUNDLE))
    first.home.run("reins-agent", "stop")
    for _ in rounds:
        device = Device(make_home())
        device.deploy()
        app = device.processes()
        request = device.client.begin_call(
            "device_update_agent", binary_path=BUNDLE, timeout_seconds=40
        )
        result = strike(device, dice, request, ["reins", "reins-agent", "reins-agent"], seconds)
        (updated,) = wait_until(lambda device=device: is_updated(device), "an agent answers", 40)
        assert updated or not (succeeded(result) and result["status"] == "success")
        assert device.processes() == app

        def retry(device=device):
            with contextlib.suppress(ToolError):
                return device.call("device_update_agent", binary_path=BUNDLE)["status"]

        assert wait_until(retry, "it can be updated again", 40) in ("success", "up-to-date")
        assert device.sh("echo here") == "here\n"
