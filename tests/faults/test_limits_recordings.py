"""Recordings at and past their limits, under the caps."""

import json
import shutil
import time

import pytest
from caps import peak_mib
from mcap.reader import make_reader
from rig import named
from support import wait_until
from support.disks import MIB, run
from support.rpc import ToolError, follow
from test_disk import disk  # noqa: F401

HOST = {"scope": "host", "domain_id": 0}
MESSAGE_MIB = 4  # 20 a second


@pytest.fixture
def on_disk(disk, home):  # noqa: F811
    """Only the bags are on it."""
    (home.path / "data").mkdir(parents=True)
    (home.path / "data/bags").symlink_to(disk.path)
    return disk


@pytest.fixture
def recorder(local, publish):
    """The process that records, with a heavy topic to hear."""
    publish("/heavy", "lab/msg/Heavy", b"\0\1\0\0" + bytes(MESSAGE_MIB * MIB))
    wait_until(lambda: local.call("ros2_topic_info", topic="/heavy", **HOST)["verbose"], "seen")
    return named(local.home, "reins-ros")[0]


def begin(local, **options):
    return local.client.begin_call("ros2_bag_record", name="a", **HOST, **options)


def finish(local, request):
    bag = follow(local.client, local.client.finish_call(request))
    with (local.data / "bags/a.mcap").open("rb") as file:
        stored = make_reader(file).get_summary().statistics.message_count
    assert stored == bag["topics"][0]["messages"]
    return bag


def test_a_file_s_size(local, within_caps, recorder):
    with within_caps(recorder, seconds=180):
        bag = finish(local, begin(local, duration_seconds=3600))
    assert bag["stop_reason"] == "byte_limit" and 4096 <= bag["bytes"] / MIB < 4096 + 256


def test_the_room_that_is_left(on_disk, local, within_caps, recorder):
    on_disk.fill(leaving=600 * MIB)
    with within_caps(recorder):
        assert finish(local, begin(local, duration_seconds=60))["stop_reason"] == "disk_nearly_full"
    assert 256 * MIB < shutil.disk_usage(on_disk.path).free < 512 * MIB


def test_messages_that_wait_for_a_stalled_disk(on_disk, local, within_caps, recorder):
    with within_caps(recorder, seconds=45, mib=384):
        request = begin(local, duration_seconds=60, max_mib=200)
        local.client.await_notification("notifications/progress")
        run("fsfreeze", "--freeze", on_disk.path)
        try:
            wait_until(lambda: peak_mib(recorder) > 256, "they have piled up", 30)
            time.sleep(4)
        finally:
            run("fsfreeze", "--unfreeze", on_disk.path)
        assert finish(local, request)["topics"][0]["dropped"]


def campaign(sources, triggers=1):
    events = [{"event": f"e{number}"} for number in range(triggers)]
    capture = {"buffer": "300s", "after_trigger": "100ms", "drain": "0s", "triggers": events}
    return json.dumps({"name": "c", "sources": [{"ros2": s} for s in sources], "capture": capture})


def test_the_buffer_before_a_trigger(local, within_caps, recorder):
    def sealed():
        return [row for row in local.call("data_list")["episodes"] if row["state"] == "complete"]

    with within_caps(recorder, seconds=45, mib=384):
        local.call("data_campaign_deploy", yaml=campaign(["@0:/heavy"]))
        wait_until(lambda: peak_mib(recorder) > 128, "it has filled", 30)
        time.sleep(4)
        local.call("data_record", action="trigger", name="c")
        (episode,) = wait_until(sealed, "the episode is sealed")
    assert 120 < episode["bytes"] / MIB < 128 + 96


def test_sources_and_triggers(local, within_caps):
    for complaint, plan in {
        "32 sources": campaign([f"app{number}" for number in range(1000)]),
        "up to 64": campaign(["app"], 1000),
    }.items():
        with within_caps(), pytest.raises(ToolError, match=complaint):
            local.call("data_campaign_deploy", yaml=plan)
