/* reins-sim: MuJoCo physics behind a real robot's wire protocols. */
#include <stdio.h>

#include "base/ros_domain.h"
#include "base/text.h"
#include "base/util.h"
#include "sim/base/map.h"
#include "sim/control.h"
#include "sim/supervisor.h"

#define MAX_SPEED 1000
#define MIN_SPEED 0.1
#define PRECISE_TIMERS "EVENT_PRECISE_TIMER"
#define TEARDOWN_MICROSECONDS 300000

static const SimKind *const kinds[] = {&sim_manipulator, &sim_nav2, &sim_px4,
                                       &sim_ardupilot,   &sim_go2,  &sim_g1};

static const char usage[] =
    "Usage:\n"
    "  reins-sim manipulator|nav2|px4|ardupilot|go2|g1 [OPTION...]\n"
    "  reins-sim fault NAME [VALUE...]   inject a fault into the running simulator\n"
    "  reins-sim copy-map FILE.yaml DIR  check a map, and write a plain copy of it\n"
    "  reins-sim truth                   print its ground truth\n"
    "\n"
    "Options:\n"
    "  --speed N            times real time (default 1); 0 is as fast as it goes\n"
    "  --with-robot         also run reins-robot, and start it again if it dies\n"
    "  --distro NAME        ROS 2 message layouts: humble or jazzy (default)\n"
    "  --domain N           ROS 2 domain (default 0)\n"
    "  --map FILE.yaml      nav2, go2, g1: a ROS map in place of the built-in one\n"
    "  --home LAT,LON,ALT   px4, ardupilot: where it stands, in degrees and metres above the sea\n";

static char *distro, *map, *home;
static gboolean with_robot;

static bool parse_options(const SimKind *kind, int argc, char **argv, SimOptions *options,
                          GError **error) {
    const GOptionEntry entries[] = {
        {"speed", .arg = G_OPTION_ARG_DOUBLE, .arg_data = &options->speed},
        {"with-robot", .arg = G_OPTION_ARG_NONE, .arg_data = &with_robot},
        {"distro", .arg = G_OPTION_ARG_FILENAME, .arg_data = &distro},
        {"domain", .arg = G_OPTION_ARG_INT, .arg_data = &options->domain},
        {"map", .arg = G_OPTION_ARG_FILENAME, .arg_data = &map},
        {"home", .arg = G_OPTION_ARG_FILENAME, .arg_data = &home},
        {0},
    };
    g_autoptr(GOptionContext) parser = g_option_context_new(NULL);
    g_option_context_set_help_enabled(parser, FALSE);
    g_option_context_add_main_entries(parser, entries, NULL);
    if (!g_option_context_parse(parser, &argc, &argv, error))
        return false;
    if (argc > 1)
        return fail_with(error, ERR_INVALID_ARGUMENT, "unexpected '%s'; see --help", argv[1]);
    if (options->speed != 0 && !(options->speed >= MIN_SPEED && options->speed <= MAX_SPEED))
        return fail_with(error, ERR_INVALID_ARGUMENT, "--speed is %g to %d, or 0 for unthrottled",
                         MIN_SPEED, MAX_SPEED);
    if (options->domain < 0 || options->domain > MAX_ROS_DOMAIN)
        return fail_with(error, ERR_INVALID_ARGUMENT, "--domain is 0 to %d", MAX_ROS_DOMAIN);
    if (distro && !streq(distro, "humble") && !streq(distro, "jazzy"))
        return fail_with(error, ERR_INVALID_ARGUMENT, "--distro is humble or jazzy");
    if (map && !kind->has_map)
        return fail_with(error, ERR_INVALID_ARGUMENT, "--map is for go2, g1 and nav2 only");
    if (home && !streq(kind->robot_class, "drone"))
        return fail_with(error, ERR_INVALID_ARGUMENT, "--home is for px4 and ardupilot only");
    options->distro = streq(distro, "humble") ? ROS_HUMBLE : ROS_JAZZY;
    options->map = map;
    options->home = home;
    return true;
}

static atomic_bool torn_down;

/* DDS lingers for seconds over what a dead peer has not acknowledged. */
static void cut_teardown_short(G_GNUC_UNUSED void *data) {
    g_usleep(TEARDOWN_MICROSECONDS);
    if (!torn_down)
        _exit(0);
}

static bool simulate(const SimKind *kind, int argc, char **argv, GError **error) {
    SimOptions options = {.speed = 1};
    if (!parse_options(kind, argc, argv, &options, error))
        return false;
    /* libevent's usual clock moves in steps of up to 4 ms, which would bunch shorter ticks. */
    if (kind->tick_seconds > 0)
        g_setenv(PRECISE_TIMERS, "1", TRUE);
    loop_init();
    g_unsetenv(PRECISE_TIMERS);
    loop_on_termination(supervisor_quit, NULL);
    AUTO_CLOSE int control = control_listen(error);
    if (control < 0)
        return false;
    /* First, so that the two start side by side. It ends with this process. */
    if (with_robot && !supervisor_start(kind, options.domain, error))
        return false;
    Sim *sim = sim_start(kind, &options, error);
    if (!sim)
        return false;
    control_serve(sim, g_steal_fd(&control));
    puts("ready");
    fflush(stdout);

    if (loop_run() != 0)
        return fail_with(error, ERR_COMMAND_FAILED, "cannot keep reins-robot running");
    loop_spawn(cut_teardown_short, NULL);
    sim_free(sim);
    torn_down = true;
    return true;
}

/* Takes `request`. */
static bool ask(json_t *request, GError **error) {
    g_autoptr(json_t) owned = request;
    g_autoptr(json_t) reply = control_request(owned, error);
    g_autofree char *text = reply ? json_to_text(reply) : NULL;
    return text && puts(text) >= 0;
}

static bool run(int argc, char **argv, GError **error) {
    const char *const *words = (const char *const *)argv;
    if (g_strv_contains(words, "--help") || g_strv_contains(words, "-h"))
        return fputs(usage, stdout) >= 0;
    if (streq(argv[0], "--version"))
        return puts("reins-sim " REINS_VERSION) >= 0;
    if (streq(argv[0], "copy-map") && argc == 3) {
        g_autofree Grid *grid = map_load(argv[1], error);
        return grid && map_save(grid, argv[2], error);
    }
    if (streq(argv[0], "truth") && argc == 1)
        return ask(json_pack("{sb}", "truth", true), error);
    if (streq(argv[0], "fault") && argc > 1)
        return ask(json_pack("{so so}", "fault", json_text(argv[1], -1), "values",
                             json_from_strv(words + 2)),
                   error);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (streq(argv[0], kinds[i]->name))
            return simulate(kinds[i], argc, argv, error);
    return fail_with(error, ERR_INVALID_ARGUMENT, "name a simulator or a command\n%s", usage);
}

int main(int argc, char **argv) {
    g_set_prgname("reins-sim");
    g_autoptr(GError) error = NULL;
    if (run(argc - 1, argv + 1, &error))
        return 0;
    log_line("%s", error ? error->message : "cannot write the output");
    return 1;
}
