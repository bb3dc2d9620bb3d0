#include "host/devices/dial.h"

#include <fcntl.h>
#include <sys/pidfd.h>

#include "base/daemon.h"
#include "base/file.h"
#include "base/paths.h"
#include "base/process.h"
#include "base/util.h"
#include "host/cloud/reach.h"
#include "host/devices/known.h"
#include "host/vm/boot.h"
#include "net/pairing.h"
#include "net/socket.h"

#define CONNECT_SECONDS 8
#define AGENT_START_SECONDS 30
#define LOG_TAIL_BYTES 1000

void line_clear(Line *line) {
    g_clear_pointer(&line->tls, SSL_free);
    fd_clear(&line->fd);
}

static const char *agent_socket(void) {
    static char *path;
    if (g_once_init_enter(&path))
        g_once_init_leave(&path, path_of(PATH_RUNTIME, AGENT_SOCKET));
    return path;
}

bool local_agent_may_be_running(void) {
    return access(agent_socket(), F_OK) == 0;
}

/* Returns a descriptor that becomes readable if the agent exits. */
static int spawn_agent(const char *log_path, GError **error) {
    g_autofree char *program = path_of_program("reins-agent");
    AUTO_CLOSE int log = open(log_path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
    if (log < 0) {
        error_set_errno(error, "cannot write %s", log_path);
        return -1;
    }
    GPid pid;
    if (!daemon_start(&(Daemon){ARGV(program, "serve"), .log_fd = log}, &pid, error))
        return -1;
    int process = pidfd_open(pid, 0);
    if (process < 0)
        error_set(error, ERR_DEVICE_UNREACHABLE, "its agent exited at once; see %s", log_path);
    return process;
}

static int start_agent(const Context *ctx, GError **error) {
    Context patience = context_within(ctx, AGENT_START_SECONDS);
    g_autofree char *lock_path = path_of(PATH_RUNTIME, "start.lock");
    g_autofree char *log_path = path_of(PATH_RUNTIME, "agent.log");
    AUTO_CLOSE int lock = file_lock(&patience, lock_path, error);
    if (lock < 0)
        return -1;
    int fd = dial_unix(agent_socket(), NULL);
    AUTO_CLOSE int process = fd < 0 ? spawn_agent(log_path, error) : -1;
    if (process < 0)
        return fd;
    for (bool exited = false; !exited && context_sleep(&patience, 0.002, NULL);) {
        exited = poll(&(struct pollfd){.fd = process, .events = POLLIN}, 1, 0) > 0;
        if ((fd = dial_unix(agent_socket(), NULL)) >= 0)
            return fd;
    }
    g_autoptr(GString) log = file_read(log_path, MIB, NULL);
    if (context_check(ctx, error))
        error_set(error, ERR_DEVICE_UNREACHABLE, "its agent did not start: %s",
                  log ? g_strchomp(log->str + log->len - MIN(log->len, LOG_TAIL_BYTES)) : log_path);
    return -1;
}

SSL_CTX *own_identity(GError **error) {
    static GMutex lock;
    static SSL_CTX *identity;
    HOLD(&lock);
    g_autofree char *path = path_of(PATH_CONFIG, "key.pem");
    return identity ? identity : (identity = tls_identity_load(path, error));
}

char *own_key(GError **error) {
    SSL_CTX *identity = own_identity(error);
    return identity ? tls_identity_key(identity) : NULL;
}

char *own_name(void) {
    g_autofree char *name = g_strconcat(g_get_user_name(), "@", g_get_host_name(), NULL);
    return g_utf8_make_valid(name, -1);
}

bool dial_stranger(const Context *ctx, const Selector *selector, Line *ret_line, GError **error) {
    SSL_CTX *identity = own_identity(error);
    if (!identity)
        return false;
    Context patience = context_within(ctx, CONNECT_SECONDS);
    g_autoptr(GError) cause = NULL;
    AUTO_CLOSE int fd = dial_tcp(&patience, selector->host, selector->port, &cause);
    SSL *tls = fd < 0 ? NULL : tls_handshake(&patience, identity, fd, TLS_CLIENT, &cause);
    if (!tls)
        return context_check(ctx, error) &&
               fail_with(error, ERR_DEVICE_UNREACHABLE,
                         "%s. Check its name in device_list (this computer is `local`), and that "
                         "it is on this network and runs `reins-agent serve --listen %d`",
                         cause->message, selector->port);
    *ret_line = (Line){g_steal_fd(&fd), tls};
    return true;
}

/* A paired key is welcome at a new address, as after a new DHCP lease, but never at an address
 * that is pinned to another. */
static bool check_pin(const Selector *selector, SSL *tls, GError **error) {
    g_autoptr(json_t) known = known_load(error);
    if (!known)
        return false;
    g_autofree char *key = tls_peer_key(tls);
    const json_t *pin = json_object_get(json_object_get(known, "devices"), selector->text);
    if (pin && !streq(json_get_string(pin, "key"), key))
        return fail_with(error, ERR_DENIED,
                         "its key is not the one that was paired, so this may be another machine. "
                         "If it was reinstalled, a person must run `reins device pair %s` again",
                         selector->text);
    return known_by_key(known, key) ||
           fail_with(error, ERR_AUTH_REQUIRED,
                     "not paired. A person must run `reins-agent pair` on the device, then "
                     "`reins device pair %s` here",
                     selector->text);
}

bool dial_device(const Context *ctx, const Selector *selector, bool may_start, Line *ret_line,
                 GError **error) {
    g_auto(Line) line = {-1, NULL};
    switch (selector->kind) {
    case DEVICE_LOCAL:
        line.fd = dial_unix(agent_socket(), may_start ? NULL : error);
        if (line.fd < 0 && (!may_start || (line.fd = start_agent(ctx, error)) < 0))
            return false;
        break;
    case DEVICE_LAN:
        if (!dial_stranger(ctx, selector, &line, error) || !check_pin(selector, line.tls, error))
            return false;
        break;
    case DEVICE_VM:
        if (!vm_dial(ctx, selector->text + strlen(VM_SCHEME), may_start, &line, error))
            return false;
        break;
    case DEVICE_CLOUD:
        if (!(line.tls = cloud_dial(ctx, selector, error)))
            return false;
        line.fd = SSL_get_fd(line.tls);
        break;
    }
    *ret_line = (Line){g_steal_fd(&line.fd), g_steal_pointer(&line.tls)};
    return true;
}
