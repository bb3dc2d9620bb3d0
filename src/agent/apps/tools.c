#include "agent/apps/tools.h"

#include "agent/apps/bundle.h"
#include "agent/apps/lifecycle.h"
#include "agent/apps/procfs.h"
#include "agent/apps/volumes.h"
#include "agent/apptools/app_tools.h"
#include "agent/images/layers.h"
#include "agent/images/store.h"
#include "agent/logs/reader.h"
#include "base/file.h"
#include "mcp/result.h"
#include "oci/grants.h"
#include "oci/host.h"

#define MAX_LIST_BYTES 1000000

static json_t *published_or_null(const AppState *state) {
    return json_array_size(state->published) ? state->published : NULL;
}

static json_t *list_row(const AppState *state) {
    const Manifest *manifest = state->release->manifest;
    const char *version = manifest->version;
    const json_t *exit =
        state->container ? NULL : json_array_get(state->exits, json_array_size(state->exits) - 1);
    return json_pack("{ss ss ss si sO* sO* sO* sO* sO* sO*}", "app_name", app_state_name(state),
                     "app_version", version ? version : "", "running_state",
                     app_state_condition(state), "failure_count", state->failures,
                     "termination_reason", json_object_get(exit, "reason"), "exit_code",
                     json_object_get(exit, "exit_code"), "error", json_object_get(exit, "message"),
                     "published", published_or_null(state), "ports", manifest->ports, "http_port",
                     json_object_get(manifest_entitlement(manifest, "http"), "port"));
}

/* Takes the path. */
static uint64_t size_of(char *path) {
    uint64_t bytes = dir_size(path);
    g_free(path);
    return bytes;
}

static json_t *stats_row(const AppState *state, ProcCensus *census) {
    const char *name = app_state_name(state);
    uint64_t storage = size_of(volumes_folder(state->release->manifest->group)) +
                       size_of(logs_folder(name)) + layers_size_of(state->release->image);
    uint64_t memory = 0;
    if (state->container) {
        storage += size_of(bundle_folder(state->container->id));
        memory = proc_namespace_memory(census, state->container->pid);
    }
    return json_pack("{ss sI sI}", "app_name", name, "memory_bytes", (json_int_t)memory,
                     "storage_bytes", (json_int_t)storage);
}

json_t *container_list(Call *call, G_GNUC_UNUSED const void *input, G_GNUC_UNUSED GError **error) {
    g_autoptr(GPtrArray) states = app_find_all();
    json_t *rows = json_array();
    PTR_EACH (AppState, state, states)
        json_array_append_new(rows, list_row(state));
    return result_rows(call, json_pack("{so}", "containers", rows), "containers", MAX_LIST_BYTES);
}

json_t *container_stats(Call *call, G_GNUC_UNUSED const void *input, G_GNUC_UNUSED GError **error) {
    g_autoptr(GPtrArray) states = app_find_all();
    g_autoptr(ProcCensus) census = proc_census_take();
    json_t *rows = json_array();
    PTR_EACH (AppState, state, states)
        json_array_append_new(rows, stats_row(state, census));
    return result_rows(call, json_pack("{so}", "stats", rows), "stats", MAX_LIST_BYTES);
}

/* What of a manifest this device cannot give. */
static json_t *find_misfits(const Manifest *manifest) {
    g_autoptr(Grants) grants = grants_find(manifest);
    const char *fix = "run the agent as root";
    if ((manifest->memory_bytes || manifest->cpus > 0) && host_is_rootless())
        finding_warning(grants->findings, "resources", fix,
                        "not applied: an ordinary user's agent cannot limit memory or CPU");
    if (manifest->network_admin && host_is_rootless())
        finding_warning(grants->findings, "entitlements.network", fix,
                        "not applied: an ordinary user's agent can give only the mode host");
    return json_incref(grants->findings);
}

json_t *container_fit(G_GNUC_UNUSED Call *call, const void *input, GError **error) {
    const FitArgs *args = input;
    g_autoptr(Manifest) manifest = manifest_parse(args->manifest, error);
    return manifest ? result_object(json_pack("{so}", "findings", find_misfits(manifest))) : NULL;
}

static json_t *describe_deploy(Call *call, const AppState *state, bool waited) {
    const Manifest *manifest = state->release->manifest;
    bool started = state->container;
    g_autoptr(json_t) findings = find_misfits(manifest);
    if (started)
        container_run_hook(&call->ctx, state, findings);
    json_t *warnings = json_array();
    findings_add_as_warnings(manifest->findings, warnings);
    findings_add_as_warnings(findings, warnings);
    json_t *payload =
        json_pack("{ss ss ss ss so sO*}", "status", started ? "started" : "created", "app_name",
                  app_state_name(state), "image", state->release->image->id, "readiness",
                  started && waited && manifest->ready_port ? "ready" : "not_checked", "warnings",
                  warnings, "published", published_or_null(state));
    if (started)
        app_tools_describe_start(&call->ctx, app_state_name(state), payload);
    return payload;
}

json_t *container_create(Call *call, const void *input, GError **error) {
    const CreateArgs *args = input;
    g_autoptr(Release) release = release_new(args->manifest, args->image, error);
    if (!release)
        return NULL;
    if (args->readiness_timeout_seconds)
        release->manifest->ready_seconds = (int)args->readiness_timeout_seconds;
    g_autoptr(AppState) before = app_find(release->manifest->app_id, NULL);
    DeployOptions options = {args->start, args->wait_ready, args->publish};
    g_autoptr(AppState) state = app_deploy(&call->ctx, release, &options, error);
    /* The next try will have most of the same layers. A full disk, though, needs the room. */
    if (!state && error_code(*error) != ERR_INTERNAL)
        json_decref(images_offer(release->image, NULL));
    if (!state)
        return NULL;
    json_t *payload = describe_deploy(call, state, args->wait_ready);
    json_object_set_new(payload, "was_running", json_boolean(before && before->wanted));
    json_set_string(payload, "change",
                    !before                                   ? "new"
                    : release_equal(before->release, release) ? "none"
                                                              : "updated");
    return result_object(payload);
}

json_t *container_rollback(Call *call, const void *input, GError **error) {
    const RollbackArgs *args = input;
    g_autoptr(AppState) state = app_roll_back(&call->ctx, args->app_name, args->start, error);
    if (!state)
        return NULL;
    json_t *payload = describe_deploy(call, state, true);
    json_set_string(payload, "app_version", state->release->manifest->version);
    return result_object(payload);
}

json_t *container_stop(Call *call, const void *input, GError **error) {
    const StopArgs *args = input;
    g_auto(GStrv) names = app_find_names(args->app_name, NULL);
    /* A first deploy has no state until it is ready, and a stop must end that wait too. */
    if (!names && !app_stop(&call->ctx, args->app_name, error))
        return NULL;
    for (unsigned i = names ? g_strv_length(names) : 0; i-- > 0;)
        if (!app_stop(&call->ctx, names[i], error))
            return NULL;
    return result_text(NULL, "%s is stopped.", args->app_name);
}

json_t *container_delete(Call *call, const void *input, GError **error) {
    const DeleteArgs *args = input;
    g_auto(GStrv) names = app_find_names(args->app_name, error);
    if (!names)
        return NULL;
    for (unsigned i = g_strv_length(names); i-- > 0;)
        if (!app_delete(&call->ctx, names[i], args->delete_image, args->delete_volumes, error))
            return NULL;
    return result_text(NULL, "%s is deleted. Its image is %s, and any volumes are %s.",
                       args->app_name, args->delete_image ? "released" : "kept",
                       args->delete_volumes ? "erased" : "kept");
}

json_t *container_publish(Call *call, const void *input, GError **error) {
    const PublishArgs *args = input;
    PortRequest port = {args->port, args->host_port, args->or_next};
    g_autoptr(AppState) state = app_publish(&call->ctx, args->app_name, &port, args->remove, error);
    if (!state)
        return NULL;
    return result_object(
        json_pack("{ss sO}", "app_name", args->app_name, "published", state->published));
}
