/* Starts a program that outlives us, and whatever signal our terminal or client sends. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *const *argv;
    int stdin_fd; /* 0 gives /dev/null */
    int log_fd;   /* its stdout and stderr; 0 discards them */
    int lock_fd;  /* unless 0, it is born holding this, as DAEMON_LOCK_FD */
} Daemon;

#define DAEMON_LOCK_FD 3

/* It is not our child, so it needs no reaping. `ret_pid` may be NULL. */
bool daemon_start(const Daemon *daemon, int *ret_pid, GError **error);
