/* ROS topics as a source. Its name is an app's, or @N for the device's own domain N. */
#include "agent/data/sources.h"
#include "agent/ros/inspectors.h"
#include "base/ros_domain.h"
#include "mcp/result.h"
#include "tools/data.h"

static void list(G_GNUC_UNUSED const Context *ctx, json_t *rows) {
    g_auto(GStrv) apps = scope_ros_apps();
    for (char **app = apps; *app; app++)
        json_array_append_new(
            rows, json_pack("{ss+ ss ss}", "id", "ros2:", *app, "kind", "ros2", "description",
                            "Its topics. Add :/TOPIC for one; ros2:@N is domain N "
                            "outside containers."));
}

static json_t *record(const Context *ctx, const Take *take, GError **error) {
    bool on_host = *take->name == '@';
    RosArgs where = {.scope = on_host ? "host" : "app",
                     .app_name = on_host || !*take->name ? NULL : take->name};
    if (on_host &&
        !g_ascii_string_to_signed(take->name + 1, 10, 0, MAX_ROS_DOMAIN, &where.domain_id, NULL))
        return fail_null(error, ERR_INVALID_ARGUMENT, "a domain is from @0 to @%d", MAX_ROS_DOMAIN);
    g_auto(Scope) scope = {0};
    if (!scope_resolve(&where, on_host, &scope, error))
        return NULL;
    json_t *arguments =
        json_pack("{ss+ sf sI so*}", "path", take->stem, BAG_SUFFIX, "buffer_seconds",
                  take->buffer_seconds, "max_mib", (json_int_t)take->max_mib, "topics",
                  take->parts ? json_from_strv(take->parts) : NULL);
    g_autoptr(json_t) result = inspector_call(ctx, &scope, tool_ros2_episode_record.name, arguments,
                                              &(ProgressSink){take_hear, (void *)take}, error);
    return result ? json_incref(result_payload(result, error)) : NULL;
}

const SourceKind ros_sources = {"ros2", list, record};
