#include "tools/telemetry.h"

#include "tools/params.h"

#define PARAMS_OF_RANGE(Args)                                                                      \
    PARAM(Args, since, "An age such as 5m, or RFC 3339.", .max = 64),                              \
        PARAM(Args, until, "", .max = 64)

#define PARAMS_OF_SOURCE                                                                           \
    PARAM(TelemetryArgs, app_name, "Default: all.", .positional = true),                           \
        PARAM(TelemetryArgs, service_name, "")

#define PARAMS_OF_TEXT                                                                             \
    PARAM(TelemetryArgs, search, "Text to contain.", .max = 1024),                                 \
        PARAM(TelemetryArgs, trace_id, "")

#define PARAMS_OF_BOUNDS                                                                           \
    PARAMS_OF_RANGE(TelemetryArgs),                                                                \
        PARAM(TelemetryArgs, cursor, "From the last result: gives what is new since."),            \
        PARAM(TelemetryArgs, format, "", .fallback = "compact", CHOICES("compact", "otlp")),       \
        PARAM(TelemetryArgs, max_records, "", .fallback = "100", .min = 1, .max = 1000),           \
        PARAM(TelemetryArgs, max_batches, "Hundreds of records to collect.", .fallback = "10",     \
              .min = 1, .max = 100),                                                               \
        PARAM_MAX_BYTES(TelemetryArgs, "16384", 256)

const Tool tool_telemetry_logs = {
    .name = "telemetry_logs",
    .summary = "Read apps' newest logs, in time order. Changes nothing.",
    .details = "These are OTLP records, lines on stdout as INFO and lines on stderr as WARN. When "
               "the result is cut, the oldest records are the ones left out.",
    .group = "core",
    .command = "device logs",
    .effect = EFFECT_READ,
    .on_device = true,
    TAKES(TelemetryArgs, PARAMS_OF_SOURCE,
          PARAM(TelemetryArgs, min_severity, "9 info, 13 warn, 17 error.", .max = 24),
          PARAMS_OF_TEXT, PARAM(TelemetryArgs, fold, "Merge repeated lines."), PARAMS_OF_BOUNDS),
};

const Tool tool_telemetry_metrics = {
    .name = "telemetry_metrics",
    .summary = "Read apps' newest OTLP metric points, in time order.",
    .group = "observability",
    .command = "device metrics",
    .effect = EFFECT_READ,
    .on_device = true,
    TAKES(
        TelemetryArgs, PARAMS_OF_SOURCE, PARAM(TelemetryArgs, metric_name, ""),
        PARAM(TelemetryArgs, metric_name_prefix, ""),
        PARAM(TelemetryArgs, last_n, "Only this many points of each metric.", .min = 1, .max = 100),
        PARAMS_OF_BOUNDS),
};

const Tool tool_telemetry_traces = {
    .name = "telemetry_traces",
    .summary = "Read apps' newest OTLP spans, in time order.",
    .group = "observability",
    .command = "device traces",
    .effect = EFFECT_READ,
    .on_device = true,
    TAKES(TelemetryArgs, PARAMS_OF_SOURCE, PARAM(TelemetryArgs, span_name_prefix, ""),
          PARAMS_OF_TEXT, PARAMS_OF_BOUNDS),
};

const Tool tool_telemetry_plot = {
    .name = "telemetry_plot",
    .summary = "Plot a metric's newest 1000 points, with a line for each set of attributes.",
    .details = "A histogram or a summary is plotted as its mean.",
    .group = "observability",
    .command = "device plot",
    .effect = EFFECT_READ,
    TAKES(PlotArgs, PARAM(PlotArgs, metric_name, "", .required = true, .positional = true),
          PARAM(PlotArgs, app_name, ""), PARAMS_OF_RANGE(PlotArgs), PARAM_DEVICE(PlotArgs)),
};

const Tool tool_app_inspect = {
    .name = "app_inspect",
    .summary = "Diagnose an app: its state, last exit, usage, recent warnings and readiness.",
    .details = "CPU usage is cumulative nanoseconds, not a percentage. Readiness is as the local "
               "project declares it, which does not prove that this is what is deployed.",
    .group = "observability",
    .command = "device apps inspect",
    .effect = EFFECT_READ,
    TAKES(InspectArgs, PARAM_APP_NAME(InspectArgs),
          PARAM(InspectArgs, project_path, "Its project, for the readiness ports to probe."),
          PARAM(InspectArgs, max_logs, "", .fallback = "20", .max = 200),
          PARAM(InspectArgs, timeout_seconds, "", .fallback = "3", .min = 1, .max = 15),
          PARAM_MAX_BYTES(InspectArgs, "16384", 1024), PARAM_DEVICE(InspectArgs)),
};

const Tool tool_app_diagnose = {
    .name = "app_diagnose",
    .summary = "An app's state and usage, and whether it takes connections on some ports.",
    .effect = EFFECT_READ,
    .hidden = true,
    TAKES(DiagnoseArgs, PARAM_APP_NAME(DiagnoseArgs),
          PARAM(DiagnoseArgs, probes, "", .max = 64,
                FIELDS(Probe, PARAM(Probe, service, ""),
                       PARAM(Probe, port, "", .required = true, .min = 1, .max = 65535))),
          PARAM(DiagnoseArgs, timeout_seconds, "", .fallback = "3", .min = 1, .max = 15)),
};

const Tool tool_device_os_logs = {
    .name = "device_os_logs",
    .summary = "Read the end of the kernel's log. Times are microseconds since boot.",
    .details = "`tail_omitted` counts the older records before the last max_records.",
    .group = "observability",
    .command = "device os-logs",
    .effect = EFFECT_READ,
    .on_device = true,
    TAKES(KernelLogArgs,
          PARAM(KernelLogArgs, max_records, "", .fallback = "100", .min = 1, .max = 1000),
          PARAM(KernelLogArgs, timeout_seconds, "", .fallback = "10", .min = 1, .max = 30),
          PARAM_MAX_BYTES(KernelLogArgs, "16384", 1024)),
};
