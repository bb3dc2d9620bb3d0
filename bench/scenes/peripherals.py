"""Cameras, sound, radios and administration, in an emulated guest with virtual drivers."""

from pathlib import Path

from doors import Doors, Times

from hardware import paired_guest

CAMERA = {"device_id": 0}


def cameras(doors: Doors) -> None:
    doors.repeat("camera_list")
    doors.repeat("camera_controls", **CAMERA)
    doors.repeat("camera_set_control", controls="hue=1", **CAMERA)
    for call in doors.rounds(1):
        call("camera_snapshot", "4 frames at 5 a second", width=640, **CAMERA)
        call("camera_snapshot", "the same at 720p", **CAMERA)
    # From the CLI, a view stays in the foreground.
    for number, call in enumerate(doors.rounds(1, with_cli=False)):
        call("camera_view", "to its link", device_id=number, duration_seconds=1)


def sound(doors: Doors) -> None:
    doors.repeat("audio_list")
    doors.repeat("audio_set", action="volume", id="hw:Dummy,0", percent=50)
    for call in doors.rounds(1):
        call("audio_record", "1 s", id="hw:Dummy,0", duration_seconds=1)
        call("audio_record", "10 s", id="hw:Dummy,0", duration_seconds=10)


def bluetooth(doors: Doors, address: str) -> None:
    doors.untimed("bluetooth_scan", timeout_seconds=2)
    doors.untimed("bluetooth_connect", address=address)
    for call in doors.rounds(1):
        call("bluetooth_disconnect", address=address)
        call("bluetooth_scan", "1 s", timeout_seconds=1)
        call("bluetooth_connect", "paired before", address=address)


def wifi(doors: Doors) -> None:
    doors.repeat("wifi_list", "after a scan")
    for call in doors.rounds(1):
        call("wifi_connect", "WPA2 and DHCP", ssid="home", password="correct horse")
        call("wifi_disconnect")
    doors.repeat("wifi_status")
    doors.repeat("wifi_known_networks")


def play(times: Times, folder: Path) -> None:
    with paired_guest(folder) as guest, Doors(times) as doors:
        guest.add_cameras()
        cameras(doors)
        guest.add_sound()
        sound(doors)
        bluetooth(doors, guest.add_bluetooth())
        guest.add_wifi()
        wifi(doors)
        doors.repeat("device_rename", name="gate")
        doors.repeat("device_admin", "setting the clock", action="sync_time")
        doors.repeat("device_admin_list", show="drivers")
