#include "inspect/graph/services.h"

#include "base/util.h"
#include "inspect/domain.h"
#include "ros/service.h"

char *name_without(const char *text, const char *suffix) {
    return g_strndup(text, strlen(text) - (g_str_has_suffix(text, suffix) ? strlen(suffix) : 0));
}

json_t *services_list(void) {
    g_autoptr(json_t) endpoints = domain_request_endpoints();
    g_autoptr(json_t) rows = json_object();
    JSON_EACH (endpoint, endpoints) {
        if (json_get_bool(endpoint, "publishes"))
            continue;
        g_autofree char *name = name_without(json_get_string(endpoint, "topic"), "Request");
        g_autofree char *type = name_without(json_get_string(endpoint, "type"), "_Request");
        row_add_unique(rows_obtain(rows, name), "types", type);
        row_add_unique(rows_obtain(rows, name), "nodes", json_get_string(endpoint, "node"));
    }
    return rows_sorted(rows);
}

json_t *node_ask(const Context *ctx, const char *node, const char *service, const char *type,
                 json_t *request, GError **error) {
    g_autofree char *name = g_strconcat(node, "/", service, NULL);
    return ros_call_once(ctx, domain.node, name, type, request, error);
}

char *node_state(const Context *ctx, const char *node, GError **error) {
    g_autoptr(json_t) response =
        node_ask(ctx, node, &STATE_SERVICE[1], STATE_TYPE, json_object(), error);
    return response ? g_strdup(ros_get_string(response, "current_state.label")) : NULL;
}
