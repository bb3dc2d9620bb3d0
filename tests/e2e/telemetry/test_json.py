"""Random requests, written by protobuf's own JSON printer, are stored as the same messages."""

import base64
import json
import math
import random
import struct

from google.protobuf import json_format
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from support import otlp

# For each signal, its request, and the least that holds a record.
SIGNALS = {
    "logs": (ExportLogsServiceRequest, {"scope_logs": [{"log_records": [{}]}]}),
    "traces": (ExportTraceServiceRequest, {"scope_spans": [{"spans": [{}]}]}),
    "metrics": (
        ExportMetricsServiceRequest,
        {"scope_metrics": [{"metrics": [{"gauge": {"data_points": [{}]}}]}]},
    ),
}
PIECES = ["a", "words ", '"', "\\", "\n", "\0", "é", "😀", "x" * 130]


def scalar(chance, field):
    def integer(low, high):
        return chance.choice([low, high - 1, chance.randrange(low, high), chance.randrange(200)])

    return {
        field.CPPTYPE_BOOL: chance.random() < 0.5,
        field.CPPTYPE_ENUM: chance.randrange(3),
        field.CPPTYPE_INT32: integer(-(2**31), 2**31),
        field.CPPTYPE_UINT32: integer(0, 2**32),
        field.CPPTYPE_INT64: integer(-(2**63), 2**63),
        field.CPPTYPE_UINT64: integer(0, 2**64),
        field.CPPTYPE_DOUBLE: chance.choice([-math.inf, 5e-324, 3.0, chance.gauss(0, 1e30)]),
        field.CPPTYPE_STRING: chance.randbytes(chance.randrange(17))
        if field.type == field.TYPE_BYTES
        else "".join(chance.choices(PIECES, k=chance.randrange(5))),
    }[field.cpp_type]


def fill(chance, message, depth):
    # The fields that index a string table belong to profiles, which are not taken.
    fields = [field for field in message.DESCRIPTOR.fields if "strindex" not in field.name]
    for field in chance.sample(fields, len(fields)):
        if depth > 9 or (depth > 2 and chance.random() < 0.4):
            continue
        value = getattr(message, field.name)
        if field.is_repeated:
            for _ in range(chance.randint(1, 2)):
                if field.message_type:
                    fill(chance, value.add(), depth + 1)
                else:
                    value.append(scalar(chance, field))
        elif field.message_type:
            fill(chance, value, depth + 1)
        else:
            setattr(message, field.name, scalar(chance, field))


def as_otlp(members):
    """OTLP's JSON differs from protobuf's in that ids are hex. Unknown members are passed over."""
    for key, value in members.items():
        if key.endswith(("Id", "_id")):
            members[key] = base64.b64decode(value).hex()
    return {"later": [{"name": 1}, None]} | members


def stored_requests(device, signal):
    for path in sorted(device.data.glob(f"telemetry/@host/{signal}-*")):
        rest = path.read_bytes()
        while rest:
            end = 20 + struct.unpack_from("<I", rest, 4)[0]
            yield rest[20:end]
            rest = rest[end:]


def test_json_is_stored_as_the_message_that_it_stands_for(device):
    chance = random.Random(1)
    for signal, (kind, least) in SIGNALS.items():
        requests = [kind(**{kind.DESCRIPTOR.fields[0].name: [least]}) for _ in range(12)]
        for request in requests:
            fill(chance, request, 0)
            printed = json_format.MessageToJson(
                request,
                use_integers_for_enums=True,
                preserving_proto_field_name=chance.random() < 0.3,
            )
            text = json.dumps(
                json.loads(printed, object_hook=as_otlp),
                ensure_ascii=chance.random() < 0.5,
                indent=chance.choice([None, "\t"]),
            )
            otlp.send(text.encode(), signal, kind="application/json")
        assert [kind.FromString(body) for body in stored_requests(device, signal)] == requests
