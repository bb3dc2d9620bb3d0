/* reins-robot: a robot's MCP server, its guardian, and the commands that set it up. */
#include <stdio.h>

#include "base/paths.h"
#include "base/text.h"
#include "base/util.h"
#include "robot/controller/compile.h"
#include "robot/safety/guardian.h"
#include "robot/server/serve.h"
#include "robot/setup/commands.h"

static const char usage[] =
    "On the robot, as root (also as `reins robot ...`):\n"
    "  reins-robot add NAME --class CLASS [SETTING...]  register a real robot, read-only\n"
    "  reins-robot check NAME                           look for it and print what it reports\n"
    "  reins-robot allow-motion NAME [--revoke]         let clients move it\n"
    "  reins-robot clear-estop NAME                     release a latched e-stop\n"
    "  reins-robot remove NAME\n"
    "  reins-robot allow-ros-writes [--revoke]          let clients write to ROS, with no robot added\n"
    "Serving MCP on 127.0.0.1:\n"
    "  reins-robot serve --config FILE\n"
    "  reins-robot serve --simulated CLASS [SETTING...]\n"
    "\nSettings:\n";

static const struct {
    const char *verb;
    SetupCommand run;
    bool named; /* its first word is a robot's name */
} commands[] = {
    {"add", setup_add, true},
    {"check", setup_check, true},
    {"allow-motion", setup_allow_motion, true},
    {"allow-ros-writes", setup_allow_ros_writes, false},
    {"clear-estop", setup_clear_estop, true},
    {"remove", setup_remove, true},
};

static void print_help(void) {
    g_autoptr(GString) text = g_string_new(usage);
    config_append_help(text, NULL);
    for (const RobotClass *const *class = robot_classes; *class; class ++) {
        g_string_append_printf(text, "With --class %s:\n", (*class)->name);
        config_append_help(text, *class);
    }
    fputs(text->str, stdout);
}

static RobotConfig *config_to_serve(char **words, GError **error) {
    if (streq(words[0], "--simulated") && words[1])
        return config_simulated(words[1], words + 2, error);
    if (streq(words[0], "--config") && words[1] && !words[2])
        return config_load(words[1], error);
    return fail_null(error, ERR_INVALID_ARGUMENT, "serve needs --config FILE or --simulated CLASS");
}

static bool serve(char **argv, GError **error) {
    g_autoptr(RobotConfig) config = config_to_serve(argv + 2, error);
    g_autofree char *program = path_of_program("reins-robot");
    g_autofree const char **guardian = g_memdup2(argv, (g_strv_length(argv) + 1) * sizeof *argv);
    guardian[0] = program;
    guardian[1] = "guard";
    if (!config)
        return false;
    config->serves = true;
    return robot_serve(config, guardian, error);
}

static bool guard(char **argv, GError **error) {
    g_autoptr(RobotConfig) config = config_to_serve(argv + 2, error);
    if (config && config->class->take_over)
        return !guardian_await_succession() || config->class->take_over(config, error);
    if (!config || !config->class->open(config, error))
        return false;
    guardian_run(&config->class->safety);
    config->class->close();
    return true;
}

static bool run(char **argv, GError **error) {
    const char *verb = argv[1];
    if (streq(verb, "serve"))
        return serve(argv, error);
    if (streq(verb, "guard"))
        return guard(argv, error);
    if (streq(verb, "compile"))
        return compile_stdin(error);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (!streq(verb, commands[i].verb))
            continue;
        bool named = commands[i].named;
        if (named && (!argv[2] || argv[2][0] == '-'))
            return fail_with(error, ERR_INVALID_ARGUMENT, "%s needs the robot's name first", verb);
        if (geteuid() != 0)
            return fail_with(error, ERR_DENIED, "%s is for root on the robot; use sudo", verb);
        return commands[i].run(argv[2], argv + 2 + named, error);
    }
    return fail_with(error, ERR_INVALID_ARGUMENT, "there is no command '%s'; see --help", verb);
}

int main(int argc, char **argv) {
    g_set_prgname("reins-robot");
    if (argc < 2 || g_strv_contains((const char *const *)argv, "--help")) {
        print_help();
        return 0;
    }
    if (streq(argv[1], "--version")) {
        puts("reins-robot " REINS_VERSION);
        return 0;
    }
    g_autoptr(GError) error = NULL;
    if (run(argv, &error))
        return 0;
    fflush(stdout);
    log_line("%s", error->message);
    return 1;
}
