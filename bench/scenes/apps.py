"""Projects, images and containers."""

import random
from pathlib import Path

from deploy import Project
from doors import Doors, Times
from harness import test_support

SLEEPER = ["sh", "-c", "trap exit TERM; sleep 3600 & wait"]


def projects(doors: Doors, folder: Path) -> None:
    for number, call in enumerate(doors.rounds(10)):
        path = str(folder / f"new{number}")
        call("project_init", app_id="new", template="c", project_path=path)
        call("project_edit", action="add", name="http", port=8080, project_path=path)
    for given, files in (("", 0), ("10,000 files", 10_000)):
        (folder / str(files)).mkdir()
        project = Project(folder / str(files))
        project.add_files(files)
        project.edit()
        path = str(project.path)
        doors.untimed("run", project_path=path)
        doors.repeat("project_validate", given, project_path=path)
        for tool, rounds in (("run", 5), ("project_build", 1 if files else 3)):
            for call in doors.rounds(rounds):
                project.edit()
                call(tool, given, project_path=path)


def import_images(doors: Doors, folder: Path) -> None:
    """Each archive has a layer that the device lacks."""
    images, archive = test_support("images"), folder / "image.tar"
    for given, size, rounds in (("200 MB", 200 * 10**6, 1), ("", 1000, 5)):
        for call in doors.rounds(rounds):
            layer = images.tar(images.entry("data", random.randbytes(size)))
            archive.write_bytes(images.image(layer, Cmd=SLEEPER))
            call("image_import", given, archive_path=str(archive), name="sleeper")


def lifecycle(doors: Doors) -> None:
    app = {"app_name": "one"}
    for call in doors.rounds(5):
        call.untimed("container_create", image="sleeper", manifest={"appId": "one"})
        call("container_create", image="sleeper", manifest={"appId": "one", "version": "2"})
        call("container_rollback", **app)
        call("container_publish", port=80, host_port=8080, **app)
        call("container_stop", **app)
        call("container_start", **app)
        call("container_delete", **app)


def inspection(doors: Doors, given: str) -> None:
    doors.repeat("container_list", given)
    doors.repeat("container_stats", given)
    doors.repeat("storage_list", given, what="images")
    doors.repeat("storage_free", given, what="images", dry_run=True)


def play(times: Times, folder: Path) -> None:
    with Doors(times) as doors:
        projects(doors, folder)
        import_images(doors, folder)
        lifecycle(doors)
        app = {"app_name": "bench"}
        doors.repeat("app_inspect", **app)
        doors.repeat("container_exec", command=["sh", "-c", ":"], **app)
        flood = ["sh", "-c", "seq 150000"]
        doors.repeat("container_exec", "1 MB of output", command=flood, max_bytes=10**6, **app)
        inspection(doors, "")
        for number in range(99):
            doors.untimed("container_create", image="sleeper", manifest={"appId": f"app{number}"})
        inspection(doors, "100 apps")
