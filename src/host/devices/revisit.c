#include "host/devices/revisit.h"

#include "base/util.h"

#define ATTEMPT_SECONDS 5
#define PAUSE_SECONDS 0.25
#define PING_SECONDS 1

bool is_lost(const GError *error) {
    return error_code(error) == ERR_DEVICE_UNREACHABLE || error_code(error) == ERR_TIMEOUT;
}

json_t *revisit(const Link *link, const Context *ctx, const Tool *tool, json_t *arguments,
                GError **error) {
    g_autoptr(json_t) taken = arguments;
    Link *fresh = link_new(link_device(link), error);
    if (!fresh)
        return NULL;
    Context patience = context_within(ctx, ATTEMPT_SECONDS);
    json_t *answer =
        link_connect(fresh, &patience, false, error)
            ? link_call(fresh, &patience, tool->name, g_steal_pointer(&taken), NULL, error)
            : NULL;
    link_free(fresh);
    if (!answer)
        context_sleep(ctx, PAUSE_SECONDS, NULL);
    return answer;
}

void link_refresh(Link *link, const Context *ctx) {
    Context patience = context_within(ctx, PING_SECONDS);
    if (link_kind(link) != DEVICE_LOCAL && !link_ping(link, &patience, NULL))
        link_hang_up(link);
}

bool check_meant(const Link *link, const char *device, const char *doing, GError **error) {
    return link_kind(link) != DEVICE_LOCAL || (device && *device) ||
           fail_with(error, ERR_INVALID_ARGUMENT,
                     "that would %s this computer; if you mean to, name the device `local`", doing);
}

json_t *arguments_to_pass(const Call *call) {
    json_t *arguments = json_copy(call->arguments);
    json_object_del(arguments, "device");
    json_object_del(arguments, "stdout");
    return arguments;
}
