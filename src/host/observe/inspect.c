#include "base/util.h"
#include "host/observe/tools.h"
#include "host/project/project.h"
#include "host/session/visit.h"
#include "mcp/result.h"
#include "tools/telemetry.h"

#define SEVERITY_WARN 13

/* What result_complete() adds, at most. */
#define ENVELOPE_BYTES 300

/* Adds the ports that the project declares for the app, or says why there are none. */
static char *add_probes(json_t *probes, const InspectArgs *args, Link *link) {
    if (!args->project_path)
        return g_strdup("no project_path was given, so there is no declaration to check");
    g_autoptr(Project) project = project_read(args->project_path, &(ProjectOptions){0});
    g_autoptr(GError) fault = NULL;
    if (!project_check(project, &fault))
        return g_strconcat("the project cannot be read: ", fault->message, NULL);
    if (link_kind(link) == DEVICE_VM || link_kind(link) == DEVICE_CLOUD)
        return g_strdup("a forwarded connection can be accepted before the app answers");
    bool is_its_project = false;
    PTR_EACH (Service, service, project->services) {
        const Manifest *manifest = service->manifest;
        if (!streq(manifest->group, args->app_name) && !streq(manifest->app_id, args->app_name))
            continue;
        is_its_project = true;
        if (manifest->ready_port)
            json_array_append_new(probes, json_pack("{ss* si}", "service", manifest->service,
                                                    "port", manifest->ready_port));
    }
    if (json_array_size(probes))
        return NULL;
    return g_strdup(is_its_project ? "the project declares no readiness port"
                                   : "the project is that of another app");
}

static json_t *describe_readiness(json_t *checks, const char *why_unknown) {
    if (why_unknown)
        return json_pack("{ss ss}", "status", "unknown", "reason", why_unknown);
    bool passed = true;
    JSON_EACH (check, checks)
        passed = passed && streq(json_get_string(check, "status"), "passed");
    return json_pack("{ss sO}", "status", passed ? "passed" : "failed", "checks", checks);
}

static json_t *read_warnings(Call *call, Link *link, const InspectArgs *args) {
    if (!args->max_logs)
        return json_pack("{ss s[]}", "status", "not_requested", "records");
    Context ctx = context_within(&call->ctx, (double)args->timeout_seconds);
    g_autoptr(GError) fault = NULL;
    g_autoptr(json_t) found =
        link_call(link, &ctx, tool_telemetry_logs.name,
                  json_pack("{ss si sI sI}", "app_name", args->app_name, "min_severity",
                            SEVERITY_WARN, "max_records", (json_int_t)args->max_logs, "max_bytes",
                            (json_int_t)args->max_bytes),
                  NULL, &fault);
    if (!found)
        return json_pack("{ss ss s[]}", "status", "unknown", "reason", fault->message, "records");
    return json_pack("{ss sO sO}", "status", "observed", "omitted",
                     json_object_get(found, "omitted"), "records", json_object_get(found, "logs"));
}

/* Drops rows, from the front, until the whole payload fits. */
static void trim(json_t *payload, json_t *section, const char *key, int64_t max_bytes) {
    json_t *rows = json_object_get(section, key);
    while (json_array_size(rows) && json_text_size(payload) + ENVELOPE_BYTES > (size_t)max_bytes) {
        json_array_remove(rows, 0);
        json_object_set_new(section, "omitted", json_integer(json_get_int(section, "omitted") + 1));
        json_object_set_new(payload, "truncated", json_true());
    }
}

json_t *app_inspect(Call *call, const void *input, GError **error) {
    const InspectArgs *args = input;
    Link *link = link_for_call(call, args->device, error);
    if (!link)
        return NULL;
    json_t *probes = json_array();
    g_autofree char *why_unknown = add_probes(probes, args, link);
    g_autoptr(json_t) found =
        link_call(link, &call->ctx, tool_app_diagnose.name,
                  json_pack("{ss so sI}", "app_name", args->app_name, "probes", probes,
                            "timeout_seconds", (json_int_t)args->timeout_seconds),
                  NULL, error);
    if (!found)
        return NULL;
    json_t *state = json_object_get(found, "state"), *usage = json_object_get(found, "usage");
    json_t *readiness = describe_readiness(json_object_get(found, "checks"), why_unknown);
    json_t *logs = read_warnings(call, link, args);
    json_t *payload =
        json_pack("{ss ss sO? sO? so so sb}", "device", link_device(link), "app_name",
                  args->app_name, "state", state, "usage", usage, "readiness", readiness,
                  "recent_logs", logs, "truncated", json_get_int(logs, "omitted") > 0);
    trim(payload, logs, "records", args->max_bytes);
    trim(payload, usage, "containers", args->max_bytes);
    trim(payload, state, "services", args->max_bytes);
    trim(payload, readiness, "checks", args->max_bytes);
    return result_object(payload);
}
