/* Holds the JSON reader to jansson, for the unit test and the fuzz target. */
#pragma once

#include <string.h>

#include "base/json_reader.h"

static json_t *read_tree(JsonReader *reader) {
    JsonToken token;
    if (!json_read_value(reader, &token))
        return NULL;
    json_t *tree = token.type == JSON_OBJECT    ? json_object()
                   : token.type == JSON_ARRAY   ? json_array()
                   : token.type == JSON_STRING  ? json_stringn_nocheck(token.text, token.length)
                   : token.type == JSON_INTEGER ? json_integer(token.integer)
                   : token.type == JSON_REAL    ? json_real(token.real)
                   : token.type == JSON_NULL    ? json_null()
                                                : json_boolean(token.type == JSON_TRUE);
    while (json_is_array(tree) && json_has_item(reader))
        json_array_append_new(tree, read_tree(reader));
    while (json_is_object(tree) && json_read_key(reader, &token)) {
        g_autofree char *key = g_strndup(token.text, token.length);
        json_object_set_new_nocheck(tree, key, read_tree(reader));
    }
    return tree;
}

/* Aborts unless both take the text, as the same value, or both refuse it. Returns which. */
static bool check_as_jansson(const char *text, size_t length) {
    /* jansson overlooks a NUL byte that follows a number or a word. */
    g_autoptr(json_t) expected =
        memchr(text, 0, length) ? NULL
                                : json_loadb(text, length, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    g_auto(JsonReader) reader = json_reader_on(text, length);
    g_autoptr(json_t) found = read_tree(&reader);
    g_assert(json_reader_finish(&reader) ? json_equal(found, expected) : !expected);

    g_auto(JsonReader) skipper = json_reader_on(text, length);
    JsonToken root;
    if (json_read_value(&skipper, &root))
        json_skip_contents(&skipper, &root);
    g_assert(json_reader_finish(&skipper) == (expected != NULL));

    size_t strictly = JSON_DECODE_ANY | JSON_REJECT_DUPLICATES;
    g_autoptr(json_t) plain = expected ? json_loadb(text, length, strictly, NULL) : NULL;
    g_auto(JsonReader) builder = json_reader_on(text, length);
    g_autoptr(json_t) built = json_read_tree(&builder);
    g_assert(json_reader_finish(&builder) ? json_equal(built, plain) : !plain);
    return expected;
}
