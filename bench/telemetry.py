"""OTLP ingest beside the OpenTelemetry Collector, and query times as the store grows.

The Collector discards what it receives, while the agent checks it and stores it."""

import gzip
import http.client
import json
import os
import random
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import grpc  # type: ignore[import-untyped]
from google.protobuf import json_format  # type: ignore[import-untyped]
from harness import (
    ROOT,
    Row,
    agent_pid,
    cpu_seconds,
    duration,
    median_seconds,
    reins,
    rss_mib,
    running,
    scratch_home,
    serve,
)
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest

EXPORT = "/opentelemetry.proto.collector.logs.v1.LogsService/Export"
OURS, THEIRS = 4317, 5317
TURNS = 5
COLLECTOR = {
    "receivers": {
        "otlp": {
            "protocols": {
                "grpc": {"endpoint": f"127.0.0.1:{THEIRS}"},
                "http": {"endpoint": f"127.0.0.1:{THEIRS + 1}"},
            }
        }
    },
    "exporters": {"nop": {}},
    "service": {
        "pipelines": {"logs": {"receivers": ["otlp"], "exporters": ["nop"]}},
        "telemetry": {"metrics": {"level": "none"}, "logs": {"level": "error"}},
    },
}
Send = Callable[[], object]


def batch(count: int, chance: random.Random) -> ExportLogsServiceRequest:
    request = ExportLogsServiceRequest()
    group = request.resource_logs.add()
    group.resource.attributes.add(key="service.name").value.string_value = "arm"
    scope = group.scope_logs.add()
    for _ in range(count):
        record = scope.log_records.add(time_unix_nano=time.time_ns(), severity_text="INFO")
        record.body.string_value = f"joint {chance.randrange(6)} reached {chance.random()} rad"
        record.attributes.add(key="cycle").value.int_value = chance.randrange(10**6)
        record.attributes.add(key="code.function").value.string_value = "follow_trajectory"
    return request


def over_grpc(port: int, body: bytes) -> Send:
    return partial(grpc.insecure_channel(f"127.0.0.1:{port}").unary_unary(EXPORT), body)


def over_http(headers: dict[str, str], port: int, body: bytes) -> Send:
    connection = http.client.HTTPConnection("127.0.0.1", port + 1)

    def send() -> None:
        connection.request("POST", "/v1/logs", body, headers)
        response = connection.getresponse()
        response.read()
        assert response.status == 200

    return send


def per_cpu_second(pid: int, send: Send, count: int) -> float:
    send()
    before, sent, until = cpu_seconds(pid), 0, time.monotonic() + 0.4
    while time.monotonic() < until and sent < 10**6:
        send()
        sent += count
    return sent / (cpu_seconds(pid) - before)


def ingest(collector_pid: int) -> list[Row]:
    protobuf = {"Content-Type": "application/x-protobuf"}
    large, small = batch(512, random.Random(1)), batch(10, random.Random(2))
    packed = gzip.compress(large.SerializeToString())
    text = json_format.MessageToJson(large, indent=None, use_integers_for_enums=True).encode()
    ways: list[tuple[str, Callable[[int, bytes], Send], bytes, int]] = [
        ("gRPC", over_grpc, large.SerializeToString(), 512),
        ("gRPC", over_grpc, small.SerializeToString(), 10),
        ("HTTP", partial(over_http, protobuf), large.SerializeToString(), 512),
        (
            "HTTP with gzip",
            partial(over_http, protobuf | {"Content-Encoding": "gzip"}),
            packed,
            512,
        ),
        ("HTTP with JSON", partial(over_http, {"Content-Type": "application/json"}), text, 512),
    ]
    rows = []
    for name, connect, body, count in ways:
        sides = (agent_pid(), connect(OURS, body)), (collector_pid, connect(THEIRS, body))
        turns = [[per_cpu_second(pid, send, count) for pid, send in sides] for _ in range(TURNS)]
        ours, theirs = map(statistics.median, zip(*turns, strict=True))
        work = f"records per CPU second, {name}, batches of {count}"
        rows.append(Row(work, f"{ours:,.0f}", f"Collector {theirs:,.0f}", "2×", ours >= 2 * theirs))
    return rows


def queries() -> list[Row]:
    send = over_grpc(OURS, batch(500, random.Random(3)).SerializeToString())
    rows, stored = [], 0
    with serve() as server:
        newest = partial(server.call, "telemetry_logs", app_name="@host", max_bytes=10**5)
        for size in (100_000, 1_000_000):
            for _ in range(stored, size, 500):
                send()
            stored = size
            assert newest()["returned"] == 100
            quick = median_seconds(newest, 50)
            search = median_seconds(partial(newest, search="no such words"), 3)
            rows += [
                Row(f"newest 100 of {size:,} records", duration(quick), "", "10 ms", quick < 0.01),
                Row(f"search through {size:,} records", duration(search)),
            ]
        cli = median_seconds(partial(reins, "device", "logs", "@host"), 10)
    return [
        *rows,
        Row("the same from the CLI", duration(cli)),
        Row("agent RSS afterwards", f"{rss_mib(agent_pid()):.1f} MiB"),
    ]


def start_agent() -> None:
    settings = Path(os.environ["REINS_HOME"], "config/agent/telemetry.json")
    settings.parent.mkdir(parents=True)
    settings.write_text(json.dumps({"max_app_mib": 256}))
    reins("device", "info")


def run() -> list[Row]:
    argv = [str(ROOT / "build/tools/go/collector"), "--config", f"yaml:{json.dumps(COLLECTOR)}"]
    with scratch_home(), running(argv) as collector:
        start_agent()
        grpc.channel_ready_future(grpc.insecure_channel(f"127.0.0.1:{THEIRS}")).result(20)
        rows = ingest(collector.pid)
    with scratch_home():
        start_agent()
        return rows + queries()
