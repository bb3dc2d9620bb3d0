#include "host/cli/reword.h"

#include <string.h>

#include "base/process.h"
#include "base/util.h"
#include "host/cli/flags.h"
#include "tools/catalog.h"

#define WORD G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"
#define REFUSAL "[INVALID_ARGUMENT] "

static char *command_named(const char *name) {
    for (const Tool *const *tool = tool_catalog; *tool; tool++)
        if ((*tool)->command && streq((*tool)->name, name))
            return g_strdup_printf("`reins %s`", (*tool)->command);
    return NULL;
}

/* What is quoted, or part of a path or of a longer name, is the user's own. */
static bool stands_alone(const char *text, const char *start, const char *end) {
    return (start == text || strchr(" (`", start[-1])) &&
           (strchr(" ,;)`=\n", *end) || (*end == '.' && strchr(" \n", end[1])));
}

/* A plain word such as "start" is taken for a parameter only where it is written as one. */
static char *reword_one(const char *text, const char *start, const char *end, const Tool *command) {
    g_autofree char *word = g_strndup(start, end - start);
    const Param *param = command ? tool_find_param(command, word) : NULL;
    bool is_subject = g_str_has_prefix(text, REFUSAL) && start == text + strlen(REFUSAL);
    bool is_code = *end == '=' || (start > text && start[-1] == '`' && *end == '`');
    if (!stands_alone(text, start, end))
        return NULL;
    if (param && !param->secret && (strchr(word, '_') || is_subject || is_code))
        return param->positional && *end != '=' ? g_ascii_strup(word, -1) : flag_of(param);
    return strchr(word, '_') ? command_named(word) : NULL;
}

char *reword(const char *text, const Tool *command) {
    GString *out = g_string_new(NULL);
    const char *at = text;
    while (*at && *at != '\n') {
        size_t length = strspn(at, WORD);
        g_autofree char *better = length ? reword_one(text, at, at + length, command) : NULL;
        length = MAX(length, 1);
        g_string_append_len(out, better ? better : at, better ? -1 : (gssize)length);
        at += length;
    }
    return g_string_free(g_string_append(out, at), FALSE);
}

static void reword_string(json_t *string, const Tool *command) {
    g_autofree char *text =
        json_is_string(string) ? reword(json_string_value(string), command) : NULL;
    if (text)
        json_string_set(string, text);
}

static void reword_advice(json_t *value, const Tool *command) {
    JSON_EACH (item, value)
        reword_advice(item, command);
    const char *key;
    json_t *member;
    json_object_foreach (value, key, member) {
        if (!g_strv_contains(ARGV("fix", "instructions", "next_step", "next_steps"), key)) {
            reword_advice(member, command);
            continue;
        }
        reword_string(member, command);
        JSON_EACH (line, member)
            reword_string(line, command);
    }
}

void reword_result(json_t *result, const Tool *command) {
    json_t *first = json_array_get(json_object_get(result, "content"), 0);
    if (json_get_bool(result, "isError"))
        reword_string(json_object_get(first, "text"), command);
    if (command)
        reword_advice(json_object_get(result, "structuredContent"), command);
}
