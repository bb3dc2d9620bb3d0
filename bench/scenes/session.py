"""The session's own tools, and those that only read a device."""

import json
import os
from pathlib import Path

from doors import Doors, Times
from harness import ROOT


def pair_many(count: int) -> None:
    devices = {f"10.0.{n // 250}.{n % 250 + 1}:7460": {"key": f"{n:064x}"} for n in range(count)}
    known = {"format": 1, "default": "local", "devices": devices}
    Path(os.environ["REINS_HOME"], "config/devices.json").write_text(json.dumps(known))


def waiting(times: Times) -> None:
    """Only a session has handles."""
    silent = {"topic": "/none", "scope": "host", "domain_id": 0, "duration_seconds": 1}
    with Doors(times, "--long-call-seconds=0.1") as doors:
        for call in doors.rounds(1, with_cli=False):
            handle = call.untimed("ros2_topic_hz", **silent)["handle"]
            call.untimed("wendy_wait", handle=handle)
            for _ in range(20):
                call("wendy_wait", "when it is over", handle=handle)


def play(times: Times, _: Path) -> None:
    with Doors(times) as doors:
        doors.untimed("run", project_path=str(ROOT / "examples/hello"))
        for tool in (
            "wendy_status",
            "device_list",
            "device_info",
            "hardware_capabilities",
            "device_os_logs",
            "os_update_status",
            "provisioning_status",
            "robot_stop",
        ):
            doors.repeat(tool)
        doors.repeat("hello__greet", "an app's tool", name="Ada")
        doors.repeat("wendy_call", "of `wendy_status`", tool="wendy_status")
        doors.repeat("wendy_tools", groups=[])
        doors.repeat("wendy_tools", "all groups", groups=["all"])
        for call in doors.rounds(20):
            call("device_disconnect")
            call("device_connect", device="local")
            call("device_set_default", address="local")
        for call in doors.rounds(5, with_cli=False):
            call("open_workspace")
        doors.repeat("device_update_agent", "when up to date")
        pair_many(1000)
        doors.repeat("device_list", "1,000 devices", max_bytes=10**6)
    waiting(times)
