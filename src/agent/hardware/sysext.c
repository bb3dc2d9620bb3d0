#include "agent/hardware/sysext.h"

#include <fcntl.h>
#include <fts.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/process.h"
#include "base/sysfs.h"
#include "base/util.h"
#include "tools/data.h"

#define EXTENSIONS "/run/extensions"
#define RELEASES "/usr/lib/extension-release.d"
#define RELEASE_PREFIX "extension-release."
#define MODULES "/usr/lib/modules"
#define MAX_MODULES 256

/* A missing program is ERR_UNSUPPORTED, and then `package` is named. */
static char *run(const Context *ctx, const char *package, const char *const *argv, GError **error) {
    g_autoptr(GError) failure = NULL;
    char *output = process_capture(ctx, argv, &failure);
    if (failure && error_code(failure) == ERR_UNSUPPORTED)
        return fail_null(error, ERR_UNSUPPORTED, "driver add-ons need %s; install %s", argv[0],
                         package);
    if (failure)
        g_propagate_error(error, g_steal_pointer(&failure));
    return output;
}

static bool succeeds(const Context *ctx, const char *package, const char *const *argv,
                     GError **error) {
    g_autofree char *output = run(ctx, package, argv, error);
    return output != NULL;
}

/* The kernel spells a module's dashes as underscores. */
static char *module_name(const char *text) {
    return g_strdelimit(g_strndup(text, strcspn(text, ".")), "-", '_');
}

static json_t *find_modules(const char *root, const char *kernel) {
    json_t *modules = json_object();
    g_autofree char *top = g_build_filename(root, MODULES, kernel, NULL);
    FTS *walk = fts_open((char *[]){top, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        g_autofree char *name = module_name(entry->fts_name);
        if (entry->fts_info == FTS_F && g_regex_match_simple("^\\w[\\w-]*\\.ko(\\.(xz|zst|gz))?\\z",
                                                             entry->fts_name, G_REGEX_RAW, 0))
            json_set_string(modules, name, entry->fts_path + strlen(root));
    }
    if (walk)
        fts_close(walk);
    return modules;
}

/* The name of the one entry that a folder of the image should have. A link could lead out of it. */
static char *only_entry(const char *root, const char *folder) {
    g_autofree char *path = g_build_filename(root, folder, NULL);
    g_autofree char *real = realpath(path, NULL);
    g_auto(GStrv) names = dir_list(path);
    return streq(real, path) && g_strv_length(names) == 1 ? g_utf8_make_valid(names[0], -1) : NULL;
}

static json_t *describe_tree(const char *root, GError **error) {
    g_autofree char *release = only_entry(root, RELEASES);
    g_autofree char *kernel = only_entry(root, MODULES);
    if (!release || !g_str_has_prefix(release, RELEASE_PREFIX) ||
        !data_check_name(release + strlen(RELEASE_PREFIX), NULL))
        return fail_null(error, ERR_INVALID_ARGUMENT,
                         "the image must have one file " RELEASES "/" RELEASE_PREFIX
                         "NAME, with a NAME of letters, digits and . _ -");
    g_autoptr(json_t) modules = kernel ? find_modules(root, kernel) : NULL;
    if (json_object_size(modules) < 1 || json_object_size(modules) > MAX_MODULES)
        return fail_null(error, ERR_INVALID_ARGUMENT,
                         "the image must have 1 to %d modules, all in one folder " MODULES
                         "/KERNEL",
                         MAX_MODULES);
    return json_pack("{ss ss sO}", "name", release + strlen(RELEASE_PREFIX), "kernel", kernel,
                     "modules", modules);
}

json_t *sysext_describe(const Context *ctx, const char *image, GError **error) {
    char root[] = "/run/reins-driver-XXXXXX";
    if (!g_mkdtemp(root)) {
        error_set_errno(error, "driver add-ons need an agent that runs as root");
        return NULL;
    }
    bool mounted =
        succeeds(ctx, "mount", ARGV("mount", "-o", "ro,loop,nosuid,nodev,noexec", image, root),
                 error) ||
        fail_prefix(error,
                    "cannot mount the image, which must be a bare squashfs, erofs or ext4: ");
    json_t *addon = mounted ? describe_tree(root, error) : NULL;
    umount2(root, MNT_DETACH);
    rmdir(root);
    return addon;
}

bool sysext_is_merged(const json_t *addon) {
    g_autofree char *release =
        g_strconcat(RELEASES "/" RELEASE_PREFIX, json_get_string(addon, "name"), NULL);
    return g_file_test(release, G_FILE_TEST_EXISTS);
}

bool sysext_merge(const Context *ctx, const json_t *addon, const char *image, GError **error) {
    g_autofree char *link =
        g_strconcat(EXTENSIONS "/", json_get_string(addon, "name"), ".raw", NULL);
    unlink(link);
    if (image && (g_mkdir_with_parents(EXTENSIONS, 0755) < 0 || symlink(image, link) < 0))
        return fail_errno(error, "cannot make %s", link);
    if (!succeeds(ctx, "systemd 248 or later", ARGV("systemd-sysext", "refresh"), error))
        return false;
    g_autofree char *os = g_get_os_info(G_OS_INFO_KEY_ID);
    g_autofree char *version = g_get_os_info(G_OS_INFO_KEY_VERSION_ID);
    return !image || sysext_is_merged(addon) ||
           fail_with(error, ERR_INVALID_ARGUMENT,
                     "the image is for another OS; its extension-release file needs ID=%s and "
                     "VERSION_ID=%s",
                     os ? os : "_any", version ? version : "");
}

static bool is_loaded(const char *module) {
    g_autofree char *folder = g_build_filename("/sys/module", module, NULL);
    g_autofree char *state = sysfs_text(folder, "initstate");
    return state != NULL;
}

/* modprobe knows only the OS's own modules: its index is in /usr, which is now read-only. */
static bool load(const Context *ctx, const json_t *modules, const char *name, json_t *begun,
                 GError **error) {
    const char *path = json_get_string(modules, name);
    if (is_loaded(name) || json_object_get(begun, name))
        return true;
    if (!path)
        return succeeds(ctx, "kmod", ARGV("modprobe", "--", name), error);
    json_object_set_new(begun, name, json_true());
    g_autofree char *list = run(ctx, "kmod", ARGV("modinfo", "-F", "depends", path), error);
    g_auto(GStrv) needs = list ? g_strsplit(g_strstrip(list), ",", -1) : NULL;
    for (char **need = needs; need && *need; need++) {
        g_autofree char *needed = module_name(*need);
        if (!load(ctx, modules, needed, begun, error))
            return false;
    }
    return needs && (succeeds(ctx, "kmod", ARGV("insmod", path), error) ||
                     fail_prefix(error, "the kernel refuses %s; device_os_logs says why: ", name));
}

bool sysext_load(const Context *ctx, const json_t *addon, GError **error) {
    g_autoptr(json_t) begun = json_object();
    json_t *modules = json_object_get(addon, "modules"), *path;
    const char *name;
    json_object_foreach (modules, name, path)
        if (!load(ctx, modules, name, begun, error))
            return false;
    return true;
}

/* Each pass frees the modules that those of the last one were using. */
bool sysext_unload(const json_t *addon, GError **error) {
    const char *name, *stuck = NULL;
    for (bool advanced = true; advanced;) {
        advanced = false;
        stuck = NULL;
        json_t *path;
        json_object_foreach (json_object_get(addon, "modules"), name, path) {
            if (is_loaded(name) && syscall(SYS_delete_module, name, O_NONBLOCK) == 0)
                advanced = true;
            else if (is_loaded(name))
                stuck = name;
        }
    }
    return !stuck || fail_with(error, ERR_DENIED,
                               "the module %s is in use; stop what uses its hardware first", stuck);
}

bool sysext_is_loaded(const json_t *addon) {
    const char *name;
    json_t *path;
    json_object_foreach (json_object_get(addon, "modules"), name, path)
        if (!is_loaded(name))
            return false;
    return true;
}
