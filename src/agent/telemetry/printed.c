#include "agent/telemetry/printed.h"

/* More than the lines of one read, which is 8 KiB. */
#define MAX_LINES_PER_INSTANT 100000

uint64_t printed_earliest_time(uint64_t key) {
    return key - MIN(key, MAX_LINES_PER_INSTANT);
}

static void put_line(GString *out, const LogRecord *line, GString *const attributes[2]) {
    bool is_stderr = line->severity == SEVERITY_STDERR;
    g_autofree char *text = log_record_printable(line);
    pb_put_fixed64(out, LOG_TIME, (uint64_t)line->time_ns);
    pb_put_varint(out, LOG_SEVERITY, (uint64_t)line->severity);
    pb_put_bytes(out, LOG_SEVERITY_TEXT, is_stderr ? "WARN" : "INFO", 4);
    size_t body = pb_open(out, LOG_BODY);
    pb_put_bytes(out, VALUE_STRING, text, strlen(text));
    pb_close(out, body);
    g_string_append_len(out, attributes[is_stderr]->str, (gssize)attributes[is_stderr]->len);
}

GBytes *printed_walk(const char *app, const LogQuery *query,
                     void (*visit)(const Record *record, void *data), void *data) {
    static const uint8_t scope[] = "\n\017reins.container"; /* its name, as field 1 */
    g_autoptr(GPtrArray) lines = logs_read(app, query);
    g_autoptr(GString) on_stdout = g_string_new(NULL);
    g_autoptr(GString) on_stderr = g_string_new(NULL);
    otlp_put_attribute(on_stdout, LOG_ATTRIBUTES, "log.iostream", "stdout");
    otlp_put_attribute(on_stderr, LOG_ATTRIBUTES, "log.iostream", "stderr");

    GString *items = g_string_new(NULL);
    g_autofree size_t *ends = g_new(size_t, lines->len + 1);
    for (size_t i = lines->len; i-- > 0;) {
        put_line(items, lines->pdata[i], (GString *[]){on_stdout, on_stderr});
        ends[i] = items->len;
    }
    ends[lines->len] = 0;
    GBytes *bytes = g_string_free_to_bytes(items);
    const uint8_t *start = g_bytes_get_data(bytes, NULL);

    Record record = {.app = app, .printed = true, .scope = {scope, sizeof scope - 1}};
    for (size_t i = lines->len; i-- > 0;) {
        record.key = MAX(record.key + 1, (uint64_t)((const LogRecord *)lines->pdata[i])->time_ns);
        record.item = (PbSlice){start + ends[i + 1], ends[i] - ends[i + 1]};
        visit(&record, data);
    }
    return bytes;
}
