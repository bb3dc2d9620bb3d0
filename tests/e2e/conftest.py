import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from support.home import Home, unprivileged_user
from support.lan import Device
from support.netns import Netns


@pytest.fixture(autouse=True)
def netns():
    """Each test runs in a network of its own, so nothing that it sends can leave the machine."""
    namespace = Netns()
    with namespace.entered():
        yield namespace
    namespace.close()


@pytest.fixture(autouse=True)
def no_sanitizer_reports(monkeypatch):
    """Fails the test if any program that it started, a daemon too, tripped a sanitizer."""
    # Not under pytest's folder, which another user cannot enter.
    folder = Path(tempfile.mkdtemp(prefix="reins-reports-"))
    os.chmod(folder, 0o777)
    for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"):
        monkeypatch.setenv(name, f"log_path={folder}/report:print_stacktrace=1")
    monkeypatch.setenv("G_SLICE", "always-malloc")
    yield
    reports = "".join(report.read_text() for report in folder.iterdir())
    shutil.rmtree(folder)
    # LeakSanitizer says this of a process that is killed while it is being checked.
    reports = re.sub(r"==\d+==Unable to get registers from thread \d+\.\n", "", reports)
    assert not reports, reports


@pytest.fixture(autouse=True)
def no_system_bus(monkeypatch):
    """No rename or reboot can reach the machine that runs the tests."""
    monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", "unix:path=/nonexistent")


@pytest.fixture
def make_home(netns, no_sanitizer_reports):
    """Makes homes, and afterwards deletes their apps and stops their programs."""
    homes = []

    def make(rootless=False):
        homes.append(Home(unprivileged_user() if rootless else None))
        return homes[-1]

    yield make
    for made in homes:
        made.close()


@pytest.fixture
def home(make_home):
    return make_home()


@pytest.fixture(params=["root", "rootless"])
def any_home(request, make_home):
    return make_home(rootless=request.param == "rootless")


@pytest.fixture
def device(make_home, netns):
    """A running agent on the LAN, not yet paired with anyone."""
    made = Device(make_home(), netns)
    made.start()
    yield made
    made.netns.close()
