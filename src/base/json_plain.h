/* Finds where a JSON string needs an escape, eight bytes at a time. For the reader and the writer.
 */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t JsonBytes __attribute__((vector_size(sizeof(uint64_t))));

/* The next eight bytes, or what is left and then NULs. */
static inline JsonBytes json_look_ahead(const char *at, const char *end) {
    JsonBytes bytes;
    if (G_LIKELY(end - at >= (ptrdiff_t)sizeof bytes))
        return *(JsonBytes *)memcpy(&bytes, at, sizeof bytes);
    uint64_t few = 0;
    while (end > at)
        few = few << 8 | (uint8_t) * --end;
    return (JsonBytes)GUINT64_TO_LE(few);
}

/* How many of them, from the first on, stand for themselves. */
static inline size_t json_plain_count(JsonBytes bytes) {
    uint64_t stops = (uint64_t)((bytes == '"') | (bytes == '\\') | (bytes < ' '));
    return stops ? (size_t)__builtin_ctzll(GUINT64_FROM_LE(stops)) / 8 : sizeof bytes;
}
