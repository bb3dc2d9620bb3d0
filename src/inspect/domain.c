#include "inspect/domain.h"

#include "base/util.h"
#include "mcp/result.h"
#include "ros/graph.h"

Domain domain;

json_t *domain_endpoints(const char *topic) {
    json_t *endpoints = ros_graph_endpoints(domain.node, topic);
    discovery_name_nodes(domain.discovery, endpoints);
    return endpoints;
}

json_t *domain_request_endpoints(void) {
    json_t *endpoints = ros_graph_request_endpoints(domain.node);
    discovery_name_nodes(domain.discovery, endpoints);
    return endpoints;
}

bool domain_settle(const Call *call, const RosArgs *args) {
    Context ctx = context_within(&call->ctx, (double)args->duration_seconds);
    return discovery_settle(&ctx, domain.discovery);
}

json_t *domain_result(const Call *call, const RosArgs *args, json_t *payload, const char *key,
                      const char *status) {
    json_set_string(payload, "status", status);
    json_object_set_new(payload, "inspection_scope",
                        json_pack("{ss ss* si}", "scope", args->scope, "app_name", domain.app,
                                  "domain_id", domain.id));
    return key ? result_rows(call, payload, key, args->max_bytes) : result_object(payload);
}

json_t *domain_listing(const Call *call, const RosArgs *args, json_t *payload, const char *key,
                       bool settled) {
    bool empty = !json_array_size(json_object_get(payload, key));
    json_set_string(payload, "discovery", settled ? "settled" : "partial");
    return domain_result(call, args, payload, key, empty ? "unknown" : "discovered");
}

char *name_absolute(const char *name) {
    return g_strconcat(*name == '/' ? "" : "/", name, NULL);
}

bool name_is_hidden(const char *name) {
    return strstr(name, "/_") != NULL;
}

void row_add_unique(json_t *row, const char *key, const char *value) {
    if (!json_object_get(row, key))
        json_object_set_new(row, key, json_array());
    json_t *values = json_object_get(row, key);
    g_autoptr(json_t) item = json_string(value);
    if (item && !json_array_has(values, item))
        json_array_append(values, item);
}

json_t *rows_obtain(json_t *rows, const char *name) {
    if (!json_object_get(rows, name))
        json_object_set_new(rows, name, json_pack("{ss}", "name", name));
    return json_object_get(rows, name);
}

json_t *rows_sorted(json_t *rows) {
    g_autoptr(GTree) order = g_tree_new((GCompareFunc)strcmp);
    const char *key;
    json_t *row, *sorted = json_array();
    json_object_foreach (rows, key, row)
        g_tree_insert(order, (char *)key, row);
    for (GTreeNode *node = g_tree_node_first(order); node; node = g_tree_node_next(node))
        json_array_append(sorted, g_tree_node_value(node));
    return sorted;
}
