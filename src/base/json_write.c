/* Compact JSON text. jansson's own writer decodes every character and makes a callback for every
 * token, which came to half of the time of a tool call. */
#include <math.h>
#include <string.h>

#include "base/json.h"
#include "base/json_plain.h"

/* Makes room for `length` more bytes, and returns where they go. */
static inline char *reserve(GString *text, size_t length) {
    size_t used = text->len;
    if (used + length >= text->allocated_len)
        g_string_set_size(text, used + length)->len = used;
    return text->str + used;
}

static inline void put(GString *text, const char *bytes, size_t length) {
    memcpy(reserve(text, length), bytes, length);
    text->len += length;
}

#define PUT(text, literal) put(text, literal, sizeof(literal) - 1)

static char *write_escape(char *out, unsigned char c) {
    static const char letters[] = {['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f',
                                   ['\r'] = 'r', ['"'] = '"',  ['\\'] = '\\'};
    if (!letters[c])
        return out + g_snprintf(out, sizeof "\\u001f", "\\u%04X", c);
    *out++ = '\\';
    *out++ = letters[c];
    return out;
}

/* jansson keeps strings as valid UTF-8, so only ASCII needs a look. */
static void put_string(GString *text, const char *at, size_t length) {
    static const ptrdiff_t piece = 4096, longest_escape = sizeof "\\u001f" - 1;
    PUT(text, "\"");
    for (const char *last = at + length; at < last;) {
        const char *end = at + MIN(piece, last - at);
        char *out = reserve(text, (end - at) * longest_escape + sizeof(JsonBytes));
        while (at < end) {
            JsonBytes bytes = json_look_ahead(at, end);
            size_t plain = json_plain_count(bytes);
            memcpy(out, &bytes, sizeof bytes);
            out += plain;
            at += plain;
            if (plain < sizeof bytes && at < end)
                out = write_escape(out, *at++);
        }
        text->len = out - text->str;
    }
    PUT(text, "\"");
}

static void put_integer(GString *text, json_int_t value) {
    char digits[24], *first = digits + sizeof digits;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (value < 0)
        *--first = '-';
    put(text, first, digits + sizeof digits - first);
}

/* Most of our numbers are rounded to millionths, and printf would take ten times as long. */
static bool put_millionths(GString *text, double value) {
    double size = fabs(value);
    json_int_t count = size >= 1e-4 && size < 1e9 ? (json_int_t)(size * 1e6 + 0.5) : 0;
    if ((double)count / 1e6 != size)
        return false;
    if (signbit(value))
        PUT(text, "-");
    put_integer(text, count / 1000000);
    size_t point = text->len;
    put_integer(text, 1000000 + count % 1000000);
    text->str[point] = '.';
    while (text->len > point + 2 && text->str[text->len - 1] == '0')
        text->len--;
    return true;
}

/* Fifteen digits print 0.1 as 0.1. A number that needs all seventeen gets them. */
static void put_real(GString *text, double value) {
    if (put_millionths(text, value))
        return;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, "%.15g", value), NULL) != value)
        g_ascii_dtostr(digits, sizeof digits, value);
    put(text, digits, strlen(digits));
    if (!strpbrk(digits, ".e"))
        PUT(text, ".0");
}

static void put_value(GString *text, const json_t *value);

static void put_object(GString *text, json_t *object) {
    PUT(text, "{");
    void *first = json_object_iter(object);
    for (void *at = first; at; at = json_object_iter_next(object, at)) {
        if (at != first)
            PUT(text, ",");
        put_string(text, json_object_iter_key(at), json_object_iter_key_len(at));
        PUT(text, ":");
        put_value(text, json_object_iter_value(at));
    }
    PUT(text, "}");
}

static void put_array(GString *text, const json_t *array) {
    PUT(text, "[");
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (i > 0)
            PUT(text, ",");
        put_value(text, json_array_get(array, i));
    }
    PUT(text, "]");
}

static void put_value(GString *text, const json_t *value) {
    if (json_is_string(value))
        put_string(text, json_string_value(value), json_string_length(value));
    else if (json_is_object(value))
        put_object(text, (json_t *)value);
    else if (json_is_array(value))
        put_array(text, value);
    else if (json_is_integer(value))
        put_integer(text, json_integer_value(value));
    else if (json_is_real(value))
        put_real(text, json_real_value(value));
    else if (json_is_true(value))
        PUT(text, "true");
    else if (json_is_false(value))
        PUT(text, "false");
    else if (value)
        PUT(text, "null");
}

void json_append_to(GString *text, const json_t *value) {
    put_value(text, value);
    text->str[text->len] = '\0';
}

char *json_to_text(const json_t *value) {
    GString *text = g_string_sized_new(1000);
    json_append_to(text, value);
    return g_string_free(text, FALSE);
}

size_t json_text_size(const json_t *value) {
    g_autoptr(GString) text = g_string_sized_new(1000);
    put_value(text, value);
    return text->len;
}
