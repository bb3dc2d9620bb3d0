#include "tools/os.h"
#include "base/util.h"
#include "host/devices/revisit.h"
#include "host/os/helper.h"
#include "host/session/visit.h"
#include "host/update/tools.h"
#include "mcp/result.h"
#include "tools/update.h"

/* This computer fetches it, so the device needs no way to the index. */
static json_t *fetch(Call *call, const Context *ctx, const UpdateArgs *args, const json_t *release,
                     GError **error) {
    const char *device_type = json_get_string(release, "device_type");
    if (args->artifact_url && (args->version || args->nightly))
        return fail_null(error, ERR_INVALID_ARGUMENT, "artifact_url excludes version and nightly");
    if (!args->artifact_url && !device_type)
        return fail_null(error, ERR_UNSUPPORTED,
                         "the device does not run a reins image; update it with its own package "
                         "manager, and the agent with device_update_agent");
    return os_call(call, ctx, &tool_os_fetch,
                   json_pack("{ss* ss* ss ss* sb ss*}", "url", args->artifact_url, "device_type",
                             device_type, "prefix", "ota_update_", "version", args->version,
                             "nightly", args->nightly, "unless",
                             json_get_string(release, "os_version")),
                   error);
}

static bool is_settled(const json_t *status) {
    const char *outcome = json_get_string(status, "outcome");
    return streq(outcome, "committed") || streq(outcome, "rolled_back");
}

json_t *os_update(Call *call, const void *input, GError **error) {
    const UpdateArgs *args = input;
    Link *link = link_for_call(call, args->device, error);
    Context ctx = context_within(&call->ctx, (double)args->timeout_seconds);
    g_autoptr(json_t) release =
        link ? link_call(link, &ctx, tool_release_status.name, NULL, NULL, error) : NULL;
    g_autoptr(json_t) file = release ? fetch(call, &ctx, args, release, error) : NULL;
    if (!file)
        return NULL;
    const char *path = json_get_string(file, "path"), *device = link_device(link);
    if (!path)
        return result_text(json_pack("{ss ss}", "device", device, "outcome", "up-to-date"),
                           "%s runs %s already.", device, json_get_string(file, "version"));

    bool sent;
    g_autoptr(GError) failure = NULL;
    g_autoptr(json_t) applied =
        update_apply(call, &ctx, link, &tool_os_apply, path, &sent, &failure);
    json_t *status = applied ? update_await(call, &ctx, link, &tool_os_update_status,
                                            json_get_string(applied, "attempt"), is_settled)
                             : NULL;
    json_set_string(status, "device", device);
    if (streq(json_get_string(status, "outcome"), "committed"))
        return result_text(status, "%s now runs %.64s.", device,
                           json_get_string(applied, "version"));
    if (status) {
        error_set(&failure, ERR_COMMAND_FAILED, "%s went back to %.64s: %.300s", device,
                  json_get_string(status, "old_os_version"), json_get_string(status, "reason"));
        return result_error(failure, status);
    }
    if (failure && !(sent && is_lost(failure)))
        return fail_null(error, error_code(failure), "%s", failure->message);
    return result_text(
        json_pack("{ss ss}", "device", device, "outcome", "unconfirmed"),
        "The update was sent, and how it ended is not known yet; see os_update_status.");
}
