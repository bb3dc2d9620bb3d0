"""A real ROS 2 node on Fast DDS, and simulators in their own networks."""

import pytest
import yaml
from support import pictures, wait_until
from support.apps import Device
from support.images import entry, image, tar
from support.rpc import ToolError

HOST = {"scope": "host", "domain_id": 0}


def by_name(rows):
    return {row["name"]: row for row in rows}


def messages(result):
    return [yaml.safe_load(sample["yaml"]) for sample in result["samples"]]


def test_the_graph_of_a_node_that_has_just_started(ask, node):
    listed = ask("ros2_topics")
    topics = by_name(listed["topics"])
    assert (listed["status"], listed["discovery"]) == ("discovered", "settled")
    assert topics["/count"]["types"] == ["std_msgs/msg/Int32"]
    assert topics["/count"]["rmw"] == ["rmw_fastrtps_cpp"]
    assert "/fibonacci/_action/status" not in topics
    assert "/fibonacci/_action/status" in by_name(ask("ros2_topics", all=True)["topics"])

    probe = by_name(ask("ros2_graph")["nodes"])["/lab/probe"]
    assert "/count" in probe["publishes"]
    assert sorted(probe["subscribes"]) == ["/cloud", "/unfed"]
    assert probe["actions"] == ["/fibonacci"]
    service = by_name(ask("ros2_graph", show="services")["services"])["/lab/probe/get_parameters"]
    assert service["types"] == ["rcl_interfaces/srv/GetParameters"]
    assert ask("ros2_graph", show="actions")["actions"] == [
        {"name": "/fibonacci", "type": "test_msgs/action/Fibonacci", "nodes": ["/lab/probe"]}
    ]
    assert ask("ros2_graph", show="lifecycle")["nodes"] == [
        {"name": "/lab/probe", "state": "unconfigured"}
    ]
    assert '"/lab/probe" -> "/count";' in ask("ros2_graph", show="dot")["message"]

    parameters = by_name(ask("ros2_graph", show="params", node="lab/probe")["parameters"])
    assert (parameters["gain"]["value"], parameters["names"]["value"]) == (1.5, ["a", "b"])
    assert parameters["long"]["value_omitted"]
    (alone,) = ask("ros2_graph", show="params", node="/lab/probe", name="long")["parameters"]
    assert alone["value"] == "x" * 5000

    info = ask("ros2_topic_info", topic="/cloud")
    assert (info["topic_info"]["publisher_count"], info["topic_info"]["subscriber_count"]) == (1, 1)
    assert "best effort" in info["mismatches"][0]["problem"]
    problems = {
        row["topic"]: row["problem"] for row in ask("ros2_graph", show="problems")["problems"]
    }
    assert problems.keys() == {"/cloud", "/unfed"}


def test_messages_of_a_real_node(client, ask, node):
    counted = ask("ros2_topic_sample", topic="count", count=4)
    first, *_ = numbers = [message["data"] for message in messages(counted)]
    assert numbers == list(range(first, first + 4))
    assert (counted["status"], counted["stop_reason"]) == ("observed", "count_limit")
    stored = ask("ros2_topic_sample", topic="/stored")
    assert (messages(stored), stored["stop_reason"]) == (
        [{"data": 'once: "only"'}],
        "end_of_stream",
    )

    # No file defines these types, so the node is asked.
    (nested,) = messages(ask("ros2_topic_sample", topic="/nested", count=1))
    assert nested["basic_types_value"]["int32_value"] == -7
    (arrays,) = messages(ask("ros2_topic_sample", topic="/arrays", count=1))
    assert arrays["string_values_default"] == ["", "max value", "min value"]
    assert arrays["uint64_values_default"] == [0, 1, 2**64 - 1]
    cut = ask("ros2_topic_sample", topic="/nested", count=20, max_bytes=2048)
    assert (cut["stop_reason"], cut["truncated"]) == ("byte_limit", True)
    assert 0 < cut["sample_count"] == len(cut["samples"]) < 20

    (rate,) = ask("ros2_topic_hz", topic="/count", count=1)["samples"]
    assert rate["min_delta_seconds"] <= 1 / rate["hz"] <= rate["max_delta_seconds"]
    assert rate["bytes_per_second"] == pytest.approx(8 * rate["hz"], abs=1)

    samples = ask("ros2_lidar_summary", topic="/cloud", count=4)["samples"]
    assert any("do not fit 24 bytes" in sample.get("error", "") for sample in samples)
    assert any(sample.get("included_points") == 2 for sample in samples)

    picture, _ = pictures.ask(client, "ros2_topic_view", topic="/image", **HOST)
    assert (picture.getpixel((0, 0)), picture.getpixel((700, 0))) == ((0, 0, 255), (255, 0, 0))


def test_a_silent_topic_is_unknown_with_the_likely_cause(ask, node):
    ask("ros2_topics")
    for tool, topic, domain, cause in [
        ("ros2_topic_sample", "/quiet", 0, "has a publisher, which sent too little"),
        ("ros2_topic_hz", "/unfed", 0, "has subscribers but no publisher"),
        ("ros2_lidar_summary", "/clowd", 0, "did you mean /cloud"),
        ("ros2_topic_sample", "/count", 7, "no node was found in domain 7"),
    ]:
        result = ask(tool, topic=topic, domain_id=domain, duration_seconds=1)
        assert (result["status"], result["samples"]) == ("unknown", [])
        assert cause in result["reason"]


def test_a_type_is_read_from_a_containers_files(home, publish):
    publish("/probe", "lab/msg/Probe", b"\0\1\0\0\x2a\0\0\0", b"\0\1\0\0")
    device = Device(home)
    missing = device.call("ros2_topic_sample", topic="/probe", **HOST)
    assert missing["status"] == "unknown"
    assert "no definition of lab/msg/Probe" in missing["reason"]
    assert device.call("ros2_topic_hz", topic="/probe", count=1, **HOST)["status"] == "observed"

    device.deploy(
        archive=image(tar(entry("ws/share/lab/msg/Probe.msg", b"int32 answer\r\n"))),
        env={"AMENT_PREFIX_PATH": "/ws"},
        entitlements=[{"type": "network", "mode": "host"}],
    )
    samples = device.call("ros2_topic_sample", topic="/probe", count=2, **HOST)["samples"]
    assert {sample.get("yaml") for sample in samples} == {"answer: 42\n", None}
    assert any("ends too soon" in sample.get("error", "") for sample in samples)


def test_a_simulator_is_inspected_inside_its_own_network(any_home):
    client = any_home.serve()
    with pytest.raises(ToolError, match="no running app is known to use ROS"):
        client.call("ros2_topics")
    with pytest.raises(ToolError, match="needs domain_id"):
        client.call("ros2_topics", scope="host")
    client.call("robot_sim_start", kind="nav2", distro="humble")
    listed = any_home.json("device", "ros2", "topics")
    assert listed["inspection_scope"] == {"scope": "app", "app_name": "nav2", "domain_id": 0}
    assert by_name(listed["topics"])["/scan"]["rmw"] == ["rmw_cyclonedds_cpp"]
    assert any("/scan" in row.get("publishes", []) for row in client.call("ros2_graph")["nodes"])

    with pytest.raises(ToolError, match="has no parameters"):
        client.call("ros2_graph", show="params", node=client.call("ros2_graph")["nodes"][0]["name"])

    (scan,) = messages(client.call("ros2_topic_sample", topic="/scan", count=1))
    assert scan["ranges"]["min"] == pytest.approx(1.67, abs=0.1)
    mount = client.call("ros2_graph", show="tf", target_frame="map", frame="laser")["translation"]
    arguments = {"topic": "/scan", "target_frame": "map"}
    (summary,) = client.call("ros2_lidar_summary", **arguments)["samples"]
    assert summary["total_points"] == scan["ranges"]["length"]
    assert summary["bounds"]["max"][2] == pytest.approx(mount["z"], abs=0.01)
    assert abs(summary["source_age_seconds"]) < 1000
    for topic, words in [("/map", "200 x 160 cells"), ("/scan", "from above")]:
        picture, caption = pictures.ask(client, "ros2_topic_view", topic=topic)
        assert words in caption and caption.count("device: local") == 1
        assert len(picture.getcolors(1 << 20)) > 1

    assert client.call("ros2_topics", **HOST)["status"] == "unknown"
    client.call("robot_sim_reset", kind="nav2")
    wait_until(lambda: "/scan" in by_name(client.call("ros2_topics")["topics"]), "it is back")
    assert "\n    header:\n      stamp:\n" in any_home.cli("device", "ros2", "echo", "/odom").stdout
