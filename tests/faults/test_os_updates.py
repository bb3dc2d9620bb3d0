"""Power cuts and SIGKILL while a virtual device's OS is updated."""

import contextlib
import hashlib
import socket
import time

import pytest
from guest_os.conftest import builder  # noqa: F401
from strikes import is_over, outcome, succeeded
from support import wait_until
from support.apps import Device, kill
from support.images import entry, image, tar
from support.rpc import ToolError, patiently

PATIENCE = 900  # an emulated machine is slow
PHASES = ("Sending", "Installing", "Waiting")  # as the progress notes begin
FAULTS = [
    *(("power", phase) for phase in (*PHASES, "over")),
    *((victim, "Installing") for victim in ("reins", "reins-agent.service", "rauc.service")),
    ("reins-agent.service", "Waiting"),
]

# Both versions have a port that kills the service whose name it is sent.
PORT = 8099
UNITS = {
    "strike.socket": f"[Socket]\nListenStream=127.0.0.1:{PORT}\nAccept=yes\n",
    "strike@.service": "[Service]\nStandardInput=socket\n"
    "ExecStart=xargs systemctl kill --kill-whom=main --signal=KILL\n",
    "sockets.target.d/strike.conf": "[Unit]\nWants=strike.socket\n",
}


class Machine(Device):
    def __init__(self, home, dice):
        super().__init__(home)
        self._dice = dice

    def call(self, tool, /, **arguments):
        return patiently(self.client, tool, **arguments)

    def power_on(self):
        self.home.json("vm", "start", "lab")

    def cut_power(self):
        kill(int((self.data / "vms/lab/qemu.pid").read_text()))

    def kill_service(self, unit):
        """Waits for the agent first, since the way in is a tunnel."""
        client = self.home.serve()
        self._await(lambda: client.call("cloud_tunnel", local_port=PORT, device="vm:lab"))
        with socket.create_connection(("127.0.0.1", PORT), 60) as line:
            line.sendall(unit.encode())
            line.shutdown(socket.SHUT_WR)
            with contextlib.suppress(OSError):
                line.recv(1)
        client.close()

    def deploy_anew(self):
        bulk = self._dice.randbytes(500_000)
        self.deploy(archive=image(tar(entry("bulk", bulk))))
        self._digest = hashlib.sha256(bulk).hexdigest()

    def begin_update(self, version):
        self.client.messages.clear()
        return self.client.begin_call("os_update", version=version, timeout_seconds=PATIENCE)

    def await_phase(self, request, phase):
        def has_come():
            notes = self.client.notifications("notifications/progress")
            return is_over(self.client, request) or any(
                note.get("message", "").startswith(phase) for note in notes
            )

        wait_until(has_come, phase, PATIENCE)

    def await_end(self, request, seconds):
        end = time.monotonic() + seconds
        while time.monotonic() < end and not is_over(self.client, request):
            time.sleep(0.02)

    def _await(self, question):
        def answer():
            with contextlib.suppress(ToolError):
                return question()
            time.sleep(1)

        return wait_until(answer, "the device answers as it should", PATIENCE)

    def settle(self):
        """The version that it has come to rest on. The last deploy must run there, whole."""

        def version():
            status = self.call("os_update_status")
            if status.get("outcome") in ("installing", "rebooting", "on_trial"):
                raise ToolError({"content": [{"text": "not yet"}]})
            running = self.call("device_info")["os_version"]
            claimed = "new" if status.get("outcome") == "committed" else "old"
            assert running == status.get(f"{claimed}_os_version", running), status
            return running

        running = self._await(version)
        assert self._await(lambda: self.sh("sha256sum /bulk")).split()[0] == self._digest
        return running


@pytest.fixture
def machine(builder, dice, tmp_path):  # noqa: F811
    for name, text in UNITS.items():
        path = tmp_path / "usr/lib/systemd/system" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    builder.env["REINS_VM_ACCELERATOR"] = "tcg"
    for version in "12":
        builder.json("os", "build", "vm-amd64", "--version", version, "--overlay", tmp_path)
    builder.json("vm", "create", "lab", "--version", "1", "--cpus", "1")
    builder.json("device", "set-default", "vm:lab")
    made = Machine(builder, dice)
    try:
        made.power_on()
        yield made
    finally:
        print(builder.cli("vm", "logs", "lab", "--max-bytes", 4000).stdout)
        builder.json("vm", "stop", "lab", "--force")


def update_undisturbed(machine, version):
    """Returns how long each phase took."""
    request, began = machine.begin_update(version), []
    for phase in (*PHASES, "over"):
        machine.await_phase(request, phase)
        began.append(time.monotonic())
    assert machine.client.finish_call(request)["outcome"] == "committed"
    assert machine.settle() == version
    return {phase: began[n + 1] - began[n] for n, phase in enumerate(PHASES)}


def test_a_device_comes_back_on_one_whole_version(machine, dice, rounds):
    machine.deploy_anew()
    running, other = "2", "1"
    seconds = update_undisturbed(machine, running)
    print(seconds)
    for victim, phase in dice.sample(FAULTS, len(FAULTS))[: len(rounds)]:
        request = machine.begin_update(other)
        machine.await_phase(request, phase)
        delay = dice.uniform(0, seconds.get(phase, 0))
        machine.await_end(request, delay)
        if phase == "over":
            machine.deploy_anew()
        if victim == "power":
            machine.cut_power()
            machine.power_on()
        elif victim == "reins":
            kill(machine.client.process.pid)
        else:
            machine.kill_service(victim)
        machine.await_phase(request, "over")
        result = outcome(machine, request)
        now = machine.settle()
        print(f"{victim}, {delay:.1f} s into {phase}: {running} became {now}; {str(result)[:200]}")
        assert now == other or not (succeeded(result) and result["outcome"] == "committed")
        assert now == running or "went back" not in str(result)

        # RAUC outlives the agent, and what it finishes then must not start by surprise.
        if (victim, phase) == ("reins-agent.service", "Installing"):
            time.sleep(2 * seconds[phase])
            machine.cut_power()
            machine.power_on()
            assert machine.settle() == now
        running, other = now, "1" if now == "2" else "2"
    update_undisturbed(machine, other)
