"""The whole life of an installed disk: written over MCP, booted by plain QEMU, and updated."""

import random
import subprocess
import threading

import pytest
from support import wait_until
from support.disks import Loop
from support.jobs import Job
from support.rpc import ToolError, payload

ADDRESS = "127.0.0.1:7460"
QEMU = """qemu-system-x86_64 -nodefaults -display none -machine q35 -accel tcg -m 1024 -no-reboot
    -cpu qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt,+rdrand -bios /usr/share/ovmf/OVMF.fd
    -nic user,model=virtio-net-pci,hostfwd=tcp:127.0.0.1:7460-:7460 -device virtio-rng-pci"""


class Machine:
    def __init__(self, folder):
        self.disk, self.console = Loop(folder / "disk", 4096, dirty_mib=2200), folder / "console"
        self.process, self.off = None, threading.Event()
        self.power = threading.Thread(target=self._run)

    def _run(self):
        """Each boot has a new QEMU, since an emulated warm reset can hang."""
        drive = f"if=virtio,format=raw,file={self.disk.device}"
        argv = [*QEMU.split(), "-drive", drive, "-serial", f"file:{self.console}"]
        while not self.off.is_set():
            with subprocess.Popen(argv) as self.process:
                while self.process.poll() is None:
                    if self.off.wait(0.1):
                        self.process.kill()
            assert self.off.is_set() or self.process.returncode == 0

    def switch_on(self):
        self.power.start()

    def cut_power(self):
        self.off.set()
        if self.process:
            self.power.join()


@pytest.fixture
def machine(tmp_path):
    made = Machine(tmp_path)
    yield made
    made.cut_power()
    made.disk.close()
    print(made.console.read_text(errors="replace")[-6000:] if made.process else "")


def update(client, **arguments):
    request = client.begin_call("os_update", timeout_seconds=600, **arguments)
    return payload(client.response(request, 660)["result"])


@pytest.mark.timeout(1500)
def test_install_boot_deploy_and_update(machine, builder, hello, tmp_path):
    home, client = builder, builder.serve("--tool-groups", "setup")
    client.call("os_image", action="use_index", index=str(home.first_index))
    job = Job(client, device_type="vm-amd64", drive=machine.disk.device)
    assert job.write()["state"] == "waiting_for_boot"
    machine.switch_on()
    second = Job(client, device_type="vm-amd64", drive=machine.disk.device)
    wait_until(lambda: "in use by process" in second.resume().get("error", ""), "QEMU has it")

    # Meanwhile: a good version, and one whose agent cannot start.
    home.json("os", "index", "none")
    broken = tmp_path / "overlay/usr/lib/systemd/system/reins-agent.service.d/broken.conf"
    broken.parent.mkdir(parents=True)
    broken.write_text("[Service]\nExecStart=\nExecStart=/bin/false\n")
    home.json("os", "build", "vm-amd64", "--version", "2")
    home.json(
        "os", "build", "vm-amd64", "--version", "3", "--nightly", "--overlay", tmp_path / "overlay"
    )

    wait_until(lambda: job.resume(address=ADDRESS)["state"] == "completed", "it has booted", 400)
    client.call("device_connect", device=ADDRESS)
    client.call("run", project_path=str(hello))
    assert client.call("device_info")["disk_total_bytes"] > 1.5e9, "the data partition has grown"

    def greets():
        client.call("device_connect", device=ADDRESS)
        wait_until(lambda: "hello__greet" in client.tool_names(), "the app is back", 120)
        return "Ada" in str(client.call("hello__greet", name="Ada"))

    assert greets()
    with pytest.raises(ToolError, match="not signed with the key"):
        update(client, artifact_url=str(foreign_bundle(tmp_path)))

    good = update(client)
    assert (good["outcome"], good["old_os_version"], good["new_os_version"]) == (
        "committed",
        "1",
        "2",
    )
    assert {service["status"] for service in good["services"]} == {"healthy"}
    assert update(client)["outcome"] == "up-to-date" and greets()

    with pytest.raises(ToolError, match="went back to 2: reins-agent.service did not start"):
        update(client, nightly=True)
    status = client.call("os_update_status")
    assert (status["outcome"], status["new_os_version"]) == ("rolled_back", "3")
    assert status["services"][0]["status"] == "failed"
    assert client.call("os_install_verify", address=ADDRESS, expected_os_version="2")["verified"]
    assert greets()


def foreign_bundle(folder):
    """A well-formed update for this board, from somebody else's key."""
    (folder / "foreign").mkdir()
    (folder / "foreign/root.img").write_bytes(random.Random(1).randbytes(1 << 16))
    (folder / "foreign/manifest.raucm").write_text(
        "[update]\ncompatible=reins-vm-amd64\nversion=9\n[bundle]\nformat=verity\n"
        "[image.rootfs]\nfilename=root.img\n"
    )
    for command in (
        "openssl req -x509 -newkey rsa:2048 -noenc -subj /CN=other -keyout key -out cert",
        "rauc bundle --cert cert --key key foreign foreign.raucb",
    ):
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder / "foreign.raucb"
