#include "host/cli/flags.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "base/util.h"
#include "base/yaml.h"
#include "mcp/args.h"

#define MAX_FILE_BYTES (2 * MIB)

char *flag_of(const Param *param) {
    return g_strdelimit(g_strconcat("--", param->name, NULL), "_", '-');
}

static const Param *find_flag(const Tool *tool, const char *name) {
    const Param *exact = tool_find_param(tool, name), *found = NULL, *param;
    for (size_t i = 0; !exact && *name && (param = tool_param(tool, i)); i++) {
        if (param->legacy || !g_str_has_prefix(param->name, name))
            continue;
        if (found)
            return NULL;
        found = param;
    }
    return exact ? exact : found;
}

/* Takes the value. */
static bool set_value(json_t *arguments, const Param *param, json_t *value, GError **error) {
    g_autoptr(json_t) owned = value;
    json_t *earlier = json_object_get(arguments, param->name);
    if (param->secret)
        return fail_with(error, ERR_INVALID_ARGUMENT,
                         "%s is a secret, so it is read from stdin; leave it out", param->name);
    if (json_is_array(earlier) && json_is_array(value))
        return json_array_extend(earlier, value) == 0;
    if (earlier)
        return fail_with(error, ERR_INVALID_ARGUMENT, "%s is given twice", param->name);
    return json_object_set(arguments, param->name, owned) == 0;
}

static json_t *typed(const Param *param, const char *text) {
    if (param->type != PARAM_STRINGS || !param->choices || *text == '[') {
        /* ROS's users write a message as {linear: {x: 0.2}}. */
        g_autoptr(json_t) value = param_from_text(param, text);
        bool is_yaml = param->type == PARAM_OBJECT && *text == '{' && json_is_string(value);
        json_t *object = is_yaml ? yaml_parse(text, strlen(text), YAML_TYPED, NULL) : NULL;
        return object ? object : g_steal_pointer(&value);
    }
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    return json_from_strv((const char *const *)items);
}

/* Moves `*words` past the flag's value if that is a word of its own. */
static bool take_flag(const Tool *tool, char ***words, json_t *arguments, GError **error) {
    const char *word = **words;
    const char *equals = strchrnul(word, '=');
    g_autofree char *name = g_strdelimit(g_strndup(word + 2, equals - word - 2), "-", '_');
    const Param *param = find_flag(tool, name);
    const Param *negated = g_str_has_prefix(name, "no_") ? tool_find_param(tool, name + 3) : NULL;
    if (!param && negated && negated->type == PARAM_BOOL && !*equals)
        return set_value(arguments, negated, json_false(), error);
    if (!param)
        return fail_with(error, ERR_INVALID_ARGUMENT, "unknown flag %.*s; see `reins %s --help`",
                         (int)(equals - word), word, tool->command);
    if (*equals)
        return set_value(arguments, param, typed(param, equals + 1), error);
    if (param->type == PARAM_BOOL)
        return set_value(arguments, param, json_true(), error);
    if (!(*words)[1])
        return fail_with(error, ERR_INVALID_ARGUMENT, "%s needs a value", word);
    return set_value(arguments, param, typed(param, *++*words), error);
}

/* Text as it is, or in base64 a binary that begins with a NUL, as WebAssembly does. */
static json_t *content_of(const char *path, GError **error) {
    g_autoptr(GString) bytes = file_read(path, MAX_FILE_BYTES, error);
    if (!bytes)
        return NULL;
    if (g_utf8_validate_len(bytes->str, bytes->len, NULL))
        return json_stringn(bytes->str, bytes->len);
    if (bytes->str[0])
        return fail_null(error, ERR_INVALID_ARGUMENT, "%s is not plain UTF-8 text; save it so",
                         path);
    g_autofree char *encoded = g_base64_encode((const guchar *)bytes->str, bytes->len);
    return json_string(encoded);
}

static bool take_positional(const Tool *tool, const char *word, json_t *arguments, GError **error) {
    const Param *param;
    for (size_t i = 0; (param = tool_param(tool, i)); i++) {
        if (param->positional && param->type == PARAM_STRINGS && !param->choices)
            return set_value(arguments, param, json_pack("[o]", json_text(word, -1)), error);
        if (param->positional && word[0] == '-' && g_ascii_isalpha(word[1]) && !word[2])
            break;
        if (param->positional && param->media_type && !json_object_get(arguments, param->name)) {
            json_t *content = content_of(word, error);
            return content && set_value(arguments, param, content, error);
        }
        if (param->positional &&
            (param->type == PARAM_STRINGS || !json_object_get(arguments, param->name)))
            return set_value(arguments, param, typed(param, word), error);
    }
    return fail_with(error, ERR_INVALID_ARGUMENT, "unexpected \"%.80s\"; see `reins %s --help`",
                     word, tool->command);
}

json_t *flags_parse(const Tool *tool, char **words, GError **error) {
    g_autoptr(json_t) arguments = json_object();
    for (bool literal = false; *words; words++) {
        if (!literal && streq(*words, "--"))
            literal = true;
        else if (!literal && g_str_has_prefix(*words, "--")
                     ? !take_flag(tool, &words, arguments, error)
                     : !take_positional(tool, *words, arguments, error))
            return NULL;
    }
    /* At a prompt, the project is the folder that one is in. */
    const Param *project = tool_find_param(tool, "project_path");
    if (project && project->required)
        json_object_update_missing_new(arguments, json_pack("{ss}", project->name, "."));
    return g_steal_pointer(&arguments);
}

json_t *pairs_parse(const Tool *tool, const json_t *schema, char **words, GError **error) {
    g_autoptr(json_t) arguments = json_object();
    for (; *words; words++) {
        const char *equals = strchr(*words, '=');
        if (!equals || equals == *words)
            return fail_null(error, ERR_INVALID_ARGUMENT, "\"%.80s\" is not KEY=VALUE", *words);
        g_autofree char *key = g_utf8_make_valid(*words, equals - *words);
        const json_t *property = json_object_get(json_object_get(schema, "properties"), key);
        bool is_text = streq(json_get_string(property, "type"), "string") || streq(key, "device");
        const Param guess = {.name = key, .type = is_text ? PARAM_STRING : PARAM_OBJECT};
        const Param *param = tool ? tool_find_param(tool, key) : NULL;
        bool is_file = equals[1] == '@' && json_object_get(property, "contentMediaType");
        json_t *value =
            is_file ? content_of(equals + 2, error) : typed(param ? param : &guess, equals + 1);
        if (!value ||
            !set_value(arguments, param && streq(param->name, key) ? param : &guess, value, error))
            return NULL;
    }
    return g_steal_pointer(&arguments);
}

bool secrets_read(const Tool *tool, json_t *arguments, GError **error) {
    for (const Param *param = tool->params; param && param->name; param++) {
        /* Nobody should type a secret for a command that is about to be refused. */
        if (!param->secret && param->required && !json_object_get(arguments, param->name))
            break;
        if (!param->secret)
            continue;
        g_autofree char *prompt = g_strconcat(param->help, ": ", NULL);
        g_autofree char *text = text_read_secret(prompt);
        if (text)
            json_object_set_new(arguments, param->name, json_text(text, -1));
        else if (param->required)
            return fail_with(error, ERR_INVALID_ARGUMENT, "give the %s on stdin", param->name);
    }
    return true;
}
