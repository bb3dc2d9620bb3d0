#include "tools/vm.h"

#include "tools/params.h"

#define PARAM_NAME                                                                                 \
    PARAM(VmArgs, name, "1 to 32 of a-z, 0-9 and inner dashes.", .required = true,                 \
          .positional = true)
#define PARAM_PROFILE(...)                                                                         \
    PARAM(VmArgs, profile, "go2 and g1 add that simulated robot.",                                 \
          CHOICES("generic", "go2", "g1"), __VA_ARGS__)

const Tool tool_simulator_list = {
    .name = "simulator_list",
    .summary = "List this computer's virtual devices.",
    .group = "simulator",
    .command = "vm list",
    .effect = EFFECT_READ,
    .closed_world = true,
    TAKES(VmArgs, PARAM(VmArgs, max_results, "", .fallback = "100", .min = 1, .max = 1000),
          PARAM(VmArgs, max_bytes, "", .fallback = "16384", .min = 1024, .max = 1e5)),
};

const Tool tool_simulator_create = {
    .name = "simulator_create",
    .summary = "Create a virtual device: a stopped QEMU machine that device_connect boots. With "
               "no index configured, the first one takes minutes, to build its image. For a "
               "robot alone, use robot_sim_start.",
    .group = "simulator",
    .command = "vm create",
    .effect = EFFECT_WRITE,
    TAKES(VmArgs, PARAM_NAME, PARAM_PROFILE(.fallback = "generic"),
          PARAM(VmArgs, image, "A raw, zip, gzip, xz or zstd image from os_image: a path or URL."),
          PARAM(VmArgs, version, "Of the index's image. Default: the latest.", .max = 64),
          PARAM(VmArgs, nightly, ""),
          PARAM(VmArgs, architecture, "Default: this computer's.", CHOICES("amd64", "arm64")),
          PARAM(VmArgs, disk_gib, "", .fallback = "16", .min = 1, .max = 1024),
          PARAM(VmArgs, memory_mib, "", .fallback = "2048", .min = 512, .max = 262144),
          PARAM(VmArgs, cpus, "Default: this computer's, up to 4.", .min = 1, .max = 64)),
};

const Tool tool_simulator_start = {
    .name = "simulator_start",
    .summary = "Boot a virtual device, as any use of it does.",
    .command = "vm start",
    .effect = EFFECT_WRITE,
    .idempotent = true,
    TAKES(VmArgs, PARAM_NAME),
};

const Tool tool_simulator_stop = {
    .name = "simulator_stop",
    .summary = "Shut a virtual device down, and wait for that.",
    .group = "simulator",
    .command = "vm stop",
    .effect = EFFECT_DESTRUCTIVE,
    .idempotent = true,
    .closed_world = true,
    TAKES(VmArgs, PARAM_NAME, PARAM(VmArgs, force, "Cut its power instead."),
          PARAM(VmArgs, timeout_seconds, "", .fallback = "60", .min = 1, .max = 120)),
};

const Tool tool_simulator_delete = {
    .name = "simulator_delete",
    .summary = "Delete a stopped virtual device and its disk.",
    .group = "simulator",
    .command = "vm rm",
    .effect = EFFECT_DESTRUCTIVE,
    .closed_world = true,
    TAKES(VmArgs, PARAM_NAME),
};

const Tool tool_simulator_logs = {
    .name = "simulator_logs",
    .summary = "The end of a virtual device's console, since it was last started.",
    .group = "simulator",
    .command = "vm logs",
    .effect = EFFECT_READ,
    .closed_world = true,
    TAKES(VmArgs, PARAM_NAME, PARAM(VmArgs, cursor, "From a result: only what came after it."),
          PARAM_MAX_BYTES(VmArgs, "16384", 256)),
};

const Tool tool_simulator_robot = {
    .name = "simulator_robot",
    .summary = "Show, change, restart or reset a virtual device's robot profile.",
    .group = "simulator",
    VERBS({"vm robot status", "status", "name", "Show a virtual device's profile and its robot."},
          {"vm robot configure", "configure", "name profile", "Change its profile."},
          {"vm robot restart", "restart", "name",
           "Start its robot anew, from the device's programs."},
          {"vm robot reset", "reset", "name", "Put its robot back as it started, with no e-stop."}),
    .effect = EFFECT_DESTRUCTIVE,
    TAKES(VmArgs,
          PARAM(VmArgs, action, "", .required = true,
                CHOICES("status", "configure", "restart", "reset")),
          PARAM_NAME, PARAM_PROFILE(.required = true, .only = "configure")),
};
