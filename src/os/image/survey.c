#include "os/image/survey.h"

#include <endian.h>
#include <string.h>

#include "base/util.h"
#include "os/image/reader.h"
#include "tools/seed.h"

#define SURVEY_FORMAT 1
#define PIECE_BYTES (256 * KIB)
#define MAX_IMAGE_BYTES (1024 * GIB)

#define MBR_ENTRIES 446
#define MBR_ENTRY_BYTES 16
#define MBR_TYPE_GPT 0xee
#define GPT_BACKUP_SECTOR (SECTOR_BYTES + 32)

static uint64_t number_at(const unsigned char *bytes, size_t size) {
    uint64_t number = 0;
    memcpy(&number, bytes, size);
    return le64toh(number);
}

uint64_t partition_table_span(const unsigned char *head) {
    if (head[510] != 0x55 || head[511] != 0xaa)
        return 0;
    uint64_t sectors = 0;
    for (const unsigned char *entry = head + MBR_ENTRIES; entry < head + 510;
         entry += MBR_ENTRY_BYTES)
        if (entry[4] == MBR_TYPE_GPT)
            sectors =
                MAX(sectors, MIN(number_at(head + GPT_BACKUP_SECTOR, 8), MAX_IMAGE_BYTES) + 1);
        else if (entry[4])
            sectors = MAX(sectors, number_at(entry + 8, 4) + number_at(entry + 12, 4));
    return sectors * SECTOR_BYTES;
}

/* A file begins on a sector. That all of it parses shows that it lies in one piece. */
static void look_for_seed(const char *bytes, size_t length, uint64_t offset, json_t *survey) {
    for (size_t at = 0; at + SEED_BYTES <= length; at += SECTOR_BYTES) {
        g_autoptr(json_t) seed = memcmp(bytes + at, SEED_MARK, strlen(SEED_MARK)) == 0
                                     ? seed_parse(bytes + at, SEED_BYTES, NULL)
                                     : NULL;
        if (seed)
            json_object_update_missing_new(
                survey, json_pack("{sI ss*}", "seed_offset", (json_int_t)offset + (json_int_t)at,
                                  "device_type", json_get_string(seed, "device_type")));
    }
}

static json_t *read_through(const Context *ctx, int fd, GError **error) {
    g_autoptr(ImageReader) reader = image_reader_new(ctx, fd, error);
    g_autoptr(json_t) survey = json_object();
    /* Each piece follows the end of the one before, where a seed may have begun. */
    g_autofree char *window = g_malloc0(SEED_BYTES + PIECE_BYTES);
    char *piece = window + SEED_BYTES;
    uint64_t size = 0, span = 0;
    for (gssize got = PIECE_BYTES; got == PIECE_BYTES && MAX(size, span) <= MAX_IMAGE_BYTES;
         size += got) {
        if (!reader || (got = image_read(reader, piece, PIECE_BYTES, error)) < 0)
            return NULL;
        if (size == 0 && !(span = partition_table_span((unsigned char *)piece)))
            return fail_null(error, ERR_INVALID_ARGUMENT,
                             "it is no disk image, as it has no partition table; give a raw, zip, "
                             "gzip, xz or zstd image");
        look_for_seed(window, SEED_BYTES + got, size - SEED_BYTES, survey);
        memcpy(window, window + PIECE_BYTES, SEED_BYTES);
    }
    if (MAX(size, span) > MAX_IMAGE_BYTES)
        return fail_null(error, ERR_INVALID_ARGUMENT, "the image is over the limit of 1 TiB");
    if (size < span || size % SECTOR_BYTES)
        return fail_null(
            error, ERR_INVALID_ARGUMENT,
            "the image is truncated: it has %ju bytes, where its partition table needs "
            "%ju in whole sectors; get it again",
            (uintmax_t)size, (uintmax_t)span);
    json_object_set_new(survey, "image_bytes", json_integer((json_int_t)size));
    return g_steal_pointer(&survey);
}

json_t *image_survey(Activity *activity, const Artifact *artifact, GError **error) {
    g_autofree char *path = cache_path(artifact->sha256, ".survey");
    json_t *survey = json_load_stored(path, SURVEY_FORMAT, NULL);
    if (json_get_int(survey, "image_bytes"))
        return survey;
    json_decref(survey);
    activity_step(activity, 0, "Reading the image through");
    if ((survey = read_through(activity_context(activity), artifact->fd, error)))
        json_save_stored(path, SURVEY_FORMAT, survey, NULL);
    return survey;
}

bool survey_check_board(const json_t *survey, const char *device_type, GError **error) {
    const char *own = json_get_string(survey, "device_type");
    return !own || streq(own, device_type) ||
           fail_with(error, ERR_INVALID_ARGUMENT, "the image is for another board: %.64s, not %s",
                     own, device_type);
}
