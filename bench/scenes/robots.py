"""The simulators, at 5 times real time, and their robots' tools. A motion's time includes it."""

from collections.abc import Callable
from pathlib import Path

from doors import Doors, Times, Turn
from harness import ROOT

SPEED = 5


def example(name: str) -> str:
    return (ROOT / "examples/controllers" / f"{name}.wat").read_text()


def controllers(doors: Doors) -> None:
    code = example("joint_sine")
    doors.repeat("manipulator__get_channels")
    doors.repeat("manipulator__rehearse_controller", code=code, duration_seconds=1)
    doors.repeat("manipulator__rehearse_controller", "60 s", code=code, duration_seconds=60)
    for call in doors.rounds(3):
        call("manipulator__deploy_controller", code=code, duration_seconds=0.05)
        call("manipulator__stop_controller")
    doors.repeat("manipulator__get_controller_status")
    doors.repeat("manipulator__get_controller_trace")
    doors.untimed("manipulator__rehearse_controller", code=code, duration_seconds=60)
    many = {"source": "rehearsal", "max_rows": 2000, "max_bytes": 10**6}
    doors.repeat("manipulator__get_controller_trace", "2,000 rows", **many)


def arm(doors: Doors) -> None:
    for tool in ("get_status", "get_joint_state", "get_pose", "get_view", "stop_arm"):
        doors.repeat(f"manipulator__{tool}")
    controllers(doors)
    for call in doors.rounds(2):
        call("manipulator__move_to_named_target", target="home")
        pose = {"x": 0.4, "y": 0.2, "z": 0.4, "qx": 1, "qy": 0, "qz": 0, "qw": 0}
        call("manipulator__move_to_pose", **pose)
        plan = call.untimed("manipulator__move_to_named_target", target="up", dry_run=True)
        call("manipulator__execute_plan", plan_id=plan["plan_id"])
        call("manipulator__set_gripper", position=0.04)
        call("manipulator__wait_for_motion", "when it is over")
        call("robot_sim_fault", kind="manipulator", fault="obstacle", values=["1", "1", "1"])
        call("manipulator__emergency_stop")
        call("robot_sim_reset", kind="manipulator")


def driving(doors: Doors, kind: str, rounds: int) -> None:
    for tool in ("get_pose", "get_view", "stop"):
        doors.repeat(f"{kind}__{tool}")
    many = [{"x": 0.5 * (n % 2), "y": 0} for n in range(100)]
    doors.repeat(f"{kind}__follow_waypoints", "a dry run of 100", waypoints=many, dry_run=True)
    for call in doors.rounds(rounds):
        call(f"{kind}__navigate_to", x=0.5, y=0)
        call(f"{kind}__follow_waypoints", waypoints=many[:1])


def base(doors: Doors) -> None:
    driving(doors, "nav2", 2)


def legged(doors: Doors) -> None:
    for call in doors.rounds(1):
        call("go2__sit")
        call("go2__stand")
        call("go2__walk", "1 s", vx=0.1, duration_seconds=1)
    driving(doors, "go2", 1)


def flight(call: Turn, kind: str) -> None:
    call(f"{kind}__arm")
    call(f"{kind}__disarm")
    call(f"{kind}__takeoff", altitude=2)
    call(f"{kind}__go_to", x=1, y=0, z=2)
    call(f"{kind}__set_offboard")
    call(f"{kind}__hold")
    call(f"{kind}__land")
    call.untimed(f"{kind}__takeoff", altitude=2)
    call(f"{kind}__return_to_launch")


def drone(doors: Doors) -> None:
    doors.repeat("px4__get_flight_state")
    doors.repeat("px4__get_view")
    for call in doors.rounds(1):
        flight(call, "px4")


ROBOTS: dict[str, Callable[[Doors], None]] = {
    "manipulator": arm,
    "nav2": base,
    "go2": legged,
    "px4": drone,
}


def play(times: Times, _: Path) -> None:
    with Doors(times) as doors:
        for call in doors.rounds(3):
            call("robot_sim_start", kind="nav2")
            call("robot_sim_list")
            call("robot_sim_stop", kind="nav2")
        offered: set[str] = set()
        for kind, exercise in ROBOTS.items():
            doors.untimed("robot_sim_start", kind=kind, speed=SPEED)
            offered |= {name.partition("__")[2] for name in doors.stdio.tool_names()}
            exercise(doors)
            doors.untimed("robot_sim_stop", kind=kind)
    missing = offered - {tool.partition("__")[2] for tool, _given in times}
    assert not missing, f"no robot is asked for {missing}"
