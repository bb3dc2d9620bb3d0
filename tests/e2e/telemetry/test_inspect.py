"""app_inspect and telemetry_plot."""

import json

import pytest
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from support import otlp, pictures, wait_until
from support.rpc import ToolError

SERVER = "echo careful >&2; echo fine; exec httpd -f -p 8000"


def inspect(device, **arguments):
    return device.call("app_inspect", app_name="app", **arguments)


def test_a_running_app_shows_its_usage_and_warnings(device):
    device.deploy("echo careful >&2; echo fine; while :; do :; done")
    device.await_line("fine")
    device.await_line("careful")
    report = inspect(device)
    assert (report["device"], report["state"]["running_state"]) == ("local", "RUNNING")
    assert report["state"]["last_exit"] is None
    (usage,) = report["usage"]["containers"]
    assert usage["memory_bytes"] > 0
    assert usage["image_content_bytes"] > 100_000
    assert [row["body"] for row in report["recent_logs"]["records"]] == ["careful"]
    assert report["readiness"]["status"] == "unknown"
    assert "project_path" in report["readiness"]["reason"]

    def has_used_more():
        return inspect(device)["usage"]["containers"][0]["cpu_usage_nanos"] > 50_000_000

    wait_until(has_used_more, "CPU time adds up")


@pytest.mark.parametrize(
    ("script", "reason", "code"),
    [("exit 3", "crashed", 3), ("exec tail /dev/zero", "oom_killed", 137)],
)
def test_an_ended_app_shows_why(device, script, reason, code):
    device.deploy(script, restartPolicy="no", resources={"memory": "16Mi"})
    device.await_state("STOPPED")
    report = inspect(device)
    last = report["state"]["last_exit"]
    assert (last["reason"], last["exit_code"]) == (reason, code)
    assert report["usage"]["containers"][0]["memory_bytes"] is None


def test_readiness_is_probed_as_the_project_declares_it(device):
    def readiness(port, **manifest):
        declared = {"readiness": {"tcpSocket": {"port": port}}} if port else {}
        project = device.project("", **declared, **manifest)
        return inspect(device, project_path=str(project))["readiness"]

    device.deploy(SERVER)
    wait_until(lambda: readiness(8000)["status"] == "passed", "the app listens")
    failed = readiness(8001)
    assert (failed["status"], failed["checks"][0]["port"]) == ("failed", 8001)
    assert "declares no readiness" in readiness(None)["reason"]
    assert "another app" in readiness(8000, appId="other")["reason"]
    assert "cannot be read" in inspect(device, project_path="/nowhere")["readiness"]["reason"]
    device.call("container_stop", app_name="app")
    assert readiness(8000)["checks"][0]["reason"] == "it is not running"


def test_the_report_keeps_to_its_bound_and_to_the_newest_warnings(device):
    device.deploy("for n in $(seq 200); do echo warning $n >&2; done; exec sleep 1000")
    device.await_line("warning 200")
    for bound in (1024, 2000, 8000):
        report = inspect(device, max_logs=200, max_bytes=bound)
        logs = report["recent_logs"]
        assert len(json.dumps(report, separators=(",", ":"))) <= bound
        assert report["truncated"]
        assert len(logs["records"]) + logs["omitted"] == 200
    assert logs["records"][-1]["body"] == "warning 200"
    with pytest.raises(ToolError, match="NOT_FOUND"):
        device.call("app_inspect", app_name="nobody")


def test_a_metric_is_plotted_with_a_line_for_each_set_of_attributes(device):
    def gauge(name, side, values):
        points = [
            {
                "time_unix_nano": (1_800_000_000 + second) * 10**9,
                "as_int": value,
                "attributes": [otlp.attribute("side", side)],
            }
            for second, value in enumerate(values)
        ]
        return {"name": name, "unit": "Cel", "gauge": {"data_points": points}}

    metrics = [
        gauge("heat", "left", range(20, 80)),
        gauge("heat", "right", [30, 35] * 30),
        gauge("heat.other", "left", range(1200)),
    ]
    request = ExportMetricsServiceRequest(
        resource_metrics=[{"scope_metrics": [{"metrics": metrics}]}]
    )
    otlp.send(request.SerializeToString(), "metrics")
    picture, caption = pictures.ask(device.client, "telemetry_plot", metric_name="heat")
    assert "60 points from 20 to 79, the last 79" in caption
    assert "60 points from 30 to 35" in caption
    colours = {colour for _, colour in picture.getcolors(1 << 20)}
    assert {(30, 107, 191), (243, 133, 12)} <= colours
    with pytest.raises(ToolError, match="NOT_FOUND"):
        device.call("telemetry_plot", metric_name="cold")
