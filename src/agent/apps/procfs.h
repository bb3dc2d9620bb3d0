/* What /proc says about a container's processes. It is the same under every cgroup layout, and for
 * an ordinary user, who has no cgroup at all. */
#pragma once

#include <stdint.h>

#include "base/json.h"

/* A description of a process that no later one with its id will match, or NULL if it is gone. */
json_t *proc_identify(int pid);

/* A pidfd for the process so described, or -1 if it has ended. */
int proc_reopen(const json_t *identity);

bool proc_is_from_this_boot(const json_t *identity);

/* Whether the process of a pidfd has ended, or does so within `seconds`. -1 has ended. */
bool proc_ends_within(int pidfd, double seconds);

/* A file of /proc/PID, or an empty text. */
char *proc_read(int pid, const char *name);

/* The kernel drops a signal to a container's first process unless that is ready for it. */
bool proc_would_notice(int pid, int signal);

/* The processes of each PID namespace. It takes a walk of /proc, so one serves many containers. */
typedef GHashTable ProcCensus;
ProcCensus *proc_census_take(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProcCensus, g_hash_table_unref)

/* Of all the processes in the PID namespace of `pid`. */
uint64_t proc_namespace_memory(ProcCensus *census, int pid);

/* Of those processes and of the children that they have waited for. */
uint64_t proc_namespace_cpu_nanos(ProcCensus *census, int pid);

/* Whether the port has a TCP listener, and all of its listeners are in that namespace. */
bool proc_namespace_owns_port(int pid, int port);

/* Whether a process in that namespace holds the TCP connection that comes from this port. */
bool proc_namespace_connects_from(int pid, int port);

/* The same for all processes in one network, and for no other that exists. */
uint64_t proc_network_id(int pid);
