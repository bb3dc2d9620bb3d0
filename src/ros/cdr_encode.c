#include "ros/cdr.h"

#include <math.h>

#include "base/util.h"
#include "ros/message.h"

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

typedef struct {
    GByteArray *out;
    bool drop_unknown;
    GError **error;
} Encoder;

static bool put_message(Encoder *encoder, const RosType *type, const json_t *message);

static bool refuse_size(const Encoder *encoder) {
    return fail_with(encoder->error, ERR_INVALID_ARGUMENT, ": larger than %zu MiB",
                     CDR_MAX_SIZE / MIB);
}

/* Appends `size` bytes, or zeros when `bytes` is NULL. */
static bool put(Encoder *encoder, size_t alignment, const void *bytes, size_t size) {
    size_t start = encoder->out->len;
    size_t padding = size ? -(start - CDR_HEADER_SIZE) & (alignment - 1) : 0;
    if (start + padding + size > CDR_MAX_SIZE)
        return refuse_size(encoder);
    g_byte_array_set_size(encoder->out, start + padding + size);
    memset(encoder->out->data + start, 0, padding + (bytes ? 0 : size));
    if (bytes)
        memcpy(encoder->out->data + start + padding, bytes, size);
    return true;
}

static bool put_count(Encoder *encoder, uint32_t count) {
    return put(encoder, sizeof count, &count, sizeof count);
}

static bool expected(Encoder *encoder, const char *what) {
    return fail_with(encoder->error, ERR_INVALID_ARGUMENT, ": expected %s", what);
}

static bool put_float(Encoder *encoder, RosKind kind, const json_t *value) {
    double wide = ros_number(value);
    if (isnan(wide) && !streq(json_string_value(value), "nan"))
        return expected(encoder, "a number");
    float narrow = (float)wide;
    return kind == ROS_FLOAT64 ? put(encoder, 8, &wide, 8) : put(encoder, 4, &narrow, 4);
}

static bool integer_fits(RosKind kind, int64_t value) {
    int bits = 8 * (int)ros_kind_size(kind);
    if (kind == ROS_BOOL)
        return value == 0 || value == 1;
    if (kind == ROS_INT8 || kind == ROS_INT16 || kind == ROS_INT32)
        return value >= -(1LL << (bits - 1)) && value < 1LL << (bits - 1);
    return kind == ROS_INT64 || (value >= 0 && (bits == 64 || value < 1LL << bits));
}

static bool put_integer(Encoder *encoder, RosKind kind, const json_t *value) {
    int64_t whole = json_is_true(value) ? 1 : json_integer_value(value);
    bool valid = json_is_integer(value) || (kind == ROS_BOOL && json_is_boolean(value));
    if (kind == ROS_UINT64 && json_is_string(value))
        valid = g_ascii_string_to_unsigned(json_string_value(value), 10, 0, G_MAXUINT64,
                                           (guint64 *)&whole, NULL);
    else
        valid = valid && integer_fits(kind, whole);
    if (!valid)
        return expected(encoder, ros_kind_name(kind));
    return put(encoder, ros_kind_size(kind), &whole, ros_kind_size(kind));
}

static bool put_string(Encoder *encoder, const RosField *field, const json_t *value) {
    const char *text = value ? json_string_value(value) : "";
    if (!text)
        return expected(encoder, "a string");
    size_t length = json_string_length(value);
    if (field->string_bound && length > field->string_bound)
        return fail_with(encoder->error, ERR_INVALID_ARGUMENT, ": longer than %zu bytes",
                         field->string_bound);
    return put_count(encoder, length + 1) && put(encoder, 1, text, length + 1);
}

static bool put_item(Encoder *encoder, const RosField *field, const json_t *value) {
    if (field->kind == ROS_MESSAGE)
        return put_message(encoder, field->type, value);
    if (field->kind == ROS_STRING)
        return put_string(encoder, field, value);
    if (!value)
        return put(encoder, ros_kind_size(field->kind), NULL, ros_kind_size(field->kind));
    if (field->kind == ROS_FLOAT32 || field->kind == ROS_FLOAT64)
        return put_float(encoder, field->kind, value);
    return put_integer(encoder, field->kind, value);
}

static bool put_array(Encoder *encoder, const RosField *field, const json_t *value) {
    size_t count = !value && field->shape == ROS_ARRAY ? field->length : json_array_size(value);
    bool numeric = field->kind < ROS_STRING;
    const void *packed = numeric ? ros_packed_items(value, field->kind, &count) : NULL;
    if (value && !packed && !json_is_array(value))
        return expected(encoder, "an array");
    if (field->shape == ROS_ARRAY ? count != field->length : field->length && count > field->length)
        return fail_with(encoder->error, ERR_INVALID_ARGUMENT, ": takes %s%zu items, not %zu",
                         field->shape == ROS_ARRAY ? "" : "up to ", field->length, count);
    if (field->shape == ROS_SEQUENCE && !put_count(encoder, count))
        return false;
    if (packed || (numeric && !value))
        return put(encoder, ros_kind_size(field->kind), packed, count * ros_kind_size(field->kind));
    for (size_t i = 0; i < count; i++)
        if (!put_item(encoder, field, json_array_get(value, i)))
            return fail_prefix(encoder->error, "[%zu]", i);
    return true;
}

static bool refuse_unknown(Encoder *encoder, const RosType *type, const json_t *message) {
    g_autoptr(json_t) rest = json_copy((json_t *)message);
    for (size_t i = 0; i < type->field_count; i++)
        json_object_del(rest, type->fields[i].name);
    return fail_with(encoder->error, ERR_INVALID_ARGUMENT, ".%s: %s has no such field",
                     json_object_iter_key(json_object_iter(rest)), type->name);
}

static bool put_message(Encoder *encoder, const RosType *type, const json_t *message) {
    if (message && !json_is_object(message))
        return expected(encoder, "an object");
    size_t used = 0;
    for (size_t i = 0; i < type->field_count; i++) {
        const RosField *field = &type->fields[i];
        const json_t *value = json_object_get(message, field->name);
        used += value != NULL;
        if (!value)
            value = field->fallback;
        if (!(field->shape == ROS_SINGLE ? put_item : put_array)(encoder, field, value))
            return fail_prefix(encoder->error, ".%s", field->name);
    }
    if (used < json_object_size(message) && !encoder->drop_unknown)
        return refuse_unknown(encoder, type, message);
    /* IDL has no empty struct, so ROS gives one a byte. */
    return type->field_count || put(encoder, 1, NULL, 1);
}

static GByteArray *encode(Encoder encoder, const RosType *type, const json_t *message,
                          size_t skip) {
    static const uint8_t little_endian[CDR_HEADER_SIZE] = {0, 1, 0, 0};
    g_autoptr(GByteArray) out = encoder.out = g_byte_array_sized_new(512);
    g_byte_array_append(out, little_endian, sizeof little_endian);
    if ((type->least_bytes <= CDR_MAX_SIZE || refuse_size(&encoder)) &&
        put(&encoder, 1, NULL, skip) && put_message(&encoder, type, message))
        return g_steal_pointer(&out);
    g_prefix_error(encoder.error, "%s", type->name);
    return NULL;
}

GByteArray *cdr_encode(const RosType *type, const json_t *message, size_t skip, GError **error) {
    return encode((Encoder){.error = error}, type, message, skip);
}

GByteArray *cdr_encode_known(const RosType *type, const json_t *message, size_t skip,
                             GError **error) {
    return encode((Encoder){.drop_unknown = true, .error = error}, type, message, skip);
}
