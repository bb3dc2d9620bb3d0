#include "agent/images/layers.h"

#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/paths.h"
#include "base/process.h"
#include "base/text.h"
#include "base/util.h"
#include "oci/digest.h"

static char *layers_folder, *scratch_folder;

/* A layer never changes, so its files are walked once. */
static GMutex sizes_lock;
static json_t *sizes;

bool layers_load(GError **error) {
    layers_folder = path_of(PATH_DATA, "images/layers");
    scratch_folder = path_of(PATH_DATA, "images/scratch");
    sizes = json_object();
    /* An unpacker that outlived the last agent can still be writing; the next start gets that. */
    dir_remove(scratch_folder, NULL);
    return dir_make(layers_folder, error) && dir_make(scratch_folder, error);
}

char *layer_path(const char *digest) {
    return g_build_filename(layers_folder, digest_hex(digest), NULL);
}

static uint64_t size_of(const char *name) {
    HOLD(&sizes_lock);
    uint64_t bytes = (uint64_t)json_get_int(sizes, name);
    g_autofree char *path = g_build_filename(layers_folder, name, NULL);
    if (!bytes && (bytes = dir_size(path)))
        json_object_set_new(sizes, name, json_integer((json_int_t)bytes));
    return bytes;
}

uint64_t layers_size(void) {
    g_auto(GStrv) names = dir_list(layers_folder);
    uint64_t bytes = 0;
    for (char **name = names; *name; name++)
        bytes += size_of(*name);
    return bytes;
}

uint64_t layers_size_of(const Image *image) {
    uint64_t bytes = 0;
    for (char **layer = image->layers; *layer; layer++)
        bytes += image_repeats_layer(layer) ? 0 : size_of(digest_hex(*layer));
    return bytes;
}

json_t *layers_missing(const Image *image) {
    json_t *missing = json_array();
    for (char **layer = image->layers; *layer; layer++) {
        g_autofree char *path = layer_path(*layer);
        if (!g_file_test(path, G_FILE_TEST_IS_DIR) && !image_repeats_layer(layer))
            json_array_append_new(missing, json_string(*layer));
    }
    return missing;
}

static Scratch *scratch_name(void) {
    g_autofree char *name = text_random_hex(8);
    return g_build_filename(scratch_folder, name, NULL);
}

void scratch_free(Scratch *scratch) {
    g_autoptr(GError) error = NULL;
    if (scratch && !dir_remove(scratch, &error))
        log_line("%s", error->message);
    g_free(scratch);
}

Scratch *scratch_unpack(const Context *ctx, int fd, char **ret_digest, GError **error) {
    g_autoptr(Scratch) folder = scratch_name();
    if (mkdir(folder, 0755) < 0) {
        error_set_errno(error, "cannot create %s", folder);
        return NULL;
    }
    g_autofree char *program = path_of_program("reins-unpack");
    g_autoptr(GString) answer = g_string_new(NULL);
    Command command = {
        .argv = ARGV(program, folder), .stdin_fd = fd, .on_output = output_collect, .data = answer};
    int status;
    if (!process_run(ctx, &command, &status, error))
        return NULL;
    if (status == 0) {
        if (ret_digest)
            *ret_digest = g_strdup(answer->str);
        return g_steal_pointer(&folder);
    }
    g_autofree char *printable = text_printable(answer->str);
    g_auto(GStrv) words = g_strsplit(printable, " ", 2);
    if (status != 1 || g_strv_length(words) != 2)
        return fail_null(error, ERR_INTERNAL, "reins-unpack exited with status %d: %s", status,
                         printable);
    return fail_null(error, error_code_from_name(words[0]), "%s", words[1]);
}

bool layer_add(const Context *ctx, const char *digest, int fd, GError **error) {
    if (!digest_is_valid(digest))
        return fail_with(error, ERR_INVALID_ARGUMENT, "a layer is named by its SHA-256 digest");
    g_autofree char *found = NULL;
    g_autoptr(Scratch) folder = scratch_unpack(ctx, fd, &found, error);
    if (!folder)
        return fail_prefix(error, "cannot unpack layer %.12s: ", digest_hex(digest));
    if (!streq(found, digest))
        return fail_with(error, ERR_INVALID_ARGUMENT,
                         "layer %.12s does not match its digest; it is damaged or was cut short",
                         digest_hex(digest));
    /* Another upload may have brought the same layer meanwhile. */
    g_autofree char *path = layer_path(digest);
    if (rename(folder, path) < 0 && errno != ENOTEMPTY && errno != EEXIST)
        return fail_errno(error, "cannot create %s", path);
    return dir_sync(layers_folder, error);
}

void layers_retire_others(GHashTable *needed, GPtrArray *trash) {
    g_auto(GStrv) names = dir_list(layers_folder);
    for (char **name = names; *name; name++) {
        if (g_hash_table_contains(needed, *name))
            continue;
        g_autofree char *path = g_build_filename(layers_folder, *name, NULL);
        Scratch *retired = scratch_name();
        HOLD(&sizes_lock);
        rename(path, retired);
        json_object_del(sizes, *name);
        g_ptr_array_add(trash, retired);
    }
    /* After a power cut, a half-removed layer must not be back under its name. */
    if (trash->len)
        dir_sync(layers_folder, NULL);
}
