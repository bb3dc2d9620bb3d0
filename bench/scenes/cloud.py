"""A hub with one live device, and then with 10,000 more in its registry."""

from pathlib import Path

from doors import Doors, Times
from harness import ROOT, reins

from hub import Hub, register, sign_in

LABELS = {"labels": ["site=lab"]}


def enrollment(doors: Doors) -> None:
    for number, call in enumerate(doors.rounds(3)):
        token = reins("cloud", "token", f"by-token{number}")
        del token["expires_at"]
        call("provisioning_start", device="local", **token)
        call("device_unenroll", device="local")
        call("cloud_enroll_device", name=f"edge{number}", device="local")
        call.untimed("device_unenroll", device="local")


def one_device(doors: Doors) -> None:
    doors.untimed("cloud_enroll_device", name="edge", device="local", **LABELS)
    doors.repeat("cloud_discover")
    doors.repeat("cloud_ping", device_name="edge", count=1)
    doors.repeat("cloud_report", what="audit")
    doors.repeat("cloud_connect", device_name="edge")
    doors.repeat("fleet_call", tool="device_info", **LABELS)
    doors.repeat("fleet_deploy", "unchanged", project_path=str(ROOT / "examples/hello"), **LABELS)
    for call in doors.rounds(5):
        call("auth_manage", "refresh", action="refresh")
    # From the CLI, a tunnel stays in the foreground.
    for call in doors.rounds(10, with_cli=False):
        tunnel = call("cloud_tunnel", local_port=6000, device_name="edge")
        call("cloud_tunnel_list")
        call("cloud_tunnel_close", id=tunnel["id"])


def play(times: Times, folder: Path) -> None:
    with Hub(), Doors(times) as doors:
        sign_in(doors.stdio, folder / "home")
        doors.untimed("device_set_default", address="local")
        enrollment(doors)
        one_device(doors)
        register(folder / "home", [f"{number:064x}" for number in range(10_000)])
        doors.repeat("cloud_discover", "of 10,000", online_only=False)
        doors.repeat("fleet_call", "to 1 of 10,000", tool="device_info", **LABELS)
        # From the CLI, this waits for the person.
        for call in doors.rounds(10, with_cli=False):
            call("auth_login", "to its link")
