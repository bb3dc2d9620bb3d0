/* device_admin. Each action returns its payload. */
#include "tools/admin.h"

#include "base/util.h"
#include "host/devices/dial.h"
#include "host/devices/known.h"
#include "host/devices/revisit.h"
#include "host/hardware/tools.h"
#include "host/session/visit.h"
#include "host/update/stage.h"
#include "mcp/result.h"
#include "tools/device.h"

#define POLL_SECONDS 0.5
#define PINGS 3

/* For a call whose own effect may take the connection before the answer. */
static bool call_at_risk(Call *call, Link *link, const Tool *tool, json_t *arguments,
                         GError **error) {
    g_autoptr(GError) failure = NULL;
    g_autoptr(json_t) answer = link_call(link, &call->ctx, tool->name, arguments, NULL, &failure);
    return answer || is_lost(failure) ||
           fail_with(error, error_code(failure), "%s", failure->message);
}

static json_t *await_new_boot(Call *call, Link *link, const json_t *boot, double seconds,
                              GError **error) {
    Context patience = context_within(&call->ctx, seconds);
    for (double began = now_seconds(); context_sleep(&patience, POLL_SECONDS, NULL);) {
        g_autoptr(json_t) info = revisit(link, &patience, &tool_device_info, NULL, NULL);
        int waited = (int)(now_seconds() - began);
        if (info && !json_equal(boot, json_object_get(info, "boot_id")))
            return json_pack("{ss si}", "status", "rebooted", "seconds", waited);
        call_progress(call, waited, 0, info ? "shutting down" : "waiting for the device");
    }
    return context_check(&call->ctx, error)
               ? fail_null(
                     error, ERR_TIMEOUT,
                     "%s was told to reboot, and is not back after %.0f s; do not repeat that "
                     "before device_info answers",
                     link_device(link), seconds)
               : NULL;
}

static json_t *reboot(Call *call, Link *link, const AdminArgs *args, GError **error) {
    g_autoptr(json_t) before =
        link_call(link, &call->ctx, tool_device_info.name, NULL, NULL, error);
    if (!before || !call_at_risk(call, link, &tool_system_reboot, NULL, error))
        return NULL;
    if (!args->timeout_seconds || link_kind(link) == DEVICE_LOCAL)
        return json_pack("{ss}", "status", "requested");
    json_t *payload = await_new_boot(call, link, json_object_get(before, "boot_id"),
                                     (double)args->timeout_seconds, error);
    link_refresh(link, &call->ctx);
    return payload;
}

static json_t *sync_time(Call *call, Link *link, G_GNUC_UNUSED const AdminArgs *args,
                         GError **error) {
    if (link_kind(link) == DEVICE_LOCAL)
        return fail_null(error, ERR_INVALID_ARGUMENT,
                         "`local` is this computer, and has its clock");
    double round_trip = G_MAXDOUBLE;
    for (int i = 0; i < PINGS; i++) {
        double began = now_seconds();
        if (!link_ping(link, &call->ctx, error))
            return NULL;
        round_trip = MIN(round_trip, now_seconds() - began);
    }
    double on_arrival = (double)g_get_real_time() / G_USEC_PER_SEC + round_trip / 2;
    return link_call(link, &call->ctx, tool_system_set_time.name,
                     json_pack("{sf}", "time", on_arrival), NULL, error);
}

static json_t *install_driver(Call *call, Link *link, const AdminArgs *args, GError **error) {
    if (!args->file)
        return fail_null(error, ERR_INVALID_ARGUMENT, "give the image's file");
    g_autofree char *digest =
        stage_file(call, &call->ctx, link, args->file, MAX_DRIVER_BYTES, error);
    return digest ? link_call(
                        link, &call->ctx, tool_driver_install.name,
                        json_pack("{ss sb}", "digest", digest, "other_kernel", args->other_kernel),
                        NULL, error)
                  : NULL;
}

static json_t *remove_driver(Call *call, Link *link, const AdminArgs *args, GError **error) {
    return link_call(link, &call->ctx, tool_driver_remove.name,
                     json_pack("{ss*}", "name", args->name), NULL, error);
}

/* The device cuts a computer off as it revokes it, so that shows in being turned away. */
static json_t *unpair(Call *call, Link *link, const AdminArgs *args, GError **error) {
    g_autofree char *own = own_key(error);
    if (!own)
        return NULL;
    const char *key = args->key ? args->key : own;
    json_t *arguments = json_pack("{ss}", "key", key);
    if (!streq(key, own) || link_kind(link) != DEVICE_LAN) {
        g_autoptr(json_t) done =
            link_call(link, &call->ctx, tool_client_remove.name, arguments, NULL, error);
        return done ? json_pack("{ss}", "revoked", key) : NULL;
    }
    if (!call_at_risk(call, link, &tool_client_remove, arguments, error))
        return NULL;
    g_autoptr(GError) refusal = NULL;
    g_autoptr(json_t) info = revisit(link, &call->ctx, &tool_device_info, NULL, &refusal);
    link_hang_up(link);
    if (info || error_code(refusal) != ERR_AUTH_REQUIRED)
        return fail_null(error, ERR_DEVICE_UNREACHABLE,
                         "the connection was lost, and %s may still know this computer; try again",
                         link_device(link));
    known_remove(link_device(link), NULL);
    return json_pack("{ss}", "revoked", key);
}

json_t *device_admin(Call *call, const void *input, GError **error) {
    static const struct {
        const char *action, *doing;
        json_t *(*run)(Call *call, Link *link, const AdminArgs *args, GError **error);
    } actions[] = {
        {"reboot", "reboot", reboot},
        {"sync_time", NULL, sync_time},
        {"install_driver", "change the drivers of", install_driver},
        {"remove_driver", "change the drivers of", remove_driver},
        {"unpair", NULL, unpair},
    };
    const AdminArgs *args = input;
    size_t i = 0;
    while (!streq(actions[i].action, args->action))
        i++;
    Link *link = link_for_call(call, args->device, error);
    if (!link || (actions[i].doing && !check_meant(link, args->device, actions[i].doing, error)))
        return NULL;
    json_t *payload = actions[i].run(call, link, args, error);
    json_set_string(payload, "device", link_device(link));
    return payload ? result_object(payload) : NULL;
}
