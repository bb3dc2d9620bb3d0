#include "robot/config.h"

#include "base/ros_domain.h"
#include "base/util.h"
#include "mcp/args.h"
#include "robot/class.h"
#include "tools/robots.h"

static const Tool common_settings = {
    TAKES(CommonSettings, PARAM(CommonSettings, name, "", .required = true, .legacy = true),
          PARAM(CommonSettings, class, "", .required = true, .legacy = true),
          PARAM(CommonSettings, port, "MCP port, on loopback.",
                .fallback = G_STRINGIFY(ROBOT_DEFAULT_PORT), .min = 1, .max = 65535),
          PARAM(CommonSettings, domain, "ROS_DOMAIN_ID.", .fallback = "0", .min = 0,
                .max = MAX_ROS_DOMAIN),
          PARAM(CommonSettings, localhost_only, "true if ROS keeps to 127.0.0.1 here.",
                .fallback = "false"),
          PARAM(CommonSettings, max_motion_seconds, "A longer motion is stopped.",
                .fallback = "300", .min = 0.1, .max = 86400),
          PARAM(CommonSettings, sensor_timeout_seconds, "Older readings stop a motion.",
                .fallback = "0.5", .min = 0.05, .max = 5),
          PARAM(CommonSettings, channels, "Controllers' channels, in place of the class's own."),
          PARAM(CommonSettings, rehearsal_model,
                "Its URDF or MJCF file, to rehearse controllers on."),
          PARAM(CommonSettings, rehearsal_scene, "A URDF or MJCF file of what is around it.")),
};

/* Binds the members of the document that belong to one of the two declarations. */
static const void *bind_part(RobotConfig *config, const Tool *part, GError **error) {
    g_autoptr(json_t) members = json_object();
    const char *key;
    json_t *value;
    json_object_foreach (config->document, key, value) {
        bool common = tool_find_param(&common_settings, key);
        if (common == (part == &common_settings) && !streq(key, "format"))
            json_object_set(members, key, value);
    }
    return args_bind(part, members, config->owned, error);
}

RobotConfig *config_new(json_t *document, GError **error) {
    g_autoptr(RobotConfig) config = g_new0(RobotConfig, 1);
    config->document = document;
    config->owned = g_ptr_array_new_with_free_func(g_free);
    if (!(config->class = robot_class_find(json_get_string(document, "class"), error)) ||
        !(config->common = bind_part(config, &common_settings, error)) ||
        !(config->settings = bind_part(config, config->class->settings, error)) ||
        !config->class->check_settings(config->settings, error))
        return NULL;
    return g_steal_pointer(&config);
}

RobotConfig *config_load(const char *path, GError **error) {
    if (access(path, R_OK) != 0) {
        error_set_errno(error, "cannot read %s", path);
        return NULL;
    }
    json_t *document = json_load_stored(path, ROBOT_CONFIG_FORMAT, error);
    if (!document)
        return NULL;
    RobotConfig *config = config_new(document, error);
    if (!config) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    config->folder = g_path_get_dirname(absolute);
    return config;
}

bool config_apply_flags(json_t *document, char *const *flags, GError **error) {
    g_autoptr(json_t) given = json_object();
    for (; *flags; flags++) {
        if (!g_str_has_prefix(*flags, "--"))
            return fail_with(error, ERR_INVALID_ARGUMENT, "'%s' is not a --flag", *flags);
        g_auto(GStrv) parts = g_strsplit(*flags + 2, "=", 2);
        if (!parts[0] || (!parts[1] && !flags[1]))
            return fail_with(error, ERR_INVALID_ARGUMENT, "%s needs a value", *flags);
        json_set_string(given, g_strdelimit(parts[0], "-", '_'), parts[1] ? parts[1] : *++flags);
    }
    json_object_update_missing(document, given);
    const RobotClass *class = robot_class_find(json_get_string(document, "class"), error);
    if (!class)
        return false;
    const char *key;
    json_t *text;
    json_object_foreach (given, key, text) {
        const Param *param = tool_find_param(&common_settings, key);
        if (param && param->legacy)
            continue;
        if (param || (param = tool_find_param(class->settings, key)))
            json_object_set_new(document, key, param_from_text(param, json_string_value(text)));
    }
    return true;
}

RobotConfig *config_simulated(const char *class_name, char *const *flags, GError **error) {
    const RobotClass *class = robot_class_find(class_name, error);
    if (!class)
        return NULL;
    g_autoptr(json_t) document = json_loads(class->simulated, 0, NULL);
    json_set_string(document, "class", class->name);
    /* A simulator shares its processor with whatever else runs, and a stall there hurts nobody. */
    json_object_set_new(document, "sensor_timeout_seconds", json_real(1));
    RobotConfig *config = config_apply_flags(document, flags, error)
                              ? config_new(g_steal_pointer(&document), error)
                              : NULL;
    if (config)
        config->simulated = true;
    return config;
}

json_t *config_spelled_out(const RobotConfig *config) {
    json_t *document = json_deep_copy(config->document);
    const Tool *parts[] = {&common_settings, config->class->settings};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        for (const Param *param = parts[i]->params; param->name; param++)
            if (param->fallback && !json_object_get(document, param->name))
                json_object_set_new(document, param->name, param_from_text(param, param->fallback));
    return document;
}

void config_append_help(GString *text, const RobotClass *class) {
    for (const Param *param = (class ? class->settings : &common_settings)->params; param->name;
         param++) {
        if (param->legacy)
            continue;
        g_autofree char *flag = g_strdelimit(g_strdup(param->name), "_", '-');
        g_string_append_printf(text, "  --%-24s %s", flag, param->help);
        if (param->fallback)
            g_string_append_printf(text, "%s[%s]", *param->help ? " " : "", param->fallback);
        g_string_append_c(text, '\n');
    }
}

void config_free(RobotConfig *config) {
    if (!config)
        return;
    json_decref(config->document);
    g_ptr_array_unref(config->owned);
    g_free(config->folder);
    g_free(config);
}
