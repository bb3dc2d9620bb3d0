#include "host/policy/needs.h"

#include "base/process.h"
#include "base/util.h"
#include "host/session/leases.h"
#include "mcp/rpc.h"
#include "tools/simulator.h"

static const struct {
    const char *const *tools;
    Needs needs;
} named[] = {
    {ARGV("wendy_status", "wendy_tools", "wendy_call", "wendy_wait", "device_list",
          "device_connect", "device_disconnect", "robot_stop"),
     {.harmless = true, .any_apps = true}},
    {ARGV("ros2_action_cancel"), {.harmless = true}},
    {ARGV("open_workspace"), {.any_apps = true, .no_device = true}},
    {ARGV("device_info", "hardware_capabilities", "container_list", "container_stats"),
     {SCOPE_READ, .any_apps = true}},
    {ARGV("app_inspect", "telemetry_plot"), {.scopes = SCOPE_READ}},
    {ARGV("wifi_connect", "wifi_disconnect"), {.scopes = SCOPE_DEVICES}},
    {ARGV("ros2_topic_view"), {.scopes = SCOPE_CAMERAS}},
    {ARGV("container_start", "container_stop", "container_attach"), {.scopes = SCOPE_CONTROL}},
    {ARGV("simulator_start"), {SCOPE_SIMULATORS, .any_apps = true}},
    {ARGV("container_exec"), {.scopes = SCOPE_EXEC}},
    {ARGV("container_delete", "container_rollback", "container_publish"), {.scopes = SCOPE_DEPLOY}},
    {ARGV("run", "container_create", "image_import"), {SCOPE_DEPLOY, .any_apps = true}},
    {ARGV("project_build"), {SCOPE_DEPLOY, .any_apps = true, .no_device = true}},
    {ARGV("project_validate", "project_show", "project_schema"),
     {SCOPE_PROJECTS_READ, .any_apps = true, .no_device = true}},
    {ARGV("project_init", "project_edit"), {.scopes = SCOPE_PROJECTS_WRITE}},
};

static Needs judge(const Tool *tool) {
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++)
        if (g_strv_contains(named[i].tools, tool->name))
            return named[i].needs;
    Scopes on_host = tool->on_device ? 0 : SCOPE_HOST;
    if (tool->effect == EFFECT_WRITE &&
        (g_str_has_prefix(tool->name, "camera_") || g_str_has_prefix(tool->name, "audio_")))
        return (Needs){SCOPE_CAMERAS | on_host, .any_apps = true};
    if (streq(tool->group, "simulator"))
        return (Needs){SCOPE_SIMULATORS, .any_apps = true};
    Scopes on_device = tool->leased                  ? SCOPE_MOVE
                       : tool->effect == EFFECT_READ ? SCOPE_READ
                                                     : SCOPE_DEVICES;
    return (Needs){(tool_find_param(tool, "device") ? on_device : 0) | on_host,
                   .any_apps = streq(tool->group, "hardware"),
                   .unconfined = streq(tool->group, "cloud")};
}

Needs needs_of_tool(const Tool *tool) {
    Needs needs = judge(tool);
    needs.harmless |= tool->effect == EFFECT_READ;
    return needs;
}

Needs needs_of_app_tool(const json_t *offer, const json_t *entry) {
    const char *app = json_string_value(meta_get(entry, META_APP));
    if (meta_get(entry, META_STOP))
        return (Needs){.harmless = true};
    if (json_get_bool(json_object_get(entry, "annotations"), "readOnlyHint"))
        return (Needs){SCOPE_READ, .harmless = true};
    if (!app_is_robot(offer, app))
        return (Needs){.scopes = SCOPE_CONTROL};
    /* No real robot can have a simulator's name. */
    return (Needs){.scopes =
                       g_strv_contains(reserved_sim_names, app) ? SCOPE_SIMULATORS : SCOPE_MOVE};
}
