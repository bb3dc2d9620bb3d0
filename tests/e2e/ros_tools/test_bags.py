"""Recordings, read by the mcap and rosbags packages."""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from mcap.reader import NonSeekingReader, make_reader
from support import wait_until
from support.apps import kill
from support.bags import assert_counts_on, decode
from support.rpc import ToolError

HOST = {"scope": "host", "domain_id": 0}


def test_a_bag_has_every_message_and_its_definitions(home, client, ask, node, publish):
    publish("/opaque", "lab/msg/Opaque", b"\0\1\0\0" + bytes(100_000))
    wait_until(lambda: ask("ros2_topic_info", topic="/opaque")["verbose"], "it is seen")
    recorded = ask("ros2_bag_record", name="run", duration_seconds=2)
    topics = {row["name"]: row for row in recorded["topics"]}
    assert not topics["/opaque"]["has_definition"]
    with pytest.raises(ToolError, match="there is such a recording"):
        ask("ros2_bag_record", name="run")
    with pytest.raises(ToolError, match="a name is"):
        ask("ros2_bag_record", name="../run")

    path = home.folder / "run.mcap"
    copied = home.json("device", "ros2", "bag", "download", "run", "--output", path)
    whole = path.read_bytes()
    assert copied["sha256"] == hashlib.sha256(whole).hexdigest()
    with path.open("rb") as file:
        reader = make_reader(file)
        summary = reader.get_summary()
        counts = summary.statistics.channel_message_counts
        assert {c.topic: counts[c.id] for c in summary.channels.values()} == {
            name: row["messages"] for name, row in topics.items()
        }
        assert len(list(reader.iter_messages())) == summary.statistics.message_count
        assert_counts_on(decode(reader, "/count"))
        assert next(decode(reader, "/nested")).basic_types_value.int32_value == -7
        assert [message.data for message in decode(reader, "/stored")] == ['once: "only"']

    def download():
        return client.call("data_download", what="bag", id="run", output=str(path))

    with pytest.raises(ToolError, match="exists"):
        download()
    path.unlink()
    path.with_suffix(".mcap.part").write_bytes(b"of another file")
    with pytest.raises(ToolError, match="the copy is dropped"):
        download()
    path.with_suffix(".mcap.part").write_bytes(whole[:1000])
    download()
    assert path.read_bytes() == whole
    client.call("data_delete", what="bag", id="run")
    assert client.call("data_list", show="bags")["bags"] == []


def recorder_of(bag):
    with open("/proc/locks") as locks:
        (holder,) = (int(line.split()[4]) for line in locks if f":{bag.stat().st_ino} " in line)
    return holder


@pytest.fixture
def burst():
    argv = [sys.executable, Path(__file__).with_name("bursts.py")]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as sender:

        def send(count):
            print(count, file=sender.stdin, flush=True)
            return sender.stdout.readline()

        yield send
        sender.kill()


def test_a_stalled_recorder_keeps_10_mb_and_counts_what_it_missed(home, client, ask, burst):
    wait_until(lambda: ask("ros2_topic_info", topic="/burst")["verbose"], "it is seen")
    call = client.begin_call("ros2_bag_record", name="a", duration_seconds=40, max_mib=35, **HOST)
    burst(1)
    stored = home.path / "data/bags/a.mcap"
    recorder = recorder_of(stored)
    os.kill(recorder, signal.SIGSTOP)
    try:
        burst(1000)
    finally:
        os.kill(recorder, signal.SIGCONT)
    wait_until(lambda: burst(20) and client.answer(call), "the bag is full")

    with stored.open("rb") as file:
        numbers = [int(message.data) for message in decode(make_reader(file), "/burst")]
    assert numbers[:200] == list(range(200))
    (topic,) = client.finish_call(call)["topics"]
    assert topic["dropped"] == numbers[-1] + 1 - len(numbers) > 0


def test_a_bag_that_a_crash_cut_is_readable_up_to_the_cut(home, client, ask, node):
    def bag():
        return next(iter(client.call("data_list", show="bags")["bags"]), {"bytes": 0})

    call = client.begin_call(
        "ros2_bag_record", name="cut", topics=["/count"], duration_seconds=40, **HOST
    )
    wait_until(lambda: bag()["bytes"] > 2000, "some is written")
    assert bag()["state"] == "recording"
    stored = home.path / "data/bags/cut.mcap"
    kill(recorder_of(stored))
    with pytest.raises(ToolError):
        client.finish_call(call)
    with stored.open("ab") as file:
        file.write(b"\x06\xff\0\0\0\0\0\0\0half a chunk")
    assert bag()["state"] == "cut"

    path = home.folder / "cut.mcap"
    client.call("data_download", what="bag", id="cut", output=str(path))
    with path.open("rb") as file:
        assert_counts_on(decode(NonSeekingReader(file), "/count"))
    assert ask("ros2_topics")["status"] == "discovered"
