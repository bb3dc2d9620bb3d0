"""doctor, completions and man pages."""

import json
import os
import re
import subprocess

import pytest
from support import BUILD
from support.commands import all_commands


def findings(home):
    done = home.cli("--json", "doctor", check=False)
    report = json.loads(done.stdout)
    assert done.returncode == (report["problems"] > 0)
    assert all(("fix" in row) == (row["status"] != "ok") for row in report["checks"])
    return {row["check"]: row for row in report["checks"]}


def test_the_doctor_passes_a_working_computer_and_changes_nothing(any_home):
    any_home.env["HOME"] = str(any_home.folder)
    found = findings(any_home)
    assert [name for name, row in found.items() if row["status"] == "problem"] == []
    assert ("rootless" in found) == bool(any_home.user)
    assert not any_home.path.exists()


def test_the_doctors_fixes_cure_its_findings(person):
    programs = person.folder / "programs"
    (programs / "runc").rename(programs / "hidden")
    (person.dir / ".cursor").mkdir()
    gone = {"mcpServers": {"reins": {"command": "/gone/reins", "args": ["mcp", "serve"]}}}
    (person.dir / ".claude.json").write_text(json.dumps(gone))
    person.cli("device", "set-default", "127.0.0.1:9")
    found = findings(person)
    assert (found["runc"]["status"], found["runc"]["fix"]) == (
        "problem",
        "sudo apt-get install runc",
    )
    assert "127.0.0.1:9, does not answer" in found["device"]["message"]
    assert "fix: sudo apt-get install runc" in person.cli("doctor", check=False).stdout
    assert person.serve().call("host_doctor")["problems"] == 2
    for client in ("cursor", "claude-code"):
        person.cli(*found[client]["fix"].split()[1:])
    (programs / "hidden").rename(programs / "runc")
    cured = findings(person)
    assert {cured[name]["status"] for name in ("runc", "cursor", "claude-code")} == {"ok"}


# Each prints what the shell offers for the line in $LINE. zsh completes only on a terminal.
BASH = r"""source <(reins completion bash)
COMP_LINE=$LINE COMP_POINT=${#LINE}
_reins reins
printf '%s\n' "${COMPREPLY[@]}"
"""
ZSH = r"""zmodload zsh/zpty
zpty shell zsh -f
zpty -w shell "autoload compinit; compinit -u -D; source <(reins completion zsh); PS1=on\$?"
zpty -r shell shown '*on0*2004h*'
zpty -w -n shell "$LINE"$'\t\C-u print over$?\n'
zpty -r shell shown '*over0*'
print -r -- $shown
"""
FISH = "reins completion fish | source; complete --do-complete $LINE"
SHELLS = {"bash": BASH, "zsh": ZSH, "fish": FISH}
LINES = {
    "reins device apps st": {"start", "stop", "stats"},
    "reins --json mcp setup c": {"chatgpt", "claude-code", "claude-desktop", "codex", "cursor"},
    "reins run --no-w": {"--no-wait-ready"},
    "reins init a --template ": {"c", "python", "ros2", "mcp"},
    "reins device info --device l": {"local"},
    "reins call container_stop app": {"app_name="},
}


@pytest.mark.parametrize("shell", SHELLS)
def test_a_shell_completes_commands_flags_and_values(home, shell):
    for line, expected in LINES.items():
        path = f"{home.bin}:{os.defpath}"
        env = {**home.env, "HOME": str(home.folder), "PATH": path, "LINE": line, "TERM": "xterm"}
        shown = subprocess.check_output(
            [shell, "-c", SHELLS[shell]], text=True, env=env, timeout=60
        )
        if shell == "zsh":
            assert expected <= set(re.sub(r"\x1b\[[?\d]*\w", " ", shown).split()), line
        else:
            assert {row.split("\t")[0] for row in shown.splitlines()} == expected, line


def test_an_installation_has_completions_and_clean_man_pages_for_every_command(home, tmp_path):
    script = BUILD / "src/host/cmake_install.cmake"
    subprocess.run(["cmake", f"-DCMAKE_INSTALL_PREFIX={tmp_path}", "-P", script], check=True)
    assert (tmp_path / "share/bash-completion/completions/reins").exists()
    assert not (tmp_path / "share/reins/release.json").exists()
    pages = sorted((tmp_path / "share/man/man1").iterdir())
    assert subprocess.run(["mandoc", "-Tlint", "-Werror", *pages]).returncode == 0
    shown = subprocess.check_output(["mandoc", "-Tascii", "-Owidth=200", *pages], text=True)
    shown = re.sub(".\b", "", shown)
    for command in all_commands(home):
        assert f"reins {command}" in shown
    assert "--dry-run" in shown
