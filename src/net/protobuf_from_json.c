/* One pass from JSON text to protobuf. */
#include <math.h>

#include "base/json_reader.h"
#include "base/util.h"
#include "net/protobuf.h"

#define MAX_QUOTED_BYTES 40

typedef struct {
    JsonReader *reader;
    GString *out;
    bool keys_are_unique; /* it is known that no object has a key twice */
    GError **error;
} Encoder;

static bool put_members(const Encoder *encoder, const PbMessage *type, int depth);

/* Protobuf's JSON also takes a field under its snake_case name, which is longer. */
static bool names_field(const JsonToken *key, const PbField *field) {
    const char *at = key->text, *end = at + key->length, *name = field->name;
    if (!name || key->length < field->name_length)
        return false;
    if (key->length == field->name_length)
        return *at == *name && memcmp(at, name, key->length) == 0;
    for (; at < end && *name; at++, name++)
        if (*at != *name && (*at != '_' || ++at == end || g_ascii_toupper(*at) != *name))
            return false;
    return at == end && !*name;
}

/* Zero if there is no such field. */
static unsigned field_named(const PbMessage *type, const JsonToken *key) {
    for (unsigned number = 1; number < type->count; number++)
        if (names_field(key, &type->fields[number]))
            return number;
    return 0;
}

static bool read_integer(JsonReader *reader, const JsonToken *value, PbType type,
                         uint64_t *ret_bits) {
    bool is_signed =
        type == PB_INT32 || type == PB_SINT32 || type == PB_INT64 || type == PB_SFIXED64;
    bool is_wide = type == PB_INT64 || type == PB_UINT64 || type >= PB_FIXED64;
    uint64_t most = (is_wide ? G_MAXUINT64 : G_MAXUINT32) >> is_signed;
    int64_t least = is_signed ? -(int64_t)most - 1 : 0;
    if (value->type == JSON_INTEGER) {
        *ret_bits = (uint64_t)value->integer;
        return value->integer < 0 ? value->integer >= least : *ret_bits <= most;
    }
    char written[32] = "";
    if (value->type == JSON_REAL && value->real == floor(value->real))
        g_snprintf(written, sizeof written, "%.0f", value->real);
    const char *text = value->type == JSON_STRING ? json_token_string(reader, value) : written;
    return is_signed
               ? g_ascii_string_to_signed(text, 10, least, (int64_t)most, (gint64 *)ret_bits, NULL)
               : g_ascii_string_to_unsigned(text, 10, 0, most, ret_bits, NULL);
}

static bool read_real(JsonReader *reader, const JsonToken *value, PbType type, uint64_t *ret_bits) {
    const char *text = value->type == JSON_STRING ? json_token_string(reader, value) : NULL;
    if (!text && value->type != JSON_INTEGER && value->type != JSON_REAL)
        return false;
    char *end = NULL;
    double real = text ? g_ascii_strtod(text, &end) : value->real;
    float narrow = (float)real;
    uint32_t narrow_bits;
    memcpy(&narrow_bits, &narrow, sizeof narrow);
    memcpy(ret_bits, &real, sizeof real);
    if (type == PB_FLOAT)
        *ret_bits = narrow_bits;
    return !text || (*text && !*end);
}

static bool put_scalar(const Encoder *encoder, unsigned number, PbType type,
                       const JsonToken *value) {
    uint64_t bits = value->type == JSON_TRUE;
    if (type == PB_BOOL ? !bits && value->type != JSON_FALSE
        : type == PB_FLOAT || type == PB_DOUBLE
            ? !read_real(encoder->reader, value, type, &bits)
            : !read_integer(encoder->reader, value, type, &bits))
        return false;
    if (type == PB_SINT32)
        bits = (uint32_t)(bits << 1 ^ -(bits >> 63));
    PbWire wire = pb_wire_of(type);
    (wire == PB_WIRE_VARINT ? pb_put_varint
     : wire == PB_WIRE_64   ? pb_put_fixed64
                            : pb_put_fixed32)(encoder->out, number, bits);
    return true;
}

static bool put_hex(GString *out, unsigned number, const JsonToken *value) {
    if (value->length % 2)
        return false;
    size_t start = pb_open(out, number);
    for (const char *at = value->text; at < value->text + value->length; at += 2) {
        int high = g_ascii_xdigit_value(at[0]), low = g_ascii_xdigit_value(at[1]);
        if (high < 0 || low < 0)
            return false;
        g_string_append_c(out, (char)(high << 4 | low));
    }
    pb_close(out, start);
    return true;
}

/* Either alphabet, with or without its padding. */
static void put_base64(GString *out, unsigned number, const JsonToken *value) {
    g_autofree char *text = g_strndup(value->text, value->length);
    g_autofree char *padded = g_strconcat(g_strdelimit(g_strdelimit(text, "-", '+'), "_", '/'),
                                          &"==="[(value->length + 3) % 4], NULL);
    size_t length;
    g_autofree guchar *bytes = g_base64_decode(padded, &length);
    pb_put_bytes(out, number, bytes, length);
}

static bool put_text(const Encoder *encoder, unsigned number, PbType type, const JsonToken *value) {
    if (value->type != JSON_STRING)
        return false;
    if (type == PB_HEX)
        return put_hex(encoder->out, number, value);
    if (type == PB_BYTES)
        put_base64(encoder->out, number, value);
    else
        pb_put_bytes(encoder->out, number, value->text, value->length);
    return true;
}

static const char *expected_for(const PbField *field) {
    return field->message             ? "an object"
           : field->type == PB_HEX    ? "hex digits"
           : field->type < PB_MESSAGE ? "a string"
           : field->type == PB_BOOL   ? "true or false"
                                      : "a number in its range";
}

/* `source` is where the value begins in the text. */
static bool put_value(const Encoder *encoder, unsigned number, const PbField *field,
                      const JsonToken *value, const char *source, int depth) {
    if (field->message && value->type == JSON_OBJECT) {
        size_t start = pb_open(encoder->out, number);
        if (!put_members(encoder, field->message, depth + 1))
            return false;
        pb_close(encoder->out, start);
        return true;
    }
    if (!field->message &&
        (field->type < PB_MESSAGE ? put_text : put_scalar)(encoder, number, field->type, value))
        return true;
    json_skip_contents(encoder->reader, value);
    return fail_with(encoder->error, ERR_INVALID_ARGUMENT, "%s must be %s, not %.*s", field->name,
                     expected_for(field), (int)MIN(encoder->reader->at - source, MAX_QUOTED_BYTES),
                     source);
}

static bool put_field(const Encoder *encoder, unsigned number, const PbField *field, int depth) {
    JsonReader *reader = encoder->reader;
    const char *source = reader->at;
    JsonToken value;
    if (!json_read_value(reader, &value))
        return false;
    if (!field || value.type == JSON_NULL)
        return json_skip_contents(reader, &value);
    if (!field->repeated)
        return put_value(encoder, number, field, &value, source, depth);
    if (value.type != JSON_ARRAY)
        return fail_with(encoder->error, ERR_INVALID_ARGUMENT, "%s must be an array", field->name);
    while (json_has_item(reader)) {
        source = reader->at;
        if (!json_read_value(reader, &value) ||
            !put_value(encoder, number, field, &value, source, depth))
            return false;
    }
    return !reader->failed;
}

static bool put_members(const Encoder *encoder, const PbMessage *type, int depth) {
    if (depth > PB_MAX_DEPTH)
        return fail_with(encoder->error, ERR_INVALID_ARGUMENT, "it is nested over %d deep",
                         PB_MAX_DEPTH);
    uint64_t seen = 0;
    for (JsonToken key; json_read_key(encoder->reader, &key);) {
        unsigned number = field_named(type, &key);
        uint64_t bit = (uint64_t)(number > 0) << number % 64;
        if ((seen & bit && !encoder->keys_are_unique) ||
            !put_field(encoder, number, pb_field(type, number), depth))
            return false;
        seen |= bit;
    }
    return !encoder->reader->failed;
}

/* Sets no error for bad syntax or a repeated key. */
static bool encode(const PbMessage *type, const char *text, size_t length, bool keys_are_unique,
                   GString *out, GError **error) {
    g_auto(JsonReader) reader = json_reader_on(text, length);
    JsonToken root;
    if (!json_read_value(&reader, &root) || root.type != JSON_OBJECT)
        return fail_with(error, ERR_INVALID_ARGUMENT, "it must be an object");
    return put_members(&(Encoder){&reader, out, keys_are_unique, error}, type, 1) &&
           json_reader_finish(&reader);
}

bool pb_from_json(const PbMessage *type, const json_t *object, GString *out, GError **error) {
    g_autofree char *text = json_to_text(object);
    return encode(type, text, strlen(text), true, out, error);
}

bool pb_from_json_text(const PbMessage *type, const char *text, size_t length, GString *out,
                       GError **error) {
    size_t before = out->len;
    if (!json_check_count(text, length, error))
        return false;
    if (encode(type, text, length, false, out, NULL))
        return true;
    /* jansson finds a fault of syntax wherever it is, and keeps a repeated key's last value. */
    json_error_t problem;
    g_autoptr(json_t) object = json_loadb(text, length, JSON_ALLOW_NUL, &problem);
    if (!object)
        return fail_with(error, ERR_INVALID_ARGUMENT, "invalid JSON at byte %d: %s",
                         problem.position, problem.text);
    return pb_from_json(type, object, g_string_truncate(out, before), error);
}
