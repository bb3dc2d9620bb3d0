#include <stdio.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/text.h"
#include "base/util.h"
#include "host/devices/known.h"
#include "host/os/helper.h"
#include "host/session/visit.h"
#include "host/vm/qemu.h"
#include "host/vm/tools.h"
#include "mcp/result.h"
#include "oci/image.h"
#include "tools/boards.h"
#include "tools/os.h"
#include "tools/vm.h"

#define MOST_DEFAULT_CPUS 4

json_t *simulator_list(Call *call, const void *input, G_GNUC_UNUSED GError **error) {
    const VmArgs *args = input;
    g_auto(GStrv) names = vm_names();
    size_t count = g_strv_length(names), shown = MIN(count, (size_t)args->max_results);
    json_t *rows = json_array();
    for (size_t i = 0; i < shown; i++) {
        g_autoptr(GError) damage = NULL;
        g_autoptr(Vm) vm = vm_load(names[i], &damage);
        json_array_append_new(rows,
                              vm ? vm_describe(vm)
                                 : json_pack("{ss ss so}", "name", names[i], "state", "unknown",
                                             "error", json_text(damage->message, -1)));
    }
    return result_rows_after(call, json_pack("{so}", "simulators", rows), "simulators",
                             args->max_bytes, count - shown);
}

static bool fail_taken(const char *name, GError **error) {
    return fail_with(error, ERR_INVALID_ARGUMENT,
                     "vm:%s exists already; choose another name, or delete it", name);
}

static bool check_arguments(const VmArgs *args, const char *folder, GError **error) {
    if (!text_is_label(args->name, MAX_VM_NAME))
        return fail_with(error, ERR_INVALID_ARGUMENT,
                         "name is 1 to %d of a-z, 0-9 and inner dashes", MAX_VM_NAME);
    if (args->image && (args->version || args->nightly || args->architecture))
        return fail_with(error, ERR_INVALID_ARGUMENT,
                         "image excludes version, nightly and architecture");
    return access(folder, F_OK) < 0 || fail_taken(args->name, error);
}

static bool fill_folder(Call *call, const VmArgs *args, const char *folder, GError **error) {
    g_autofree char *key = NULL, *disk_path = g_build_filename(folder, VM_DISK, NULL);
    json_t *seed = seed_new(&key, error);
    json_set_string(seed, "name", args->name);
    g_autoptr(json_t) disk =
        seed ? os_call(call, &call->ctx, &tool_os_make_disk,
                       json_pack("{so ss* ss* sb ss+ sI so}", "path", json_text(disk_path, -1),
                                 "image", args->image, "version", args->version, "nightly",
                                 args->nightly, "device_type", "vm-",
                                 args->architecture ? args->architecture : architecture_here(),
                                 "disk_gib", (json_int_t)args->disk_gib, "seed", seed),
                       error)
             : NULL;
    const Board *board = disk ? board_find(json_get_string(disk, "device_type"), error) : NULL;
    if (!board)
        return false;
    g_autoptr(json_t) record = json_pack(
        "{ss ss* ss ss sI sI sI}", "profile", args->profile, "version",
        json_get_string(disk, "version"), "architecture", board->architecture, "public_key", key,
        "disk_bytes", (json_int_t)args->disk_gib * (json_int_t)GIB, "memory_mib",
        (json_int_t)args->memory_mib, "cpus",
        (json_int_t)(args->cpus ? args->cpus : MIN(g_get_num_processors(), MOST_DEFAULT_CPUS)));
    return vm_save(&(Vm){.folder = (char *)folder, .record = record}, error);
}

/* Each creation shares a lock on the folder of them all, until the result is closed. When nobody
 * holds that, any scratch folder there is a killed one's. */
static int sweep_and_share(const char *all, GError **error) {
    int fd = dir_make(all, error) ? file_open(all, O_RDONLY, error) : -1;
    g_auto(GStrv) names = flock(fd, LOCK_EX | LOCK_NB) == 0 ? dir_list(all) : NULL;
    for (char **name = names; name && *name; name++) {
        g_autofree char *folder = vm_folder(*name);
        if (g_str_has_prefix(*name, ".scratch-"))
            dir_remove(folder, NULL);
    }
    flock(fd, LOCK_SH);
    return fd;
}

/* It gets its name only when it is whole. */
json_t *simulator_create(Call *call, const void *input, GError **error) {
    const VmArgs *args = input;
    g_autofree char *all = vm_folder(NULL), *folder = vm_folder(args->name);
    AUTO_CLOSE int lock = check_arguments(args, folder, error) ? sweep_and_share(all, error) : -1;
    g_autoptr(TempDir) scratch = lock < 0 ? NULL : temp_dir_new(all, error);
    if (!scratch || !fill_folder(call, args, scratch, error) ||
        !(rename(scratch, folder) == 0 || fail_taken(args->name, error)) || !dir_sync(all, error))
        return NULL;
    g_autoptr(Vm) vm = vm_load(args->name, error);
    g_autoptr(GError) lack = NULL;
    if (!vm)
        return NULL;
    qemu_require(json_get_string(vm->record, "architecture"), &lack);
    return result_object(
        json_pack("{so ss ss so}", "simulator", vm_describe(vm), "device", vm->selector,
                  "readiness", "not_checked", "next_step",
                  json_sprintf("%s%sBoot it by passing %s to device_connect.",
                               lack ? lack->message : "", lack ? ". " : "", vm->selector)));
}

/* Returns whether the session was on it. */
static bool leave(Call *call, const Vm *vm) {
    Link *link = link_find(vm->selector, NULL);
    Visit *visit = visit_of(call);
    bool was_current = !call->stateless && !call->session->at_console && visit_shown(visit) == link;
    if (was_current)
        visit_set_device(visit, NULL);
    link_hang_up(link);
    return was_current;
}

json_t *simulator_stop(Call *call, const void *input, GError **error) {
    const VmArgs *args = input;
    g_autoptr(Vm) vm = vm_load(args->name, error);
    Context patience = context_within(&call->ctx, (double)args->timeout_seconds);
    if (!vm || !qemu_stop(&patience, vm, args->force, error))
        return NULL;
    return result_object(
        json_pack("{so sb}", "simulator", vm_describe(vm), "disconnected", leave(call, vm)));
}

json_t *simulator_delete(Call *call, const void *input, GError **error) {
    const VmArgs *args = input;
    g_autoptr(Vm) vm = vm_load(args->name, error);
    AUTO_CLOSE int lock = vm ? vm_lock(&call->ctx, vm, error) : -1;
    if (lock < 0)
        return NULL;
    if (vm_pid(vm))
        return fail_null(error, ERR_DENIED, "%s is running; stop it with simulator_stop first",
                         vm->selector);
    g_autoptr(json_t) known = known_load(error);
    if (!known ||
        (streq(json_get_string(known, "default"), vm->selector) &&
         !known_set_default(NULL, error)) ||
        !dir_remove(vm->folder, error))
        return NULL;
    g_autofree char *all = vm_folder(NULL);
    G_GNUC_UNUSED AUTO_CLOSE int swept = sweep_and_share(all, NULL);
    return result_object(
        json_pack("{ss sb}", "deleted", vm->name, "disconnected", leave(call, vm)));
}
