"""ROS 2 and recordings: the nav2 simulator, a node on rclpy, and a cloud of 1,000,000 points."""

import itertools
import os
import subprocess
import time
from pathlib import Path

import numpy as np
from doors import Doors, Times
from harness import BIN, ROOT

from ros import CLOUD, HOST, make, publishing

RCLPY = ROOT / "build/tools/rclpy"
CAMPAIGN = """name: bumps
sources: [{telemetry: true}]
capture: {buffer: 1s, after_trigger: 1s, triggers: [{event: bump}]}
"""
LARGE = "1,000,000 points"
numbers = itertools.count()


def reading(doors: Doors) -> None:
    doors.repeat("ros2_topics")
    doors.repeat("ros2_graph")
    doors.repeat("ros2_topic_info", topic="/odom")
    doors.repeat("ros2_topic_sample", "at 100 Hz", topic="/odom", count=1)
    doors.repeat("ros2_topic_view", topic="/map")
    doors.repeat("ros2_lidar_summary", "at 10 Hz", topic="/scan")
    for call in doors.rounds(1):
        call("ros2_topic_hz", "over 1 s", topic="/odom", count=1)


def bags(doors: Doors, folder: Path, given: str, **where: object) -> None:
    for call in doors.rounds(1):
        name = f"bag{next(numbers)}"
        call("ros2_bag_record", given, name=name, duration_seconds=1, **where)
        call("data_download", given, what="bag", id=name, output=str(folder / f"{name}.mcap"))
        call("data_delete", given, what="bag", id=name)


def episodes(doors: Doors) -> None:
    for call in doors.rounds(3):
        call("data_record", "start", action="start", sources=["ros2:nav2"])
        call("data_record", "stop", action="stop")
        call("data_campaign_deploy", yaml=CAMPAIGN)
        call.untimed("data_delete", what="campaign", id="bumps")
    doors.repeat("data_list", show="episodes")


def large_cloud(doors: Doors, folder: Path) -> None:
    count = 10**6
    data = np.random.default_rng(1).uniform(-9, 9, 4 * count).astype(np.float32).view(np.uint8)
    header = make("std_msgs/msg/Header", make("builtin_interfaces/msg/Time", 1, 0), "lidar")
    fields = [make("sensor_msgs/msg/PointField", n, 4 * i, 7, 1) for i, n in enumerate("xyz")]
    cloud = make(CLOUD, header, 1, count, fields, False, 16, 16 * count, data, True)
    given = f"{LARGE} at 5 Hz"
    with publishing(folder / "cloud", CLOUD, cloud, 5):
        doors.repeat("ros2_topic_sample", given, topic="/cloud", count=1, **HOST)
        doors.repeat("ros2_topic_view", given, topic="/cloud", **HOST)
        doors.repeat("ros2_lidar_summary", given, topic="/cloud", max_points=count, **HOST)
        bags(doors, folder, "1 s of those clouds", topics=["/cloud"], **HOST)


def writing(doors: Doors, folder: Path) -> None:
    subprocess.run([BIN / "reins", "robot", "allow-ros-writes"], check=True, capture_output=True)
    argv = [RCLPY / "bin/python", ROOT / "tests/e2e/ros_tools/listener.py", folder / "heard"]
    added = {"ROS_HOME": str(folder), "FASTDDS_BUILTIN_TRANSPORTS": "UDPv4"}
    with subprocess.Popen(argv, stdout=subprocess.PIPE, env=os.environ | added) as node:
        try:
            assert node.stdout and node.stdout.readline()
            time.sleep(1)
            for call in doors.rounds(5):
                call("ros2_publish", topic="/nested", message={}, **HOST)
                call("ros2_call", service="/double", request={"int32_value": 21}, **HOST)
                call("ros2_action_send", action="/fibonacci", goal={"order": 1}, **HOST)
                call("ros2_action_cancel", action="/fibonacci", **HOST)
                change = {"node": "base", "name": "gain", "value": "2"}
                call("ros2_manage", operation="set_param", **change, **HOST)
        finally:
            node.kill()


def play(times: Times, folder: Path) -> None:
    os.environ["AMENT_PREFIX_PATH"] = str(RCLPY)
    with Doors(times) as doors:
        doors.untimed("robot_sim_start", kind="nav2")
        reading(doors)
        bags(doors, folder, "1 s of nav2")
        episodes(doors)
        doors.untimed("container_delete", app_name="nav2")
        large_cloud(doors, folder)
        writing(doors, folder)
    del os.environ["AMENT_PREFIX_PATH"]
