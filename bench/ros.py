"""ROS inspection and recording, against a simulator and a Cyclone DDS publisher in Python."""

import contextlib
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import (
    ROOT,
    Row,
    Stdio,
    duration,
    median_seconds,
    reins,
    running,
    scratch_home,
    serve,
    timed,
)
from mcap.reader import make_reader
from numpy.typing import NDArray
from rosbags.typesys import Stores, get_typestore

STORE = get_typestore(Stores.ROS2_HUMBLE)
CLOUD, STRING = "sensor_msgs/msg/PointCloud2", "std_msgs/msg/String"
HOST = {"scope": "host", "domain_id": 0}
CLOUDS, CLOUD_RATE = 5, 2
Points = NDArray[np.float32]


def make(name: str, *values: object) -> object:
    kind: Any = STORE.types[name]
    return kind(*values)


@contextlib.contextmanager
def publishing(file: Path, kind: str, message: object, rate: int) -> Iterator[None]:
    """The topic has the file's name."""
    file.write_bytes(STORE.serialize_cdr(message, kind))
    script = ROOT / "bench/peers/dds_publisher.py"
    with running([sys.executable, script, f"/{file.name}", kind, file, str(rate)]):
        yield


def inspection(server: Stdio) -> list[Row]:
    server.call("robot_sim_start", kind="nav2")
    listing = partial(server.call, "ros2_topics")
    sample = partial(server.call, "ros2_topic_sample", count=1)
    works = {
        "warm topic listing": listing,
        "the same from the CLI": partial(reins, "device", "ros2", "topics"),
        "next sample of /odom, with the wait for it": partial(sample, topic="/odom"),
        "sample of the latched /map": partial(sample, topic="/map"),
        "picture of /map": partial(server.call, "ros2_topic_view", topic="/map"),
    }
    rows = [Row("first topic listing, with discovery", duration(timed(listing)))]
    rows += [Row(name, duration(median_seconds(work, 20))) for name, work in works.items()]
    server.call("container_delete", app_name="nav2")
    return rows


def summarise_in_numpy(points: Points) -> dict[str, Any]:
    """The same summary, in the quickest way that we have found: a mask is twice as slow."""
    x, y, z = np.ascontiguousarray(points[:, :3].T)
    squared = x * x + y * y
    kept = np.flatnonzero((z >= -1) & (z <= 2) & (squared >= 0.05**2) & (squared <= 20**2))
    x, y, z, squared = x[kept], y[kept], z[kept], squared[kept]
    sectors = np.rint(np.arctan2(y, x) * (4 / np.pi)).astype(np.intp) & 7
    least = np.full(8, np.inf, np.float32)
    np.minimum.at(least, sectors, squared)
    return {
        "counts": np.bincount(sectors),
        "bounds": [(axis.min(), axis.max()) for axis in (x, y, z)],
        "distances": np.sqrt(least),
        "nearest": points[kept[np.flatnonzero(squared == least[sectors])]],
        "samples": points[kept[:: len(kept) // 32]],
    }


def on_arrival(work: Callable[[Points], object], points: Points) -> float:
    """Times work as reins meets it: on a new copy of the cloud, after the wait for one."""

    def once() -> float:
        time.sleep(1 / CLOUD_RATE)
        return timed(partial(work, points.copy()))

    return statistics.median(once() for _ in range(CLOUDS))


def lidar(server: Stdio, folder: Path, count: int) -> list[Row]:
    scattered = np.random.default_rng(count).uniform((-25, -25, -2, 0), (25, 25, 3, 1), (count, 4))
    points = scattered.astype(np.float32)
    header = make("std_msgs/msg/Header", make("builtin_interfaces/msg/Time", 1, 0), "lidar")
    fields = [make("sensor_msgs/msg/PointField", n, 4 * i, 7, 1) for i, n in enumerate("xyz")]
    data = points.view(np.uint8).ravel()
    cloud = make(CLOUD, header, 1, count, fields, False, 16, 16 * count, data, True)
    name = f"cloud{count}"
    with publishing(folder / name, CLOUD, cloud, CLOUD_RATE):
        summarise = partial(server.call, "ros2_lidar_summary", topic=name, max_points=10**6, **HOST)
        samples = summarise(count=CLOUDS)["samples"]
    nearest = [sector["min_distance_m"] for sector in samples[0]["sectors"]]
    assert np.allclose(nearest, summarise_in_numpy(points)["distances"], atol=1e-3)
    ours = statistics.median(sample["compute_us"] for sample in samples) / 1e6
    theirs = median_seconds(partial(summarise_in_numpy, points), 9)
    cold, reading = on_arrival(summarise_in_numpy, points), on_arrival(np.max, points)
    work = f"summary of {count:,} points, once received"
    peers = f"NumPy {duration(cold)}; its max() alone {duration(reading)}"
    warm = f"NumPy {duration(theirs)}"
    return [
        Row(work, duration(ours), peers, "10×", cold >= 10 * ours),
        Row("the same, beside a warm loop", duration(ours), warm, "10×", theirs >= 10 * ours),
    ]


def recording(server: Stdio, folder: Path, size: int, rate: int) -> list[Row]:
    name, seconds = f"flood{size}", 10
    with publishing(folder / name, STRING, make(STRING, "x" * size), rate):
        server.call("ros2_topic_sample", topic=name, count=1, **HOST)
        server.call("ros2_bag_record", name=name, topics=[name], duration_seconds=seconds, **HOST)
    copy = folder / f"{name}.mcap"
    copying = timed(partial(server.call, "data_download", what="bag", id=name, output=str(copy)))
    with copy.open("rb") as file:
        found = [(int(m.data[8:16]), m.log_time) for _, _, m in make_reader(file).iter_messages()]
    lost = found[-1][0] - found[0][0] + 1 - len(found)
    speed = (len(found) - 1) * size * 1e3 / (found[-1][1] - found[0][1])
    work = f"recording {rate:,} messages of {size:,} bytes a second, for {seconds} s"
    return [
        Row(work, f"{speed:.0f} MB/s, {lost} lost", "", "100 MB/s", not lost and speed > 99),
        Row("download of that bag, checked", f"{copy.stat().st_size / copying / 1e6:.0f} MB/s"),
    ]


def run() -> list[Row]:
    with scratch_home() as folder, serve() as server:
        return [
            *inspection(server),
            *lidar(server, folder, 130_000),
            *lidar(server, folder, 1_000_000),
            *recording(server, folder, 1_000_000, 100),
            *recording(server, folder, 50_000, 2000),
        ]
