#include "agent/apps/runtime.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/pidfd.h>

#include "agent/apps/bundle.h"
#include "agent/apps/helper.h"
#include "agent/apps/pod.h"
#include "base/daemon.h"
#include "base/file.h"
#include "base/paths.h"
#include "base/text.h"

#define CREATE_SECONDS 60
#define REMOVE_ATTEMPTS 20
#define LOGGER "reins-log"

/* conmon's descriptors. */
#define ANSWER_FD 3
#define LOG_FD 4

const char *runtime_root(void) {
    static char *root;
    if (g_once_init_enter(&root))
        g_once_init_leave(&root, path_of(PATH_RUNTIME, "runc"));
    return root;
}

/* reins-log holds this lock, and it lives exactly as long as conmon can write to it. */
static int lock_bundle(const char *id, double seconds, GError **error) {
    g_autofree char *folder = bundle_folder(id);
    g_autofree char *path = g_build_filename(folder, "lock", NULL);
    Context wait = context_within(NULL, seconds);
    return file_lock(&wait, path, error);
}

static bool spawn_logger(const char *id, const char *log_folder, int input, GError **error) {
    AUTO_CLOSE int lock = lock_bundle(id, 1, error);
    g_autofree char *program = path_of_program(LOGGER);
    g_autofree char *folder = bundle_folder(id);
    int pid;
    return lock >= 0 && dir_make(log_folder, error) &&
           daemon_start(&(Daemon){ARGV(program, log_folder), .stdin_fd = input, .lock_fd = lock},
                        &pid, error) &&
           helper_record(folder, LOGGER, pid, error);
}

/* In the child. The mount is in a namespace of conmon's own, so however a container ends, no mount
 * is left behind. */
static void mount_rootfs(void *options) {
    setsid();
    signal(SIGPIPE, SIG_DFL);
    if (unshare(CLONE_NEWNS) == 0 && mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0 &&
        mount("overlay", "rootfs", "overlay", MS_NODEV, options) == 0)
        return;
    char answer[256];
    int length = snprintf(
        answer, sizeof answer,
        "{\"message\": \"cannot mount overlayfs: %s; reins needs Linux 5.10, or 5.12 without root, and "
        "its data on a local filesystem\"}\n",
        strerrordesc_np(errno));
    _exit(write(ANSWER_FD, answer, (size_t)length) < 0 ? 2 : 1);
}

static char *find_program(const char *name, GError **error) {
    char *path = g_find_program_in_path(name);
    return path ? path
                : fail_null(error, ERR_UNSUPPORTED, "%s is not installed on the device", name);
}

/* Returns the pipe on which it answers. */
static int spawn_conmon(const char *id, const char *folder, const char *overlay_options, int log,
                        GError **error) {
    g_autofree char *runc = find_program("runc", error);
    g_autofree char *conmon = runc ? find_program("conmon", error) : NULL;
    if (!conmon)
        return -1;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0) {
        error_set_errno(error, "cannot make a pipe");
        return -1;
    }
    AUTO_CLOSE int answer = ends[0];
    AUTO_CLOSE int theirs = ends[1];
    g_autofree char *root = g_strconcat("--runtime-arg=--root=", runtime_root(), NULL);
    g_autofree char *path = g_strconcat("PATH=", g_getenv("PATH"), NULL);
    /* clang-format off */
    const char *const *argv = ARGV(
        conmon, "--cid", id, "--cuuid", id, "--bundle", folder, "--persist-dir", folder,
        "--runtime", runc, root, "--runtime-arg=--log-format=json",
        "--container-pidfile", "pid", "--conmon-pidfile", "conmon.pid",
        "--log-path", ("k8s-file:/proc/self/fd/" G_STRINGIFY(LOG_FD)), "--no-sync-log",
        "--full-attach");
    /* clang-format on */
    bool spawned = g_spawn_async_with_pipes_and_fds(
        folder, argv, ARGV(path, "TZ=UTC", ("_OCI_SYNCPIPE=" G_STRINGIFY(ANSWER_FD))),
        G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, mount_rootfs,
        (char *)overlay_options, -1, -1, -1, (int[]){theirs, log}, (int[]){ANSWER_FD, LOG_FD}, 2,
        NULL, NULL, NULL, NULL, error);
    return spawned ? g_steal_fd(&answer) : -1;
}

static json_t *read_answer(int fd, GError **error) {
    Context ctx = context_within(NULL, CREATE_SECONDS);
    g_autoptr(GString) text = g_string_new(NULL);
    while (!strchr(text->str, '\n')) {
        char piece[4 * KIB];
        gssize got = fd_read(&ctx, fd, piece, sizeof piece, error);
        if (got < 0)
            return NULL;
        if (got == 0)
            return fail_null(error, ERR_INTERNAL, "conmon ended without an answer");
        g_string_append_len(text, piece, got);
    }
    return json_parse(text->str, text->len, error);
}

/* conmon passes on runc's log, whose last line is the reason. */
static bool fail_as_answered(const json_t *answer, GError **error) {
    const char *message = json_get_string(answer, "message");
    g_autofree char *log = g_strchomp(g_strdup(message ? message : "runc gave no reason"));
    const char *last = strrchr(log, '\n') ? strrchr(log, '\n') + 1 : log;
    g_autoptr(json_t) entry = json_loads(last, 0, NULL);
    const char *reason = json_get_string(entry, "msg");
    return fail_with(error, ERR_COMMAND_FAILED, "%s", reason ? reason : log);
}

static int read_monitor_pid(const char *id) {
    g_autofree char *folder = bundle_folder(id);
    g_autofree char *path = g_build_filename(folder, "conmon.pid", NULL);
    g_autoptr(GString) text = file_read(path, 32, NULL);
    return text ? (int)g_ascii_strtoll(text->str, NULL, 10) : 0;
}

/* The id may be another process's by now, but only conmon works in the bundle. */
int runtime_open_monitor(const char *id) {
    int pid = read_monitor_pid(id);
    AUTO_CLOSE int pidfd = pidfd_open(pid, 0);
    g_autofree char *link = g_strdup_printf("/proc/%d/cwd", pid);
    g_autofree char *cwd = g_file_read_link(link, NULL);
    return cwd && g_str_has_suffix(cwd, id) ? g_steal_fd(&pidfd) : -1;
}

int runtime_open_logger(const char *id) {
    g_autofree char *folder = bundle_folder(id);
    return pidfd_open(helper_pid(folder, LOGGER), 0);
}

/* Opened by way of /proc, conmon's end of the pipe gives the other end. */
bool runtime_replace_logger(const char *id, const char *log_folder, GError **error) {
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", read_monitor_pid(id), LOG_FD);
    AUTO_CLOSE int input = open(path, O_RDONLY | O_CLOEXEC);
    if (input < 0)
        return fail_errno(error, "cannot open conmon's pipe");
    return spawn_logger(id, log_folder, input, error);
}

bool runtime_create(const char *id, const char *overlay_options, const char *log_folder,
                    int *ret_pid, int *ret_monitor_pid, GError **error) {
    g_autofree char *folder = bundle_folder(id);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return fail_errno(error, "cannot make a pipe");
    AUTO_CLOSE int input = ends[0];
    AUTO_CLOSE int log = ends[1];
    if (!spawn_logger(id, log_folder, input, error))
        return false;
    fd_clear(&input);
    AUTO_CLOSE int from_conmon = spawn_conmon(id, folder, overlay_options, log, error);
    g_autoptr(json_t) answer = from_conmon < 0 ? NULL : read_answer(from_conmon, error);
    if (!answer)
        return false;
    if ((*ret_pid = (int)json_get_int(answer, "pid")) <= 0)
        return fail_as_answered(answer, error);
    /* conmon's first process writes this as it exits, which a busy machine can put off. */
    Context ctx = context_within(NULL, CREATE_SECONDS);
    while (!(*ret_monitor_pid = read_monitor_pid(id)))
        if (!context_sleep(&ctx, 0.001, error))
            return false;
    return true;
}

bool runtime_await_logs(const char *id, double seconds) {
    AUTO_CLOSE int lock = lock_bundle(id, seconds, NULL);
    return lock >= 0;
}

void runtime_remove(const char *id) {
    /* A `runc create` that outlived the last agent can finish after a delete, hence the loop. */
    for (int attempt = 0; attempt < REMOVE_ATTEMPTS; attempt++) {
        bool quiet = runtime_await_logs(id, attempt ? 0.25 : 0.001);
        Context ctx = context_within(NULL, CREATE_SECONDS);
        g_free(process_capture(&ctx, ARGV(RUNC, "delete", "--force", id), NULL));
        if (quiet)
            break;
    }
    g_autofree char *folder = bundle_folder(id);
    helpers_stop(folder);
    pod_leave(id);
    g_autoptr(GError) error = NULL;
    if (!dir_remove(folder, &error))
        log_line("%s", error->message);
}
