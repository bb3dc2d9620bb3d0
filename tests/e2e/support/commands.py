"""The CLI's commands, as its overviews lead to them."""

import re


def all_commands(home, *start):
    shown = home.cli(*start, "--help").stdout
    commands = re.findall(r"^  ([a-z][a-z0-9_ -]*?)(?:  |$)", shown, re.M)
    for family in re.findall(r"^  ([a-z][a-z0-9 -]*) \.\.\.", shown, re.M):
        commands += all_commands(home, *family.split()) if family != "robot" else []
    return commands
