#include "host/cli/complete.h"

#include <stdio.h>

#include "base/process.h"
#include "base/util.h"
#include "host/cli/commands.h"
#include "host/cli/flags.h"
#include "host/cli/help.h"
#include "host/cli/own.h"
#include "host/devices/known.h"
#include "host/devices/selector.h"
#include "host/embedded.h"
#include "tools/catalog.h"

typedef struct {
    const char *typed;
    json_t *found; /* descriptions by word */
} Offer;

static void offer_word(const Offer *offer, const char *word, const char *description) {
    if (g_str_has_prefix(word, offer->typed) &&
        (description || !json_object_get(offer->found, word)))
        json_set_string(offer->found, word, description ? description : "");
}

static void offer_devices(const Offer *offer) {
    g_autoptr(json_t) known = known_load(NULL);
    offer_word(offer, LOCAL_DEVICE, NULL);
    const char *device;
    json_t *entry;
    json_object_foreach (json_object_get(known, "devices"), device, entry)
        offer_word(offer, device, NULL);
}

static void offer_values(const Offer *offer, const Param *param) {
    for (const char *const *choice = param->choices; choice && *choice; choice++)
        offer_word(offer, *choice, NULL);
    if (streq(param->name, "device") || streq(param->alias, "device"))
        offer_devices(offer);
}

/* The next word of each command that starts with `path`, which is empty or ends in a space. */
static void offer_commands(const Offer *offer, const char *path) {
    PTR_EACH (const CliCommand, command, commands_all()) {
        if (!g_str_has_prefix(command->tool.command, path))
            continue;
        const char *rest = command->tool.command + strlen(path);
        g_autofree char *word = g_strndup(rest, strcspn(rest, " "));
        g_autofree char *sentence = help_sentence(command->tool.summary);
        offer_word(offer, word, streq(word, rest) ? sentence : NULL);
    }
    for (const char *const *word = ARGV("call", "robot", "help"); !*path && *word; word++)
        offer_word(offer, *word, NULL);
}

static void offer_flags(const Offer *offer, const Tool *tool) {
    for (const char *const *flag = ARGV("--device", "--json", "--help"); *flag; flag++)
        offer_word(offer, *flag, NULL);
    if (tool && tool_find_param(tool, "cursor"))
        offer_word(offer, "--follow", NULL);
    for (const Param *param = tool ? tool->params : NULL; param && param->name; param++) {
        bool negated = param->type == PARAM_BOOL && streq(param->fallback, "true");
        g_autofree char *name = flag_of(param);
        g_autofree char *flag = g_strconcat(negated ? "--no-" : "--", name + 2, NULL);
        if (!param->legacy && !param->secret)
            offer_word(offer, flag, param->help);
    }
}

/* After `call`, with the tool's name if that has been typed. */
static void offer_call(const Offer *offer, const char *name) {
    for (const Tool *const *tool = tool_catalog; *tool; tool++) {
        if (!name && !(*tool)->hidden)
            offer_word(offer, (*tool)->name, NULL);
        const Param *param;
        for (size_t i = 0; streq(name, (*tool)->name) && (param = tool_param(*tool, i)); i++) {
            g_autofree char *key = g_strconcat(param->name, "=", NULL);
            if (!param->legacy && !param->secret)
                offer_word(offer, key, param->help);
        }
    }
}

/* The longest command that `path` starts with. */
static const Tool *find_command(const char *path) {
    const Tool *found = NULL;
    PTR_EACH (const CliCommand, command, commands_all()) {
        const char *words = command->tool.command;
        if (g_str_has_prefix(path, words) && path[strlen(words)] == ' ' &&
            (!found || strlen(words) > strlen(found->command)))
            found = &command->tool;
    }
    return found;
}

static void offer_all(const Offer *offer, char **words, size_t before) {
    g_autoptr(GString) path = g_string_new(NULL);
    for (size_t i = 0; i < before; i++) {
        if (streq(words[i], "--device"))
            i++;
        else if (*words[i] != '-' && (path->len || !streq(words[i], "help")))
            g_string_append_printf(path, "%s ", words[i]);
    }
    const Tool *tool = find_command(path->str);
    const char *previous = before ? words[before - 1] : "";
    g_autofree char *key = g_strdelimit(g_strdup(previous), "-", '_');
    const Param *flag =
        tool && g_str_has_prefix(previous, "--") ? tool_find_param(tool, key + 2) : NULL;
    g_auto(GStrv) parts = g_strsplit(path->str, " ", 3);
    if (streq(previous, "--device")) {
        offer_devices(offer);
    } else if (flag && flag->type != PARAM_BOOL) {
        offer_values(offer, flag);
    } else if (*offer->typed == '-') {
        offer_flags(offer, tool);
    } else if (streq(parts[0], "call")) {
        offer_call(offer, *parts[1] ? parts[1] : NULL);
    } else {
        offer_commands(offer, path->str);
        for (const Param *param = tool ? tool->params : NULL; param && param->name; param++)
            if (param->positional)
                offer_values(offer, param);
    }
}

char *complete(char **words) {
    size_t count = g_strv_length(words);
    g_autoptr(json_t) found = json_object();
    offer_all(&(Offer){count ? words[count - 1] : "", found}, words, count ? count - 1 : 0);
    GString *lines = g_string_new(NULL);
    const char *word;
    json_t *description;
    json_object_foreach (found, word, description)
        g_string_append_printf(lines, "%s%s%s\n", word, json_string_length(description) ? "\t" : "",
                               json_string_value(description));
    return g_string_free(lines, FALSE);
}

typedef struct {
    const char *shell;
} CompletionArgs;

static int completion_main(const void *input, G_GNUC_UNUSED bool as_json,
                           G_GNUC_UNUSED GError **error) {
    g_autofree char *path =
        g_strconcat("completions/reins.", ((const CompletionArgs *)input)->shell, NULL);
    fputs(embedded_text(path), stdout);
    return EXIT_SUCCESS;
}

const OwnCommand command_completion = {
    {.command = "completion",
     .summary = "Print a shell's completion script.",
     .details = "An installed reins needs none. Otherwise put `source <(reins completion bash)` in "
                "~/.bashrc, the same for zsh, or `reins completion fish | source` in config.fish.",
     TAKES(CompletionArgs, PARAM(CompletionArgs, shell, "", .required = true, .positional = true,
                                 CHOICES("bash", "zsh", "fish")))},
    completion_main,
};
