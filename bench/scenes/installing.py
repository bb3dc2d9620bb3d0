"""Installation jobs on a loop device, and virtual devices with their updates."""

import itertools
import shutil
from pathlib import Path

from doors import Doors, Times
from harness import ROOT, reins
from install import INDEX, loop_device

BOARD = {"device_type": "vm-amd64"}
PATIENT = {"timeout_seconds": 600}


def jobs(doors: Doors, drive: str) -> None:
    """The write itself is in the benchmark `install`."""
    doors.repeat("os_image", "a cached download", action="download", **BOARD)
    doors.repeat("os_install_plan", **BOARD)
    doors.repeat("os_list_drives", all=True)
    for call in doors.rounds(5):
        job = call("os_install_start", drive=drive, **BOARD)
        call("os_install_resume", "the probe", job_id=job["id"])
        call("os_install_status", job_id=job["id"])
    for _ in range(85):
        doors.untimed("os_install_start", drive=drive, **BOARD)
    doors.repeat("os_install_status", "100 jobs")


def virtual_devices(doors: Doors, folder: Path) -> None:
    # The updates must be signed with the key of the image that is in the index.
    shutil.copytree(ROOT / "build/os/home/config/os-signing", folder / "home/config/os-signing")
    shutil.copytree(ROOT / "build/os/home/cache/os", folder / "home/cache/os", dirs_exist_ok=True)
    reins("os", "build", "vm-amd64", "--version=2", "--index", folder / "index")
    update = next((folder / "index").rglob("*.raucb"))
    for number, call in zip(itertools.count(), doors.rounds(1)):
        vm = {"name": f"vm{number}"}
        device = call("simulator_create", **vm)["device"]
        try:
            call("device_connect", "booting an emulated device", device=device)
            address = call("simulator_list")["simulators"][0]["address"]
            call("simulator_logs", **vm)
            call("simulator_robot", action="status", **vm)
            call("os_install_verify", address=address)
            call("os_update", "emulated", artifact_url=str(update), device=device, **PATIENT)
            call("simulator_stop", **vm)
        finally:
            call.untimed("simulator_stop", force=True, **vm)
        call("simulator_delete", **vm)


def play(times: Times, folder: Path) -> None:
    with Doors(times, "--long-call-seconds=600") as doors, loop_device(folder / "disk") as drive:
        doors.untimed("os_image", action="use_index", index=str(INDEX))
        doors.untimed("device_set_default", address="local")
        jobs(doors, drive)
        virtual_devices(doors, folder)
