#include "base/json.h"

#include <string.h>

#include "base/file.h"
#include "base/json_reader.h"
#include "base/util.h"

#define MAX_FILE_BYTES (16 * MIB)
#define MAX_VALUES 1000000

const char *json_get_string(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

int64_t json_get_int(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

bool json_get_bool(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

bool json_array_has(const json_t *array, const json_t *item) {
    JSON_EACH (other, array)
        if (json_equal(other, item))
            return true;
    return false;
}

void json_set_string(json_t *object, const char *key, const char *text) {
    if (text)
        json_object_set_new(object, key, json_text(text, -1));
}

json_t *json_text(const char *bytes, gssize length) {
    const char *end;
    if (g_utf8_validate(bytes, length, &end))
        return json_stringn_nocheck(bytes, end - bytes);
    g_autofree char *valid = g_utf8_make_valid(bytes, length);
    return json_string_nocheck(valid);
}

json_t *json_from_strv(const char *const *strings) {
    json_t *array = json_array();
    for (; strings && *strings; strings++)
        json_array_append_new(array, json_text(*strings, -1));
    return array;
}

char **json_to_strv(const json_t *array) {
    g_autoptr(GStrvBuilder) strings = g_strv_builder_new();
    JSON_EACH (item, array)
        if (json_is_string(item))
            g_strv_builder_add(strings, json_string_value(item));
    return g_strv_builder_end(strings);
}

void json_array_reverse(json_t *array) {
    for (size_t low = 0, high = json_array_size(array); low + 1 < high; low++) {
        json_t *item = json_incref(json_array_get(array, low));
        json_array_set(array, low, json_array_get(array, --high));
        json_array_set_new(array, high, item);
    }
}

bool json_check_count(const char *text, size_t length, GError **error) {
    if (length <= MAX_VALUES)
        return true;
    size_t count = 0;
    bool quoted = false;
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '"')
            quoted = !quoted;
        else if (quoted)
            i += text[i] == '\\';
        else
            count += text[i] == '[' || text[i] == '{' || text[i] == ',' || text[i] == ':';
    }
    return count <= MAX_VALUES ||
           fail_with(error, ERR_DENIED, "the JSON has over %d values and keys; send less at once",
                     MAX_VALUES);
}

json_t *json_parse(const char *text, size_t length, GError **error) {
    if (length >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0))
        return fail_null(error, ERR_INVALID_ARGUMENT, "the text is UTF-16; save it as UTF-8");
    if (!json_check_count(text, length, error))
        return NULL;
    size_t bom = length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    g_auto(JsonReader) reader = json_reader_on(text + bom, length - bom);
    g_autoptr(json_t) tree = json_read_tree(&reader);
    if (json_reader_finish(&reader))
        return g_steal_pointer(&tree);
    g_clear_pointer(&tree, json_decref);
    json_error_t problem;
    json_t *value =
        json_loadb(text + bom, length - bom, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &problem);
    if (!value)
        error_set(error, ERR_INVALID_ARGUMENT, "invalid JSON at line %d, column %d: %s",
                  problem.line, problem.column, problem.text);
    return value;
}

json_t *json_read_file(const char *path, GError **error) {
    g_autoptr(GString) text = file_read(path, MAX_FILE_BYTES, error);
    if (!text)
        return NULL;
    json_t *value = json_parse(text->str, text->len, error);
    if (!value)
        g_prefix_error(error, "%s: ", path);
    return value;
}

json_t *json_load_stored(const char *path, int format, GError **error) {
    if (access(path, F_OK) < 0 && errno == ENOENT)
        return json_object();
    g_autoptr(json_t) object = json_read_file(path, error);
    if (!object)
        return NULL;
    int64_t found = json_get_int(object, "format");
    if (found < 1)
        return fail_null(error, ERR_INVALID_ARGUMENT,
                         "%s has no \"format\" number; restore it or remove it", path);
    if (found > format)
        return fail_null(error, ERR_UNSUPPORTED,
                         "%s has format %" G_GINT64_FORMAT ", from a newer reins; update reins",
                         path, found);
    return g_steal_pointer(&object);
}

bool json_save_stored(const char *path, int format, json_t *object, GError **error) {
    json_object_set_new(object, "format", json_integer(format));
    g_autofree char *indented = json_dumps(object, JSON_INDENT(2));
    g_autofree char *text = g_strconcat(indented, "\n", NULL);
    return file_replace(path, text, strlen(text), error);
}
