#include "agent/apps/procfs.h"

#include <poll.h>
#include <stdio.h>
#include <sys/pidfd.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/boot.h"
#include "base/file.h"
#include "base/util.h"

static char *read_or_empty(const char *path) {
    GString *text = file_read(path, 64 * KIB, NULL);
    return text ? g_strchomp(g_string_free(text, FALSE)) : g_strdup("");
}

char *proc_read(int pid, const char *name) {
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    return read_or_empty(path);
}

/* The fields of /proc/PID/stat, numbered from the name, which may itself hold anything. */
enum {
    STAT_USER_TICKS = 12,
    STAT_CHILDREN_SYSTEM_TICKS = 15,
    STAT_START_TIME = 20,
};

static char **read_stat(int pid) {
    g_autofree char *stat = proc_read(pid, "stat");
    const char *name_end = strrchr(stat, ')');
    return g_strsplit(name_end ? name_end : "", " ", -1);
}

json_t *proc_identify(int pid) {
    g_auto(GStrv) fields = read_stat(pid);
    return g_strv_length(fields) <= STAT_START_TIME
               ? NULL
               : json_pack("{si ss ss}", "pid", pid, "start", fields[STAT_START_TIME], "boot",
                           boot_id());
}

int proc_reopen(const json_t *identity) {
    int pid = (int)json_get_int(identity, "pid");
    AUTO_CLOSE int pidfd = pidfd_open(pid, 0);
    g_autoptr(json_t) found = proc_identify(pid);
    return json_equal(found, identity) && !proc_ends_within(pidfd, 0) ? g_steal_fd(&pidfd) : -1;
}

bool proc_is_from_this_boot(const json_t *identity) {
    return streq(json_get_string(identity, "boot"), boot_id());
}

bool proc_ends_within(int pidfd, double seconds) {
    struct pollfd ended = {.fd = pidfd, .events = POLLIN};
    return pidfd < 0 || TEMP_FAILURE_RETRY(poll(&ended, 1, (int)(seconds * 1000))) > 0;
}

static uint64_t number_after(const char *text, const char *label, unsigned base) {
    const char *at = strstr(text, label);
    return at ? g_ascii_strtoull(at + strlen(label), NULL, base) : 0;
}

static bool handles_or_blocks(int pid, int signal) {
    g_autofree char *status = proc_read(pid, "status");
    uint64_t signals =
        number_after(status, "\nSigCgt:", 16) | number_after(status, "\nSigBlk:", 16);
    return (signals >> (signal - 1)) & 1;
}

bool proc_would_notice(int pid, int signal) {
    if (handles_or_blocks(pid, signal))
        return true;
    /* Inside sigwait() a signal shows as unblocked, and the process may leave it at any moment. */
    g_autofree char *call = proc_read(pid, "syscall");
    return !*call || g_ascii_strtoll(call, NULL, 10) == SYS_rt_sigtimedwait ||
           handles_or_blocks(pid, signal);
}

static ino_t namespace_of(int pid, const char *kind) {
    g_autofree char *path = g_strdup_printf("/proc/%d/ns/%s", pid, kind);
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ino : 0;
}

uint64_t proc_network_id(int pid) {
    return namespace_of(pid, "net");
}

ProcCensus *proc_census_take(void) {
    ProcCensus *census = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_auto(GStrv) names = dir_list("/proc");
    for (char **name = names; *name; name++) {
        int pid = (int)g_ascii_strtoll(*name, NULL, 10);
        void *key = GSIZE_TO_POINTER(pid ? namespace_of(pid, "pid") : 0);
        if (key && !g_hash_table_contains(census, key))
            g_hash_table_insert(census, key, g_array_new(FALSE, FALSE, sizeof pid));
        if (key)
            g_array_append_val(g_hash_table_lookup(census, key), pid);
    }
    return census;
}

static const GArray *namespace_members(ProcCensus *census, int pid) {
    static const GArray none;
    const GArray *members = g_hash_table_lookup(census, GSIZE_TO_POINTER(namespace_of(pid, "pid")));
    return members ? members : &none;
}

uint64_t proc_namespace_memory(ProcCensus *census, int pid) {
    const GArray *members = namespace_members(census, pid);
    uint64_t bytes = 0;
    for (unsigned i = 0; i < members->len; i++) {
        g_autofree char *summary = proc_read(g_array_index(members, int, i), "smaps_rollup");
        bytes += number_after(summary, "\nPss:", 10) * KIB;
    }
    return bytes;
}

uint64_t proc_namespace_cpu_nanos(ProcCensus *census, int pid) {
    const GArray *members = namespace_members(census, pid);
    uint64_t ticks = 0;
    for (unsigned i = 0; i < members->len; i++) {
        g_auto(GStrv) fields = read_stat(g_array_index(members, int, i));
        for (unsigned field = STAT_USER_TICKS;
             field <= STAT_CHILDREN_SYSTEM_TICKS && field < g_strv_length(fields); field++)
            ticks += g_ascii_strtoull(fields[field], NULL, 10);
    }
    return ticks * (1000000000 / (uint64_t)sysconf(_SC_CLK_TCK));
}

#define TCP_ESTABLISHED "01"
#define TCP_LISTENING "0A"

/* Adds each socket in this state on the port, written as the link to it in /proc/PID/fd is. */
static void find_sockets(int pid, const char *table, const char *wanted, int port,
                         GHashTable *sockets) {
    g_autofree char *path = g_strdup_printf("/proc/%d/net/%s", pid, table);
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    char line[256], local_port[5], state[3], inode[21];
    while (fgets(line, sizeof line, file)) {
        if (sscanf(line, " %*[0-9]: %*[0-9A-F]:%4s %*s %2s %*s %*s %*s %*s %*s %20s", local_port,
                   state, inode) != 3)
            continue;
        if (streq(wanted, TCP_LISTENING) && !streq(state, wanted))
            break; /* the listeners come first */
        if (streq(state, wanted) && g_ascii_strtoll(local_port, NULL, 16) == port)
            g_hash_table_add(sockets, g_strdup_printf("socket:[%s]", inode));
    }
    fclose(file);
}

static void remove_held_by(int pid, GHashTable *sockets) {
    g_autofree char *folder = g_strdup_printf("/proc/%d/fd", pid);
    g_auto(GStrv) fds = dir_list(folder);
    for (char **fd = fds; *fd && g_hash_table_size(sockets); fd++) {
        g_autofree char *path = g_build_filename(folder, *fd, NULL);
        g_autofree char *target = g_file_read_link(path, NULL);
        if (target)
            g_hash_table_remove(sockets, target);
    }
}

static bool holds_all_sockets(int pid, const char *state, int port) {
    g_autoptr(GHashTable) sockets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    find_sockets(pid, "tcp", state, port, sockets);
    find_sockets(pid, "tcp6", state, port, sockets);
    if (!g_hash_table_size(sockets))
        return false;
    g_autoptr(ProcCensus) census = proc_census_take();
    const GArray *members = namespace_members(census, pid);
    for (unsigned i = 0; i < members->len && g_hash_table_size(sockets); i++)
        remove_held_by(g_array_index(members, int, i), sockets);
    return !g_hash_table_size(sockets);
}

bool proc_namespace_owns_port(int pid, int port) {
    return holds_all_sockets(pid, TCP_LISTENING, port);
}

bool proc_namespace_connects_from(int pid, int port) {
    return holds_all_sockets(pid, TCP_ESTABLISHED, port);
}
