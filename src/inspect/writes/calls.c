/* The writes that are calls of a service. */
#include "base/util.h"
#include "base/yaml.h"
#include "inspect/graph/parameters.h"
#include "inspect/graph/services.h"
#include "inspect/tools.h"
#include "inspect/writes/target.h"
#include "ros/service.h"

static json_t *send_request(const Context *ctx, const Target *target, json_t *request,
                            GError **error) {
    json_t *response =
        ros_call_once(ctx, target->node, target->name, target->type, json_incref(request), error);
    if (!response)
        g_prefix_error(error, "%s gave no answer, and may have acted all the same: ", target->name);
    return response;
}

json_t *ros2_call(Call *call, const void *input, GError **error) {
    const RosArgs *args = input;
    Context ctx = context_within(&call->ctx, args->timeout_seconds);
    g_autoptr(json_t) request = args->request ? json_incref(args->request) : json_object();
    g_autoptr(Target) target =
        target_find(&ctx, call, TARGET_SERVICE, args->service, args->type, error);
    if (!target || !target_accepts(target, request, error))
        return NULL;
    if (args->dry_run)
        return target_plan(call, args, target, NULL);
    g_autoptr(json_t) response = send_request(&ctx, target, request, error);
    if (!response)
        return NULL;
    json_t *payload = json_pack("{ss so*}", "type", target->type, "response",
                                target_show(target, "_Response", response, args));
    return domain_result(call, args, payload, NULL, "answered");
}

static Target *find_service_of(const Context *ctx, const Call *call, const char *node,
                               const char *service, GError **error) {
    g_autofree char *name = g_strconcat(node, "/", service, NULL);
    return target_find(ctx, call, TARGET_SERVICE, name, NULL, error);
}

/* The value keeps the parameter's type, so that 1 suits a double and 5 a string. */
static json_t *typed_value(const Context *ctx, const char *node, const RosArgs *args,
                           GError **error) {
    g_autoptr(json_t) values = parameters_get(ctx, node, json_pack("[s]", args->name), error);
    if (!values)
        return NULL;
    size_t type = (size_t)json_get_int(json_array_get(values, 0), "type");
    if (!type || type >= PARAMETER_TYPES)
        return fail_null(error, ERR_NOT_FOUND,
                         "%s has no parameter %s with a value; see ros2_graph", node, args->name);
    const char *member = parameter_members[type];
    json_t *value = streq(member, "string_value")
                        ? json_string(args->value)
                        : yaml_parse(args->value, strlen(args->value), YAML_TYPED, error);
    if (json_is_null(value))
        return fail_null(error, ERR_INVALID_ARGUMENT, "%s needs a value", args->name);
    return value ? json_pack("{si so}", "type", (int)type, member, value) : NULL;
}

static json_t *set_parameter(Call *call, const RosArgs *args, GError **error) {
    Context ctx = context_within(&call->ctx, args->timeout_seconds);
    g_autofree char *node = name_absolute(args->node);
    g_autoptr(Target) target = find_service_of(&ctx, call, node, "set_parameters", error);
    json_t *value = target ? typed_value(&ctx, node, args, error) : NULL;
    g_autoptr(json_t) request =
        value ? json_pack("{s[{ss so}]}", "parameters", "name", args->name, "value", value) : NULL;
    if (!request || !target_accepts(target, request, error))
        return NULL;
    if (args->dry_run)
        return target_plan(call, args, target, NULL);
    g_autoptr(json_t) response = send_request(&ctx, target, request, error);
    const json_t *verdict = json_array_get(json_object_get(response, "results"), 0);
    if (response && !json_get_bool(verdict, "successful"))
        return fail_null(error, ERR_COMMAND_FAILED, "%s refused it: %.500s", node,
                         ros_get_string(verdict, "reason"));
    g_autoptr(json_t) name = json_string(args->name);
    g_autoptr(json_t) values =
        response ? parameters_get(&ctx, node, json_pack("[O]", name), error) : NULL;
    return values ? domain_result(call, args,
                                  parameter_describe(name, json_array_get(values, 0), false), NULL,
                                  "succeeded")
                  : NULL;
}

static json_t *management_request(const RosArgs *args, const char **ret_service) {
    if (streq(args->operation, "transition")) {
        *ret_service = "change_state";
        return json_pack("{s{ss}}", "transition", "label", args->transition);
    }
    if (streq(args->operation, "load")) {
        *ret_service = "_container/load_node";
        return json_pack("{ss ss}", "package_name", args->package, "plugin_name", args->plugin);
    }
    *ret_service = "_container/unload_node";
    return json_pack("{sI}", "unique_id", (json_int_t)args->id);
}

json_t *ros2_manage(Call *call, const void *input, GError **error) {
    const RosArgs *args = input;
    if (streq(args->operation, "set_param"))
        return set_parameter(call, args, error);
    Context ctx = context_within(&call->ctx, args->timeout_seconds);
    g_autofree char *node = name_absolute(args->node);
    const char *service = NULL;
    g_autoptr(json_t) request = management_request(args, &service);
    g_autoptr(Target) target = find_service_of(&ctx, call, node, service, error);
    if (!target || !target_accepts(target, request, error))
        return NULL;
    if (args->dry_run)
        return target_plan(call, args, target, NULL);
    g_autoptr(json_t) response = send_request(&ctx, target, request, error);
    g_autofree char *state = NULL;
    if (!response ||
        (streq(args->operation, "transition") && !(state = node_state(&ctx, node, error))))
        return NULL;
    if (!json_get_bool(response, "success") && state)
        return fail_null(error, ERR_COMMAND_FAILED, "%s did not %s, and is %.80s", node,
                         args->transition, state);
    if (!json_get_bool(response, "success"))
        return fail_null(error, ERR_COMMAND_FAILED, "%s refused: %.500s", node,
                         ros_get_string(response, "error_message"));
    json_t *payload = json_pack("{ss* sO* sO*}", "state", state, "name",
                                json_object_get(response, "full_node_name"), "id",
                                json_object_get(response, "unique_id"));
    return domain_result(call, args, payload, NULL, "succeeded");
}
