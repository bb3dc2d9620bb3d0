/* Sends calls on to the device. No tool has forwarding code of its own. */
#include <string.h>

#include "host/devices/offer.h"
#include "host/guide/suggest.h"
#include "host/policy/guard.h"
#include "host/session/leases.h"
#include "host/session/tools.h"
#include "mcp/result.h"
#include "mcp/rpc.h"
#include "tools/app_tools.h"

/* The agent enforces each tool's own timeout, and the link notices a dead agent. This only ends a
 * call that a live agent never answers. */
#define LAST_RESORT_SECONDS 3700

static json_t *send_call(Call *call, Link *link, json_t *arguments, GError **error) {
    json_t *params = json_pack("{ss sO}", "name", call->name, "arguments", arguments);
    if (!call->tool || call->tool->leased)
        meta_set(params, META_OWNER, json_string(visit_owner_id(visit_of(call))));
    Context ctx = context_within(&call->ctx, LAST_RESORT_SECONDS);
    json_t *result = link_request(link, &ctx, params, call, error);
    offer_catch_up(link, &call->ctx);
    guard_trim_result(call, link, result);
    if (result && !json_object_get(json_object_get(result, "structuredContent"), "device"))
        result_add(result, "device", json_string(link_device(link)));
    return result;
}

json_t *forward_to_agent(Call *call, G_GNUC_UNUSED const void *input, GError **error) {
    Link *link = link_for_call(call, json_get_string(call->arguments, "device"), error);
    if (!link)
        return NULL;
    g_autoptr(json_t) arguments = json_copy(call->arguments);
    json_set_string(arguments, "device", link_device(link));
    Lease *lease = call->tool->leased ? lease_enter_agent(visit_of(call), link) : NULL;
    json_t *result = send_call(call, link, arguments, error);
    lease_leave(lease);
    return result;
}

static json_t *refuse_unknown(const Call *call, GError **error) {
    g_autoptr(json_t) offer = shown_offer(call);
    g_autofree char *refusal = suggest_tool(call->name, offer);
    return rpc_fail(error, RPC_INVALID_PARAMS, "%s", refusal);
}

/* Whether, on the device that the call would otherwise go to, the tool has a `device` of its own.
 */
static bool owns_device_argument(Call *call) {
    Link *link = visit_device(visit_of(call), NULL);
    Context brief = context_within(&call->ctx, 1);
    g_autoptr(json_t) offer =
        link && link_connect(link, &brief, false, NULL) ? offer_current(link, &brief, NULL) : NULL;
    const json_t *schema = json_object_get(offer_find_tool(offer, call->name), "inputSchema");
    return json_object_get(json_object_get(schema, "properties"), "device") != NULL;
}

static json_t *relay(Call *call, GError **error) {
    g_autoptr(json_t) arguments = json_copy(call->arguments);
    const char *device = json_get_string(call->arguments, "device");
    if (device && owns_device_argument(call))
        device = NULL;
    else if (device)
        json_object_del(arguments, "device");
    Link *link = link_for_call(call, device, error);
    g_autoptr(json_t) offer = link ? offer_current(link, &call->ctx, error) : NULL;
    if (!offer || !guard_check_app_tool(link, offer, call->name, error))
        return NULL;
    Lease *lease = lease_enter(visit_of(call), link, offer, call->name);
    json_t *result = send_call(call, link, arguments, error);
    lease_leave(lease);
    return result;
}

json_t *relay_to_app(Call *call, GError **error) {
    if (!strstr(call->name, APP_TOOL_SEPARATOR))
        return refuse_unknown(call, error);
    /* A stop is for the robot that this session is moving, wherever the session has gone since. */
    Link *moving = call_has(call, "device") ? NULL : leases_find_stop(visit_of(call), call->name);
    return moving ? send_call(call, moving, call->arguments, error) : relay(call, error);
}

bool relay_is_stop(const Call *call) {
    g_autoptr(json_t) offer = shown_offer(call);
    return meta_get(offer_find_tool(offer, call->name), META_STOP) ||
           leases_find_stop(visit_of(call), call->name);
}
