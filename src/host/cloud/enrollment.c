/* Bringing a device under a hub, naming it, and taking it out. */
#include "tools/enrollment.h"

#include "base/process.h"
#include "base/util.h"
#include "host/cloud/reach.h"
#include "host/cloud/tools.h"
#include "host/devices/known.h"
#include "host/devices/revisit.h"
#include "host/hardware/host_name.h"
#include "host/session/visit.h"
#include "mcp/result.h"
#include "tools/admin.h"
#include "tools/hub_calls.h"

#define HANDOVER_SECONDS 300

/* The arguments of provisioning_start, and `expires_at`. */
static json_t *make_token(Login *login, const Context *ctx, const EnrollArgs *args,
                          int64_t valid_seconds, GError **error) {
    json_t *token = login_call(login, ctx, &tool_cloud_token,
                               json_pack("{ss ss* so* sI}", "name", args->name, "organization",
                                         args->organization, "labels",
                                         args->labels ? json_from_strv(args->labels) : NULL,
                                         "valid_seconds", (json_int_t)valid_seconds),
                               error);
    json_object_update_missing_new(token, json_pack("{ss}", "cloud_host", login->hub));
    return token;
}

json_t *cloud_token(Call *call, const void *input, GError **error) {
    const EnrollArgs *args = input;
    g_autoptr(Login) login = login_choose(args->cloud_grpc, error);
    json_t *token = login ? make_token(login, &call->ctx, args, args->valid_seconds, error) : NULL;
    return token ? result_object(token) : NULL;
}

static char *selector_of(const Login *login, const json_t *status) {
    return cloud_selector(login->hub, json_get_int(status, "organization_id"),
                          json_get_int(status, "asset_id"));
}

static bool check_enrolled_as(const Login *login, const Context *ctx, const json_t *status,
                              const char *name, GError **error) {
    g_autofree char *own = selector_of(login, status);
    g_autofree char *named = streq(json_get_string(status, "hub_key"), login->key)
                                 ? cloud_find(ctx, login->name, name, NULL)
                                 : NULL;
    return streq(own, named) ||
           fail_with(error, ERR_INVALID_ARGUMENT,
                     "the device is enrolled at %.200s already, under another name or in another "
                     "hub; use device_rename, or device_unenroll first",
                     json_get_string(status, "cloud_host"));
}

static json_t *hand_over(Login *login, Link *link, const Context *ctx, const EnrollArgs *args,
                         GError **error) {
    json_t *token = make_token(login, ctx, args, HANDOVER_SECONDS, error);
    json_object_del(token, "expires_at");
    return token ? link_call(link, ctx, tool_provisioning_start.name, token, NULL, error) : NULL;
}

json_t *cloud_enroll_device(Call *call, const void *input, GError **error) {
    const EnrollArgs *args = input;
    const Context *ctx = &call->ctx;
    g_autoptr(Login) login = login_choose(args->cloud_grpc, error);
    Link *link = login ? link_for_call(call, args->device, error) : NULL;
    g_autoptr(json_t) before =
        link ? link_call(link, ctx, tool_provisioning_status.name, NULL, NULL, error) : NULL;
    bool was_enrolled = json_get_bool(before, "provisioned");
    if (!before || (was_enrolled && !check_enrolled_as(login, ctx, before, args->name, error)))
        return NULL;
    g_autoptr(json_t) status =
        was_enrolled ? json_incref(before) : hand_over(login, link, ctx, args, error);
    if (!status)
        return NULL;
    /* The key comes from the device itself, so the hub's word is never needed for it. */
    g_autofree char *device = selector_of(login, status);
    if (link_kind(link) == DEVICE_LAN &&
        !known_add(device, json_get_string(status, "public_key"), args->name, error))
        return NULL;
    json_t *payload = json_pack("{ss ss so}", "device", device, "name", args->name, "principal_uri",
                                json_sprintf(CLOUD_SCHEME "%s/tenant/%s/asset/%s", login->hub,
                                             json_get_string(status, "tenant"),
                                             json_get_string(status, "device_id")));
    for (const char *const *key = ARGV("asset_id", "device_id", "organization_id", "cloud_host",
                                       "connected", "connection_error");
         *key; key++)
        json_object_set(payload, *key, json_object_get(status, *key));
    return result_object(payload);
}

static Link *target_of(Call *call, const char *device, GError **error) {
    return device && *device ? link_find(device, error) : visit_device(visit_of(call), error);
}

/* Calls the hub about a device. One that is local or paired is asked which it is there. */
static json_t *call_about(Link *link, const Context *ctx, const Tool *hub_call, json_t *arguments,
                          GError **error) {
    g_autoptr(json_t) taken = arguments;
    g_autoptr(json_t) status = NULL;
    if (link_kind(link) != DEVICE_CLOUD) {
        if (!link_connect(link, ctx, true, error) ||
            !(status = link_call(link, ctx, tool_provisioning_status.name, NULL, NULL, error)))
            return NULL;
        if (!json_get_string(status, "hub_key"))
            return fail_null(error, ERR_NOT_FOUND, "%s is not enrolled; see cloud_enroll_device",
                             link_device(link));
    }
    g_autoptr(Selector) selector = selector_parse(link_device(link), NULL);
    json_set_string(taken, "organization",
                    status ? json_get_string(status, "tenant") : selector->organization);
    json_set_string(taken, "asset",
                    status ? json_get_string(status, "device_id") : selector->asset);
    g_autoptr(Login) login =
        login_choose(status ? json_get_string(status, "hub_key") : selector->hub, error);
    json_t *result =
        login ? login_call(login, ctx, hub_call, g_steal_pointer(&taken), error) : NULL;
    json_set_string(result, "device", link_device(link));
    return result;
}

static bool ask_enrolled(Link *link, const Context *ctx, bool *ret_enrolled, GError **error) {
    *ret_enrolled = true;
    if (link_kind(link) == DEVICE_CLOUD)
        return true;
    g_autoptr(json_t) status =
        link_connect(link, ctx, true, error)
            ? link_call(link, ctx, tool_provisioning_status.name, NULL, NULL, error)
            : NULL;
    *ret_enrolled = json_get_bool(status, "provisioned");
    return status != NULL;
}

/* The hub goes first, because it may refuse the name. It can also rename a device that is off. */
json_t *device_rename(Call *call, const void *input, GError **error) {
    const EnrollArgs *args = input;
    const Context *ctx = &call->ctx;
    if (!args->name && !args->labels)
        return fail_null(error, ERR_INVALID_ARGUMENT, "give a name, labels or both");
    Link *link = target_of(call, args->device, error);
    bool enrolled;
    if (!link ||
        (args->name && !(admin_check_host_name(args->name, error) &&
                         check_meant(link, args->device, "rename", error))) ||
        !ask_enrolled(link, ctx, &enrolled, error))
        return NULL;
    g_autoptr(json_t) result =
        enrolled || args->labels
            ? call_about(link, ctx, &call_edit,
                         json_pack("{ss* sO*}", "name", args->name, "labels",
                                   json_object_get(call->arguments, "labels")),
                         error)
            : json_pack("{ss ss}", "name", args->name, "device", link_device(link));
    g_autoptr(GError) failure = NULL;
    if (result && args->name && !host_name_set(call, link, args->name, result, &failure)) {
        if (!enrolled)
            return fail_null(error, error_code(failure), "%s", failure->message);
        json_object_set_new(result, "warning",
                            json_sprintf("only the name in the hub has changed; rename it again to "
                                         "set the host name (%s)",
                                         failure->message));
    }
    return result ? result_object(g_steal_pointer(&result)) : NULL;
}

json_t *device_unenroll(Call *call, const void *input, GError **error) {
    const UnenrollArgs *args = input;
    Link *link = target_of(call, args->device, error);
    g_autoptr(json_t) result = NULL;
    if (link && link_kind(link) == DEVICE_CLOUD)
        result = call_about(link, &call->ctx, &call_revoke, json_object(), error);
    else if (link && link_connect(link, &call->ctx, true, error))
        result = link_call(link, &call->ctx, tool_provisioning_stop.name,
                           json_pack("{sb}", "force", args->force), NULL, error);
    return result ? result_text(json_pack("{ss}", "device", link_device(link)),
                                "%s has left its hub.", link_device(link))
                  : NULL;
}
