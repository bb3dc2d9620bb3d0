#include "os/job/drives.h"

#include <glob.h>
#include <linux/fs.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/boot.h"
#include "base/file.h"
#include "base/process.h"
#include "base/sysfs.h"
#include "base/util.h"
#include "mcp/result.h"
#include "os/image/survey.h"
#include "os/tools.h"
#include "tools/os.h"

#define COLUMNS                                                                                    \
    "PATH,KNAME,MAJ:MIN,TYPE,SIZE,RM,HOTPLUG,RO,LOG-SEC,VENDOR,MODEL,SERIAL,WWN,MOUNTPOINTS"
#define SYSTEM_PLACES                                                                              \
    "/", "/boot", "/boot/efi", "/boot/firmware", "/efi", "/usr", "/var", "/home", "[SWAP]"
#define MAX_LIST_BYTES 100000

static char *attribute(const json_t *disk, const char *name) {
    g_autofree char *folder = g_build_filename("/sys/block", json_get_string(disk, "kname"), NULL);
    g_autofree char *text = sysfs_text(folder, name);
    return text ? g_utf8_make_valid(text, -1) : NULL;
}

/* Notes what the disk holds, through partitions, encryption, LVM and RAID. */
static void note_uses(const json_t *node, json_t *drive) {
    JSON_EACH (place, json_object_get(node, "mountpoints")) {
        if (!json_is_string(place))
            continue;
        json_object_set_new(drive, "in_use",
                            json_sprintf("mounted at %s", json_string_value(place)));
        if (g_strv_contains(ARGV(SYSTEM_PLACES), json_string_value(place)))
            json_object_set_new(drive, "system", json_true());
    }
    JSON_EACH (child, json_object_get(node, "children")) {
        if (!streq(json_get_string(child, "type"), "part"))
            json_object_set_new(drive, "in_use",
                                json_sprintf("part of %s", json_get_string(child, "path")));
        note_uses(child, drive);
    }
}

static const char *text_of(const json_t *disk, const char *key) {
    const char *text = json_get_string(disk, key);
    return text ? text : "";
}

/* The kernel gives each insertion a new sequence number, which tells two cards apart even in a
 * reader that shows nothing of them but their size. */
static json_t *describe(const json_t *disk) {
    g_autofree char *file = attribute(disk, "loop/backing_file");
    g_autofree char *sequence = attribute(disk, "diskseq");
    g_autofree char *card = attribute(disk, "device/type");
    g_autofree char *vendor = g_strstrip(g_strdup(text_of(disk, "vendor")));
    g_autofree char *name = g_strstrip(g_strjoin(" ", vendor, text_of(disk, "model"), file, NULL));
    /* An eMMC, though soldered on, is on a bus that counts as hot-pluggable. */
    bool removable = !file && !streq(card, "MMC") &&
                     (json_get_bool(disk, "rm") || json_get_bool(disk, "hotplug"));
    json_t *drive =
        json_pack("{sO ss sO sb s{sO sO* sO* ss* ss}}", "id", json_object_get(disk, "path"), "name",
                  *name ? name : text_of(disk, "kname"), "capacity_bytes",
                  json_object_get(disk, "size"), "removable", removable, "identity", "number",
                  json_object_get(disk, "maj:min"), "serial", json_object_get(disk, "serial"),
                  "wwn", json_object_get(disk, "wwn"), "insertion", sequence, "boot", boot_id());
    note_uses(disk, drive);
    if (json_get_bool(disk, "ro"))
        json_set_string(drive, "unfit", "is write-protected");
    else if (json_get_int(disk, "log-sec") != SECTOR_BYTES)
        json_set_string(drive, "unfit", "has sectors of another size than an image's 512 bytes");
    return drive;
}

static json_t *list_all(const Context *ctx, GError **error) {
    g_autofree char *text = process_capture(
        ctx, ARGV("lsblk", "--json", "--bytes", "--tree", "--output", COLUMNS), error);
    g_autoptr(json_t) listing = text ? json_parse(text, strlen(text), error) : NULL;
    json_t *drives = listing ? json_array() : NULL;
    JSON_EACH (disk, json_object_get(listing, "blockdevices"))
        if (g_strv_contains(ARGV("disk", "loop"), text_of(disk, "type")) &&
            json_get_int(disk, "size") &&
            !g_regex_match_simple("^zram|^mmcblk.*boot", text_of(disk, "kname"), 0, 0))
            json_array_append_new(drives, describe(disk));
    return drives;
}

json_t *os_list_drives(Call *call, const void *input, GError **error) {
    const DrivesArgs *args = input;
    g_autoptr(json_t) drives = list_all(&call->ctx, error);
    g_autoptr(json_t) shown = json_array();
    JSON_EACH (drive, drives)
        if (json_object_del(drive, "identity") == 0 &&
            (args->all || !json_get_bool(drive, "system")))
            json_array_append(shown, drive);
    return drives ? result_rows(call, json_pack("{sO}", "drives", shown), "drives", MAX_LIST_BYTES)
                  : NULL;
}

json_t *drive_find(const Context *ctx, const char *path, GError **error) {
    g_autofree char *real = realpath(path, NULL);
    g_autoptr(json_t) drives = list_all(ctx, error);
    JSON_EACH (drive, drives) {
        if (!streq(json_get_string(drive, "id"), real))
            continue;
        if (json_get_bool(drive, "system"))
            return fail_null(error, ERR_DENIED,
                             "%s holds this computer's own system; choose another drive", real);
        return json_incref(drive);
    }
    struct stat status;
    g_autofree char *partition = real && stat(real, &status) == 0 && S_ISBLK(status.st_mode)
                                     ? g_strdup_printf("/sys/dev/block/%u:%u/partition",
                                                       major(status.st_rdev), minor(status.st_rdev))
                                     : NULL;
    if (drives && real && (!partition || access(partition, F_OK) == 0))
        return fail_null(error, ERR_INVALID_ARGUMENT,
                         "%s is not a whole disk; take an id from os_list_drives", path);
    return drives ? fail_null(error, ERR_NOT_FOUND, "there is no drive or card in %s; plug it in",
                              path)
                  : NULL;
}

/* A process that has the drive open for writing, such as an emulator, or 0. */
static int find_writer(const char *path) {
    struct stat drive, link, opened;
    glob_t found = {0};
    int pid = 0;
    if (stat(path, &drive) == 0)
        glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; !pid && i < found.gl_pathc; i++) {
        const char *name = found.gl_pathv[i];
        /* Only what is in /dev is looked at, as a file on a dead server would hang us. */
        g_autofree char *target = g_file_read_link(name, NULL);
        if (target && g_str_has_prefix(target, "/dev/") && lstat(name, &link) == 0 &&
            link.st_mode & S_IWUSR && stat(name, &opened) == 0 && S_ISBLK(opened.st_mode) &&
            opened.st_rdev == drive.st_rdev)
            pid = (int)strtol(name + strlen("/proc/"), NULL, 10);
    }
    globfree(&found);
    return pid;
}

json_t *drive_probe(const Context *ctx, const char *path, GError **error) {
    g_autoptr(json_t) drive = drive_find(ctx, path, error);
    const char *id = json_get_string(drive, "id");
    int writer = drive ? find_writer(id) : 0;
    if (json_get_string(drive, "in_use"))
        return fail_null(error, ERR_DENIED, "%s is in use: it is %s. Unmount or close that first",
                         id, json_get_string(drive, "in_use"));
    if (writer)
        return fail_null(error, ERR_DENIED, "%s is in use by process %d; end that first", id,
                         writer);
    if (json_get_string(drive, "unfit"))
        return fail_null(error, ERR_DENIED, "%s %s", id, json_get_string(drive, "unfit"));
    return g_steal_pointer(&drive);
}

static bool is_handle_of(int fd, const json_t *drive) {
    const json_t *identity = json_object_get(drive, "identity");
    const char *insertion = json_get_string(identity, "insertion");
    struct stat status;
    uint64_t bytes, sequence;
    if (fstat(fd, &status) < 0 || ioctl(fd, BLKGETSIZE64, &bytes) < 0)
        return false;
    g_autofree char *number =
        g_strdup_printf("%u:%u", major(status.st_rdev), minor(status.st_rdev));
    return streq(number, json_get_string(identity, "number")) &&
           bytes == (uint64_t)json_get_int(drive, "capacity_bytes") &&
           (!insertion || (ioctl(fd, BLKGETDISKSEQ, &sequence) == 0 &&
                           sequence == g_ascii_strtoull(insertion, NULL, 10)));
}

/* O_EXCL fails for a mount in any namespace, and the lock keeps udev from probing meanwhile. */
int drive_claim(const Context *ctx, const json_t *drive, GError **error) {
    const char *id = json_get_string(drive, "id");
    g_autoptr(json_t) before = drive_probe(ctx, id, error);
    AUTO_CLOSE int fd = before ? file_open(id, O_RDWR | O_EXCL | O_DIRECT, error) : -1;
    if (fd < 0 || !(flock(fd, LOCK_EX) == 0 || fail_errno(error, "cannot lock %s", id)))
        return -1;
    g_autoptr(json_t) now = drive_find(ctx, id, error);
    if (now && is_handle_of(fd, drive) &&
        json_equal(json_object_get(now, "identity"), json_object_get(drive, "identity")))
        return g_steal_fd(&fd);
    if (now)
        error_set(error, ERR_DENIED, "%s is not the drive that was confirmed: it was swapped", id);
    return -1;
}
