#include "host/cli/table.h"

#include <string.h>

#include "base/text.h"
#include "base/util.h"

#define GAP 2

static char *cell_text(const char *key, const json_t *value) {
    if (!value || json_is_null(value))
        return g_strdup("-");
    if (json_is_integer(value) && g_str_has_suffix(key, "_bytes") && json_integer_value(value) >= 0)
        return g_format_size_full(json_integer_value(value), G_FORMAT_SIZE_IEC_UNITS);
    if (json_is_string(value))
        return text_printable(json_string_value(value));
    if (json_is_real(value))
        return g_strdup_printf("%.6g", json_real_value(value));
    if (!json_is_array(value) && !json_is_object(value))
        return json_to_text(value);
    GString *text = g_string_new(NULL);
    JSON_EACH (item, value) {
        g_autofree char *part = cell_text(key, item);
        g_string_append_printf(text, "%s%s", text->len ? ", " : "", part);
    }
    const char *name;
    json_t *member;
    json_object_foreach ((json_t *)value, name, member) {
        g_autofree char *safe_name = text_printable(name);
        g_autofree char *part = cell_text(name, member);
        g_string_append_printf(text, "%s%s=%s", text->len ? " " : "", safe_name, part);
    }
    return g_string_free(text, FALSE);
}

/* Every key of any row, in order of first appearance, with the width of its column. */
static json_t *measure_columns(const json_t *rows) {
    json_t *widths = json_object();
    JSON_EACH (row, rows) {
        const char *key;
        json_t *value;
        json_object_foreach (row, key, value) {
            g_autofree char *text = cell_text(key, value);
            int64_t width = MAX(g_utf8_strlen(text, -1), g_utf8_strlen(key, -1));
            json_object_set_new(widths, key, json_integer(MAX(width, json_get_int(widths, key))));
        }
    }
    return widths;
}

/* Without a row, the heading. */
static void append_row(GString *out, json_t *widths, const json_t *row, int indent) {
    int padding = indent;
    const char *key;
    json_t *width;
    json_object_foreach (widths, key, width) {
        g_autofree char *heading = g_ascii_strup(key, -1);
        g_autofree char *text =
            row ? cell_text(key, json_object_get(row, key)) : text_printable(heading);
        g_string_append_printf(out, "%*s%s", padding, "", g_strdelimit(text, "\n\t", ' '));
        padding = (int)MAX(json_integer_value(width) - g_utf8_strlen(text, -1), 0) + GAP;
    }
    g_string_append_c(out, '\n');
}

static bool is_table(const json_t *value) {
    return json_is_object(json_array_get(value, 0));
}

static bool fits_in_cells(const json_t *rows) {
    const char *key;
    json_t *value;
    JSON_EACH (row, rows)
        json_object_foreach (row, key, value)
            if (is_table(value) ||
                (json_is_string(value) && strchr(json_string_value(value), '\n')))
                return false;
    return true;
}

/* Rows with lines or tables of their own come one below the other. */
static void append_table(GString *out, const json_t *rows, int indent) {
    if (!fits_in_cells(rows)) {
        for (size_t i = 0; i < json_array_size(rows); i++)
            table_append_object(g_string_append(out, i ? "\n" : ""), json_array_get(rows, i),
                                indent);
        return;
    }
    g_autoptr(json_t) widths = measure_columns(rows);
    append_row(out, widths, NULL, indent);
    JSON_EACH (row, rows)
        append_row(out, widths, row, indent);
}

static void append_lines(GString *out, const char *text, int indent) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line || line[1])
            g_string_append_printf(out, "%*s%s\n", **line ? indent : 0, "", *line);
}

/* Sentences get a line each, and a command's words stay a command. */
static char *member_text(const char *key, const json_t *value) {
    const char *first = json_string_value(json_array_get(value, 0));
    bool is_command = g_str_has_suffix(key, "command");
    if (!first ||
        !(is_command || g_str_has_suffix(first, ".") || g_str_has_suffix(key, "instructions")))
        return cell_text(key, value);
    g_auto(GStrv) parts = json_to_strv(value);
    g_autofree char *joined = g_strjoinv(is_command ? " " : "\n", parts);
    return text_printable(joined);
}

void table_append_object(GString *out, const json_t *object, int indent) {
    const char *key;
    json_t *value;
    size_t width = 0;
    json_object_foreach ((json_t *)object, key, value)
        width = MAX(width, strlen(key));
    json_object_foreach ((json_t *)object, key, value) {
        if (json_object_size(object) == 1 && is_table(value)) {
            append_table(out, value, indent);
            continue;
        }
        g_autofree char *label = text_printable(key);
        g_autofree char *text = member_text(key, value);
        g_string_append_printf(out, "%*s%s:", indent, "", label);
        if (!is_table(value) && !json_object_size(value) && !strchr(text, '\n')) {
            g_string_append_printf(out, "%*s%s\n", (int)(width - strlen(key)) + 1, "",
                                   *text                   ? text
                                   : json_is_object(value) ? "{}"
                                                           : "none");
            continue;
        }
        g_string_append_c(out, '\n');
        if (is_table(value))
            append_table(out, value, indent + GAP);
        else if (json_is_object(value))
            table_append_object(out, value, indent + GAP);
        else
            append_lines(out, text, indent + GAP);
    }
}
