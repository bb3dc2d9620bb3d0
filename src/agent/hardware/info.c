#include <mntent.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/sysinfo.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>
#include <time.h>

#include "agent/hardware/hardware.h"
#include "agent/update/release.h"
#include "base/boot.h"
#include "base/paths.h"
#include "base/sysfs.h"
#include "base/text.h"
#include "base/util.h"
#include "mcp/result.h"
#include "mcp/server.h"

#define MAX_PARTITIONS 32

static void add_usage(json_t *object, const char *path, const char *used_key,
                      const char *total_key) {
    struct statvfs disk;
    if (statvfs(path, &disk) < 0)
        return;
    json_object_set_new(object, used_key,
                        json_integer((disk.f_blocks - disk.f_bfree) * disk.f_frsize));
    json_object_set_new(object, total_key, json_integer(disk.f_blocks * disk.f_frsize));
}

/* Each mounted block device, at its first mount point. */
static json_t *partitions(void) {
    json_t *rows = json_array();
    g_autoptr(json_t) seen = json_object();
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    struct mntent mount;
    char text[4 * KIB];
    while (mounts && json_array_size(rows) < MAX_PARTITIONS &&
           getmntent_r(mounts, &mount, text, sizeof text)) {
        if (!g_str_has_prefix(mount.mnt_fsname, "/dev/") || json_object_get(seen, mount.mnt_fsname))
            continue;
        json_object_set_new(seen, mount.mnt_fsname, json_true());
        json_t *row = json_object();
        json_set_string(row, "device_path", mount.mnt_fsname);
        json_set_string(row, "mount_point", mount.mnt_dir);
        json_set_string(row, "filesystem", mount.mnt_type);
        add_usage(row, mount.mnt_dir, "used_bytes", "total_bytes");
        json_array_append_new(rows, row);
    }
    if (mounts)
        endmntent(mounts);
    return rows;
}

static const char *storage_medium(const char *path) {
    static const struct {
        const char *sign, *medium;
    } signs[] = {{"/usb", "usb"}, {"/nvme", "nvme"}, {"/ata", "sata"}, {"/virtio", "virtual"}};
    struct stat status;
    if (stat(path, &status) < 0)
        return "unknown";
    g_autofree char *folder =
        g_strdup_printf("/sys/dev/block/%u:%u", major(status.st_dev), minor(status.st_dev));
    g_autofree char *place = g_file_read_link(folder, NULL);
    g_autofree char *card = sysfs_text(folder, "../device/type");
    if (streq(card, "SD") || streq(card, "MMC"))
        return streq(card, "SD") ? "sd" : "emmc";
    for (size_t i = 0; place && i < G_N_ELEMENTS(signs); i++)
        if (strstr(place, signs[i].sign))
            return signs[i].medium;
    return "unknown";
}

/* A board that reins has no name for is its model, as a slug. */
static char *device_type(void) {
    char *known = release_device_type();
    g_autofree char *model = sysfs_text("/proc/device-tree", "model");
    if (known || !model)
        return known ? known : g_strdup("generic");
    return g_strcanon(g_ascii_strdown(model, -1), G_CSET_a_2_z G_CSET_DIGITS, '-');
}

static const char *gpu_vendor(void) {
    static const struct {
        gint64 pci_id;
        const char *name;
    } vendors[] = {{0x10de, "nvidia"}, {0x1002, "amd"}, {0x8086, "intel"}};
    if (g_file_test("/dev/nvidiactl", G_FILE_TEST_EXISTS) ||
        g_file_test("/etc/nv_tegra_release", G_FILE_TEST_EXISTS))
        return "nvidia";
    g_auto(GStrv) nodes = sysfs_glob("/sys/class/drm/renderD*");
    for (size_t i = 0; i < G_N_ELEMENTS(vendors); i++)
        for (char **node = nodes; *node; node++)
            if (sysfs_number(*node, "device/vendor") == vendors[i].pci_id)
                return vendors[i].name;
    return *nodes ? "other" : NULL;
}

static void add_gpu(json_t *info) {
    const char *vendor = gpu_vendor();
    g_autoptr(json_t) cuda = json_read_file("/usr/local/cuda/version.json", NULL);
    json_object_set_new(info, "has_gpu", json_boolean(vendor));
    json_set_string(info, "gpu_vendor", vendor);
    json_set_string(info, "cuda_version",
                    json_get_string(json_object_get(cuda, "cuda"), "version"));
}

static json_t *describe_battery(const char *folder) {
    json_t *battery = json_object();
    g_autofree char *status = sysfs_text(folder, "status");
    g_autofree char *state = g_ascii_strdown(status ? status : "unknown", -1);
    gint64 percent = sysfs_number(folder, "capacity");
    gint64 energy = sysfs_number(folder, "energy_now");
    gint64 power = sysfs_number(folder, "power_now");
    if (percent >= 0)
        json_object_set_new(battery, "percent", json_integer(percent));
    json_set_string(battery, "state", state);
    if (streq(state, "discharging") && energy >= 0 && power > 0)
        json_object_set_new(battery, "seconds_remaining", json_integer(energy * 3600 / power));
    return battery;
}

static json_t *battery(void) {
    g_autoptr(json_t) rows = capabilities_of("battery");
    const char *folder = json_get_string(json_array_get(rows, 0), "device_path");
    return folder ? describe_battery(folder) : NULL;
}

/* Only the zones: a sensor on a disk or a bus can take long to read, or wake what sleeps. */
static json_t *hottest(void) {
    g_auto(GStrv) zones = sysfs_glob("/sys/class/thermal/thermal_zone*");
    gint64 millidegrees = -1;
    for (char **zone = zones; *zone; zone++) {
        gint64 reading = sysfs_number(*zone, "temp");
        millidegrees = MAX(millidegrees, reading);
    }
    return millidegrees < 0 ? NULL : json_real((double)millidegrees / 1000);
}

static void add_machine(json_t *info) {
    struct sysinfo machine = {0};
    sysinfo(&machine);
    g_autofree char *board = board_model();
    g_autofree char *now = text_time(time(NULL));
    json_set_string(info, "board", board);
    json_object_update_new(
        info, json_pack("{sI sI so* ss sI ss*}", "cpus", (json_int_t)g_get_num_processors(),
                        "memory_bytes", (json_int_t)machine.totalram * machine.mem_unit,
                        "temperature_celsius", hottest(), "time", now, "uptime_seconds",
                        (json_int_t)machine.uptime, "boot_id", boot_id()));
}

static json_t *accelerators(void) {
    g_autoptr(json_t) rows = capabilities_of("npu");
    json_t *names = json_array();
    JSON_EACH (row, rows)
        json_array_append(names, json_object_get(row, "description"));
    return names;
}

/* The groups of the tools that this agent runs. */
static json_t *featureset(const McpServer *server) {
    g_autoptr(json_t) seen = json_object();
    json_t *groups = json_array();
    for (const Binding *binding = server->tools; binding->tool; binding++) {
        const char *group = binding->tool->group;
        if (group && !json_object_get(seen, group) &&
            json_object_set(seen, group, json_true()) == 0)
            json_array_append_new(groups, json_string(group));
    }
    return groups;
}

json_t *device_info(Call *call, G_GNUC_UNUSED const void *input, G_GNUC_UNUSED GError **error) {
    struct utsname kernel;
    uname(&kernel);
    g_autofree char *os = g_get_os_info(G_OS_INFO_KEY_ID);
    g_autofree char *os_version = release_os_version();
    g_autofree char *type = device_type();
    g_autofree char *data = path_of(PATH_DATA, NULL);
    json_t *info = json_object();
    json_set_string(info, "name", kernel.nodename);
    json_set_string(info, "version", REINS_VERSION);
    json_set_string(info, "os", os ? os : "linux");
    json_set_string(info, "os_version", os_version);
    json_set_string(info, "kernel", kernel.release);
    json_set_string(info, "cpu_architecture",
                    streq(kernel.machine, "x86_64")    ? "amd64"
                    : streq(kernel.machine, "aarch64") ? "arm64"
                                                       : kernel.machine);
    json_object_set_new(info, "featureset", featureset(call->session->server));
    json_set_string(info, "device_type", type);
    add_machine(info);
    json_set_string(info, "storage_medium", storage_medium(data));
    add_usage(info, data, "disk_used_bytes", "disk_total_bytes");
    json_object_set_new(info, "partitions", partitions());
    add_gpu(info);
    jetson_describe(info);
    json_object_set_new(info, "accelerators", accelerators());
    json_object_set_new(info, "battery", battery());
    return result_object(info);
}
