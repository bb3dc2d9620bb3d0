#include "inspect/graph/parameters.h"

#include "base/util.h"
#include "inspect/domain.h"
#include "inspect/graph/services.h"
#include "inspect/tools.h"

#define MAX_VALUE_BYTES 1000

const char *const parameter_members[PARAMETER_TYPES] = {
    NULL,
    "bool_value",
    "integer_value",
    "double_value",
    "string_value",
    "byte_array_value",
    "bool_array_value",
    "integer_array_value",
    "double_array_value",
    "string_array_value",
};

static json_t *unpacked(json_t *value) {
    if (!json_is_object(value))
        return json_incref(value);
    json_t *items = json_array();
    for (size_t i = 0; i < MIN(ros_array_length(value), MAX_VALUE_BYTES); i++)
        json_array_append_new(items, ros_real(ros_array_at(value, i)));
    return items;
}

/* In a list, one long value such as a robot's description must not crowd out the rest. */
json_t *parameter_describe(json_t *name, const json_t *value, bool alone) {
    size_t type = (size_t)json_get_int(value, "type");
    if (!type || type >= PARAMETER_TYPES)
        return json_pack("{sO ss}", "name", name, "type", "not_set");
    const char *member = parameter_members[type];
    json_t *given = json_object_get(value, member);
    g_autoptr(json_t) content = unpacked(given);
    bool shown = ros_array_length(given) == json_array_size(content) &&
                 (alone || json_text_size(content) <= MAX_VALUE_BYTES);
    return json_pack("{sO ss% sO* so*}", "name", name, "type", member,
                     strlen(member) - strlen("_value"), "value", shown ? content : NULL,
                     "value_omitted", shown ? NULL : json_true());
}

static json_t *list_names(const Context *ctx, const char *node, GError **error) {
    g_autoptr(json_t) response = node_ask(
        ctx, node, "list_parameters", "rcl_interfaces/srv/ListParameters", json_object(), error);
    return json_incref(ros_get(response, "result.names"));
}

json_t *parameters_get(const Context *ctx, const char *node, json_t *names, GError **error) {
    g_autoptr(json_t) response =
        node_ask(ctx, node, "get_parameters", "rcl_interfaces/srv/GetParameters",
                 json_pack("{so}", "names", names), error);
    return json_incref(json_object_get(response, "values"));
}

/* One that has not been seen may yet come. */
static bool is_seen_without_parameters(const char *node) {
    g_autoptr(json_t) services = services_list();
    g_autofree char *wanted = g_strconcat(node, "/get_parameters", NULL);
    JSON_EACH (service, services)
        if (streq(json_get_string(service, "name"), wanted))
            return false;
    g_autoptr(json_t) endpoints = domain_endpoints(NULL);
    JSON_EACH (endpoint, endpoints)
        if (streq(json_get_string(endpoint, "node"), node))
            return true;
    return false;
}

json_t *ros2_params(Call *call, const void *input, GError **error) {
    const RosArgs *args = input;
    Context ctx = context_within(&call->ctx, (double)args->duration_seconds);
    g_autofree char *node = name_absolute(args->node);
    if (domain_settle(call, args) && is_seen_without_parameters(node))
        return fail_null(error, ERR_UNSUPPORTED,
                         "%s has no parameters: it serves no get_parameters", node);
    g_autoptr(json_t) names =
        args->name ? json_pack("[s]", args->name) : list_names(&ctx, node, error);
    g_autoptr(json_t) values = names ? parameters_get(&ctx, node, json_incref(names), error) : NULL;
    if (!values)
        return NULL;
    json_t *rows = json_array();
    for (size_t i = 0; i < json_array_size(names); i++)
        json_array_append_new(rows, parameter_describe(json_array_get(names, i),
                                                       json_array_get(values, i), args->name));
    return domain_result(call, args, json_pack("{ss so}", "node", node, "parameters", rows),
                         "parameters", "observed");
}
