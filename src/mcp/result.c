#include "mcp/result.h"

#include "base/util.h"

static json_t *text_block(const char *text) {
    return json_pack("{ss so}", "type", "text", "text", json_text(text, -1));
}

json_t *result_object(json_t *payload) {
    return json_pack("{so}", "structuredContent", payload);
}

static const char *device_of(const Call *call) {
    return call->tool && call->tool->on_device ? json_get_string(call->arguments, "device") : NULL;
}

static void set_counts(json_t *payload, size_t returned, size_t omitted) {
    json_object_set_new(payload, "returned", json_integer((json_int_t)returned));
    json_object_set_new(payload, "omitted", json_integer((json_int_t)omitted));
    json_object_set_new(payload, "truncated", json_boolean(omitted > 0));
}

static size_t digits(size_t number) {
    return (size_t)g_snprintf(NULL, 0, "%zu", number);
}

/* The bytes that set_counts() writes beyond those for no rows at all. "true" is the shorter. */
static size_t counts_growth(size_t returned, size_t omitted) {
    return digits(returned) - 1 + digits(omitted) - 1 - (omitted > 0);
}

json_t *result_rows_after(const Call *call, json_t *payload, const char *key, int64_t max_bytes,
                          size_t dropped) {
    g_autoptr(json_t) rows = json_incref(json_object_get(payload, key));
    json_t *kept = json_array();
    json_object_set_new(payload, key, kept);
    json_set_string(payload, "device", device_of(call));
    set_counts(payload, 0, 0);

    size_t total = json_array_size(rows) + dropped;
    size_t size = json_text_size(payload);
    JSON_EACH (row, rows) {
        size_t count = json_array_size(kept) + 1;
        size += json_text_size(row) + (count > 1);
        if (size + counts_growth(count, total - count) > (size_t)max_bytes)
            break;
        json_array_append(kept, row);
    }
    set_counts(payload, json_array_size(kept), total - json_array_size(kept));
    return result_object(payload);
}

json_t *result_rows(const Call *call, json_t *payload, const char *key, int64_t max_bytes) {
    return result_rows_after(call, payload, key, max_bytes, 0);
}

json_t *result_text(json_t *fields, const char *format, ...) {
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    json_t *payload = fields ? fields : json_object();
    json_set_string(payload, "message", text);
    return json_pack("{s[o] so}", "content", text_block(text), "structuredContent", payload);
}

json_t *result_image(const char *mime_type, const void *bytes, size_t length, const char *caption) {
    g_autofree char *encoded = g_base64_encode(bytes, length);
    return json_pack("{s[{ss ss ss} o]}", "content", "type", "image", "mimeType", mime_type, "data",
                     encoded, text_block(caption));
}

json_t *result_error(const GError *error, json_t *fields) {
    const char *code = error_code_name(error_code(error));
    g_autofree char *text = g_strdup_printf("[%s] %s", code, error->message);
    json_t *content = json_pack("[o]", text_block(text));
    json_t *payload =
        json_pack("{ss so}", "error_code", code, "message", json_text(error->message, -1));
    if (fields) {
        g_autofree char *details = json_to_text(fields);
        json_array_append_new(content, text_block(details));
        json_object_update_new(payload, fields);
    }
    return json_pack("{sb so so}", "isError", true, "content", content, "structuredContent",
                     payload);
}

/* Whether the result's one text block only repeats its structuredContent. */
static bool text_mirrors_payload(const json_t *result) {
    const json_t *content = json_object_get(result, "content");
    const char *text = json_get_string(json_array_get(content, 0), "text");
    if (json_array_size(content) != 1 || !text || *text != '{')
        return false;
    g_autofree char *mirror = json_to_text(json_object_get(result, "structuredContent"));
    return streq(text, mirror);
}

void result_add(json_t *result, const char *key, json_t *value) {
    if (text_mirrors_payload(result))
        json_object_del(result, "content");
    json_t *content = json_object_get(result, "content");
    if (content) {
        g_autofree char *json = json_to_text(value);
        g_autofree char *line =
            g_strconcat(key, ": ", json_is_string(value) ? json_string_value(value) : json, NULL);
        /* Each hop names the device, and a picture has no payload to show that one has. */
        g_autoptr(json_t) block = text_block(line);
        if (!json_array_has(content, block))
            json_array_append(content, block);
    }
    json_object_set_new(json_object_get(result, "structuredContent"), key, value);
}

void result_complete(const Call *call, json_t *result) {
    const json_t *payload = json_object_get(result, "structuredContent");
    if (device_of(call) && !json_object_get(payload, "device"))
        result_add(result, "device", json_string(device_of(call)));
    if (payload && !json_object_get(result, "content")) {
        g_autofree char *text = json_to_text(payload);
        json_object_set_new(
            result, "content",
            json_pack("[{ss so}]", "type", "text", "text", json_string_nocheck(text)));
    }
}

json_t *result_payload(const json_t *result, GError **error) {
    json_t *payload = json_object_get(result, "structuredContent");
    if (!json_get_bool(result, "isError"))
        return payload ? payload : fail_null(error, ERR_INTERNAL, "the result is not structured");
    const char *message = json_get_string(payload, "message");
    if (!message)
        message = json_get_string(json_array_get(json_object_get(result, "content"), 0), "text");
    return fail_null(error, error_code_from_name(json_get_string(payload, "error_code")), "%s",
                     message ? message : "the tool failed");
}
