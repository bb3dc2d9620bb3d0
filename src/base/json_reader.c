#include "base/json_reader.h"

#include <math.h>
#include <string.h>

#include "base/json_plain.h"

JsonReader json_reader_on(const char *text, size_t length) {
    return (JsonReader){.at = text, .end = text + length, .spare = g_string_new(NULL)};
}

void json_reader_clear(JsonReader *reader) {
    g_string_free(reader->spare, TRUE);
}

char *json_token_string(JsonReader *reader, const JsonToken *token) {
    if (token->text != reader->spare->str)
        g_string_overwrite_len(g_string_truncate(reader->spare, 0), 0, token->text,
                               (gssize)token->length);
    return reader->spare->str;
}

static bool fault(JsonReader *reader) {
    reader->failed = true;
    reader->at = reader->end;
    return false;
}

static inline char peek(const JsonReader *reader) {
    return reader->at < reader->end ? *reader->at : '\0';
}

static inline bool take(JsonReader *reader, char wanted) {
    if (peek(reader) != wanted)
        return false;
    reader->at++;
    return true;
}

static inline void skip_space(JsonReader *reader) {
    for (char c; (c = peek(reader)) <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t');)
        reader->at++;
}

static inline bool take_mark(JsonReader *reader, char mark) {
    skip_space(reader);
    return take(reader, mark);
}

static bool take_word(JsonReader *reader, const char *word) {
    while (*word && take(reader, *word))
        word++;
    return !*word;
}

static bool take_digits(JsonReader *reader) {
    const char *start = reader->at;
    while (g_ascii_isdigit(peek(reader)))
        reader->at++;
    return reader->at > start;
}

static bool read_number(JsonReader *reader, JsonToken *token) {
    token->text = reader->at;
    take(reader, '-');
    if (!take(reader, '0') && !take_digits(reader))
        return false;
    const char *after_integer = reader->at;
    if (take(reader, '.') && !take_digits(reader))
        return false;
    if (take(reader, 'e') || take(reader, 'E')) {
        if (!take(reader, '+'))
            take(reader, '-');
        if (!take_digits(reader))
            return false;
    }
    token->length = reader->at - token->text;
    token->type = reader->at == after_integer ? JSON_INTEGER : JSON_REAL;
    const char *text = json_token_string(reader, token);
    if (token->type == JSON_REAL)
        return isfinite(token->real = g_ascii_strtod(text, NULL));
    bool fits = g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, &token->integer, NULL);
    token->real = fits ? (double)token->integer : 0;
    return fits;
}

/* The four hex digits of a UTF-16 unit, or -1. */
static int32_t read_unit(JsonReader *reader) {
    int32_t unit = 0;
    for (int i = 0; i < 4; i++, reader->at++) {
        if (!g_ascii_isxdigit(peek(reader)))
            return -1;
        unit = unit << 4 | g_ascii_xdigit_value(*reader->at);
    }
    return unit;
}

/* The character that follows a backslash, or -1. */
static int32_t read_escape(JsonReader *reader) {
    static const char letters[] = "\"\\nt/rbf", meanings[] = "\"\\\n\t/\r\b\f";
    for (size_t i = 0; letters[i]; i++)
        if (take(reader, letters[i]))
            return meanings[i];
    int32_t high = take(reader, 'u') ? read_unit(reader) : -1;
    if (high < 0xd800 || high > 0xdfff)
        return high;
    int32_t low = high < 0xdc00 && take_word(reader, "\\u") ? read_unit(reader) : -1;
    return low < 0xdc00 || low > 0xdfff ? -1 : 0x10000 + ((high - 0xd800) << 10) + low - 0xdc00;
}

/* Passes what stands for itself in a string, and tells whether that is UTF-8. */
static inline bool take_plain(JsonReader *reader) {
    const char *start = reader->at, *at = start;
    uint64_t bits = 0;
    for (size_t plain = sizeof(JsonBytes); plain == sizeof(JsonBytes); at += plain) {
        JsonBytes bytes = json_look_ahead(at, reader->end);
        bits |= (uint64_t)bytes;
        plain = json_plain_count(bytes);
    }
    reader->at = at;
    return !(bits & 0x8080808080808080) || g_utf8_validate_len(start, reader->at - start, NULL);
}

/* Goes on with a string whose first stretch has not ended in a quote. */
static bool read_escaped(JsonReader *reader, JsonToken *token) {
    json_token_string(reader, token);
    do {
        int32_t character = take(reader, '\\') ? read_escape(reader) : -1;
        const char *plain = reader->at;
        if (character < 0 || !take_plain(reader))
            return false;
        g_string_append_unichar(reader->spare, character);
        g_string_append_len(reader->spare, plain, reader->at - plain);
    } while (!take(reader, '"'));
    token->text = reader->spare->str;
    token->length = reader->spare->len;
    return true;
}

static inline bool read_string(JsonReader *reader, JsonToken *token) {
    token->type = JSON_STRING;
    token->text = reader->at;
    if (!take_plain(reader))
        return false;
    token->length = reader->at - token->text;
    return take(reader, '"') || read_escaped(reader, token);
}

static bool read_token(JsonReader *reader, JsonToken *token) {
    if (take_mark(reader, '"'))
        return read_string(reader, token);
    char first = peek(reader);
    if (take(reader, '{') || take(reader, '[')) {
        token->type = first == '{' ? JSON_OBJECT : JSON_ARRAY;
        reader->depth++;
        return reader->just_opened = true;
    }
    if (!g_ascii_islower(first))
        return read_number(reader, token);
    token->type = first == 't' ? JSON_TRUE : first == 'f' ? JSON_FALSE : JSON_NULL;
    return take_word(reader, first == 't' ? "true" : first == 'f' ? "false" : "null");
}

bool json_read_value(JsonReader *reader, JsonToken *ret_value) {
    return (reader->depth < JSON_PARSER_MAX_DEPTH && read_token(reader, ret_value)) ||
           fault(reader);
}

static inline bool has_more(JsonReader *reader, char closer) {
    bool is_first = reader->just_opened;
    reader->just_opened = false;
    if (!take_mark(reader, closer))
        return is_first || take(reader, ',') || fault(reader);
    reader->depth--;
    return false;
}

static bool holds_nul(const JsonReader *reader, const JsonToken *token) {
    return token->text == reader->spare->str && strlen(token->text) < token->length;
}

bool json_read_key(JsonReader *reader, JsonToken *ret_key) {
    if (!has_more(reader, '}'))
        return false;
    return (take_mark(reader, '"') && read_string(reader, ret_key) && !holds_nul(reader, ret_key) &&
            take_mark(reader, ':')) ||
           fault(reader);
}

bool json_has_item(JsonReader *reader) {
    return has_more(reader, ']');
}

bool json_skip_contents(JsonReader *reader, const JsonToken *value) {
    JsonToken inner;
    while (value->type == JSON_OBJECT ? json_read_key(reader, &inner)
                                      : value->type == JSON_ARRAY && json_has_item(reader))
        if (json_read_value(reader, &inner))
            json_skip_contents(reader, &inner);
    return !reader->failed;
}

static json_t *read_members(JsonReader *reader) {
    json_t *object = json_object();
    JsonToken key;
    for (size_t count = 1; json_read_key(reader, &key); count++) {
        g_autofree char *kept = key.text == reader->spare->str ? g_strdup(key.text) : NULL;
        json_object_setn_new_nocheck(object, kept ? kept : key.text, key.length,
                                     json_read_tree(reader));
        if (json_object_size(object) != count)
            fault(reader);
    }
    return object;
}

static json_t *read_items(JsonReader *reader) {
    json_t *array = json_array();
    while (json_has_item(reader))
        json_array_append_new(array, json_read_tree(reader));
    return array;
}

json_t *json_read_tree(JsonReader *reader) {
    JsonToken token;
    if (!json_read_value(reader, &token))
        return NULL;
    switch (token.type) {
    case JSON_OBJECT:
        return read_members(reader);
    case JSON_ARRAY:
        return read_items(reader);
    case JSON_STRING:
        if (holds_nul(reader, &token))
            fault(reader);
        return json_stringn_nocheck(token.text, token.length);
    case JSON_INTEGER:
        return json_integer(token.integer);
    case JSON_REAL:
        return json_real(token.real);
    case JSON_NULL:
        return json_null();
    default:
        return json_boolean(token.type == JSON_TRUE);
    }
}

bool json_reader_finish(JsonReader *reader) {
    skip_space(reader);
    return !reader->failed && reader->at == reader->end;
}
