#include "ros/types.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/util.h"
#include "ros/definition.h"

#define MAX_DEPTH 32

struct RosTypes {
    RosDistro distro;
    GMutex lock;
    GHashTable *by_name;
    GPtrArray *prefixes; /* each a vector of a root and a path in it */
    bool files_first;
};

RosTypes *ros_types_new(RosDistro distro) {
    RosTypes *types = g_new0(RosTypes, 1);
    types->distro = distro;
    types->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, definition_free_type);
    types->prefixes = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    return types;
}

void ros_types_free(RosTypes *types) {
    if (!types)
        return;
    g_hash_table_unref(types->by_name);
    g_ptr_array_unref(types->prefixes);
    g_free(types);
}

void ros_types_add_prefixes(RosTypes *types, const char *root, const char *prefixes) {
    HOLD(&types->lock);
    g_auto(GStrv) paths = g_strsplit(prefixes ? prefixes : "", ":", -1);
    for (char **path = paths; *path; path++)
        g_ptr_array_add(types->prefixes, g_strdupv((char *[]){(char *)root, *path, NULL}));
}

void ros_types_prefer_files(RosTypes *types) {
    types->files_first = true;
}

static bool define(RosTypes *types, const char *name, const char *text, GError **error) {
    g_autoptr(GPtrArray) parsed = definition_parse(name, text, error);
    if (!parsed)
        return false;
    PTR_EACH (RosType, type, parsed)
        if (g_hash_table_contains(types->by_name, type->name))
            return fail_with(error, ERR_INVALID_ARGUMENT, "%s is already defined", type->name);
    PTR_EACH (RosType, type, parsed)
        g_hash_table_insert(types->by_name, type->name, type);
    g_ptr_array_set_free_func(parsed, NULL);
    return true;
}

bool ros_types_define(RosTypes *types, const char *name, const char *text, GError **error) {
    HOLD(&types->lock);
    return define(types, name, text, error);
}

static bool belongs_to(const StandardInterface *interface, RosDistro distro) {
    return interface->only == ROS_ANY || (interface->only == ROS_HUMBLE) == (distro == ROS_HUMBLE);
}

char **ros_types_standard(RosDistro distro) {
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const StandardInterface *interface = standard_interfaces; interface->name; interface++)
        if (belongs_to(interface, distro))
            g_strv_builder_add(names, interface->name);
    return g_strv_builder_end(names);
}

static char *read_standard(const RosTypes *types, const char *name) {
    for (const StandardInterface *interface = standard_interfaces; interface->name; interface++)
        if (streq(interface->name, name) && belongs_to(interface, types->distro))
            return g_strdelimit(g_strdup(interface->text), ";", '\n');
    return NULL;
}

static bool load(RosTypes *types, const char *name, GError **error) {
    g_autofree char *standard = read_standard(types, name);
    g_auto(GStrv) parts = g_strsplit(name, "/", 3);
    for (unsigned i = 0; i < types->prefixes->len && (!standard || types->files_first); i++) {
        char **prefix = types->prefixes->pdata[i];
        g_autofree char *path = g_strdup_printf("%s/share/%s.%s", prefix[1], name, parts[1]);
        AUTO_CLOSE int root = open(prefix[0], O_PATH | O_CLOEXEC);
        g_autoptr(GError) failure = NULL;
        g_autoptr(GString) text = file_read_within(root, path, DEFINITION_MAX_BYTES, &failure);
        if (!text && error_code(failure) == ERR_INVALID_ARGUMENT)
            return fail_with(error, ERR_INVALID_ARGUMENT, "%s", failure->message);
        if (!text)
            continue;
        if (strlen(text->str) != text->len)
            return fail_with(error, ERR_INVALID_ARGUMENT, "%s is not UTF-8 text", path);
        return define(types, name, text->str, error);
    }
    if (standard)
        return define(types, name, standard, error);
    return fail_with(error, ERR_NOT_FOUND,
                     "no definition of %s: it is not built in, and no prefix has share/%s.%s", name,
                     name, parts[1]);
}

static RosType *find_or_load(RosTypes *types, const char *name, GError **error) {
    RosType *type = g_hash_table_lookup(types->by_name, name);
    if (type)
        return type;
    if (!definition_name_is_valid(name))
        return fail_null(error, ERR_INVALID_ARGUMENT, "'%s' is not like pkg/msg/Name", name);

    /* An interface's own name has no underscore, so one starts the name of a part. */
    g_autofree char *interface = g_strdup(name);
    char *part = strchr(strrchr(interface, '/'), '_');
    if (part && !strstr(name, "/msg/"))
        *part = '\0';
    if (!load(types, interface, error))
        return NULL;
    type = g_hash_table_lookup(types->by_name, name);
    return type ? type : fail_null(error, ERR_NOT_FOUND, "%s is not a message type", name);
}

static double least_bytes_of(const RosType *type) {
    double sum = 0;
    for (size_t i = 0; type->fields && i < type->field_count; i++) {
        const RosField *field = &type->fields[i];
        double each = field->type && field->shape != ROS_SEQUENCE ? field->type->least_bytes : 1;
        sum += field->shape == ROS_ARRAY ? each * (double)field->length : each;
    }
    return MAX(sum, 1);
}

static const RosType *resolve(RosTypes *types, const char *name, int level, GError **error) {
    RosType *type = find_or_load(types, name, error);
    if (!type)
        return NULL;
    if (level + type->depth > MAX_DEPTH)
        return fail_null(error, ERR_INVALID_ARGUMENT, "%s contains itself or nests deeper than %d",
                         name, MAX_DEPTH);
    if (type->depth)
        return type;
    int deepest = 0;
    for (RosField *field = type->fields; field && field < type->fields + type->field_count;
         field++) {
        if (field->kind != ROS_MESSAGE)
            continue;
        if (!(field->type = resolve(types, field->type_name, level + 1, error)))
            return NULL;
        deepest = MAX(deepest, field->type->depth);
    }
    type->least_bytes = least_bytes_of(type);
    type->depth = deepest + 1;
    return type;
}

const RosType *ros_types_find(RosTypes *types, const char *name, GError **error) {
    const char *slash = strchr(name, '/');
    g_autofree char *full = slash && slash == strrchr(name, '/')
                                ? g_strdup_printf("%.*s/msg%s", (int)(slash - name), name, slash)
                                : g_strdup(name);
    HOLD(&types->lock);
    return resolve(types, full, 0, error);
}
