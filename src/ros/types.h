/* ROS 2 interface definitions: the standard ones, built in, and others from .msg, .srv and .action
 * files. A service "pkg/srv/X" gives the types X_Request and X_Response. An action "pkg/action/X"
 * gives X_Goal, X_Result and X_Feedback, and the types that carry them on the wire. */
#pragma once

#include "base/json.h"

/* Some standard types changed between distributions. */
typedef enum {
    ROS_ANY, /* not known: as Jazzy, where a layout is needed */
    ROS_HUMBLE,
    ROS_JAZZY,
} RosDistro;

/* Name in a definition, enum suffix, C type, and id in type_description_interfaces/FieldType. */
#define ROS_NUMBER_KINDS(X)                                                                        \
    X(bool, BOOL, uint8_t, 15)                                                                     \
    X(byte, BYTE, uint8_t, 16)                                                                     \
    X(char, CHAR, uint8_t, 3)                                                                      \
    X(int8, INT8, int8_t, 2)                                                                       \
    X(uint8, UINT8, uint8_t, 3)                                                                    \
    X(int16, INT16, int16_t, 4)                                                                    \
    X(uint16, UINT16, uint16_t, 5)                                                                 \
    X(int32, INT32, int32_t, 6)                                                                    \
    X(uint32, UINT32, uint32_t, 7)                                                                 \
    X(int64, INT64, int64_t, 8)                                                                    \
    X(uint64, UINT64, uint64_t, 9)                                                                 \
    X(float32, FLOAT32, float, 10)                                                                 \
    X(float64, FLOAT64, double, 11)

typedef enum {
#define X(name, suffix, type, id) ROS_##suffix,
    ROS_NUMBER_KINDS(X)
#undef X
    ROS_STRING,
    ROS_MESSAGE,
} RosKind;

typedef enum {
    ROS_SINGLE,
    ROS_ARRAY,    /* exactly `length` items */
    ROS_SEQUENCE, /* up to `length` items; 0 for no bound */
} RosShape;

typedef struct RosType RosType;

typedef struct {
    char *name;
    RosKind kind;
    RosShape shape;
    size_t length;
    size_t string_bound; /* 0 for none */
    json_t *fallback;    /* the declared default, or NULL */
    char *type_name;     /* for ROS_MESSAGE */
    const RosType *type;
} RosField;

struct RosType {
    char *name; /* "sensor_msgs/msg/JointState" */
    RosField *fields;
    size_t field_count;
    int depth;          /* of nesting, once every field's type is resolved; 0 before */
    double least_bytes; /* that a message takes on the wire, from then on; it may be vast */
};

/* A set of definitions for one distribution. Any thread. */
typedef struct RosTypes RosTypes;
RosTypes *ros_types_new(RosDistro distro);
void ros_types_free(RosTypes *types);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RosTypes, ros_types_free)

/* Looks for PREFIX/share/PKG/msg/X.msg and its like when a type is not built in. `prefixes` are
 * joined by colons, and may be NULL. No link leads out of `root`, such as a container's. */
void ros_types_add_prefixes(RosTypes *types, const char *root, const char *prefixes);

/* Before the first lookup: a file then stands above the built-in definition of the same name. */
void ros_types_prefer_files(RosTypes *types);

/* Adds an interface such as "pkg/action/X" from the text of its file. All of it or none. */
bool ros_types_define(RosTypes *types, const char *name, const char *text, GError **error);

/* A type with all that it contains, alive as long as `types`. "pkg/X" means "pkg/msg/X".
 * ERR_NOT_FOUND names the definition that is missing. */
const RosType *ros_types_find(RosTypes *types, const char *name, GError **error);

/* The names of the built-in interfaces. */
char **ros_types_standard(RosDistro distro);

/* The type's RIHS01 hash, by which Iron and later tell versions of a type apart. */
char *ros_type_hash(const RosType *type);

/* The text of a message and of all that it contains, as bags store it. Constants are left out. */
char *ros_type_text(const RosType *type);

/* Adds the types of a type_description_interfaces/TypeDescription. */
bool ros_types_define_described(RosTypes *types, const json_t *description, GError **error);

/* Of a kind below ROS_STRING. */
size_t ros_kind_size(RosKind kind);
const char *ros_kind_name(RosKind kind);
