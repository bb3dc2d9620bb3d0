#include "host/workspace/workspace.h"

#include "host/bindings.h"
#include "host/devices/offer.h"
#include "host/embedded.h"
#include "host/policy/guard.h"
#include "host/session/leases.h"
#include "host/session/tools.h"
#include "mcp/result.h"
#include "mcp/rpc.h"
#include "tools/session.h"

static char *assemble(void) {
    g_autoptr(json_t) files = embedded_folder("workspace");
    GString *page = g_string_new(json_get_string(files, "index.html"));
    const char *name;
    json_t *text;
    json_object_foreach (files, name, text) {
        bool is_style = g_str_has_suffix(name, ".css");
        const char *element = is_style ? "style" : "script";
        g_autofree char *reference =
            is_style ? g_strdup_printf("<link rel=\"stylesheet\" href=\"%s\">", name)
                     : g_strdup_printf("<script src=\"%s\"></script>", name);
        g_autofree char *whole =
            g_strdup_printf("<%s>\n%s</%s>", element, json_string_value(text), element);
        g_string_replace(page, reference, whole, 1);
    }
    return g_string_free(page, FALSE);
}

const char *workspace_page(void) {
    static char *page;
    if (g_once_init_enter(&page))
        g_once_init_leave(&page, assemble());
    return page;
}

const char *workspace_uri(void) {
    static char *uri;
    if (g_once_init_enter(&uri)) {
        g_autofree char *hash =
            g_compute_checksum_for_string(G_CHECKSUM_SHA256, workspace_page(), -1);
        g_once_init_leave(&uri, g_strdup_printf(WORKSPACE_URI_PREFIX "%.12s.html", hash));
    }
    return uri;
}

bool workspace_is_wanted(const Call *call) {
    const json_t *capabilities =
        call->stateless ? meta_get(call->params, META_CAPABILITIES) : call->session->capabilities;
    return json_object_get(json_object_get(capabilities, "extensions"), APPS_EXTENSION) != NULL;
}

static json_t *describe_robots(const json_t *offer) {
    json_t *robots = json_array();
    JSON_EACH (app, json_object_get(offer, "apps"))
        if (app_is_robot(offer, json_get_string(app, "app_name")))
            json_array_append_new(robots, json_pack("{sO sO sO}", "app_name",
                                                    json_object_get(app, "app_name"), "prefix",
                                                    json_object_get(app, "prefix"), "tools",
                                                    json_object_get(app, "tools")));
    return robots;
}

/* The page opens even when the device is off, so that another can be chosen there. */
json_t *open_workspace(Call *call, const void *input, G_GNUC_UNUSED GError **error) {
    const char *named = ((const WorkspaceArgs *)input)->device;
    g_autoptr(GError) trouble = NULL;
    Link *link =
        named && *named ? link_find(named, &trouble) : visit_device(visit_of(call), &trouble);
    g_autoptr(json_t) offer =
        link && link_for_call(call, link_device(link), &trouble)
            ? guard_trim_offer(link, offer_current(link, &call->ctx, &trouble))
            : NULL;
    json_t *payload =
        json_pack("{ss? so so}", "device", link ? link_device(link) : NULL, "robots",
                  describe_robots(offer), "scopes", scopes_to_names(guard_scopes(link)));
    json_set_string(payload, "problem", trouble ? trouble->message : NULL);
    if (trouble && link && link_kind(link) == DEVICE_VM && error_code(trouble) == ERR_NOT_CONNECTED)
        json_object_set_new(payload, "stopped", json_true());
    if (meta_get(call->params, META_WORKSPACE))
        json_object_set_new(payload, "listed", listed_tool_names(call));
    else if (!workspace_is_wanted(call))
        json_set_string(payload, "suggested_next_step",
                        "If no page appeared, the user can open it with `reins ui`.");
    return result_object(payload);
}
