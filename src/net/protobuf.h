/* Protocol buffers, read in place and described by tables. Nothing is allocated to check a message
 * or to find a field in it, which is what lets telemetry be stored as it arrives. */
#pragma once

#include <string.h>

#include "base/json.h"

#define PB_MAX_DEPTH 64
/* Two bytes make one, and a reader needs a hundred or more for it. */
#define PB_MAX_MESSAGES 1000000

typedef struct {
    const uint8_t *at;
    size_t length;
} PbSlice;

typedef enum {
    PB_WIRE_VARINT = 0,
    PB_WIRE_64 = 1,
    PB_WIRE_BYTES = 2,
    PB_WIRE_32 = 5,
} PbWire;

/* One field as it stands on the wire: `bytes` for PB_WIRE_BYTES, and `value` for the others. */
typedef struct {
    uint64_t number;
    PbWire wire;
    uint64_t value;
    PbSlice bytes;
} PbItem;

/* Takes the next field off `rest`. False at the end, or with bytes left if they are malformed. */
bool pb_next(PbSlice *rest, PbItem *ret_item);

/* The last field with this number, or a zeroed item. */
PbItem pb_find(PbSlice message, unsigned number);

/* Walks the fields with one number: `PB_EACH (item, message, 2) ...`. */
#define PB_EACH(item, message, wanted)                                                             \
    for (PbItem item##_rest = {.bytes = (message)}, (item); pb_next(&item##_rest.bytes, &(item));) \
        if ((item).number == (wanted))

void pb_put_varint(GString *out, unsigned number, uint64_t value);
void pb_put_fixed32(GString *out, unsigned number, uint64_t value);
void pb_put_fixed64(GString *out, unsigned number, uint64_t value);
void pb_put_bytes(GString *out, unsigned number, const void *bytes, size_t length);

/* What is appended between these two is one field, such as a message. */
size_t pb_open(GString *out, unsigned number);
void pb_close(GString *out, size_t start);

typedef enum {
    PB_STRING = 1,
    PB_BYTES,
    PB_HEX, /* bytes that JSON writes in hex, as OTLP's ids */
    PB_MESSAGE,
    PB_BOOL,
    PB_INT32, /* enums too, as numbers */
    PB_UINT32,
    PB_SINT32,
    PB_INT64,
    PB_UINT64,
    PB_FIXED32,
    PB_FLOAT,
    PB_FIXED64,
    PB_SFIXED64,
    PB_DOUBLE,
} PbType;

typedef struct PbMessage PbMessage;

typedef struct {
    const char *name; /* as in JSON */
    const PbMessage *message;
    PbType type;
    bool repeated;
    uint8_t name_length;
} PbField;

struct PbMessage {
    const PbField *fields; /* indexed by field number */
    size_t count;
};

/* const PbMessage point = PB_FIELDS([1] = PB_ONE("x", PB_DOUBLE), ...); */
#define PB_FIELDS(...)                                                                             \
    { (const PbField[]){__VA_ARGS__}, sizeof((const PbField[]){__VA_ARGS__}) / sizeof(PbField) }
#define PB_ONE(name, type)                                                                         \
    { name, NULL, type, false, sizeof(name) - 1 }
#define PB_MANY(name, type)                                                                        \
    { name, NULL, type, true, sizeof(name) - 1 }
#define PB_CHILD(name, message)                                                                    \
    { name, &(message), PB_MESSAGE, false, sizeof(name) - 1 }
#define PB_CHILDREN(name, message)                                                                 \
    { name, &(message), PB_MESSAGE, true, sizeof(name) - 1 }

/* Whether the bytes are such a message, nested no deeper than PB_MAX_DEPTH. Unknown fields are
 * fine. One with over PB_MAX_MESSAGES inside it is ERR_DENIED. */
bool pb_check(const PbMessage *type, PbSlice message, GError **error);

/* Protobuf's JSON form: 64-bit integers are strings, and so are NaN and the infinities. A field
 * that is not on the wire is left out, and so is whatever pb_check() would refuse. */
json_t *pb_to_json(const PbMessage *type, PbSlice message);

/* Appends the message that an object stands for. Unknown members are ignored. */
bool pb_from_json(const PbMessage *type, const json_t *object, GString *out, GError **error);

/* The same from text, within the limit of json_check_count(). */
bool pb_from_json_text(const PbMessage *type, const char *text, size_t length, GString *out,
                       GError **error);

/* For the three files of this module. */
PbWire pb_wire_of(PbType type);
bool pb_read_value(PbSlice *rest, PbWire wire, PbItem *item);
static inline const PbField *pb_field(const PbMessage *type, uint64_t number) {
    return number < type->count && type->fields[number].name ? &type->fields[number] : NULL;
}
