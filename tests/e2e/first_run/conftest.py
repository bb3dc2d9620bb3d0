import os
import shutil

import pytest


@pytest.fixture
def person(home):
    """A home with an empty home folder, and an environment that holds nothing of this machine's."""
    home.dir = home.folder / "person"
    home.dir.mkdir()
    kept = {
        name: value
        for name, value in home.env.items()
        if name in ("REINS_HOME", "G_SLICE") or name.endswith("SAN_OPTIONS")
    }
    programs = home.folder / "programs"
    programs.mkdir()
    for name in (
        "node",
        "runc",
        "conmon",
        "buildah",
        "curl",
        "tar",
        "ldd",
        "sh",
        "env",
        "ps",
        "cut",
    ):
        (programs / name).symlink_to(os.path.realpath(shutil.which(name)))
    home.env.clear()
    home.env.update(kept, HOME=str(home.dir), PATH=str(programs), LANG="C.UTF-8")
    return home
