"""The command line, as people use it."""

import json
import os
import pty
import re
import signal
import socket
import subprocess

import pytest
from support import ROOT
from support.commands import all_commands

HELLO = ROOT / "examples/hello"


def on_a_terminal(home, *words):
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [home.bin / "reins", *words], stdout=theirs, stderr=theirs, **home.popen
    )
    os.close(theirs)
    shown = b""
    with open(ours, "rb", buffering=0) as screen:
        try:
            while piece := screen.read(4096):
                shown += piece
        except OSError:
            pass
    assert process.wait() == 0, shown
    return shown.decode()


def test_the_overview_fits_a_screen_and_leads_to_every_commands_help(home):
    assert len(home.cli("--help").stdout.splitlines()) < 40
    commands = all_commands(home)
    documented = re.findall(r"CLI: (.*)", home.cli("help", "--markdown").stdout)
    assert {"mcp serve", *re.findall(r"`reins (.*?)`", "".join(documented))} <= set(commands)
    for command in commands:
        assert f"Usage: reins {command}" in home.cli(*command.split(), "--help").stdout
    assert "device info" not in home.cli("device", "apps").stdout


@pytest.mark.parametrize(
    "words, message",
    [
        ("devce info", "did you mean `reins device info`"),
        ("device list --fast", "unknown flag --fast"),
        ("device list --max-bytes", "needs a value"),
        ("device list extra", 'unexpected "extra"'),
        ("device list --scan --scan", "given twice"),
        ("call device_list scan", "not KEY=VALUE"),
        ("call device_lst", "did you mean device_list"),
        ("logs hello", "did you mean `reins device logs`"),
        ("sim list", "did you mean `reins sim status`"),
        ("vm delete lab", "`reins vm rm`"),
        ("cloud logout", "did you mean `reins auth logout`"),
        ("xyzzy", "see `reins --help`"),
        ("device apps stop", "APP_NAME is required"),
        ("device pair", "ADDRESS is required"),
        ("device logs -n 5", 'unexpected "-n"'),
        (
            "device logs --min-severity warn",
            '--min-severity must be a whole number, not "warn". 9 info',
        ),
        ("mcp serve --tool-groups ros", "--tool-groups cannot be"),
        ("call container_stop", "app_name is required"),
    ],
)
def test_a_slip_gets_a_hint_and_status_2(home, words, message):
    done = home.cli(*words.split(), check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.mark.parametrize(
    "words, message",
    [
        ("device apps stop container_list", 'no app "container_list"; `reins device apps list`'),
        ("device ros2 topics --scope host", "--scope=host needs --domain-id, and no --app-name"),
        ("cloud discover", "sign in with `reins auth login`"),
        ("run", "make a project with `reins init`"),
    ],
)
def test_a_failure_names_commands_and_flags_to_a_person_alone(home, words, message):
    assert message in home.cli(*words.split(), check=False).stderr
    assert "`reins" not in home.cli("--json", *words.split(), check=False).stdout


def test_any_tool_has_help(home):
    assert "handle" in home.cli("call", "wendy_wait", "--help").stdout
    assert "From `reins device apps list`" in home.cli("device", "apps", "stop", "-h").stdout
    home.cli("run", HELLO)
    shown = home.cli("call", "hello__greet", "--help").stdout
    assert re.search(r'^  name .*"type":"string"', shown, re.M | re.S)
    assert "did you mean hello__greet?" in home.cli("call", "greet", "--help", check=False).stderr


def test_a_command_and_its_tool_give_the_same_result(home):
    by_flags = home.json("device", "hardware", "storage", "--max=5000")
    assert by_flags == home.json(
        "call", "hardware_capabilities", "category=storage", "max_bytes=5000"
    )
    assert by_flags == home.serve().call(
        "hardware_capabilities", category="storage", max_bytes=5000
    )


def test_a_framework_without_options_is_not_shown_as_absent(home):
    home.cli("init", "bot", "--here")
    assert re.search("ros2: +{}", home.cli("project", "add", "ros2").stdout)


def test_a_failure_is_json_too(home):
    done = home.cli("--json", "--device", "vm:none", "device", "info", check=False)
    assert (done.returncode, json.loads(done.stdout)["error_code"]) == (1, "NOT_FOUND")


def test_people_get_progress_tables_and_no_escapes_from_apps(home):
    assert "\r\033[K" in on_a_terminal(home, "run", HELLO)
    heading, row = home.cli("device", "apps", "list").stdout.splitlines()
    assert heading.index("RUNNING_STATE") == row.index("RUNNING")
    assert on_a_terminal(home, "call", "hello__greet", "name=\033[2J") == "Hello, \\x1b[2J!\r\n"
    logs = on_a_terminal(home, "device", "logs", "hello")
    assert "hello | hello is running" in logs and "\033" not in logs


def test_an_interrupt_ends_a_call(home):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        argv = [home.bin / "reins", "device", "connect", f"127.0.0.1:{silent.getsockname()[1]}"]
        process = subprocess.Popen(argv, **home.popen)
        with silent.accept()[0]:
            process.send_signal(signal.SIGINT)
            assert process.wait(20) == 130
