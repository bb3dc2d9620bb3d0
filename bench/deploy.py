"""The deploy loop and the container tools, beside buildah and podman doing the same."""

import contextlib
import functools
import itertools
import os
import random
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import (
    Row,
    Stdio,
    agent_pid,
    duration,
    median_seconds,
    rss_mib,
    scratch_home,
    serve,
    timed,
)

MB = 1_000_000
SCRIPT = "trap exit TERM; seq 1000; cat /app/message; sleep 1000 & wait"
DOCKERFILE = f"""FROM scratch
COPY base /
COPY app /app
CMD ["/bin/sh", "-c", "{SCRIPT}"]
"""
edits = itertools.count()


class Project:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "project"
        (self.path / "base/bin").mkdir(parents=True)
        (self.path / "app").mkdir()
        shutil.copy("/bin/busybox", self.path / "base/bin/sh")
        (self.path / "Dockerfile").write_text(DOCKERFILE)
        (self.path / "wendy.json").write_text('{"appId": "bench"}')

    def fill(self, name: str, megabytes: int) -> None:
        with (self.path / name).open("wb") as file:
            for _ in range(megabytes):
                file.write(random.randbytes(MB))

    def add_files(self, count: int) -> None:
        for number in range(count):
            path = self.path / f"app/{number % 100}/{number}.py"
            path.parent.mkdir(exist_ok=True)
            path.write_text(f"value = {number}\n" * 100)

    def edit(self) -> str:
        message = f"edit-{next(edits)}"
        (self.path / "app/message").write_text(message + "\n")
        return message


class Reins:
    def __init__(self, server: Stdio, project: Project) -> None:
        self.server, self.project, self.bytes_sent = server, project, 0

    def deploy(self) -> None:
        message = self.project.edit()
        arguments = {"project_path": str(self.project.path), "timeout_seconds": 3600}
        self.bytes_sent = self.server.call("run", **arguments)["bytes_sent"]
        while message not in str(self.server.call("telemetry_logs", max_records=1)):
            time.sleep(0.001)


class Podman:
    """The archive stands for what would travel to a device."""

    def __init__(self, folder: Path, project: Project) -> None:
        self.folder, self.project, self.bytes_sent = folder, project, 0

    def tool(self, name: str, *words: str | Path) -> str:
        storage = [
            f"--root={self.folder}/{name}",
            f"--runroot={self.folder}/{name}-run",
            "--storage-driver=overlay",
            "--storage-opt=overlay.skip_mount_home=true",
        ]
        own = ["--runtime=runc", "--cgroup-manager=cgroupfs", f"--tmpdir={self.folder}/libpod"]
        argv = [name, *storage, *(own if name == "podman" else []), *words]
        done = subprocess.run(argv, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def deploy(self) -> None:
        message = self.project.edit()
        archive = self.folder / "image.tar"
        archive.unlink(missing_ok=True)
        self.tool("buildah", "build", "--layers", "-t", "bench", self.project.path)
        self.tool("buildah", "push", "bench", f"docker-archive:{archive}:localhost/bench")
        self.bytes_sent = archive.stat().st_size
        self.tool("podman", "load", "-i", archive)
        # podman's own limits are above the hard ones of some machines.
        limits = ["--ulimit=nofile=1024:1024", "--ulimit=nproc=1024:1024"]
        flags = ["--network=none", "--log-driver=k8s-file", "--replace", *limits]
        self.tool("podman", "run", "-d", *flags, "--name=bench", "localhost/bench")
        while message not in self.tool("podman", "logs", "--tail=1", "bench"):
            time.sleep(0.001)


@contextlib.contextmanager
def both(prepare: Callable[[Project], None]) -> Iterator[tuple[Reins, Podman]]:
    with scratch_home() as folder, serve() as server:
        project = Project(folder)
        prepare(project)
        server.call("container_list")
        podman = Podman(folder, project)
        try:
            yield Reins(server, project), podman
        finally:
            podman.tool("podman", "rm", "--all", "--force")


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """Neither side pays for what the other has left unwritten."""
    os.sync()
    return statistics.median(timed(work) for _ in range(repeats))


def compare(work: str, ours: float, theirs: float, has_goal: bool = True) -> Row:
    peer = f"buildah, push, podman load and run: {duration(theirs)} ({theirs / ours:.1f}×)"
    goal, met = ("8× faster", ours * 8 <= theirs) if has_goal else ("", None)
    return Row(work, duration(ours), peer, goal, met)


def small_image() -> Iterator[Row]:
    with both(lambda _: None) as (reins, podman):
        yield compare("first deploy, 2 MB", seconds(reins.deploy), seconds(podman.deploy), False)
        yield compare("one-line edit, 2 MB", seconds(reins.deploy, 15), seconds(podman.deploy, 5))
        call = reins.server.call
        pairs: list[tuple[str, Callable[[], object], list[str]]] = [
            (
                "exec of a trivial command",
                lambda: call("container_exec", app_name="bench", command=["sh", "-c", ":"]),
                ["exec", "bench", "sh", "-c", ":"],
            ),
            (
                "newest 100 log lines",
                lambda: call("telemetry_logs", app_name="bench", max_bytes=100000),
                ["logs", "--tail=100", "bench"],
            ),
            ("list of apps", lambda: call("container_list"), ["ps"]),
        ]
        for work, ours, words in pairs:
            theirs = median_seconds(functools.partial(podman.tool, "podman", *words), 5)
            yield Row(work, duration(median_seconds(ours, 15)), f"podman's CLI: {duration(theirs)}")
        memory = rss_mib(agent_pid())
        yield Row("agent's RSS after all that", f"{memory:.1f} MiB", "", "12 MiB", memory <= 12)


def peak_mib(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def large_image() -> Iterator[Row]:
    def prepare(project: Project) -> None:
        project.fill("base/weights", 500)
        project.fill("model", 500)
        steps = DOCKERFILE.replace("COPY app", "COPY model /\nCOPY app")
        (project.path / "Dockerfile").write_text(steps)

    with both(prepare) as (reins, podman):
        yield compare("first deploy, 1 GB", seconds(reins.deploy), seconds(podman.deploy), False)
        yield compare("one-line edit, 1 GB", seconds(reins.deploy, 9), seconds(podman.deploy))
        with (reins.project.path / "model").open("r+b") as model:
            model.seek(250 * MB)
            model.write(random.randbytes(MB))
        yield compare(
            "1 MB changed in a 500 MB file", seconds(reins.deploy), seconds(podman.deploy)
        )
        sent = f"{reins.bytes_sent / MB:.2f} MB"
        yield Row("bytes sent for that", sent, f"the archive: {podman.bytes_sent / MB:.0f} MB")
        peaks = [peak_mib(pid) for pid in (reins.server.process.pid, agent_pid())]
        yield Row("peak RSS of reins and the agent, 1 GB", "{:.0f} and {:.0f} MiB".format(*peaks))


def many_files() -> Iterator[Row]:
    with both(lambda project: project.add_files(10_000)) as (reins, podman):
        work = "first deploy, 10,000 files"
        yield compare(work, seconds(reins.deploy), seconds(podman.deploy), False)
        work = "one-line edit, 10,000 files"
        yield compare(work, seconds(reins.deploy, 9), seconds(podman.deploy))


def run() -> list[Row]:
    return [*small_image(), *large_image(), *many_files()]
