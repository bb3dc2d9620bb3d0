/* The caller's side of a change of WiFi; see tools/wifi.h. */
#include "tools/wifi.h"

#include "base/util.h"
#include "host/devices/revisit.h"
#include "host/hardware/tools.h"
#include "host/session/visit.h"
#include "mcp/result.h"

/* A forced change may well take the device away for good. */
#define FORCED_SECONDS 30

static json_t *await_outcome(Call *call, Link *link, json_t *trial, const WifiArgs *args,
                             GError **error) {
    double seconds = 2 * WIFI_JOIN_SECONDS + (double)args->undo_seconds;
    for (double end = now_seconds() + (args->force ? FORCED_SECONDS : seconds);
         now_seconds() < end;) {
        g_autoptr(GError) failure = NULL;
        g_autoptr(json_t) outcome =
            revisit(link, &call->ctx, &tool_wifi_outcome, json_incref(trial), &failure);
        if (outcome && !streq(json_get_string(outcome, "state"), "pending"))
            return g_steal_pointer(&outcome);
        if (failure && !is_lost(failure))
            return fail_null(error, error_code(failure), "%s", failure->message);
        if (outcome && args->force)
            end = now_seconds() + FORCED_SECONDS;
        call_progress(call, 0, 0, outcome ? "changing the network" : "waiting for the device");
    }
    return fail_null(error, ERR_DEVICE_UNREACHABLE,
                     "%s has not come back, so the outcome is unknown. %s", link_device(link),
                     args->force ? "Look for it on its new network"
                                 : "It undoes a change that cuts it off; see wifi_status later");
}

json_t *wifi_change(Call *call, const void *input, GError **error) {
    const WifiArgs *args = input;
    Link *link = link_for_call(call, args->device, error);
    if (!link)
        return NULL;
    json_t *arguments = arguments_to_pass(call);
    json_set_string(arguments, "action", args->action ? args->action : "connect");
    g_autoptr(json_t) trial =
        link_call(link, &call->ctx, tool_wifi_prepare.name, arguments, NULL, error);
    g_autoptr(json_t) outcome = trial ? await_outcome(call, link, trial, args, error) : NULL;
    if (!outcome)
        return NULL;
    link_refresh(link, &call->ctx);
    const char *code = json_get_string(outcome, "error_code");
    const char *message = json_get_string(outcome, "message");
    return code ? fail_null(error, error_code_from_name(code), "%s", message)
                : result_text(json_pack("{ss}", "device", link_device(link)), "%s", message);
}
