"""Queries of telemetry, from a store of 1,000 records of each kind and from one of 1,000,000."""

import http.client
import random
import time
from pathlib import Path
from typing import Any

from doors import Doors, Times
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from telemetry import batch, start_agent

BATCH = 1000


def metrics(chance: random.Random) -> Any:
    request = ExportMetricsServiceRequest()
    gauge = request.resource_metrics.add().scope_metrics.add().metrics.add(name="torque").gauge
    for _ in range(BATCH):
        gauge.data_points.add(time_unix_nano=time.time_ns(), as_double=chance.random())
    return request


def traces(chance: random.Random) -> Any:
    request = ExportTraceServiceRequest()
    spans = request.resource_spans.add().scope_spans.add().spans
    for _ in range(BATCH):
        ids = {"trace_id": chance.randbytes(16), "span_id": chance.randbytes(8)}
        now = time.time_ns()
        spans.add(name="plan", start_time_unix_nano=now - 1000, end_time_unix_nano=now, **ids)
    return request


def export(kind: str, body: bytes, count: int) -> None:
    connection = http.client.HTTPConnection("127.0.0.1", 4318)
    for _ in range(count):
        connection.request("POST", f"/v1/{kind}", body, {"Content-Type": "application/x-protobuf"})
        with connection.getresponse() as response:
            assert response.status == 200, response.read()
            response.read()


def play(times: Times, _: Path) -> None:
    start_agent()
    chance = random.Random(1)
    requests = {"logs": batch(BATCH, chance), "metrics": metrics(chance), "traces": traces(chance)}
    with Doors(times) as doors:
        for given, batches in (("", 1), ("of 1,000,000", 999)):
            for kind, request in requests.items():
                export(kind, request.SerializeToString(), batches)
                doors.repeat(f"telemetry_{kind}", given, app_name="@host")
            doors.repeat("telemetry_plot", given, metric_name="torque", app_name="@host")
