#include "agent/update/keeper.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "agent/update/release.h"
#include "base/file.h"
#include "base/loop.h"
#include "base/paths.h"
#include "base/stored.h"
#include "base/text.h"
#include "base/util.h"

#define BASE_VARIABLE "REINS_AGENT_BASE"
#define FORMER_BASE_VARIABLE "REINS_AGENT_FORMER_BASE"
#define TRIAL_SECONDS 60
#define STEADY_SECONDS 2
#define EARLY_SECONDS 10
#define MAX_EARLY_ENDS 3
#define LOOK_NANOSECONDS 100000000

/* `base`; the `current` update; the last `attempt`, with `on_trial`, `started` or `failure`. */
static StoredFile file = {.name = "agent/update.json", .format = 1};

static char *base;
static bool is_kept;

static char *identify_self(void) {
    g_autoptr(json_t) bundle = release_own_bundle();
    struct stat own = {0};
    stat("/proc/self/exe", &own);
    return bundle ? g_strdup(json_get_string(bundle, "id"))
                  : g_strdup_printf("%jd@%jd", (intmax_t)own.st_size, (intmax_t)own.st_mtime);
}

static json_t *load(void) {
    g_autoptr(json_t) state = stored_read(&file, NULL);
    return streq(json_get_string(state, "base"), base) ? g_steal_pointer(&state) : NULL;
}

static bool is_on_trial(void) {
    g_autoptr(json_t) state = load();
    return json_get_bool(state, "on_trial");
}

/* Takes `changes`. */
static bool amend(json_t *changes, GError **error) {
    g_auto(StoredEdit) edit = stored_edit(&file, error);
    if (!streq(json_get_string(edit.document, "base"), base))
        json_object_clear(edit.document);
    json_set_string(edit.document, "base", base);
    json_object_update_new(edit.document, changes);
    return stored_commit(&edit, error);
}

static char *folder_of(const char *attempt) {
    g_autofree char *updates = path_of(PATH_DATA, "agents");
    return g_build_filename(updates, attempt, NULL);
}

static sigset_t awaited_signals(void) {
    sigset_t set;
    sigemptyset(&set);
    for (const int *number = (const int[]){SIGTERM, SIGINT, SIGHUP, SIGCHLD, 0}; *number; number++)
        sigaddset(&set, *number);
    return set;
}

static void mask_signals(int how) {
    sigset_t set = awaited_signals();
    sigprocmask(how, &set, NULL);
}

static void tie_to_keeper(G_GNUC_UNUSED void *data) {
    mask_signals(SIG_UNBLOCK);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

static GPid spawn(const char *attempt, char **argv) {
    g_autofree char *folder = folder_of(attempt);
    g_auto(GStrv) words = g_strdupv(argv);
    g_auto(GStrv) env = g_environ_setenv(g_get_environ(), BASE_VARIABLE, base, TRUE);
    g_free(words[0]);
    words[0] = g_build_filename(folder, "bin/reins-agent", NULL);
    GPid pid = 0;
    g_spawn_async(NULL, words, env, G_SPAWN_DO_NOT_REAP_CHILD, tie_to_keeper, NULL, &pid, NULL);
    return pid;
}

/* Returns the child's status, as a shell gives it. A request to stop is passed on, and then ends
 * us. `trial_lock` is let go when there is no trial. */
static int follow(GPid child, int *trial_lock) {
    sigset_t set = awaited_signals();
    double deadline = now_seconds() + TRIAL_SECONDS;
    for (bool stopping = false;;) {
        int status,
            number = sigtimedwait(&set, NULL,
                                  *trial_lock < 0 ? NULL : &(struct timespec){0, LOOK_NANOSECONDS});
        /* Children of the agent that we were before end here too. */
        for (GPid ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
            if (ended == child && stopping)
                exit(EXIT_SUCCESS);
            if (ended == child)
                return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        }
        if (number > 0 && number != SIGCHLD)
            stopping = kill(child, SIGTERM) == 0;
        if (*trial_lock >= 0 && !is_on_trial())
            fd_clear(trial_lock);
        else if (*trial_lock >= 0 && now_seconds() > deadline)
            kill(child, SIGKILL);
    }
}

/* Takes `reason`. */
static bool fail_trial(json_t *reason) {
    log_line("going back to the agent before the update: %s", json_string_value(reason));
    return amend(json_pack("{sb so}", "on_trial", false, "failure", reason), NULL);
}

/* A second `serve` ends early too, through no fault of the update's. */
static bool is_another_serving(void) {
    g_autofree char *path = path_of(PATH_RUNTIME, AGENT_LOCK);
    Context patience = context_within(NULL, 0.1);
    AUTO_CLOSE int lock = file_lock(&patience, path, NULL);
    return lock < 0;
}

/* Nothing is stored, so a cause that passes, such as a full disk, costs no update. */
static bool deserves_another_start(int status) {
    static int early_ends;
    if (++early_ends < MAX_EARLY_ENDS)
        return true;
    log_line("the updated agent ended as it started %d times, last with status %d; the installed "
             "one serves instead",
             early_ends, status);
    return false;
}

/* Runs one update to its end. Returns whether to choose again, or else the base is to serve. */
static bool keep_one(char **argv) {
    /* A second `serve` waits here, instead of taking a trial that is under way for a failed one. */
    g_autofree char *lock_path = path_of(PATH_RUNTIME, "trial.lock");
    AUTO_CLOSE int lock = file_lock(NULL, lock_path, NULL);
    g_autoptr(json_t) state = load();
    bool on_trial = json_get_bool(state, "on_trial");
    const char *update = json_get_string(state, on_trial ? "attempt" : "current");
    if (on_trial && json_get_bool(state, "started"))
        return fail_trial(json_string("the device or the service restarted while it was on trial"));
    if (!update || (on_trial && !amend(json_pack("{sb}", "started", true), NULL)))
        return false;
    double began = now_seconds();
    GPid child = spawn(update, argv);
    int status = child ? follow(child, &lock) : 127;
    if (on_trial && is_on_trial())
        return fail_trial(
            status == 128 + SIGKILL
                ? json_sprintf("it was not serving after %d s, or was killed", TRIAL_SECONDS)
                : json_sprintf("it ended with status %d as it started", status));
    if (!child || status == EXIT_CHOOSE_AGAIN)
        return child != 0;
    if (status == EXIT_SUCCESS || now_seconds() - began > EARLY_SECONDS || is_another_serving())
        exit(status);
    return deserves_another_start(status);
}

/* If the base was replaced on disk while it ran, the trial that it restarted for is ours. */
static void inherit_trial(void) {
    const char *former = g_getenv(FORMER_BASE_VARIABLE);
    g_autoptr(json_t) state = former && !streq(former, base) ? stored_read(&file, NULL) : NULL;
    if (json_get_bool(state, "on_trial") && streq(json_get_string(state, "base"), former))
        keeper_propose(json_get_string(state, "attempt"), NULL);
    g_unsetenv(FORMER_BASE_VARIABLE);
}

void keeper_choose(char **argv) {
    is_kept = (base = g_strdup(g_getenv(BASE_VARIABLE))) != NULL;
    g_unsetenv(BASE_VARIABLE);
    if (is_kept)
        return;
    base = identify_self();
    inherit_trial();
    mask_signals(SIG_BLOCK);
    while (keep_one(argv))
        continue;
    mask_signals(SIG_UNBLOCK);
}

static void confirm(G_GNUC_UNUSED void *data) {
    g_autoptr(json_t) state = load();
    g_autoptr(GError) error = NULL;
    if (!amend(
            json_pack("{sb sO}", "on_trial", false, "current", json_object_get(state, "attempt")),
            &error))
        log_line("%s", error->message);
}

void keeper_confirm_soon(void) {
    static Timer *timer;
    if (is_kept && is_on_trial())
        timer_set(timer = timer_new(confirm, NULL), STEADY_SECONDS);
}

void keeper_restart(char **argv) {
    if (is_kept)
        exit(EXIT_CHOOSE_AGAIN);
    /* A rootless agent is root by now, and without this would look in root's folders. */
    g_setenv("HOME", g_get_home_dir(), FALSE);
    g_setenv(FORMER_BASE_VARIABLE, base, TRUE);
    g_autofree char *program = path_of_program("reins-agent");
    execv(program, argv);
    log_line("cannot run %s: %s", program, g_strerror(errno));
    exit(EXIT_FAILURE);
}

char *keeper_make_room(const char *attempt, GError **error) {
    g_autoptr(json_t) state = load();
    if (json_get_bool(state, "on_trial"))
        return fail_null(error, ERR_DENIED,
                         "another update of the agent is under way; wait for it");
    g_autofree char *updates = folder_of(NULL);
    g_auto(GStrv) names = dir_list(updates);
    for (char **name = names; *name; name++) {
        g_autofree char *folder = folder_of(*name);
        if (!streq(*name, json_get_string(state, "current")))
            dir_remove(folder, NULL);
    }
    return dir_make(updates, error) ? folder_of(attempt) : NULL;
}

bool keeper_propose(const char *attempt, GError **error) {
    return amend(json_pack("{ss sb sb sn}", "attempt", attempt, "on_trial", true, "started", false,
                           "failure"),
                 error);
}

void keeper_describe(json_t *status) {
    g_autoptr(json_t) state = load();
    json_set_string(status, "attempt", json_get_string(state, "attempt"));
    json_set_string(status, "failure", json_get_string(state, "failure"));
    json_object_set_new(status, "on_trial", json_boolean(json_get_bool(state, "on_trial")));
}
