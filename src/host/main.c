#include <stdio.h>
#include <string.h>

#include "base/paths.h"
#include "base/text.h"
#include "base/util.h"
#include "host/cli/commands.h"
#include "host/cli/complete.h"
#include "host/cli/console.h"
#include "host/cli/flags.h"
#include "host/cli/help.h"
#include "host/cli/own.h"
#include "host/guide/suggest.h"
#include "tools/catalog.h"

typedef struct {
    Invocation invocation;
    bool help;
    json_t *devices; /* each --device */
} CommandLine;

static void take_device(CommandLine *line, const char *device) {
    line->invocation.device = device;
    json_array_append_new(line->devices, json_text(device, -1));
}

/* Takes the flags that any command has out of `words`, up to a "--". */
static void take_global_flags(char **words, CommandLine *line) {
    char **kept = words;
    for (bool literal = false; *words; words++) {
        literal |= streq(*words, "--");
        if (!literal && streq(*words, "--json"))
            line->invocation.as_json = true;
        else if (!literal && (streq(*words, "--follow") || streq(*words, "-f")))
            line->invocation.follow = true;
        else if (!literal && (streq(*words, "--help") || streq(*words, "-h")))
            line->help = true;
        else if (!literal && streq(*words, "--device") && words[1])
            take_device(line, *++words);
        else if (!literal && g_str_has_prefix(*words, "--device="))
            take_device(line, *words + strlen("--device="));
        else
            *kept++ = *words;
    }
    *kept = NULL;
}

/* The words after `command`, or NULL unless they start with it. */
static char **after_command(const char *command, char **words) {
    for (; command && *words && g_str_has_prefix(command, *words); words++) {
        command += strlen(*words);
        if (!*command)
            return words + 1;
        if (*command++ != ' ')
            break;
    }
    return NULL;
}

static void find_command(char **words, Invocation *invocation) {
    if (streq(words[0], "call") && words[1]) {
        invocation->name = words[1];
        invocation->words = words + 2;
        invocation->as_pairs = true;
    }
    for (const Tool *const *tool = tool_catalog; *tool; tool++)
        if (streq(invocation->name, (*tool)->name))
            invocation->tool = *tool;
    PTR_EACH (const CliCommand, command, commands_all()) {
        char **rest = after_command(command->tool.command, words);
        if (rest && (!invocation->words || rest > invocation->words)) {
            invocation->words = rest;
            invocation->tool = &command->tool;
            invocation->name = command->tool.name;
            invocation->preset = command->preset;
        }
    }
}

static int print_help(char *taken) {
    g_autofree char *text = taken;
    fputs(text, stdout);
    return EXIT_SUCCESS;
}

/* Shows the commands that the words are the start of, or else the nearest one. */
static int guide(char **words) {
    g_autofree char *typed = g_strjoinv(" ", words);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "call");
    PTR_EACH (const CliCommand, command, commands_all())
        g_strv_builder_add(builder, command->tool.command);
    g_auto(GStrv) commands = g_strv_builder_end(builder);
    for (char **command = commands; *command; command++)
        if (g_str_has_prefix(*command, typed) &&
            (!*typed || strchr(" ", (*command)[strlen(typed)])))
            return print_help(help_overview(typed));
    g_autofree char *refusal = suggest_command(typed);
    log_line("%s", refusal);
    return EXIT_USAGE;
}

/* These commands are for a person on the robot, so they are no tools and never leave this machine.
 */
static int hand_over_to_robot(char **words) {
    g_autofree char *program = path_of_program("reins-robot");
    words[0] = program;
    execv(program, words);
    log_line("cannot run %s: %s", program, g_strerror(errno));
    return EXIT_FAILURE;
}

int main(int argc, char **argv) {
    char **words = argv + MIN(argc, 1);
    if (after_command("--version", words) || after_command("version", words))
        return print_help(g_strdup("reins " REINS_VERSION "\n"));
    if (after_command("help --markdown", words))
        return print_help(help_reference());
    if (after_command("__complete", words))
        return print_help(complete(words + 1));

    if (after_command("robot", words))
        return hand_over_to_robot(words);

    static CommandLine line;
    Invocation *invocation = &line.invocation;
    if ((line.help = streq(*words, "help")))
        words++;
    line.devices = json_array();
    take_global_flags(words, &line);
    for (const OwnCommand *const *own = own_commands; *own; own++) {
        char **rest = after_command((*own)->tool.command, words);
        if (rest)
            return line.help ? print_help(help_command(&(*own)->tool))
                             : own_command_run(*own, rest, line.devices, invocation->as_json);
    }
    find_command(words, invocation);
    if (!invocation->name)
        return guide(words);
    if (line.help && !invocation->as_pairs)
        return print_help(help_command(invocation->tool));
    invocation->help = line.help;
    return console_run(invocation);
}
