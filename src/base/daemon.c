#include "base/daemon.h"

#include <unistd.h>

static void detach(G_GNUC_UNUSED void *data) {
    setsid();
}

bool daemon_start(const Daemon *daemon, int *ret_pid, GError **error) {
    int log = daemon->log_fd ? daemon->log_fd : -1;
    GSpawnFlags silent = G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    return g_spawn_async_with_pipes_and_fds(
        "/", daemon->argv, NULL, G_SPAWN_CLOEXEC_PIPES | (log < 0 ? silent : 0), detach, NULL,
        daemon->stdin_fd ? daemon->stdin_fd : -1, log, log, &daemon->lock_fd,
        &(int){DAEMON_LOCK_FD}, daemon->lock_fd ? 1 : 0, ret_pid, NULL, NULL, NULL, error);
}
