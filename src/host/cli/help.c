#include "host/cli/help.h"

#include <string.h>

#include "base/text.h"
#include "base/util.h"
#include "host/cli/commands.h"
#include "host/cli/flags.h"
#include "host/cli/reword.h"

#define COLUMN 28
#define WIDTH 100

void help_wrap(GString *out, const char *text, size_t indent) {
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    size_t column = indent;
    for (char **word = words; *word; word++) {
        if (column > indent && column + strlen(*word) >= WIDTH) {
            g_string_append_printf(out, "\n%*s", (int)indent, "");
            column = indent;
        }
        g_string_append_printf(out, "%s%s", column > indent ? " " : "", *word);
        column += strlen(*word) + (column > indent);
    }
    g_string_append_c(out, '\n');
}

static void append_entry(GString *out, const char *label, const char *text) {
    if (strlen(label) < COLUMN - 3 || !*text)
        g_string_append_printf(out, "  %-*s", *text ? COLUMN - 2 : 0, label);
    else
        g_string_append_printf(out, "  %s\n%*s", label, COLUMN, "");
    help_wrap(out, text, COLUMN);
}

char *help_sentence(const char *summary) {
    const char *stop = strstr(summary, ". ");
    return g_strndup(summary, stop ? (size_t)(stop - summary) + 1 : strlen(summary));
}

static void append_command(GString *out, const char *command, const char *summary) {
    g_autofree char *sentence = help_sentence(summary), *reworded = reword(sentence, NULL);
    append_entry(out, command, reworded);
}

/* The start of a command, up to the end of the word that is at `from`. */
static char *through_word(const char *command, size_t from) {
    return g_strndup(command, from + strcspn(command + from, " "));
}

/* The commands that go on from `prefix`. Those that go on by several words share an entry. */
static void append_level(GString *out, const char *prefix) {
    g_autoptr(GPtrArray) tools = commands_sorted();
    g_autoptr(json_t) families = json_object();
    g_autofree char *lead = g_strconcat(prefix, *prefix ? " " : "", NULL);
    PTR_EACH (const Tool, tool, tools) {
        if (!g_str_has_prefix(tool->command, lead))
            continue;
        g_autofree char *family = through_word(tool->command, strlen(lead));
        if (streq(family, tool->command)) {
            append_command(out, tool->command, tool->summary);
            continue;
        }
        g_autofree char *next = through_word(tool->command + strlen(family) + 1, 0);
        json_object_update_missing_new(families, json_pack("{s[]}", family));
        json_t *words = json_object_get(families, family);
        g_autoptr(json_t) word = json_string(next);
        if (!json_array_has(words, word))
            json_array_append(words, word);
    }
    const char *family;
    json_t *words;
    json_object_foreach (families, family, words) {
        g_auto(GStrv) list = json_to_strv(words);
        g_autofree char *label = g_strconcat(family, " ...", NULL), *text = g_strjoinv(", ", list);
        append_entry(out, label, text);
    }
}

char *help_overview(const char *prefix) {
    GString *out = g_string_new("Usage: reins [--device DEVICE] [--json] COMMAND [FLAGS]\n\n");
    if (!*prefix || streq(prefix, "call"))
        append_entry(out, "call TOOL KEY=VALUE...",
                     "Call any tool, an app's or a robot's included. `reins tools` names them.");
    append_level(out, prefix);
    if (!*prefix)
        append_entry(out, "robot ...",
                     "On a real robot: add it, check it, allow motion or clear an e-stop.");
    g_string_append(out,
                    "\n`reins COMMAND --help` shows more. --json prints the structured result, "
                    "and --version the version.\n");
    if (!*prefix)
        g_string_append(out, "New here? Run `reins doctor`, then `reins mcp setup`.\n");
    return g_string_free(out, FALSE);
}

char *help_describe(const Param *param) {
    g_autofree char *help = param_explain(param);
    GString *text = g_string_new(help);
    g_autofree char *choices = param->choices ? g_strjoinv(", ", (char **)param->choices) : NULL;
    if (text->len && !g_str_has_suffix(text->str, "."))
        g_string_append_c(text, '.');
    if (choices)
        g_string_append_printf(text, " Choices: %s.", choices);
    if (param->min != 0 || param->max != 0)
        g_string_append_printf(text, " From %.15g to %.15g%s.", param->min, param->max,
                               param->type == PARAM_STRING ? " bytes"
                               : param->type == PARAM_INT || param->type == PARAM_NUMBER
                                   ? ""
                                   : " items");
    for (const Param *field = param->fields; field && field->name; field++)
        g_string_append_printf(text, "%s %s%s", field == param->fields ? " Fields:" : "",
                               field->name, field[1].name ? "," : ".");
    if (param->fallback)
        g_string_append_printf(text, " Default: %s.", param->fallback);
    if (param->required && !param->only)
        g_string_append(text, " Required.");
    return g_strchug(g_string_free(text, FALSE));
}

char *help_label(const Param *param) {
    g_autofree char *flag = flag_of(param);
    if (param->secret)
        return g_strdup("(on stdin)");
    if (param->positional)
        return g_ascii_strup(param->name, -1);
    if (param->type == PARAM_BOOL)
        return g_strconcat(streq(param->fallback, "true") ? "--[no-]" : "--", flag + 2, NULL);
    return g_strconcat(
        flag, param->type == PARAM_INT || param->type == PARAM_NUMBER ? " N" : " VALUE", NULL);
}

char *help_usage(const Tool *tool) {
    GString *out = g_string_append(g_string_new("reins "), tool->command);
    for (const Param *param = tool->params; param && param->name; param++) {
        g_autofree char *label = help_label(param);
        if (param->positional)
            g_string_append_printf(out, param->required ? " %s%s" : " [%s%s]", label,
                                   param->type == PARAM_STRINGS ? "..." : "");
    }
    return g_string_free(g_string_append(out, tool_param(tool, 0) ? " [FLAGS]" : ""), FALSE);
}

char *help_command(const Tool *tool) {
    GString *out = g_string_new(NULL);
    g_autoptr(GString) entries = g_string_new(NULL);
    g_autofree char *usage = help_usage(tool);
    g_string_printf(out, "Usage: %s\n\n", usage);
    const Param *param;
    for (size_t i = 0; (param = tool_param(tool, i)); i++) {
        g_autofree char *label = help_label(param);
        g_autofree char *meaning = help_describe(param), *text = reword(meaning, tool);
        if (!param->legacy)
            append_entry(entries, label, text);
    }
    g_autofree char *about = g_strjoin(" ", tool->summary, tool->details, NULL);
    g_autofree char *reworded = reword(about, tool);
    help_wrap(out, reworded, 0);
    if (tool_find_param(tool, "cursor"))
        append_entry(entries, "-f, --follow", "Keep printing what is new.");
    if (entries->len)
        g_string_append_printf(out, "\n%s", entries->str);
    append_level(g_string_truncate(entries, 0), tool->command);
    if (entries->len)
        g_string_append_printf(out, "\nSee also:\n%s", entries->str);
    return g_string_free(out, FALSE);
}

static void append_property(GString *out, const char *name, const json_t *property,
                            const json_t *required) {
    g_autoptr(GString) text = g_string_new(json_get_string(property, "description"));
    g_autoptr(json_t) key = json_string(name), rest = json_copy((json_t *)property);
    json_object_del(rest, "description");
    g_string_append(text, json_array_has(required, key) ? " Required. " : " ");
    json_append_to(text, rest);
    append_entry(out, name, g_strchug(text->str));
}

char *help_listed_tool(const json_t *entry) {
    g_autoptr(GString) out = g_string_new(NULL);
    const char *about = json_get_string(entry, "description"), *name;
    g_string_printf(out, "Usage: reins call %s [KEY=VALUE...]\n\n", json_get_string(entry, "name"));
    help_wrap(out, about ? about : "", 0);
    g_string_append_c(out, '\n');
    const json_t *schema = json_object_get(entry, "inputSchema");
    json_t *property;
    json_object_foreach (json_object_get(schema, "properties"), name, property)
        append_property(out, name, property, json_object_get(schema, "required"));
    return text_printable(out->str);
}
