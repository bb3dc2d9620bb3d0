"""A cap on memory and time."""

import contextlib
import resource
import time
from pathlib import Path

from support.disks import MIB

# Threads' stacks count towards this, touched or not. It keeps a failure from harming the machine.
HARD_CAP = 3072 * MIB


@contextlib.contextmanager
def capped(*pids, seconds=15, mib=256):
    """The processes must live through the block, within the caps."""
    for pid in pids:
        resource.prlimit(pid, resource.RLIMIT_DATA, (HARD_CAP, HARD_CAP))
    began = time.monotonic()
    yield
    took = time.monotonic() - began
    most = max(map(peak_mib, pids))
    print(f"{took:.1f} s, and at most {most} MiB")
    assert took < seconds and most < mib


def peak_mib(pid):
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) // 1024
