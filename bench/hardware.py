"""Each hardware tool, over MCP. What needs no hardware runs on this machine. The rest runs in the
tests' QEMU guest, under software emulation, beside the usual command for the same job there."""

import contextlib
import io
import os
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import (
    BIN,
    ROOT,
    Row,
    Stdio,
    agent_pid,
    duration,
    median_seconds,
    rss_mib,
    scratch_home,
    serve,
    test_support,
    timed,
)
from PIL import Image

WIDTH, HEIGHT = 1280, 720
VIEW_SECONDS = 4


def encoding(folder: Path) -> Row:
    """A gradient with a sensor's noise on it."""
    noise = np.random.default_rng(1).normal(0, 3, (HEIGHT, 2 * WIDTH))
    frame = (np.linspace(60, 180, 2 * WIDTH) + noise).astype(np.uint8)
    frame.tofile(folder / "frame")
    sizes = map(str, (WIDTH, HEIGHT, 2 * WIDTH))
    program = ROOT / "build/tests/bin/fixture_hardware_encode"
    ours = float(subprocess.check_output([program, folder / "frame", "YUYV", *sizes]))

    def with_pillow() -> None:
        planes = [frame[:, ::2], frame[:, 1::4].repeat(2, 1), frame[:, 3::4].repeat(2, 1)]
        picture = Image.merge("YCbCr", [Image.fromarray(plane) for plane in planes])
        picture.save(io.BytesIO(), "JPEG", quality=85, subsampling="4:2:2")

    peer = duration(median_seconds(with_pillow, 51))
    return Row("a 720p YUYV frame to JPEG", duration(ours), f"Pillow, colours uncorrected, {peer}")


def on_this_machine(folder: Path) -> list[Row]:
    with serve() as client:
        rows = [
            Row(tool, duration(median_seconds(partial(client.call, tool), 200)))
            for tool in ("device_info", "hardware_capabilities")
        ]
        first = timed(lambda: client.call("camera_list"))
        later = median_seconds(lambda: client.call("camera_list"), 200)
        rss = rss_mib(agent_pid())
    return [
        *rows,
        Row(
            "camera_list: first, with the helper's start; later",
            f"{duration(first)}; {duration(later)}",
        ),
        Row("the agent's RSS after those", f"{rss:.1f} MiB", goal="12 MiB", met=rss <= 12),
        encoding(folder),
    ]


class Session:
    """Times tools on the guest, and collects the rows."""

    def __init__(self, guest: Any, client: Stdio) -> None:
        self.guest, self.client = guest, client
        self.rows: list[Row] = []
        self.shell_seconds = median_seconds(lambda: guest.sh(":"), 9)

    def time(
        self, tool: str, note: str = "", peer: str = "", repeats: int = 0, **arguments: object
    ) -> None:
        def measure(work: Callable[[], object]) -> float:
            return median_seconds(work, repeats) if repeats else timed(work)

        ours = measure(lambda: self.client.call(tool, **arguments))
        if peer:
            theirs = measure(lambda: self.guest.sh(f"{peer} >/dev/null")) - self.shell_seconds
            peer = f"{peer.split()[0]} {duration(theirs)}"
        self.rows.append(Row(f"guest: {tool}{note and ', '}{note}", duration(ours), peer))


def time_cameras(session: Session) -> None:
    session.guest.add_cameras()
    session.time("camera_list", "", "v4l2-ctl --list-devices", 9)
    session.time("camera_controls", "", "v4l2-ctl -L", 9, device_id=0)
    session.time("camera_set_control", "", "v4l2-ctl -c hue=1", 9, device_id=0, controls="hue=1")
    session.time("camera_snapshot", "720p; 4 frames at 5 a second", "", 3, device_id=0)
    url = session.client.call("camera_view", device_id=0, width=640, duration_seconds=VIEW_SECONDS)[
        "url"
    ]
    began = time.perf_counter()
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as stream:
        start = stream.read(1000)
        first = time.perf_counter() - began
        frames = (start + stream.read()).count(b"Content-Type: image/jpeg")
    rate = frames / (time.perf_counter() - began)
    session.rows.append(
        Row(
            "guest: camera_view, 360p: first picture; rate",
            f"{duration(first)}; {rate:.1f} a second",
            "the camera makes 5",
        )
    )


def time_audio(session: Session) -> None:
    session.guest.add_sound()
    session.time("audio_list", "", "aplay -l", 9)
    session.time("audio_set", "default", "", 9, action="default", id="hw:Dummy,0")
    volume = "amixer -c Dummy set Master 50%"
    session.time("audio_set", "volume", volume, 9, action="volume", id="hw:Dummy,0", percent=50)
    clip = "arecord -q -d 1 -f S16_LE -r 16000"
    session.time("audio_record", "1 s", clip, 3, duration_seconds=1)
    listen = [str(BIN / "reins"), "device", "audio", "listen", "--stdout", "--duration-seconds=1"]
    seconds = median_seconds(lambda: subprocess.check_output(listen), 3)
    session.rows.append(Row("guest: audio_listen, 1 s", duration(seconds)))


def time_radios(session: Session) -> None:
    address = session.guest.add_bluetooth()
    session.time("bluetooth_scan", "for 1 s", timeout_seconds=1)
    session.time("bluetooth_connect", "with pairing", address=address)
    session.time("bluetooth_disconnect", address=address)
    session.guest.add_wifi()
    session.time("wifi_list", "the first, with a scan")
    session.time("wifi_list", "after a scan", "nmcli device wifi list --rescan no", 5)
    session.time("wifi_connect", "WPA2 and DHCP", ssid="home", password="correct horse")
    session.time("wifi_status", "", "nmcli device show wlan0", 5)
    session.time("wifi_known_networks", "", "nmcli connection", 5)
    session.time("wifi_disconnect")


def time_administration(session: Session, folder: Path) -> None:
    image = session.guest.make_add_on(
        folder / "image", session.client.call("device_info")["kernel"]
    )
    session.time("device_admin", "install_driver", action="install_driver", file=image)
    session.time("device_admin_list", "", "", 9, show="drivers")
    session.time("device_admin", "remove_driver", action="remove_driver", name="balancer")
    session.time("device_admin", "sync_time", "", 9, action="sync_time")
    session.time("device_rename", "", "hostnamectl hostname gate", 5, name="gate")
    session.time("device_admin", "reboot, until it is back", action="reboot", timeout_seconds=180)
    session.time("device_admin", "unpair", action="unpair")


@contextlib.contextmanager
def paired_guest(folder: Path) -> Iterator[Any]:
    """The tests' guest, as the default device."""
    (folder / "state").mkdir()
    guest = test_support("guest").Guest(folder / "state")
    try:
        guest.await_agent()
        code = guest.sh("reins-agent pair 2>/dev/null").encode()
        for verb in ("pair", "set-default"):
            subprocess.check_output([BIN / "reins", "device", verb, guest.selector], input=code)
        yield guest
    finally:
        guest.close()
        Path(os.environ["REINS_HOME"], "config/devices.json").unlink(missing_ok=True)


def in_the_guest(folder: Path) -> list[Row]:
    with paired_guest(folder) as guest, serve() as client:
        session = Session(guest, client)
        time_cameras(session)
        time_audio(session)
        time_radios(session)
        time_administration(session, folder)
    return session.rows


def run() -> list[Row]:
    with scratch_home() as folder:
        return on_this_machine(folder) + in_the_guest(folder)
