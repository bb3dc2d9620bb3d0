"""Summaries of clouds that rosbags serializes, against NumPy."""

import numpy as np
import pytest
from rosbags.typesys import Stores, get_typestore

STORE = get_typestore(Stores.ROS2_HUMBLE)
CLOUD = "sensor_msgs/msg/PointCloud2"


def make(name, *values):
    return STORE.types[name](*values)


def header(frame):
    return make("std_msgs/msg/Header", make("builtin_interfaces/msg/Time", 1, 0), frame)


def cloud(points, kind="<f4", rows=1, gap=0):
    """Each point follows four bytes of something else, and each row ends in a gap."""
    size = np.dtype(kind).itemsize
    raw = np.pad(points.astype(kind).view(np.uint8), ((0, 0), (4, 0))).reshape(rows, -1)
    raw = np.pad(raw, ((0, 0), (0, gap)))
    fields = [
        make("sensor_msgs/msg/PointField", name, 4 + size * axis, 7 if size == 4 else 8, 1)
        for axis, name in enumerate("xyz")
    ]
    layout = (rows, len(points) // rows, fields, kind[0] == ">", 4 + 3 * size, raw.shape[1])
    return STORE.serialize_cdr(make(CLOUD, header("lidar"), *layout, raw.ravel(), False), CLOUD)


def scatter(count):
    points = np.random.default_rng(5).uniform((-25, -25, -2), (25, 25, 3), (count, 3))
    points[::17, 0], points[::19, 2] = np.nan, np.inf
    return points.astype(np.float32)


def assert_summarises(sample, points):
    ranges = np.hypot(points[:, 0], points[:, 1])
    kept = (points[:, 2] >= -1) & (points[:, 2] <= 2) & (ranges >= 0.05) & (ranges <= 20)
    assert (sample["included_points"], sample["rejected_points"]) == (kept.sum(), (~kept).sum())
    points, ranges = points[kept], ranges[kept]
    assert sample["bounds"]["min"] == pytest.approx(points.min(0), abs=1e-3)
    assert sample["bounds"]["max"] == pytest.approx(points.max(0), abs=1e-3)
    sectors = np.round(np.arctan2(points[:, 1], points[:, 0]) / (np.pi / 4)) % 8
    for number, sector in enumerate(sample["sectors"]):
        inside = sectors == number
        assert sector["point_count"] == inside.sum()
        assert sector["min_distance_m"] == pytest.approx(ranges[inside].min(), abs=1e-3)
        nearest = points[inside][ranges[inside].argmin()]
        assert sector["nearest_xyz_m"] == pytest.approx(nearest, abs=1e-3)
    assert 0 < len(sample["sample_points"]) <= 32
    for point in sample["sample_points"]:
        assert np.abs(points - point).max(1).min() < 1e-3


def test_every_layout_gives_what_numpy_does(ask, publish):
    points = scatter(3003)
    layouts = [cloud(points), cloud(points, ">f4", 7, 5), cloud(points, "<f8", 1001)]
    layouts.append(cloud(points, "<f4", 231, 3))
    publish("/points", CLOUD, *layouts)
    samples = ask("ros2_lidar_summary", topic="/points", count=4)["samples"]
    assert len(samples) == 4
    for sample in samples:
        assert_summarises(sample, points)
    for sample in ask("ros2_lidar_summary", topic="/points", count=4, max_points=800)["samples"]:
        assert (sample["total_points"], sample["skipped_points"]) == (3003, 3003 - 751)
        assert_summarises(sample, points[::4])


def test_a_late_point_can_be_nearest_and_a_tie_goes_to_the_positive_side(ask, publish):
    points = np.tile(np.float32([[1, 1, 0], [9, 0, 0]]), (500, 1))
    points[[300, 600, 900]] = [(4, -1, 0), (4, 1, 1), (4, 1, 2)]
    publish("/points", CLOUD, cloud(points))
    (sample,) = ask("ros2_lidar_summary", topic="/points")["samples"]
    assert sample["sectors"][0]["nearest_xyz_m"] == [4, 1, 1]


def test_points_are_moved_into_the_target_frame_before_they_are_filtered(ask, publish):
    half = np.sqrt(0.5)
    pose = make(
        "geometry_msgs/msg/Transform",
        make("geometry_msgs/msg/Vector3", 1, 0, 0.5),
        make("geometry_msgs/msg/Quaternion", 0, 0, half, half),
    )
    link = make("geometry_msgs/msg/TransformStamped", header("base"), "lidar", pose)
    kind = "tf2_msgs/msg/TFMessage"
    publish("/tf", kind, STORE.serialize_cdr(make(kind, [link]), kind))
    points = scatter(1000)
    publish("/points", CLOUD, cloud(points))
    (sample,) = ask("ros2_lidar_summary", topic="/points", target_frame="base")["samples"]
    assert_summarises(sample, points[:, [1, 0, 2]] * (-1, 1, 1) + (1, 0, 0.5))
    lost = ask("ros2_lidar_summary", topic="/points", target_frame="moon", duration_seconds=2)
    assert "no transforms link" in lost["samples"][0]["error"] and lost["status"] == "unknown"


def test_a_publisher_that_starts_during_the_wait_is_heard(client, ask, publish):
    ask("ros2_topics")
    for name in ("/first", "/second", "/third"):
        call = client.begin_call("ros2_lidar_summary", topic=name, scope="host", domain_id=0)
        publish(name, CLOUD, cloud(scatter(100)))
        (sample,) = client.finish_call(call)["samples"]
        assert (sample["total_points"], sample["source_age_seconds"]) == (100, None)
