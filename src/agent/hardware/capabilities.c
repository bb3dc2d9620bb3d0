#include <string.h>

#include "agent/hardware/hardware.h"
#include "base/process.h"
#include "base/sysfs.h"
#include "base/util.h"
#include "mcp/result.h"
#include "tools/device.h"

#define ARPHRD_CAN 280
#define SECTOR_BYTES 512

/* One kind of hardware: the sysfs folders or the nodes that stand for it, and the files in each
 * folder that name it and describe it. */
typedef struct {
    const char *category, *entitlement, *pattern, *title;
    const char *name_file;
    const char *const *property_files;
    /* Optional. Adds to the row, and says whether the folder is hardware of this kind at all. */
    bool (*examine)(const char *folder, json_t *row);
} Kind;

static bool has(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static void set_property(json_t *row, const char *key, json_t *value) {
    json_object_set_new(json_object_get(row, "properties"), key, value);
}

/* What the entitlement takes in wendy.json, beside its type. */
static void set_option(json_t *row, const char *key, const char *value) {
    json_object_set_new(row, "entitlement_options", json_pack("{ss}", key, value));
}

static bool is_a_node(const char *folder, G_GNUC_UNUSED json_t *row) {
    return has(folder, "dev");
}

static bool is_asked_for_by_name(const char *folder, json_t *row) {
    set_option(row, "device", strrchr(folder, '/') + 1);
    return true;
}

/* The kernel makes several ttyS whether or not there is a UART behind them. */
static bool is_a_port(const char *folder, json_t *row) {
    return sysfs_number(folder, "type") != 0 && is_asked_for_by_name(folder, row);
}

static bool is_can(const char *folder, json_t *row) {
    set_option(row, "mode", "host");
    return sysfs_number(folder, "type") == ARPHRD_CAN;
}

static bool is_a_network(const char *folder, json_t *row) {
    set_property(row, "wireless", json_boolean(has(folder, "phy80211")));
    return !is_can(folder, row) && has(folder, "device");
}

static bool is_a_disk(const char *folder, json_t *row) {
    set_property(row, "bytes", json_integer(sysfs_number(folder, "size") * SECTOR_BYTES));
    return has(folder, "device");
}

static bool read_temperature(const char *folder, const char *name, json_t *row) {
    g_autofree char *millidegrees = sysfs_text(folder, name);
    if (millidegrees)
        set_property(row, "celsius", json_real(g_ascii_strtod(millidegrees, NULL) / 1000));
    return millidegrees != NULL;
}

static bool is_a_zone(const char *folder, json_t *row) {
    return read_temperature(folder, "temp", row);
}

/* A zone may be a sensor as well, and is listed once. */
static bool is_a_sensor(const char *folder, json_t *row) {
    return !has(folder, "device/temp") && read_temperature(folder, "temp1_input", row);
}

/* A mouse's battery has the scope "Device"; the machine's own has none, or "System". */
static bool is_a_battery(const char *folder, G_GNUC_UNUSED json_t *row) {
    g_autofree char *type = sysfs_text(folder, "type");
    g_autofree char *scope = sysfs_text(folder, "scope");
    return streq(type, "Battery") && !streq(scope, "Device");
}

static bool is_the_board(G_GNUC_UNUSED const char *folder, json_t *row) {
    g_autofree char *model = board_model();
    json_set_string(row, "description", model);
    set_property(row, "cpus", json_integer(sysconf(_SC_NPROCESSORS_ONLN)));
    set_property(row, "memory_bytes",
                 json_integer(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)));
    return true;
}

#define PCI_IDS ARGV("device/vendor", "device/device")
#define LINK_FACTS ARGV("address", "operstate", "mtu")

/* "none" is for what every app can read in /sys. */
static const Kind kinds[] = {
    {"camera", "camera", "/sys/class/video4linux/video*", "V4L2 device", "name", ARGV("index"),
     NULL},
    {"gpu", "gpu", "/sys/class/drm/renderD*", "GPU", NULL, PCI_IDS, NULL},
    {"gpu", "gpu", "/dev/{nvidia[0-9]*,nvhost-gpu,nvgpu/igpu*}", "NVIDIA GPU", NULL, NULL, NULL},
    {"gpu", "gpu", "/dev/kfd", "AMD compute", NULL, NULL, NULL},
    {"npu", "npu", "/dev/accel/*", "Accelerator", NULL, NULL, NULL},
    {"npu", "npu", "/dev/hailo*", "Hailo accelerator", NULL, NULL, NULL},
    {"npu", "npu", "/dev/apex_*", "Coral Edge TPU", NULL, NULL, NULL},
    {"npu", "npu", "/dev/{rknpu,galcore,fastrpc-*}", "NPU of the SoC", NULL, NULL, NULL},
    {"display", "display", "/sys/class/drm/card*", "Display controller", NULL, PCI_IDS, is_a_node},
    {"audio", "audio", "/sys/class/sound/pcmC*", "ALSA stream", "device/id", ARGV("pcm_class"),
     NULL},
    {"usb", "usb", "/sys/bus/usb/devices/*", "USB device", "product",
     ARGV("manufacturer", "idVendor", "idProduct", "speed"), is_a_node},
    {"serial", "serial", "/sys/class/tty/tty{ACM,USB,AMA,THS,S}[0-9]*", "Serial port",
     "device/interface", ARGV("dev"), is_a_port},
    {"i2c", "i2c", "/sys/class/i2c-dev/*", "I2C bus", "name", ARGV("dev"), is_asked_for_by_name},
    {"spi", "spi", "/sys/class/spidev/*", "SPI device", NULL, ARGV("dev"), NULL},
    {"gpio", "gpio", "/sys/bus/gpio/devices/gpiochip*", "GPIO chip", NULL, ARGV("dev"), NULL},
    {"can", "network", "/sys/class/net/*", "CAN interface", NULL, ARGV("operstate", "mtu"), is_can},
    {"input", "input", "/sys/class/input/event*", "Input device", "device/name", ARGV("dev"), NULL},
    {"bluetooth", "bluetooth", "/sys/class/bluetooth/hci?", "Bluetooth adapter", NULL, NULL, NULL},
    {"network", "network", "/sys/class/net/*", "Network interface", NULL, LINK_FACTS, is_a_network},
    {"storage", "persist", "/sys/block/*", "Disk", "device/model", ARGV("removable", "ro"),
     is_a_disk},
    {"temperature", "none", "/sys/class/thermal/thermal_zone*", "Zone", "type", NULL, is_a_zone},
    {"temperature", "none", "/sys/class/hwmon/hwmon*", "Sensor", "name", NULL, is_a_sensor},
    {"battery", "none", "/sys/class/power_supply/*", "Battery", "model_name",
     ARGV("capacity", "status"), is_a_battery},
    {"board", "none", "/sys/devices/system/cpu", "Computer", NULL, NULL, is_the_board},
};

char *board_model(void) {
    char *model = sysfs_text("/sys/firmware/devicetree/base", "model");
    return model ? model : sysfs_text("/sys/class/dmi/id", "product_name");
}

/* The node in /dev, or the sysfs folder for hardware that has none. */
static char *device_path(const char *folder) {
    g_autofree char *events = sysfs_text(folder, "uevent");
    g_auto(GStrv) lines = g_strsplit(events ? events : "", "\n", -1);
    const char *node = g_environ_getenv(lines, "DEVNAME");
    return node ? g_build_filename("/dev", node, NULL) : g_strdup(folder);
}

static json_t *describe(const Kind *kind, const char *folder) {
    json_t *properties = json_object();
    for (const char *const *file = kind->property_files; file && *file; file++) {
        g_autofree char *key = g_path_get_basename(*file);
        g_autofree char *value = sysfs_text(folder, *file);
        json_set_string(properties, key, value);
    }
    g_autofree char *link = g_build_filename(folder, "device/driver", NULL);
    g_autofree char *driver = g_file_read_link(link, NULL);
    g_autofree char *driver_name = driver ? g_path_get_basename(driver) : NULL;
    json_set_string(properties, "driver", driver_name);
    g_autofree char *path = device_path(folder);
    g_autofree char *name = kind->name_file ? sysfs_text(folder, kind->name_file) : NULL;
    return json_pack("{ss so so ss so}", "category", kind->category, "device_path",
                     json_text(path, -1), "description", json_text(name ? name : kind->title, -1),
                     "entitlement", kind->entitlement, "properties", properties);
}

json_t *capabilities_of(const char *category) {
    json_t *rows = json_array();
    for (const Kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
        if (category && !streq(category, kind->category))
            continue;
        g_auto(GStrv) folders = sysfs_glob(kind->pattern);
        for (char **folder = folders; *folder; folder++) {
            g_autoptr(json_t) row = describe(kind, *folder);
            if (!kind->examine || kind->examine(*folder, row))
                json_array_append(rows, row);
        }
    }
    return rows;
}

static bool check_category(const char *category, GError **error) {
    g_autoptr(GString) all = g_string_new(kinds->category);
    for (const Kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
        if (streq(category, kind->category))
            return true;
        if (kind > kinds && !streq(kind->category, kind[-1].category))
            g_string_append_printf(all, ", %s", kind->category);
    }
    return fail_with(error, ERR_INVALID_ARGUMENT, "category cannot be \"%.60s\"; choose from %s",
                     category, all->str);
}

json_t *hardware_capabilities(Call *call, const void *input, GError **error) {
    const HardwareArgs *args = input;
    g_autofree char *category =
        args->category && *args->category ? g_ascii_strdown(args->category, -1) : NULL;
    if (category && !check_category(category, error))
        return NULL;
    return result_rows(call, json_pack("{so}", "capabilities", capabilities_of(category)),
                       "capabilities", args->max_bytes);
}
