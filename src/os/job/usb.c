#include "os/job/usb.h"

#include <linux/usb/ch9.h>
#include <linux/usbdevice_fs.h>
#include <sys/ioctl.h>

#include "base/boot.h"
#include "base/file.h"
#include "base/sysfs.h"
#include "base/util.h"

#define DEVICES "/sys/bus/usb/devices"
#define NVIDIA "0955"
#define CHIP_DESCRIPTOR 3
#define MIN_CHIP_DIGITS 16
#define CONTROL_MS 3000

static char *attribute(const char *path, const char *name) {
    g_autofree char *folder = g_build_filename(DEVICES, path, NULL);
    char *text = sysfs_text(folder, name);
    return text ? text : g_strdup("");
}

static int number_of(const char *path, const char *name) {
    g_autofree char *text = attribute(path, name);
    return (int)g_ascii_strtoll(text, NULL, 10);
}

static const Board *board_at(const char *path) {
    g_autofree char *vendor = attribute(path, "idVendor");
    g_autofree char *product = attribute(path, "idProduct");
    for (const Board *board = boards; streq(vendor, NVIDIA) && board->name; board++)
        if (board->usb_products && g_strv_contains(board->usb_products, product))
            return board;
    return NULL;
}

/* The boot ROM gives the hex digits in UTF-16, last first. */
char *chip_identity_parse(const unsigned char *descriptor, size_t length) {
    if (length < 2 || descriptor[1] != USB_DT_STRING)
        return NULL;
    g_autoptr(GString) digits = g_string_new(NULL);
    for (size_t at = 2; at + 1 < MIN(length, descriptor[0]) && descriptor[at]; at += 2) {
        if (!g_ascii_isxdigit(descriptor[at]) || descriptor[at + 1])
            return NULL;
        g_string_prepend_c(digits, g_ascii_toupper((char)descriptor[at]));
    }
    return digits->len < MIN_CHIP_DIGITS ? NULL : g_strconcat("0x", digits->str, NULL);
}

static char *read_chip_identity(const char *path, GError **error) {
    g_autofree char *node = g_strdup_printf("/dev/bus/usb/%03d/%03d", number_of(path, "busnum"),
                                            number_of(path, "devnum"));
    AUTO_CLOSE int fd = file_open(node, O_RDWR, error);
    if (fd < 0)
        return NULL;
    unsigned char descriptor[96];
    struct usbdevfs_ctrltransfer request = {USB_DIR_IN,
                                            USB_REQ_GET_DESCRIPTOR,
                                            USB_DT_STRING << 8 | CHIP_DESCRIPTOR,
                                            0,
                                            sizeof descriptor,
                                            CONTROL_MS,
                                            memset(descriptor, 0, sizeof descriptor)};
    int got = ioctl(fd, USBDEVFS_CLAIMINTERFACE, &(unsigned){0}) < 0
                  ? -1
                  : ioctl(fd, USBDEVFS_CONTROL, &request);
    char *chip = got < 0 ? NULL : chip_identity_parse(descriptor, (size_t)got);
    return chip
               ? chip
               : fail_null(error, ERR_UNSUPPORTED,
                           "the board on USB port %s does not give its chip's identity (%s); close "
                           "other flashing tools, and put it into recovery again",
                           path, got < 0 ? g_strerror(errno) : "the answer is none");
}

/* Each hub from the port up to the root, with the number that it got when it was plugged in. */
static char *describe_hubs(const char *path) {
    GString *hubs = g_string_new(NULL);
    g_autofree char *hub = g_strdup(path);
    for (char *dot; (dot = strrchr(hub, '.'));) {
        *dot = '\0';
        g_string_append_printf(hubs, "%s#%d ", hub, number_of(hub, "devnum"));
    }
    g_autofree char *root = g_strdup_printf("usb%.*s", (int)strcspn(path, "-"), path);
    g_autofree char *controller = attribute(root, "serial");
    g_string_append_printf(hubs, "%s#%s", root, controller);
    return g_string_free(hubs, FALSE);
}

static json_t *describe(const Board *board, const char *path, GError **error) {
    g_autofree char *chip = read_chip_identity(path, error);
    g_autofree char *hubs = describe_hubs(path);
    return chip ? json_pack("{ss+ ss+ sb ss ss s{so ss}}", "id", "usb:", path, "name", board->name,
                            " in recovery", "removable", false, "usb_path", path, "usb_ecid", chip,
                            "identity", "hubs", json_text(hubs, -1), "boot", boot_id())
                : NULL;
}

json_t *recovery_probe(const Board *board, GError **error) {
    g_auto(GStrv) paths = dir_list_sorted(DEVICES);
    const char *found = NULL;
    const Board *other = NULL;
    for (char **path = paths; *path; path++) {
        const Board *there = board_at(*path);
        if (there && there == board && found)
            return fail_null(error, ERR_INVALID_ARGUMENT,
                             "boards are in recovery on USB ports %s and %s; unplug all but one",
                             found, *path);
        found = there && there == board ? *path : found;
        other = there ? there : other;
    }
    if (!found && other)
        return fail_null(error, ERR_INVALID_ARGUMENT,
                         "the board in recovery is a %s, not a %s; start a job for that board",
                         other->name, board->name);
    return found ? describe(board, found, error)
                 : fail_null(error, ERR_NOT_FOUND, "no %s is in recovery on USB", board->name);
}

bool recovery_recheck(const Board *board, const json_t *target, GError **error) {
    const char *path = json_get_string(target, "usb_path");
    g_autofree char *chip = NULL;
    if (board_at(path) == board && !(chip = read_chip_identity(path, error)))
        return false;
    return streq(chip, json_get_string(target, "usb_ecid")) ||
           fail_with(error, ERR_DENIED, "the board that was confirmed is no longer on USB port %s",
                     path);
}

json_t *recovery_bystanders(void) {
    json_t *found = json_object();
    g_auto(GStrv) paths = dir_list(DEVICES);
    for (char **path = paths; *path; path++) {
        g_autofree char *vendor = attribute(*path, "idVendor");
        g_autofree char *product = attribute(*path, "idProduct");
        /* The second is Linux's own gadget, as which an Orin exports its storage. */
        if (streq(vendor, NVIDIA) || (streq(vendor, "1d6b") && streq(product, "0104")))
            json_object_set(found, *path, json_true());
    }
    return found;
}

bool recovery_check_topology(const json_t *target, const json_t *bystanders, GError **error) {
    const char *pinned = json_get_string(target, "usb_path"), *path;
    g_autofree char *hubs = describe_hubs(pinned);
    if (!streq(hubs, json_get_string(json_object_get(target, "identity"), "hubs")))
        return fail_with(error, ERR_DENIED,
                         "the USB topology changed: a hub above port %s was unplugged", pinned);
    g_autoptr(json_t) now = recovery_bystanders();
    json_t *unused;
    json_object_foreach (now, path, unused)
        if (!streq(path, pinned) && !json_object_get(bystanders, path))
            return fail_with(error, ERR_DENIED,
                             "the USB topology changed: a board came on port %s, not on %s", path,
                             pinned);
    return true;
}
