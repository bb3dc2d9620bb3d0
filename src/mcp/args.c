#include "mcp/args.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/util.h"

static bool bind_object(const Tool *tool, const json_t *object, char *fields, GPtrArray *owned,
                        GError **error);

static void *allocate(GPtrArray *owned, size_t size) {
    void *memory = g_malloc0(MAX(size, 1));
    g_ptr_array_add(owned, memory);
    return memory;
}

json_t *param_from_text(const Param *param, const char *text) {
    if (param->type == PARAM_STRING)
        return json_text(text, -1);
    g_autoptr(json_t) parsed = json_loads(text, JSON_DECODE_ANY, NULL);
    if (param->type == PARAM_STRINGS && !json_is_array(parsed))
        return json_pack("[o]", json_text(text, -1));
    return parsed ? g_steal_pointer(&parsed) : json_text(text, -1);
}

static bool refuse_type(const Param *param, const char *wanted, const json_t *value,
                        GError **error) {
    g_autofree char *found = json_to_text(value);
    return fail_with(error, ERR_INVALID_ARGUMENT, "%s must be %s, not %.60s", param->name, wanted,
                     param->secret ? "another type" : found);
}

static bool check_bounds(const Param *param, double amount, const char *unit, GError **error) {
    if ((param->min == 0 && param->max == 0) || (amount >= param->min && amount <= param->max))
        return true;
    return fail_with(error, ERR_INVALID_ARGUMENT, "%s must be from %.15g to %.15g%s, not %.15g",
                     param->name, param->min, param->max, unit, amount);
}

static bool check_choice(const Param *param, const char *text, GError **error) {
    if (!param->choices || g_strv_contains(param->choices, text))
        return true;
    g_autofree char *choices = g_strjoinv(", ", (char **)param->choices);
    return fail_with(error, ERR_INVALID_ARGUMENT, "%s cannot be \"%.60s\"; choose from %s",
                     param->name, text, choices);
}

static bool bind_string(const Param *param, const json_t *value, const char **field,
                        GError **error) {
    if (!json_is_string(value))
        return refuse_type(param, "a string", value, error);
    *field = json_string_value(value);
    if (param->required && !**field)
        return fail_with(error, ERR_INVALID_ARGUMENT, "%s must not be empty", param->name);
    return check_bounds(param, (double)strlen(*field), " bytes long", error) &&
           check_choice(param, *field, error);
}

static bool bind_int(const Param *param, const json_t *value, int64_t *field, GError **error) {
    double number = json_number_value(value);
    if (!json_is_integer(value) &&
        !(json_is_real(value) && number == floor(number) && fabs(number) <= 0x1p53))
        return refuse_type(param, "a whole number", value, error);
    *field = json_is_integer(value) ? json_integer_value(value) : (int64_t)number;
    return check_bounds(param, number, "", error);
}

static bool bind_strings(const Param *param, const json_t *value, const char ***field,
                         GPtrArray *owned, GError **error) {
    if (!json_is_array(value))
        return refuse_type(param, "an array of strings", value, error);
    if (!check_bounds(param, (double)json_array_size(value), " items", error))
        return false;
    const char **next = *field = allocate(owned, (json_array_size(value) + 1) * sizeof(char *));
    JSON_EACH (item, value) {
        if (!json_is_string(item))
            return refuse_type(param, "an array of strings", value, error);
        if (!check_choice(param, *next++ = json_string_value(item), error))
            return false;
    }
    return true;
}

static bool bind_records(const Param *param, const json_t *value, Records *field, GPtrArray *owned,
                         GError **error) {
    if (!json_is_array(value))
        return refuse_type(param, "an array of objects", value, error);
    size_t count = json_array_size(value);
    if (!check_bounds(param, (double)count, " items", error))
        return false;
    char *items = allocate(owned, count * param->item_size);
    *field = (Records){items, count};
    const Tool shape = {.params = param->fields};
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(value, i);
        if (!json_is_object(item))
            return refuse_type(param, "an array of objects", value, error);
        if (!bind_object(&shape, item, items + i * param->item_size, owned, error))
            return fail_prefix(error, "%s[%zu]: ", param->name, i);
    }
    return true;
}

static bool bind_value(const Param *param, const json_t *value, void *field, GPtrArray *owned,
                       GError **error) {
    switch (param->type) {
    case PARAM_STRING:
        return bind_string(param, value, field, error);
    case PARAM_INT:
        return bind_int(param, value, field, error);
    case PARAM_NUMBER:
        *(double *)field = json_number_value(value);
        return json_is_number(value) ? check_bounds(param, *(double *)field, "", error)
                                     : refuse_type(param, "a number", value, error);
    case PARAM_BOOL:
        *(bool *)field = json_is_true(value);
        return json_is_boolean(value) || refuse_type(param, "true or false", value, error);
    case PARAM_STRINGS:
        return bind_strings(param, value, field, owned, error);
    case PARAM_RECORDS:
        return bind_records(param, value, field, owned, error);
    case PARAM_OBJECT:
        *(const json_t **)field = value;
        return json_is_object(value) || refuse_type(param, "an object", value, error);
    }
    g_assert_not_reached();
}

static void bind_default(const Param *param, void *field) {
    const char *text = param->fallback;
    if (param->type == PARAM_STRING)
        *(const char **)field = text;
    else if (param->type == PARAM_NUMBER)
        *(double *)field = text ? g_ascii_strtod(text, NULL) : NAN;
    else if (param->type == PARAM_INT)
        *(int64_t *)field = text ? g_ascii_strtoll(text, NULL, 10) : 0;
    else if (param->type == PARAM_BOOL)
        *(bool *)field = streq(text, "true");
}

static const json_t *given(const json_t *object, const char *name) {
    const json_t *value = name ? json_object_get(object, name) : NULL;
    return json_is_null(value) ? NULL : value;
}

/* A number's help has its unit, which is the usual cause. */
static bool explain(const Param *param, GError **error) {
    if (error && *param->help && (param->type == PARAM_INT || param->type == PARAM_NUMBER)) {
        g_autoptr(GError) refusal = g_steal_pointer(error);
        error_set(error, ERR_INVALID_ARGUMENT, "%s. %s", refusal->message, param->help);
    }
    return false;
}

static bool bind_param(const Param *param, const json_t *object, void *field, GPtrArray *owned,
                       GError **error) {
    const json_t *value = given(object, param->name);
    const json_t *aliased = given(object, param->alias);
    if (value && aliased && !json_equal(value, aliased))
        return fail_with(error, ERR_INVALID_ARGUMENT,
                         "%s and %s contradict each other; pass only %s", param->name, param->alias,
                         param->name);
    if (value || aliased)
        return bind_value(param, value ? value : aliased, field, owned, error) ||
               explain(param, error);
    if (param->required)
        return fail_with(error, ERR_INVALID_ARGUMENT, "%s is required (%s)%s%s", param->name,
                         param_type_name(param->type), *param->help ? ": " : "", param->help);
    bind_default(param, field);
    return true;
}

static bool refuse_unknown(const Tool *tool, const char *name, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    const Param *param;
    for (size_t i = 0; (param = tool_param(tool, i)); i++)
        if (!param->legacy)
            g_strv_builder_add(builder, param->name);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    const char *closest = text_closest(name, (const char *const *)names);
    if (closest)
        return fail_with(error, ERR_INVALID_ARGUMENT, "unknown argument \"%s\"; did you mean %s?",
                         name, closest);
    g_autofree char *known = g_strjoinv(", ", names);
    return fail_with(error, ERR_INVALID_ARGUMENT, "unknown argument \"%.60s\"; it takes %s", name,
                     *known ? known : "none");
}

static bool bind_object(const Tool *tool, const json_t *object, char *fields, GPtrArray *owned,
                        GError **error) {
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)object, name, value)
        if (!tool_find_param(tool, name))
            return refuse_unknown(tool, name, error);
    for (const Param *param = tool->params; param && param->name; param++) {
        const char *choice = param->only ? *(const char **)(fields + tool->params->offset) : NULL;
        if (param_goes_with(param, choice)) {
            if (!bind_param(param, object, fields + param->offset, owned, error))
                return false;
        } else if (given(object, param->name)) {
            return fail_with(error, ERR_INVALID_ARGUMENT, "%s is for %s %s, not %s", param->name,
                             tool->params->name, param->only, choice);
        }
    }
    return true;
}

const void *args_bind(const Tool *tool, const json_t *arguments, GPtrArray *owned, GError **error) {
    char *fields = allocate(owned, tool->args_size);
    if (tool->schema)
        return fields;
    const char *device;
    if (!bind_object(tool, arguments, fields, owned, error) ||
        (tool->on_device && !bind_param(&tool_device_param, arguments, &device, owned, error)))
        return NULL;
    return fields;
}
