#include "tools/os.h"

#define PARAM_DEVICE_TYPE(Args, ...)                                                               \
    PARAM(Args, device_type,                                                                       \
          "raspberry-pi-3, -4 or -5; jetson-orin-nano, -agx-orin or -agx-thor; pc-amd64, "         \
          "pc-arm64, vm-amd64, vm-arm64; unitree-g1; linux-desktop.",                              \
          .positional = true, .max = 64, __VA_ARGS__)
#define PARAM_STORAGE(Args) PARAM(Args, storage, "", CHOICES("sd", "nvme", "emmc"))
#define PARAM_ROOTFS_ONLY(Args)                                                                    \
    PARAM(Args, rootfs_only, "Jetson Orin: an image for its card or SSD, leaving its firmware.")

#define PARAMS_OF_PLAN(is_required)                                                                \
    PARAM_DEVICE_TYPE(PlanArgs, .required = (is_required)),                                        \
        PARAM(PlanArgs, carrier, "Jetson recovery needs developer-kit.", .max = 64),               \
        PARAM(PlanArgs, version, "Default: the latest.", .max = 64), PARAM_STORAGE(PlanArgs),      \
        PARAM(PlanArgs, drive, "An id from os_list_drives.", .max = 512),                          \
        PARAM_ROOTFS_ONLY(PlanArgs)

#define PARAM_JOB_ROOT PARAM(JobArgs, job_root, "A job's store_path, if it is another user's.")

const Tool tool_os_image = {
    .name = "os_image",
    .summary = "Put an OS image in a release index, fetch one, or choose the index. build makes "
               "Debian with the agent (pc-*, vm-*), or adds the agent to a vendor's image `file`. "
               "import takes `file` as it is.",
    .group = "setup",
    VERBS({"os build", "build", "device_type",
           "Make a Debian image with the agent and A/B slots, or add the agent to --file."},
          {"os import", "import", "device_type file",
           "Add a vendor's image, a Jetson BSP or an agent bundle to an index."},
          {"os download", "download", "device_type", "Fetch a board's image into the cache."},
          {"os index", "use_index", "index",
           "Choose the index to install from, or with `none` the local one; or show it."}),
    .effect = EFFECT_WRITE,
    TAKES(OsImageArgs,
          PARAM(OsImageArgs, action, "", .required = true,
                CHOICES("build", "import", "download", "use_index")),
          PARAM_DEVICE_TYPE(OsImageArgs, .required = true, .only = "build, import, download"),
          PARAM(OsImageArgs, file, "A raw, zip, gzip, xz or zstd image, or a BSP's archive.",
                .only = "build, import"),
          PARAM(OsImageArgs, version, "Default: the date and time; to download, the latest.",
                .max = 64),
          PARAM(OsImageArgs, nightly, ""),
          PARAM(OsImageArgs, index, "The folder to publish in; to use_index, a URL or a folder.",
                .max = 2048),
          PARAM_STORAGE(OsImageArgs), PARAM_ROOTFS_ONLY(OsImageArgs),
          PARAM(OsImageArgs, bmap, "The image's block map.", .only = "import"),
          PARAM(OsImageArgs, sample_rootfs, "The root file system for a BSP without one.",
                .only = "import"),
          PARAM(OsImageArgs, packages, "More Debian packages.", .only = "build", .max = 500),
          PARAM(OsImageArgs, overlay, "A folder of files to put on the root.", .only = "build"),
          PARAM(OsImageArgs, mirror, "A Debian mirror's URL.", .only = "build", .max = 2048),
          PARAM(OsImageArgs, slot_mib, "The size of each slot.", .only = "build",
                .fallback = "1024", .min = 256, .max = 65536)),
};

const Tool tool_os_install_plan = {
    .name = "os_install_plan",
    .summary = "Say how a board is set up: the artifact, what is erased, and the steps. It "
               "changes nothing.",
    .group = "setup",
    .command = "os install plan",
    .effect = EFFECT_READ,
    TAKES(PlanArgs, PARAMS_OF_PLAN(true)),
};

const Tool tool_os_list_drives = {
    .name = "os_list_drives",
    .summary = "List the cards and disks that an image could be written to.",
    .group = "setup",
    .command = "os list-drives",
    .effect = EFFECT_READ,
    .closed_world = true,
    TAKES(DrivesArgs, PARAM(DrivesArgs, all, "Also the system's own, which are never written.")),
};

const Tool tool_os_install_start = {
    .name = "os_install_start",
    .summary = "Begin an installation job. It writes nothing: show the user its instructions, "
               "then call os_install_resume.",
    .group = "setup",
    .command = "os install start",
    .effect = EFFECT_WRITE,
    TAKES(PlanArgs, PARAMS_OF_PLAN(true)),
};

const Tool tool_os_install_status = {
    .name = "os_install_status",
    .summary = "An installation job's state, progress and instructions.",
    .group = "setup",
    .command = "os install status",
    .effect = EFFECT_READ,
    .closed_world = true,
    TAKES(JobArgs, PARAM(JobArgs, job_id, "Default: list the jobs.", .positional = true, .max = 32),
          PARAM_JOB_ROOT),
};

const Tool tool_os_install_resume = {
    .name = "os_install_resume",
    .summary = "Take a job one step on: probe the target; then, once the user approves, erase and "
               "write it; then verify the booted device.",
    .group = "setup",
    .command = "os install resume",
    .effect = EFFECT_DESTRUCTIVE,
    .idempotent = true,
    TAKES(JobArgs,
          PARAM(JobArgs, job_id, "The id from os_install_start.", .required = true,
                .positional = true, .max = 32),
          PARAM(JobArgs, drive, "The drive to probe, if the job has none yet.", .max = 512),
          PARAM(JobArgs, target_id, "The probed target.fingerprint.", .max = 128),
          PARAM(JobArgs, confirm_erase, "The user approved this target and the erase scope."),
          PARAM(JobArgs, confirm_internal, "Also needed for a target that is not removable."),
          PARAM(JobArgs, address, "The booted device's host[:port].", .max = 512),
          PARAM(JobArgs, expected_public_key, "", .max = 128), PARAM_JOB_ROOT),
};

const Tool tool_os_install_verify = {
    .name = "os_install_verify",
    .summary = "Check a device's first boot: its agent, OS version, board and enrollment. It does "
               "not check apps.",
    .details = "The device's key is pinned if it is one that a job made, or expected_public_key.",
    .group = "setup",
    .command = "os install verify",
    .effect = EFFECT_READ,
    TAKES(VerifyArgs,
          PARAM(VerifyArgs, address, "host[:port]", .required = true, .positional = true),
          PARAM(VerifyArgs, expected_os_version, "", .max = 64),
          PARAM(VerifyArgs, expected_device_type, "", .max = 64),
          PARAM(VerifyArgs, expected_public_key, "", .max = 128),
          PARAM(VerifyArgs, require_enrollment, ""),
          PARAM(VerifyArgs, timeout_seconds, "", .fallback = "15", .min = 1, .max = 60)),
};

const Tool tool_os_install = {
    .name = "os_install",
    .summary = "Install an OS from a terminal: run a job up to the first boot, asking before it "
               "erases.",
    .details = "The WiFi password is asked for, or read from stdin. Without a terminal, it stops "
               "at the probed target and prints the command that goes on.",
    .command = "os install",
    .effect = EFFECT_DESTRUCTIVE,
    .grant = true,
    TAKES(PlanArgs, PARAMS_OF_PLAN(false),
          PARAM(PlanArgs, wifi_ssid, "A network to join at the first boot.", .max = 32),
          PARAM(PlanArgs, device_name, "Its host name, and its name in a hub.", .max = 63),
          PARAM(PlanArgs, pre_enroll, "Enroll it in your hub at the first boot, within 7 days."),
          PARAM(PlanArgs, job_id, "Go on with this job.", .max = 32),
          PARAM(PlanArgs, target_id, "Erase the target with this fingerprint, without asking.",
                .max = 128),
          PARAM(PlanArgs, confirm_internal, "With target_id, for one that is not removable.")),
};

const Tool tool_device_install = {
    .name = "device_install",
    .summary = "Put the agent on a machine that runs Linux, over SSH, and pair with it.",
    .details = "The machine needs systemd, tar and gzip, and the user must be root or have sudo.",
    .command = "device install",
    .effect = EFFECT_WRITE,
    .grant = true,
    TAKES(DeviceInstallArgs,
          PARAM(DeviceInstallArgs, target, "[USER@]HOST, as ssh takes it.", .required = true,
                .positional = true, .max = 300),
          PARAM(DeviceInstallArgs, ssh_port, "", .min = 1, .max = 65535),
          PARAM(DeviceInstallArgs, agent_only, "Leave out reins-robot and the simulators."),
          PARAM(DeviceInstallArgs, bundle, "Default: the one that came with this CLI.")),
};

const Tool tool_os_job_create = {
    .name = "os_job_create",
    .hidden = true,
    .effect = EFFECT_WRITE,
    TAKES(PlanArgs, PARAMS_OF_PLAN(true), PARAM(PlanArgs, seed, "", .required = true),
          PARAM(PlanArgs, public_key, "", .required = true)),
};

const Tool tool_os_job_conclude = {
    .name = "os_job_conclude",
    .hidden = true,
    .effect = EFFECT_WRITE,
    TAKES(JobArgs, PARAM(JobArgs, job_id, "", .required = true), PARAM_JOB_ROOT,
          PARAM(JobArgs, verification, "", .required = true)),
};

const Tool tool_os_fetch = {
    .name = "os_fetch",
    .hidden = true,
    .effect = EFFECT_WRITE,
    TAKES(FetchArgs, PARAM(FetchArgs, url, ""), PARAM(FetchArgs, device_type, ""),
          PARAM(FetchArgs, prefix, ""), PARAM(FetchArgs, version, ""), PARAM(FetchArgs, unless, ""),
          PARAM(FetchArgs, nightly, "")),
};

const Tool tool_os_make_disk = {
    .name = "os_make_disk",
    .hidden = true,
    .effect = EFFECT_WRITE,
    TAKES(DiskArgs, PARAM(DiskArgs, path, "", .required = true), PARAM(DiskArgs, image, ""),
          PARAM(DiskArgs, version, ""), PARAM(DiskArgs, device_type, "", .required = true),
          PARAM(DiskArgs, disk_gib, "", .required = true), PARAM(DiskArgs, nightly, ""),
          PARAM(DiskArgs, seed, "", .required = true)),
};
