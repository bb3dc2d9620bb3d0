/* docs/tools.md, from the tools' declarations. */
#include "base/util.h"
#include "host/cli/help.h"
#include "tools/catalog.h"

static void append_facts(GString *out, const Tool *tool) {
    static const char *const effects[] = {[EFFECT_READ] = "Reads only",
                                          [EFFECT_WRITE] = "Changes state",
                                          [EFFECT_DESTRUCTIVE] =
                                              "May stop, replace or move things"};
    g_string_append_printf(out, "%s%s%s.", effects[tool->effect],
                           tool->hidden ? "; never listed" : "",
                           tool->grant ? "; only for a person, at the CLI" : "");
    if (tool->command)
        g_string_append_printf(out, " CLI: `reins %s`.", tool->command);
    for (const Verb *verb = tool->verbs; verb && verb->command; verb++)
        g_string_append_printf(out, "%s`reins %s`%s", verb == tool->verbs ? " CLI: " : "",
                               verb->command, verb[1].command ? ", " : ".");
    g_string_append_c(out, '\n');
}

static void append_reference(GString *out, const Tool *tool) {
    g_string_append_printf(out, "\n### `%s`\n\n", tool->name);
    g_autofree char *text = g_strjoin(" ", tool->summary, tool->details, NULL);
    help_wrap(out, text, 0);
    g_string_append_c(out, '\n');
    append_facts(out, tool);
    const Param *param;
    for (size_t i = 0; (param = tool_param(tool, i)); i++) {
        g_autofree char *meaning = help_describe(param);
        if (i == 0)
            g_string_append(out, "\n| Parameter | Type | Meaning |\n|---|---|---|\n");
        g_string_append_printf(out, "| `%s` | %s | %s%s", param->name, param_type_name(param->type),
                               param->legacy ? "Legacy; not advertised. " : "", meaning);
        if (param->alias)
            g_string_append_printf(out, " Also taken as `%s`.", param->alias);
        g_string_append(out, " |\n");
    }
}

char *help_reference(void) {
    GString *out =
        g_string_new("# Tool reference\n\n"
                     "Generated from the tools' declarations by `reins help --markdown`.\n");
    /* The list's NULL stands for the tools that have no group. */
    for (size_t i = 0; i <= g_strv_length((char **)tool_groups); i++) {
        bool begun = false;
        for (const Tool *const *tool = tool_catalog; *tool; tool++) {
            if (!streq((*tool)->group, tool_groups[i]))
                continue;
            if (!begun)
                g_string_append_printf(out, "\n## %s\n",
                                       tool_groups[i] ? tool_groups[i] : "In no group");
            begun = true;
            append_reference(out, *tool);
        }
    }
    for (const RobotTools *set = robot_catalog; set->title; set++) {
        g_string_append_printf(out, "\n## %s\n\nListed as `NAME__tool` while the robot runs.\n",
                               set->title);
        for (const Tool *const *tool = set->tools; *tool; tool++)
            append_reference(out, *tool);
    }
    return g_string_free(out, FALSE);
}
