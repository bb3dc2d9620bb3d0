"""ROS data at and past its limits, under the caps."""

import json
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from caps import capped
from rig import named
from ros.test_cyclone import peer
from support import FIXTURES, otlp, wait_until
from support.disks import MIB
from support.rpc import ToolError
from support.sim import ON_LOOPBACK, Sim

HOST = {"scope": "host", "domain_id": 0}
CDR = b"\0\1\0\0"


def chain(depth, width=1):
    """Types T0 to Tn, each with `width` fields of the next."""
    fields = "".join(f"T{{0}} f{number}\n" for number in range(width))
    return {f"T{n}": fields.format(n + 1) for n in range(depth)} | {f"T{depth}": "int8 last"}


def items(count):
    return struct.pack("<I", count) + bytes(count)


SEQUENCE = {"T0": "T1[] items", "T1": "int8 last"}

# Definitions, a payload of T0, and what is said of it.
SAMPLES = {
    "a long definition": ({"T0": "#" * 8 * MIB}, bytes(4), "262144 bytes"),
    "fields": ({"T0": "".join(f"int8 f{n}\n" for n in range(20_000))}, bytes(4), "1024"),
    "deep": (chain(1000), bytes(4), "deeper than 32"),
    "wide and deep": (chain(31, 1024), bytes(4 * MIB), "1000000 values"),
    "values": (SEQUENCE, items(4 * MIB), "1000000 values"),
    "the most values": (SEQUENCE, items(499_000), "last: 0"),
    "a count that lies": (SEQUENCE, b"\xff" * 8, "do not fit"),
}


@pytest.fixture
def define(home, tmp_path):
    home.env["AMENT_PREFIX_PATH"] = str(tmp_path)
    (tmp_path / "share/lab/msg").mkdir(parents=True)

    def write(types):
        for name, text in types.items():
            (tmp_path / f"share/lab/msg/{name}.msg").write_text(text)

    return write


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_sample(define, local, within_caps, publish, sample):
    types, payload, complaint = SAMPLES[sample]
    define(types)
    publish("/data", "lab/msg/T0", CDR + payload)
    local.call("ros2_topics", **HOST)
    with within_caps(*named(local.home, "reins-ros"), mib=384):
        assert complaint in str(local.call("ros2_topic_sample", topic="/data", count=1, **HOST))
        assert local.call("ros2_bag_record", name="a", duration_seconds=1, **HOST)["topics"]


@pytest.mark.parametrize(
    "types", [{"T0": "float64[60000000] a"}, chain(31, 1024)], ids=["long", "wide and deep"]
)
def test_a_payload_to_encode(define, home, types):
    define(types)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([FIXTURES / "fixture_ros_tool", "jazzy"], env=home.env, **pipes) as tool:
        command = {"do": "encode", "type": "lab/msg/T0", "value": {}}
        with capped(tool.pid):
            print(json.dumps(command), file=tool.stdin, flush=True)
            assert "256" in json.loads(tool.stdout.readline())["error"]


def test_transforms(local, within_caps, publish, monkeypatch):
    def transform(number):
        names = struct.pack("<I4sI8s", 4, b"map", 8, b"f%06d" % number)
        return bytes(8) + names + bytes(4 * (number > 0)) + struct.pack("<7d", *[0] * 6, 1)

    local.call("robot_sim_start", kind="nav2")
    local.call("nav2__get_pose")
    monkeypatch.setenv("CYCLONEDDS_URI", ON_LOOPBACK)
    with otlp.inside(local, "nav2"):
        frames = b"".join(map(transform, range(5000)))
        publish("/tf", "tf2_msgs/msg/TFMessage", CDR + struct.pack("<I", 5000) + frames)
    local.call("ros2_topics")
    with within_caps(*named(local.home, "reins-ros"), *named(local.home, "reins-robot")):
        find = {"show": "tf", "target_frame": "map", "duration_seconds": 4}
        assert local.call("ros2_graph", frame="f004000", **find)["status"] == "observed"
        with pytest.raises(ToolError, match="f004999"):
            local.call("ros2_graph", frame="f004999", **find)
        assert local.call("nav2__get_pose")


def test_goals_and_requests():
    slowly = ("--speed", 0.2, "--distro", "humble")
    with Sim("nav2", *slowly) as sim, peer("flood") as said, capped(sim.process.pid):
        assert next(said) == 256


def test_topics_in_a_bag(local, within_caps, start):
    start(sys.executable, Path(__file__).with_name("topics.py"), "1100")
    wait_until(lambda: local.call("ros2_topic_info", topic="/t1099", **HOST)["verbose"], "seen")
    with within_caps(*named(local.home, "reins-ros"), seconds=45):
        bag = local.call("ros2_bag_record", name="a", duration_seconds=1, **HOST)
    assert len(bag["topics"]) + bag.get("omitted", 0) == 1024
