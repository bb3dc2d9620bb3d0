"""WASM controllers on a bare simulator: a tick's cost and lateness, rehearsals and deploys."""

import contextlib
import subprocess

from harness import ROOT, Json, Row, duration, median_seconds

from robot import Client, load, robot

SECONDS = 5
TICK_GOAL_US = 5
REHEARSAL_GOAL = 0.5


def example(name: str) -> str:
    return (ROOT / "examples/controllers" / f"{name}.wat").read_text()


def loop(client: Client, code: str, rate: int, setting: str) -> list[Row]:
    """The bare loop runs at the same time, so that both meet the same disturbances."""
    client.call("deploy_controller", code=code, rate_hz=rate, duration_seconds=SECONDS)
    argv = [str(ROOT / "build/tests/bin/fixture_robot_sleep_loop"), str(rate), str(SECONDS)]
    with subprocess.Popen(argv, stdout=subprocess.PIPE) as bare:
        status: Json = client.call("wait_for_motion")["controller"]
        bare_p50, bare_p99, bare_call = map(float, bare.communicate()[0].split())
    cost, late = status["tick_us"], status["lateness_us"]
    where = f"{rate} Hz, {setting}" + ("" if status["real_time"] else ", not real-time")
    return [
        Row(
            f"arm tick with the filter, {where}",
            f"median {cost['p50']:.1f} µs, p99 {cost['p99']:.1f} µs",
            f"an empty WASM call: median {bare_call:.1f} µs",
            f"{TICK_GOAL_US} µs",
            cost["p50"] <= TICK_GOAL_US,
        ),
        Row(
            f"lateness, {where}",
            f"median {late['p50']:.0f} µs, p99 {late['p99']:.0f} µs",
            f"bare loop: median {bare_p50:.0f} µs, p99 {bare_p99:.0f} µs",
            "p99 within 1.2×",
            late["p99"] <= 1.2 * bare_p99,
        ),
    ]


def preparation(client: Client, name: str, code: str) -> list[Row]:
    def deploy() -> None:
        client.call("deploy_controller", code=code, duration_seconds=10)

    rehearsal = median_seconds(lambda: client.call("rehearse_controller", code=code), 5)
    deployment = median_seconds(deploy, 3)
    client.call("stop_controller")
    return [
        Row(
            f"{name}: compile, rehearse 10 s and plot",
            duration(rehearsal),
            goal=duration(REHEARSAL_GOAL),
            met=rehearsal < REHEARSAL_GOAL,
        ),
        Row(f"{name}: deploy of a 10 s controller, to its first tick", duration(deployment)),
    ]


def run() -> list[Row]:
    with robot("nav2", "base"):
        rows = preparation(Client(), "base", example("drive_circle"))
    with robot("manipulator", "arm"):
        client, code = Client(), example("joint_sine")
        rows += preparation(client, "arm", code)
        for setting, others in (("idle", contextlib.nullcontext()), ("under tool load", load())):
            with others:
                for rate in (100, 1000):
                    rows += loop(client, code, rate, setting)
    return rows
