"""A stand-in for a Humble node on rmw_cyclonedds, on the DDS and CDR of the cyclonedds wheel.
`drive` sends the simulated base a goal, and `flood` a thousand requests at a time. `serve` is a
Nav2 that claims success without moving, and prints what it is sent."""

import itertools
import json
import sys
import time
import uuid
from dataclasses import dataclass

from cyclonedds.core import Policy, Qos
from cyclonedds.domain import DomainParticipant
from cyclonedds.idl import IdlStruct, make_idl_struct
from cyclonedds.idl.types import array, float64, int8, int32, int64, sequence, uint8, uint32, uint64
from cyclonedds.pub import DataWriter
from cyclonedds.sub import DataReader
from cyclonedds.topic import Topic

QOS = Qos(Policy.Reliability.Reliable(10**8), Policy.History.KeepLast(1000))
participant = DomainParticipant()


def struct(name, **fields):
    package, folder, own = name.split("/")
    return dataclass(make_idl_struct(own, f"{package}::{folder}::dds_::{own}_", fields))


def service(name, **fields):
    return struct(name, client=uint64, number=int64, **fields)


Time = struct("builtin_interfaces/msg/Time", sec=int32, nanosec=uint32)
Header = struct("std_msgs/msg/Header", stamp=Time, frame_id=str)
Placed = struct("geometry_msgs/msg/PoseStamped", header=Header, pose=array[float64, 7])
Link = struct("geometry_msgs/msg/Link", header=Header, child=str, pose=array[float64, 7])
Frames = struct("tf2_msgs/msg/TFMessage", transforms=sequence[Link])
Odometry = struct("nav_msgs/msg/Odometry", header=Header, child=str, numbers=array[float64, 85])
Twist = struct("geometry_msgs/msg/Twist", numbers=array[float64, 6])
GOAL_ID = array[uint8, 16]
CANCEL = (
    service("action_msgs/srv/CancelGoal_Request", goal_id=GOAL_ID, stamp=Time),
    service("action_msgs/srv/CancelGoal_Response", code=int8, count=uint32),
)


def action(name, goal, result):
    prefix = f"nav2_msgs/action/{name}"
    return {
        "send_goal": (
            service(f"{prefix}_SendGoal_Request", goal_id=GOAL_ID, **goal),
            service(f"{prefix}_SendGoal_Response", accepted=bool, stamp=Time),
        ),
        "get_result": (
            service(f"{prefix}_GetResult_Request", goal_id=GOAL_ID),
            service(f"{prefix}_GetResult_Response", status=int8, **result),
        ),
        "cancel_goal": CANCEL,
    }


ACTIONS = {
    "navigate_to_pose": action("NavigateToPose", {"goal": Placed, "tree": str}, {"empty": uint8}),
    "compute_path_to_pose": action(
        "ComputePathToPose",
        {"goal": Placed, "start": Placed, "planner": str, "use_start": bool},
        {"header": Header, "poses": sequence[Placed], "took": Time},
    ),
}


def endpoint(role, name, kind: type[IdlStruct]):
    return role(participant, Topic(participant, name, kind), qos=QOS)


def open_service(action_name, part, roles):
    names = (f"rq/{action_name}/_action/{part}Request", f"rr/{action_name}/_action/{part}Reply")
    kinds = ACTIONS[action_name][part]
    return [endpoint(*each) for each in zip(roles, names, kinds, strict=True)], kinds


def taken(reader):
    return [sample for sample in reader.take(20) if sample.sample_info.valid_data]


def send(part, *each):
    """Returns the reader of the replies, and the writer, which must be kept until they come."""
    (requests, replies), kinds = open_service("navigate_to_pose", part, (DataWriter, DataReader))
    while not (requests.get_matched_subscriptions() and replies.get_matched_publications()):
        time.sleep(0.01)
    # Without a clientid, nothing tells the server to wait for our reader.
    time.sleep(0.5)
    for number, fields in enumerate(each, 1):
        requests.write(kinds[0](42, number, *fields))
    return replies, requests


def call(part, *fields):
    replies, _ = send(part, fields)
    while not (answers := taken(replies)):
        time.sleep(0.01)
    assert (answers[0].client, answers[0].number) == (42, 1)
    return answers[0]


def new_goal():
    return uuid.uuid4().bytes, Placed(Header(Time(0, 0), "map"), [1.5, 0.5, 0, 0, 0, 0, 1]), ""


def drive():
    goal = new_goal()
    assert call("send_goal", *goal).accepted
    print(json.dumps({"status": call("get_result", goal[0]).status}), flush=True)


def flood():
    """Prints how many of the requests for one goal's result were answered."""
    burst = send("send_goal", *(new_goal() for _ in range(1000)))
    while taken(burst[0]):
        time.sleep(0.01)
    time.sleep(1)
    goal = new_goal()
    assert call("send_goal", *goal).accepted
    replies, _ = send("get_result", *[goal[:1]] * 1000)
    time.sleep(1)
    call("cancel_goal", goal[0], Time(0, 0))
    time.sleep(1)
    print(len(replies.take(1000)), flush=True)


def answer(name, part, request, goals):
    if part == "cancel_goal":
        return 0, 0
    if part == "send_goal":
        goals[bytes(request.goal_id)] = request.goal
        print(json.dumps({name: request.goal.pose[:2]}), flush=True)
        return True, Time(0, 0)
    goal = goals[bytes(request.goal_id)]
    return (4, 0) if name == "navigate_to_pose" else (4, goal.header, [goal], Time(0, 0))


def serve():
    services = {
        (name, part): open_service(name, part, (DataReader, DataWriter))
        for name, parts in ACTIONS.items()
        for part in parts
    }
    odometry = endpoint(DataWriter, "rt/odom", Odometry)
    frames = endpoint(DataWriter, "rt/tf", Frames)
    velocities = endpoint(DataReader, "rt/cmd_vel", Twist)
    goals = {}
    for tick in itertools.count(1):
        header = Header(Time(tick, 0), "map")
        odometry.write(Odometry(header, "base_link", [0.0] * 85))
        frames.write(Frames([Link(header, "base_link", [1, 2, 0, 0, 0, 0, 1])]))
        for twist in taken(velocities):
            print(json.dumps({"cmd_vel": twist.numbers}), flush=True)
        for (name, part), ((requests, replies), kinds) in services.items():
            for request in taken(requests):
                fields = answer(name, part, request, goals)
                replies.write(kinds[1](request.client, request.number, *fields))
        time.sleep(0.02)


{"drive": drive, "flood": flood, "serve": serve}[sys.argv[1]]()
