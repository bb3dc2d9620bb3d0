#include "net/protobuf.h"

static inline bool read_varint(PbSlice *rest, uint64_t *ret_value) {
    if (G_LIKELY(rest->length && *rest->at < 0x80)) {
        *ret_value = *rest->at++;
        rest->length--;
        return true;
    }
    uint64_t value = 0;
    for (size_t i = 0; i < MIN(rest->length, 10); i++) {
        value |= (uint64_t)(rest->at[i] & 0x7f) << (7 * i);
        if (rest->at[i] < 0x80) {
            *rest = (PbSlice){rest->at + i + 1, rest->length - i - 1};
            *ret_value = value;
            return true;
        }
    }
    return false;
}

static inline bool read_value(PbSlice *rest, PbWire wire, PbItem *item) {
    uint64_t length = wire == PB_WIRE_64 ? 8 : 4;
    if (wire == PB_WIRE_VARINT)
        return read_varint(rest, &item->value);
    if (wire == PB_WIRE_BYTES ? !read_varint(rest, &length)
                              : wire != PB_WIRE_64 && wire != PB_WIRE_32)
        return false;
    if (length > rest->length)
        return false;
    if (wire == PB_WIRE_BYTES) {
        item->bytes = (PbSlice){rest->at, length};
    } else {
        uint64_t bits = 0;
        memcpy(&bits, rest->at, wire == PB_WIRE_64 ? 8 : 4);
        item->value = GUINT64_FROM_LE(bits);
    }
    *rest = (PbSlice){rest->at + length, rest->length - length};
    return true;
}

static inline bool next_item(PbSlice *rest, PbItem *ret_item) {
    PbSlice after = *rest;
    uint64_t tag;
    if (!read_varint(&after, &tag) || tag < 8)
        return false;
    *ret_item = (PbItem){.number = tag >> 3, .wire = tag & 7};
    if (!read_value(&after, ret_item->wire, ret_item))
        return false;
    *rest = after;
    return true;
}

bool pb_read_value(PbSlice *rest, PbWire wire, PbItem *item) {
    return read_value(rest, wire, item);
}

bool pb_next(PbSlice *rest, PbItem *ret_item) {
    return next_item(rest, ret_item);
}

PbItem pb_find(PbSlice message, unsigned number) {
    PbItem found = {0};
    for (PbItem item; next_item(&message, &item);)
        if (item.number == number)
            found = item;
    return found;
}

static inline void append_varint(GString *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        g_string_append_c(out, (char)(value | 0x80));
    g_string_append_c(out, (char)value);
}

void pb_put_varint(GString *out, unsigned number, uint64_t value) {
    append_varint(out, number << 3 | PB_WIRE_VARINT);
    append_varint(out, value);
}

static void put_fixed(GString *out, unsigned number, PbWire wire, uint64_t value) {
    uint64_t bits = GUINT64_TO_LE(value);
    append_varint(out, number << 3 | wire);
    g_string_append_len(out, (const char *)&bits, wire == PB_WIRE_64 ? 8 : 4);
}

void pb_put_fixed32(GString *out, unsigned number, uint64_t value) {
    put_fixed(out, number, PB_WIRE_32, value);
}

void pb_put_fixed64(GString *out, unsigned number, uint64_t value) {
    put_fixed(out, number, PB_WIRE_64, value);
}

void pb_put_bytes(GString *out, unsigned number, const void *bytes, size_t length) {
    append_varint(out, number << 3 | PB_WIRE_BYTES);
    append_varint(out, length);
    g_string_append_len(out, bytes, (gssize)length);
}

size_t pb_open(GString *out, unsigned number) {
    append_varint(out, number << 3 | PB_WIRE_BYTES);
    append_varint(out, 0);
    return out->len;
}

/* One byte was kept for the length, so a long field moves up to make room for the others. */
void pb_close(GString *out, size_t start) {
    size_t length = out->len - start;
    for (; length >= 0x80; length >>= 7) {
        out->str[start - 1] = (char)(length | 0x80);
        g_string_insert_c(out, (gssize)start++, 0);
    }
    out->str[start - 1] = (char)length;
}

PbWire pb_wire_of(PbType type) {
    if (type <= PB_MESSAGE)
        return PB_WIRE_BYTES;
    return type < PB_FIXED32 ? PB_WIRE_VARINT : type < PB_FIXED64 ? PB_WIRE_32 : PB_WIRE_64;
}

static bool is_packed_run(PbSlice run, PbWire wire) {
    for (PbItem item; run.length;)
        if (!read_value(&run, wire, &item))
            return false;
    return true;
}

static bool check(const PbMessage *type, PbSlice rest, int depth, int *count, GError **error) {
    if (++*count > PB_MAX_MESSAGES)
        return fail_with(error, ERR_DENIED, "it holds over %d messages; send smaller batches",
                         PB_MAX_MESSAGES);
    if (depth > PB_MAX_DEPTH)
        return fail_with(error, ERR_INVALID_ARGUMENT, "it is nested over %d deep", PB_MAX_DEPTH);
    for (PbItem item; next_item(&rest, &item);) {
        const PbField *field = pb_field(type, item.number);
        if (!field)
            continue;
        PbWire wire = pb_wire_of(field->type);
        if (item.wire != wire &&
            !(field->repeated && item.wire == PB_WIRE_BYTES && is_packed_run(item.bytes, wire)))
            return fail_with(error, ERR_INVALID_ARGUMENT, "%s has the wrong wire type",
                             field->name);
        if (field->message && !check(field->message, item.bytes, depth + 1, count, error))
            return false;
    }
    return !rest.length ||
           fail_with(error, ERR_INVALID_ARGUMENT, "a field is malformed or cut short");
}

bool pb_check(const PbMessage *type, PbSlice message, GError **error) {
    return check(type, message, 1, &(int){0}, error);
}
