"""Writing an image beside dd and bmaptool, a virtual device's start, and an agent's update."""

import contextlib
import json
import os
import random
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from harness import ROOT, Row, Stdio, duration, median_seconds, reins, scratch_home, serve, timed

INDEX = ROOT / "build/os/index"
MIB = 1 << 20
REPEATS = 3

# It decompresses and writes, and then reads back against a checksum taken on the way.
DD = """
    zstd -dc "$0" | tee >(cksum >"$2/written") |
        dd of="$1" bs=4M iflag=fullblock oflag=direct conv=fsync status=none
    wait
    dd if="$1" bs=4M iflag=direct,count_bytes count="$3" status=none | cksum | cmp - "$2/written"
"""


def quietly(*argv: str | Path) -> str:
    return subprocess.run(argv, check=True, capture_output=True, text=True).stdout


@contextlib.contextmanager
def loop_device(path: Path) -> Iterator[str]:
    """With direct I/O to its file, so that it is as fast as the disk and no faster."""
    quietly("fallocate", "--length", "3G", path)
    device = quietly("losetup", "--find", "--show", "--direct-io=on", "-b", "512", path).strip()
    try:
        yield device
    finally:
        quietly("losetup", "--detach", device)


def write(server: Stdio, board: str, device: str) -> float:
    """From the confirmation to waiting_for_boot."""
    job = server.call("os_install_start", device_type=board, drive=device)
    target = server.call("os_install_resume", job_id=job["id"])["target"]
    record = Path(job["store_path"]) / job["id"] / "job.json"
    approval = {"target_id": target["fingerprint"], "confirm_erase": True, "confirm_internal": True}
    start = time.perf_counter()
    server.call("os_install_resume", job_id=job["id"], **approval)
    while (state := json.loads(record.read_text())["state"]) in ("queued", "running"):
        time.sleep(0.005)
    assert state == "waiting_for_boot", record.read_text()
    return time.perf_counter() - start


def compare(server: Stdio, what: str, board: str, folder: Path, device: str) -> list[Row]:
    image = Path(server.call("os_image", action="download", device_type=board)["path"])
    bmap = next(image.parent.glob("*.bmap"), None)
    size = quietly("bash", "-c", 'zstd -dc "$0" | wc -c', image).strip()
    mapping: list[str | Path] = ["--bmap", bmap] if bmap else ["--nobmap"]
    first = write(server, board, device)
    ours, dd, tool = (
        statistics.median(times)
        for times in zip(
            *(
                (
                    write(server, board, device),
                    timed(lambda: quietly("bash", "-ec", DD, image, device, folder, size)),
                    timed(lambda: quietly("bmaptool", "copy", *mapping, image, device)),
                )
                for _ in range(REPEATS)
            ),
            strict=True,
        )
    )
    return [
        Row(f"write {what}", duration(ours), f"dd: {duration(dd)}", "2×", 2 * ours <= dd),
        Row("the same", duration(ours), f"bmaptool, unread: {duration(tool)}", "1×", ours <= tool),
        Row("the same, the first time", duration(first)),
    ]


def full_image(path: Path, mib: int) -> Path:
    """No block map, and a third of it zeros, as in a vendor's image."""
    chance = random.Random(1)
    with open(path, "wb") as image:
        for index in range(mib):
            image.write(bytes(MIB) if index % 3 == 0 else chance.randbytes(MIB // 2).hex().encode())
    subprocess.run(["sfdisk", "-q", path], input=b"start=1MiB\n", check=True)
    quietly("zstd", "-1", "--rm", "-T0", path)
    return path.with_suffix(".img.zst")


def virtual_device(server: Stdio) -> list[Row]:
    def boot() -> None:
        reins("--device", "vm:bench", "device", "info")

    def stop() -> None:
        server.call("simulator_stop", name="bench")

    create = timed(lambda: server.call("simulator_create", name="bench"))
    try:
        first = timed(boot)
        accelerator = server.call("simulator_list")["simulators"][0]["accelerator"]
        shutdown = timed(stop)
        again = timed(boot)
        call = median_seconds(lambda: server.call("device_info", device="vm:bench"), 20)
    finally:
        server.call("simulator_stop", name="bench", force=True)
    return [
        Row("create a virtual device", duration(create)),
        Row(f"boot it to its first call, on {accelerator}", duration(again)),
        Row("the first boot, with the test of KVM", duration(first)),
        Row("a call to it; its shutdown", f"{duration(call)}; {duration(shutdown)}"),
    ]


def run() -> list[Row]:
    with scratch_home() as folder, serve() as server, loop_device(folder / "disk") as device:
        server.call("os_image", action="use_index", index=str(INDEX))
        reins("os", "import", "raspberry-pi-5", full_image(folder / "vendor.img", 2048))
        rows = compare(server, "our image (2.1 GiB, a tenth mapped)", "vm-amd64", folder, device)
        rows += compare(server, "a vendor's (2 GiB, no map)", "raspberry-pi-5", folder, device)
        shutil.rmtree(Path(os.environ["REINS_HOME"]) / "data/os-index")
        update = timed(lambda: server.call("device_update_agent"))
        return [
            *rows,
            Row("update the agent, with 2 s on trial", duration(update)),
            *virtual_device(server),
        ]
