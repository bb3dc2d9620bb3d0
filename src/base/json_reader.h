/* Reads JSON token by token, at a fraction of the cost of jansson's reader. It takes
 * only what jansson takes, and leaves it to jansson to say what is wrong with the rest. */
#pragma once

#include "base/json.h"

typedef struct {
    const char *at, *end;
    GString *spare; /* holds a token's text where the source cannot */
    int depth;
    bool just_opened;
    bool failed; /* from then on there are no more members or items */
} JsonReader;

/* A scalar, or the opening of an object or an array. It lasts until the next token is read. */
typedef struct {
    json_type type;
    const char *text; /* of a string, as valid UTF-8 that no NUL ends */
    size_t length;
    int64_t integer;
    double real; /* of either kind of number */
} JsonToken;

JsonReader json_reader_on(const char *text, size_t length);
void json_reader_clear(JsonReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JsonReader, json_reader_clear)

bool json_read_value(JsonReader *reader, JsonToken *ret_value);

/* In an object or an array: whether a value follows, which the caller must then read. */
bool json_read_key(JsonReader *reader, JsonToken *ret_key);
bool json_has_item(JsonReader *reader);

/* Passes over the contents of the value that was just read, if it has any. */
bool json_skip_contents(JsonReader *reader, const JsonToken *value);

/* The next value, whole. A repeated key, or a NUL in a string, is a failure. */
json_t *json_read_tree(JsonReader *reader);

/* Whether all was well, and only white space is left. */
bool json_reader_finish(JsonReader *reader);

/* A copy of a token's text with a NUL after it, which lasts as long as the token. */
char *json_token_string(JsonReader *reader, const JsonToken *token);
