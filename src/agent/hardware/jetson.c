/* What is particular to NVIDIA's Jetson boards. */
#include <string.h>

#include "agent/hardware/hardware.h"
#include "base/file.h"
#include "base/sysfs.h"
#include "base/util.h"

/* The releases of Jetson Linux that each JetPack came with. */
static const char *const jetpacks[][2] = {
    {"35.1.0", "5.0.2"}, {"35.2.1", "5.1"},   {"35.3.1", "5.1.1"}, {"35.4.1", "5.1.2"},
    {"35.5.0", "5.1.3"}, {"35.6.0", "5.1.4"}, {"35.6.2", "5.1.5"}, {"36.3.0", "6.0"},
    {"36.4.0", "6.1"},   {"36.4.3", "6.2"},   {"36.4.4", "6.2.1"}, {"38.2.0", "7.0"},
};
static const char *const generations[][2] = {
    {"32", "4"}, {"34", "5"}, {"35", "5"}, {"36", "6"}, {"38", "7"}};
static const char *const chips[][2] = {
    {"nvidia,tegra210", "sm_53"}, {"nvidia,tegra186", "sm_62"},  {"nvidia,tegra194", "sm_72"},
    {"nvidia,tegra234", "sm_87"}, {"nvidia,tegra264", "sm_110"},
};

#define SET_FROM(info, field, table, key) set_from(info, field, table, G_N_ELEMENTS(table), key)

static void set_from(json_t *info, const char *field, const char *const table[][2], size_t count,
                     const char *key) {
    for (size_t i = 0; i < count; i++)
        if (streq(table[i][0], key))
            json_set_string(info, field, table[i][1]);
}

void jetson_describe(json_t *info) {
    g_autoptr(GString) names = file_read("/sys/firmware/devicetree/base/compatible", 4 * KIB, NULL);
    for (size_t at = 0; names && at < names->len; at += strlen(names->str + at) + 1)
        SET_FROM(info, "gpu_arch", chips, names->str + at);

    g_autofree char *release = sysfs_text("/etc", "nv_tegra_release");
    g_auto(GStrv) parts = g_regex_split_simple("^# R(\\d+) .*?REVISION: ([\\d.]+)",
                                               release ? release : "", G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 3)
        return;
    g_autofree char *version = g_strconcat(parts[1], ".", parts[2], NULL);
    json_set_string(info, "l4t_version", version);
    SET_FROM(info, "jetpack_version", jetpacks, version);
    SET_FROM(info, "jetpack_major", generations, parts[1]);
}
