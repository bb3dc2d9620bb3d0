/* A profile other than generic is a simulated robot that the virtual device runs. */
#include "base/file.h"
#include "base/util.h"
#include "host/sim/tools.h"
#include "host/vm/tools.h"
#include "host/vm/vm.h"
#include "mcp/activity.h"
#include "mcp/result.h"
#include "mcp/rpc.h"
#include "tools/simulator.h"
#include "tools/vm.h"

static const char *robot_of(const Vm *vm) {
    const char *profile = json_get_string(vm->record, "profile");
    return streq(profile, "generic") ? NULL : profile;
}

/* The robot's tools call link_for_call(), which would come back here, or to the lock that we
 * hold. */
static _Thread_local bool provisioning;

static bool start_robot(Call *call, const Vm *vm, GError **error) {
    g_autofree char *marker = vm_path(vm, VM_PROVISIONED);
    provisioning = true;
    g_autoptr(json_t) started = robot_sim_start(
        call, &(SimStartArgs){.kind = robot_of(vm), .device = vm->selector, .speed = 1}, error);
    provisioning = false;
    return started && file_replace(marker, "", 0, error);
}

static bool is_provisioned(const Vm *vm) {
    g_autofree char *marker = vm_path(vm, VM_PROVISIONED);
    return !robot_of(vm) || access(marker, F_OK) == 0;
}

/* Once in each run, so a robot that was stopped on purpose stays so. */
static bool provision(Call *call, const char *name, GError **error) {
    g_autoptr(Vm) vm = vm_load(name, error);
    if (!vm || is_provisioned(vm))
        return vm != NULL;
    AUTO_CLOSE int lock = vm_lock(&call->ctx, vm, error);
    return lock >= 0 && (is_provisioned(vm) || start_robot(call, vm, error) ||
                         fail_prefix(error, "%s is up, but its robot is not: ", vm->selector));
}

static json_t *boot(Activity *activity, void *link, GError **error) {
    activity_step(activity, 0, "Waiting for %s", link_device(link));
    return link_connect(link, activity_context(activity), true, error) ? json_true() : NULL;
}

/* An open page would otherwise boot a device again as soon as it was stopped. */
static bool is_page_looking(const Call *call) {
    return meta_get(call->params, META_WORKSPACE) &&
           (!call->tool || call->tool->effect == EFFECT_READ);
}

bool link_connect_for(Call *call, Link *link, GError **error) {
    bool is_vm = link_kind(link) == DEVICE_VM;
    if (!is_vm || provisioning || is_page_looking(call))
        return link_connect(link, &call->ctx, !is_vm, error);
    return (link_is_connected(link) || activity_run(call, boot, link, error)) &&
           provision(call, link_device(link), error);
}

json_t *simulator_start(Call *call, const void *input, GError **error) {
    g_autoptr(Vm) before = vm_load(((const VmArgs *)input)->name, error);
    g_autoptr(Vm) vm = before && link_connect_for(call, link_find(before->selector, NULL), error)
                           ? vm_load(before->name, error)
                           : NULL;
    return vm ? result_object(json_pack("{so}", "simulator", vm_describe(vm))) : NULL;
}

static bool call_on_robot(Call *call, const Vm *vm, ToolHandler handler, json_t **ret_payload,
                          GError **error) {
    provisioning = true;
    g_autoptr(json_t) result = handler(call, &(SimArgs){robot_of(vm), vm->selector}, error);
    provisioning = false;
    if (result && ret_payload)
        *ret_payload = json_incref(result_payload(result, NULL));
    return result != NULL;
}

static bool configure(Call *call, Vm *vm, const char *profile, GError **error) {
    bool is_running = vm_pid(vm);
    if (is_running && robot_of(vm) && !call_on_robot(call, vm, robot_sim_stop, NULL, error))
        return false;
    g_autofree char *marker = vm_path(vm, VM_PROVISIONED);
    unlink(marker);
    json_set_string(vm->record, "profile", profile);
    return vm_save(vm, error) && (!is_running || !robot_of(vm) || start_robot(call, vm, error));
}

static bool act(Call *call, const VmArgs *args, GError **error) {
    AUTO_CLOSE int lock = -1;
    g_autoptr(Vm) vm = vm_load_locked(&call->ctx, args->name, &lock, error);
    if (!vm || streq(args->action, "configure"))
        return vm && configure(call, vm, args->profile, error);
    if (!robot_of(vm) || !vm_pid(vm))
        return fail_with(error, ERR_INVALID_ARGUMENT, "%s %s", vm->selector,
                         robot_of(vm) ? "is stopped; device_connect starts it and its robot"
                                      : "has no robot; configure a profile");
    return streq(args->action, "restart") ? start_robot(call, vm, error)
                                          : call_on_robot(call, vm, robot_sim_reset, NULL, error);
}

json_t *simulator_robot(Call *call, const void *input, GError **error) {
    const VmArgs *args = input;
    g_autoptr(Vm) vm =
        streq(args->action, "status") || act(call, args, error) ? vm_load(args->name, error) : NULL;
    g_autoptr(json_t) listing = NULL;
    if (!vm ||
        (vm_pid(vm) && robot_of(vm) && !call_on_robot(call, vm, robot_sim_list, &listing, error)))
        return NULL;
    const char *status = robot_of(vm) ? "stopped" : "none";
    JSON_EACH (sim, json_object_get(listing, "simulators"))
        if (streq(json_get_string(sim, "kind"), robot_of(vm)))
            status = json_get_string(sim, "status");
    return result_object(json_pack("{ss ss ss ss}", "device", vm->selector, "state",
                                   vm_pid(vm) ? "running" : "stopped", "profile",
                                   json_get_string(vm->record, "profile"), "robot", status));
}
