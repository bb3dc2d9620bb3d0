"""The legged simulators, by processor time: how fast they run, and what their sensors cost."""

import contextlib
import json
import os
import time

from harness import BIN, ROOT, Argv, Row, cpu_seconds, rss_mib, running

from physics import clocks, simulator
from robot import Client

PEER = ROOT / "build" / "tests" / "bin" / "fixture_sim_peer"
WALK_SECONDS = 120
LOAD_SECONDS = 3
# Each is a circle that fits the built-in map.
WALKS = {"go2": (0.5, 0.5), "g1": (0.3, 0.4)}
SENSORS = {
    "/camera/color/image_raw": "sensor_msgs/msg/Image",
    "/utlidar/cloud": "sensor_msgs/msg/PointCloud2",
    "/imu/data": "sensor_msgs/msg/Imu",
    "/joint_states": "sensor_msgs/msg/JointState",
    "/odom": "nav_msgs/msg/Odometry",
    "/tf": "tf2_msgs/msg/TFMessage",
}
LOW_STATES = {"go2": "unitree_go/msg/LowState", "g1": "unitree_hg/msg/LowState"}


def walking(kind: str) -> Row:
    """The simulator's own time, while reins-robot steers it and reads its sensors."""
    forward, turn = WALKS[kind]
    server: Argv = [BIN / "reins-robot", "serve", "--simulated", "legged", "--model", kind]
    with simulator(kind, 0) as pid, running(server):
        while True:
            with contextlib.suppress(ConnectionRefusedError):
                Client().call("stand")
                break
            time.sleep(0.01)
        simulated, spent = clocks()[0], cpu_seconds(pid)
        walk = Client().call("walk", vx=forward, yaw_rate=turn, duration_seconds=WALK_SECONDS)
        ratio = (clocks()[0] - simulated) / (cpu_seconds(pid) - spent)
    assert walk["status"] == "succeeded", walk
    went = walk["travelled"]
    speeds = (went["forward_m"] / went["seconds"], went["yaw_rad"] / went["seconds"])
    work = f"{kind}: unthrottled, told {forward} m/s and {turn} rad/s"
    ours = f"{ratio:.0f}× real time on one core, at {speeds[0]:.3f} m/s and {speeds[1]:.3f} rad/s"
    return Row(work, ours, goal="20×", met=ratio >= 20)


def load(kind: str, what: str, topics: dict[str, str]) -> Row:
    with simulator(kind, 1) as pid, running([PEER]) as peer:
        assert peer.stdin and peer.stdout
        for name, message_type in topics.items():
            request = {"do": "next", "name": name, "type": message_type, "seconds": 10}
            os.write(peer.stdin.fileno(), json.dumps(request).encode() + b"\n")
            assert not peer.stdout.readline().startswith(b'{"failed"')
        simulated, spent = clocks()[0], cpu_seconds(pid)
        time.sleep(LOAD_SECONDS)
        share = (cpu_seconds(pid) - spent) / (clocks()[0] - simulated)
        return Row(f"{kind}: real time, {what}", f"{share:.1%} of a core, {rss_mib(pid):.0f} MiB")


def run() -> list[Row]:
    return [
        row
        for kind, low_state in LOW_STATES.items()
        for row in (
            walking(kind),
            load(kind, "standing, with no subscriber", {}),
            load(kind, "with its sensors subscribed", SENSORS | {"/lowstate": low_state}),
        )
    ]
