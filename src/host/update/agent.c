#include "base/util.h"
#include "host/devices/revisit.h"
#include "host/os/helper.h"
#include "host/session/visit.h"
#include "host/update/tools.h"
#include "mcp/result.h"
#include "tools/os.h"
#include "tools/update.h"

static char *choose_bundle(Call *call, const Context *ctx, const UpdateArgs *args,
                           const json_t *before, GError **error) {
    const char *architecture = json_get_string(before, "architecture");
    bool has_robot = json_get_bool(before, "has_robot");
    if (args->binary_path && args->nightly)
        return fail_null(error, ERR_INVALID_ARGUMENT, "give binary_path or nightly, not both");
    if (args->binary_path)
        return g_strdup(args->binary_path);
    if (!streq(architecture, "amd64") && !streq(architecture, "arm64"))
        return fail_null(error, ERR_UNSUPPORTED, "there are bundles for amd64 and arm64 only");
    if (!args->nightly)
        return bundle_path(architecture, has_robot, error);
    g_autoptr(json_t) file =
        os_call(call, ctx, &tool_os_fetch,
                json_pack("{ss+ ss sb}", "device_type", has_robot ? "robot-" : "agent-",
                          architecture, "prefix", "", "nightly", true),
                error);
    return g_strdup(json_get_string(file, "path"));
}

static bool is_settled(const json_t *status) {
    return !json_get_bool(status, "on_trial");
}

/* The link is the same before and after, so the session is connected again if it is still on it. */
static json_t *describe(Call *call, Link *link, const char *status, const json_t *release) {
    const char *connection = !link_is_connected(link)                     ? "disconnected"
                             : visit_device(visit_of(call), NULL) != link ? "other_device_selected"
                                                                          : "connected";
    return json_pack("{ss ss* ss ss ss}", "status", status, "version",
                     json_get_string(release, "agent_version"), "target", link_device(link),
                     "device", link_device(link), "connection", connection);
}

json_t *device_update_agent(Call *call, const void *input, GError **error) {
    const UpdateArgs *args = input;
    Link *link = link_for_call(call, args->device, error);
    Context ctx = context_within(&call->ctx, (double)args->timeout_seconds);
    g_autoptr(json_t) before =
        link ? link_call(link, &ctx, tool_release_status.name, NULL, NULL, error) : NULL;
    g_autofree char *path = before ? choose_bundle(call, &ctx, args, before, error) : NULL;
    g_autoptr(json_t) bundle =
        path ? bundle_describe(&ctx, path, json_get_string(before, "architecture"), error) : NULL;
    if (!bundle)
        return NULL;
    const char *id = json_get_string(bundle, "id");
    if (streq(id, json_get_string(before, "bundle")) && is_settled(before))
        return result_object(describe(call, link, "up-to-date", before));

    bool sent;
    g_autoptr(GError) failure = NULL;
    g_autoptr(json_t) applied =
        update_apply(call, &ctx, link, &tool_agent_apply, path, &sent, &failure);
    g_autoptr(json_t) after = applied
                                  ? update_await(call, &ctx, link, &tool_release_status,
                                                 json_get_string(applied, "attempt"), is_settled)
                                  : NULL;
    if (streq(json_get_string(after, "bundle"), id))
        return result_object(describe(call, link, "success", after));
    if (after) {
        error_set(&failure, ERR_COMMAND_FAILED,
                  "the new agent did not start, so the old one is back: %.300s",
                  json_get_string(after, "failure"));
        return result_error(failure, describe(call, link, "rolled_back", after));
    }
    if (failure && !(sent && is_lost(failure)))
        return fail_null(error, error_code(failure), "%s", failure->message);
    json_t *payload = describe(call, link, "unconfirmed", NULL);
    json_set_string(payload, "suggested_next_step",
                    "The update may still take effect. Call again later: up-to-date confirms it.");
    return result_object(payload);
}
