"""The workspace, in a real browser."""

import base64
import io
import json
import re
import subprocess

import pytest
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from PIL import Image
from support import ROOT, http, otlp, wait_until
from support.apps import Device
from support.browser import Browser
from support.disks import seeded_image

MARKUP = "<img src=x onerror=alert(1)><b id=injected>"


@pytest.fixture
def ui(home):
    """Starts `reins ui`, and gives its link."""
    argv = [home.bin / "reins", "ui", "--no-open"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True, **home.popen) as server:
        yield server.stdout.readline().strip()
        server.terminate()


@pytest.fixture
def browse(home):
    browsers = []

    def open_page(*target):
        browsers.append(Browser(home, *target))
        browsers[-1].open()
        return browsers[-1]

    yield open_page
    errors = [browser.errors() for browser in browsers]
    for browser in browsers:
        browser.close()
    assert not any(errors)


def truth(home):
    return json.loads(home.json("device", "apps", "exec", "nav2", "reins-sim", "truth")["stdout"])


def shown_x(page):
    values = page.texts(".robot dd")
    return float(values[0].split()[0]) if values else 0


def test_a_sim_is_started_watched_and_stopped_from_the_page(home, ui, browse):
    page = browse(ui)
    page.click("Start simulator")
    page.see(".robot .pill", "At rest")
    first_view = page.attribute(".view img", "src")

    # It would circle for minutes, at another client's bidding.
    assistant = home.serve()
    code = (ROOT / "examples/controllers/drive_circle.wat").read_text()
    assistant.call("nav2__deploy_controller", code=code, duration_seconds=200)
    page.see(".robot .pill", "Moving")
    page.see(".trace .pill", "100 Hz")
    assert page.texts(".trace .key") == ["set", "sent", "measured"]
    wait_until(lambda: abs(shown_x(page)) > 0.15, "the page follows its pose")
    wait_until(lambda: page.attribute(".view img", "src") != first_view, "the view follows")
    for width, scheme in [(360, "dark"), (1280, "light")]:
        seen = page.look(width, 640, scheme)
        stop = seen["stop"]
        assert seen["overflow"] <= 0 and stop["y"] >= 0 and stop["x"] + stop["width"] <= width
    page.click("Stop robots")
    page.see("#notice", "Stopped: nav2.")
    assert truth(home)["speed"] < 0.05
    assert assistant.call("nav2__get_controller_status")["estop_reason"] == "stopped by halt"

    page.click("Dismiss")
    page.click("Go")
    wait_until(lambda: shown_x(page) > 0.6, "it drives to the page's goal")
    page.press("Escape")
    page.see("#notice", "Stopped: nav2.")
    page.click("Remove")
    page.see(".robots .empty", "No robots")
    assert home.json("sim", "status")["simulators"] == []


def test_under_the_gateway_it_flies_a_drone_and_shows_no_other_app(home, browse):
    Device(home).deploy(app="private")
    home.cli("sim", "start", "px4")
    devices = [{"device": "local", "apps": []}]
    policy = {"format": 1, "scopes": ["robots:read", "simulators:manage"], "devices": devices}
    (home.folder / "policy.json").write_text(json.dumps(policy))
    page = browse(home.bin / "reins", "mcp", "gateway", "--policy", "policy.json")
    page.click("Take off")
    wait_until(lambda: home.json("call", "px4__get_flight_state")["in_air"], "it flies", 60)
    page.click("E-stop")
    page.see(".robot .pill", "E-stopped")
    page.see(".log b", "px4")
    assert page.texts(".apps b") == ["px4"] and page.texts(".apps button") == []


def test_as_an_mcp_app_it_shows_markup_as_text_and_keeps_the_models_device(home, browse):
    device = Device(home)
    device.deploy(f"echo '{MARKUP}'; exec sleep 1000", version=MARKUP)
    point = {"name": MARKUP, "unit": "m", "gauge": {"data_points": [{"as_double": 2.5}]}}
    request = ExportMetricsServiceRequest(
        resource_metrics=[{"scope_metrics": [{"metrics": [point]}]}]
    )
    with otlp.inside(device):
        otlp.send(request.SerializeToString(), "metrics")
    known = {
        "format": 1,
        "default": "local",
        "devices": {"127.0.0.1:9": {"key": "0" * 64, "name": MARKUP}},
    }
    (home.path / "config").mkdir(exist_ok=True)
    (home.path / "config/devices.json").write_text(json.dumps(known))

    page = browse(home.bin / "reins", "mcp", "serve")
    picture = io.BytesIO()
    Image.new("RGB", (8, 8), "red").save(picture, "JPEG")
    image = {
        "type": "image",
        "mimeType": "image/jpeg",
        "data": base64.b64encode(picture.getvalue()).decode(),
    }
    cameras = {"cameras": [{"device_id": 0, "name": MARKUP, "path": "/dev/video0", "online": True}]}
    page.can("camera_list", {"content": [], "structuredContent": cameras})
    page.can("camera_snapshot", {"content": [image]})
    for place in (".log span", ".apps small", ".tile b", "nav button"):
        page.see(place, MARKUP)
    assert page.texts(".tile .value") == ["2.5 m"]
    assert page.attribute("html", "data-theme") == "dark"

    page.twice("Stop", ".apps")
    page.see(".apps .pill", "Stopped")
    page.see(".cameras b", MARKUP)
    assert "camera_snapshot" not in page.called()
    page.click("Snapshot")
    assert page.attribute(".frame img", "src").endswith(image["data"])

    page.click(MARKUP)
    page.see("h1", MARKUP)
    page.see(".summary .pill", "Unreachable")
    assert page.texts("#injected") == []
    assert page.ask("wendy_status")["structuredContent"]["device"] == "local"


def test_looking_at_a_stopped_virtual_device_does_not_boot_it(home, browse):
    qemu, started = home.folder / "programs/qemu-system-x86_64", home.folder / "started"
    qemu.parent.mkdir()
    qemu.write_text(f"#!/bin/sh\ntouch {started}\necho a stand-in >&2\nexit 1\n")
    qemu.chmod(0o755)
    home.env.update(PATH=f"{qemu.parent}:{home.env['PATH']}", REINS_VM_ACCELERATOR="tcg")
    home.cli("vm", "create", "lab", "--image", seeded_image(home.folder / "vm.img", "vm-amd64"))
    page = browse(home.bin / "reins", "mcp", "serve")
    page.click("lab")
    page.see(".summary .pill", "Stopped")
    assert not started.exists()
    page.click("Start it")
    wait_until(started.exists, "QEMU is run")


def test_the_page_is_whole_and_its_tools_need_the_link(ui):
    place, token = ui.split("#")
    connection = http.send(place, verb="GET")
    response = connection.getresponse()
    page = response.read().decode()
    connection.close()
    assert "default-src 'none'" in response.headers["Content-Security-Policy"] and token not in page
    assert re.findall(r"""(?:src|href)=["'](.*?)["']""", page) == ["data:,"]
    request = http.stateless("tools/call", name="wendy_tools", arguments={})
    assert http.fetch(place + "mcp", **request).status == 401
    assert http.fetch(place + "mcp", **request, Authorization=f"Bearer {token}").status == 200
    assert http.fetch(place, verb="GET", Host="elsewhere.test").status == 403
