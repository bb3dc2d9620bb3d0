"""The campaign's options and fixtures. scripts/faults runs it."""

import random
import resource

import pytest
from caps import capped

# The fixtures of the end-to-end tests, whose folder is on the path.
from conftest import any_home, device, home, make_home, netns, no_sanitizer_reports  # noqa: F401
from rig import Remote
from ros_tools.conftest import publish, start  # noqa: F401
from support.apps import Device


def pytest_addoption(parser):
    parser.addoption("--seed", type=int, required=True)
    parser.addoption("--rounds", type=int, default=10, help="faults in each test")
    parser.addoption("--soak-minutes", type=float, default=30)


def pytest_configure():
    """The programs get the limit on descriptors that systemd and a login give."""
    resource.setrlimit(
        resource.RLIMIT_NOFILE, (1024, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    )


@pytest.fixture
def dice(request):
    """A test's choices depend on the seed and its name, and not on which others run."""
    return random.Random(f"{request.config.option.seed} {request.node.name}")


@pytest.fixture
def rounds(request):
    return range(1, request.config.option.rounds + 1)


@pytest.fixture
def local(home):  # noqa: F811
    return Device(home)


@pytest.fixture
def remote(device, home):  # noqa: F811
    return Remote(device, home)


@pytest.fixture
def within_caps(local):
    """Caps the server and the agent, and any more processes."""
    local.call("device_info")
    pids = local.client.process.pid, local.home.agent_pid()
    return lambda *more, **options: capped(*pids, *more, **options)
