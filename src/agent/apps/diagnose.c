/* The agent's part of app_inspect. */
#include "agent/apps/procfs.h"
#include "agent/apps/readiness.h"
#include "agent/apps/tools.h"
#include "agent/images/layers.h"
#include "mcp/result.h"
#include "tools/telemetry.h"

static json_t *last_exit(const AppState *state) {
    return json_array_get(state->exits, json_array_size(state->exits) - 1);
}

static json_t *describe_service(const AppState *state) {
    const Manifest *manifest = state->release->manifest;
    return json_pack("{ss ss* ss si sO?}", "app_name", manifest->app_id, "service",
                     manifest->service, "running_state", app_state_condition(state),
                     "failure_count", state->failures, "last_exit", last_exit(state));
}

/* An app is as well as its worst service, and its last exit is the latest of any. */
static json_t *describe_state(const GPtrArray *states) {
    json_t *services = json_array(), *latest = NULL;
    const AppState *worst = states->pdata[0];
    PTR_EACH (AppState, state, states) {
        json_array_append_new(services, describe_service(state));
        if (!state->container && (worst->container || state->wanted))
            worst = state;
        if (json_get_int(last_exit(state), "time") > json_get_int(latest, "time"))
            latest = last_exit(state);
    }
    return json_pack("{ss sO? so}", "running_state", app_state_condition(worst), "last_exit",
                     latest, "services", services);
}

static json_t *describe_usage(const AppState *state) {
    g_autoptr(ProcCensus) census = proc_census_take();
    const Container *container = state->container;
    return json_pack(
        "{ss sI so? so?}", "app_name", app_state_name(state), "image_content_bytes",
        (json_int_t)layers_size_of(state->release->image), "memory_bytes",
        container ? json_integer((json_int_t)proc_namespace_memory(census, container->pid)) : NULL,
        "cpu_usage_nanos",
        container ? json_integer((json_int_t)proc_namespace_cpu_nanos(census, container->pid))
                  : NULL);
}

static bool try_probe(const Context *ctx, const GPtrArray *states, const Probe *probe,
                      GError **error) {
    PTR_EACH (AppState, state, states) {
        if (g_strcmp0(state->release->manifest->service, probe->service) != 0)
            continue;
        if (!state->container)
            return fail_with(error, ERR_NOT_FOUND, "it is not running");
        AUTO_CLOSE int fd = app_dial(ctx, state, (int)probe->port, error);
        return fd >= 0;
    }
    return fail_with(error, ERR_NOT_FOUND, "no such service is deployed");
}

/* Each has its share of the time, so that one that hangs cannot fail the rest. */
static json_t *run_probes(Call *call, const GPtrArray *states, const DiagnoseArgs *args) {
    json_t *checks = json_array();
    for (size_t i = 0; i < args->probes.count; i++) {
        const Probe *probe = (const Probe *)args->probes.items + i;
        Context ctx =
            context_within(&call->ctx, (double)args->timeout_seconds / (double)args->probes.count);
        g_autoptr(GError) fault = NULL;
        bool passed = try_probe(&ctx, states, probe, &fault);
        json_array_append_new(checks, json_pack("{ss* sI ss ss*}", "service", probe->service,
                                                "port", (json_int_t)probe->port, "status",
                                                passed ? "passed" : "failed", "reason",
                                                passed ? NULL : fault->message));
    }
    return checks;
}

json_t *app_diagnose(Call *call, const void *input, GError **error) {
    const DiagnoseArgs *args = input;
    g_auto(GStrv) names = app_find_names(args->app_name, error);
    if (!names)
        return NULL;
    g_autoptr(GPtrArray) states = g_ptr_array_new_with_free_func((GDestroyNotify)app_state_unref);
    g_autoptr(json_t) usage = json_array();
    for (char **name = names; *name; name++) {
        AppState *state = app_find(*name, error);
        if (!state)
            return NULL;
        g_ptr_array_add(states, state);
        json_array_append_new(usage, describe_usage(state));
    }
    return result_object(json_pack("{so s{sO} so}", "state", describe_state(states), "usage",
                                   "containers", usage, "checks", run_probes(call, states, args)));
}
