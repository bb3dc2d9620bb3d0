"""Every tool through stdio, HTTP and the CLI, on a small input and, where it has one, a large one.

Each module of scenes/ sets something up, and calls the tools that apply to it. $REINS_SCENES names
some of them; with all of them, a tool that was listed and never called is an error."""

import importlib
import os
from pathlib import Path

from doors import Times, rows_of
from harness import BIN, Row, Stdio, scratch_home

SCENES = sorted(path.stem for path in Path(__file__).parent.glob("scenes/[a-z]*.py"))


def run() -> list[Row]:
    times: Times = {}
    chosen = os.environ.get("REINS_SCENES", "").split() or SCENES
    for name in chosen:
        with scratch_home() as folder:
            importlib.import_module(f"scenes.{name}").play(times, folder)
    if chosen == SCENES:
        argv = [str(BIN / "reins"), "mcp", "serve", "--tool-groups=all", "--dispatcher"]
        with scratch_home(), Stdio(argv) as server:
            missing = server.tool_names() - {tool for tool, _ in times}
        assert not missing, f"no scene calls {missing}"
    return rows_of(times)
