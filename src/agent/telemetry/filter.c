#include "agent/telemetry/filter.h"

#include "agent/telemetry/shape.h"
#include "agent/telemetry/store.h"
#include "base/text.h"
#include "base/util.h"

typedef uint8_t Bytes __attribute__((vector_size(16)));
typedef uint64_t Words __attribute__((vector_size(sizeof(Bytes))));

#define CASE_BIT ((uint8_t)('a' - 'A'))

/* Marks the bytes that are `wanted`, or differ from it only as a letter's two cases do. */
static Bytes alike(const uint8_t *at, char wanted) {
    Bytes bytes;
    memcpy(&bytes, at, sizeof bytes);
    return (Bytes)((bytes | CASE_BIT) == (uint8_t)(wanted | CASE_BIT));
}

static bool is_at(const uint8_t *at, const char *text) {
    while (*text && g_ascii_tolower((char)*at++) == g_ascii_tolower(*text))
        text++;
    return !*text;
}

/* ASCII letters match in either case. Three of the text's bytes rule out most places, 16 at once.
 */
static bool contains(PbSlice bytes, const char *text) {
    size_t last = strlen(text) - 1, i = 0;
    for (; i + last + sizeof(Bytes) <= bytes.length; i += sizeof(Bytes)) {
        const uint8_t *at = bytes.at + i;
        Bytes likely = alike(at, text[0]) & alike(at + last / 2, text[last / 2]) &
                       alike(at + last, text[last]);
        if (((Words)likely)[0] | ((Words)likely)[1])
            for (size_t k = 0; k < sizeof(Bytes); k++)
                if (likely[k] && is_at(at + k, text))
                    return true;
    }
    for (; i + last < bytes.length; i++)
        if (is_at(bytes.at + i, text))
            return true;
    return false;
}

static bool any_text_contains(const json_t *value, const char *text) {
    JSON_EACH (item, value)
        if (any_text_contains(item, text))
            return true;
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)value, key, member)
        if (any_text_contains(member, text))
            return true;
    return json_is_string(value) && contains(slice_of(json_string_value(value)), text);
}

/* The bytes also hold times and ids, in which a short text may turn up by chance. */
static bool says(Signal signal, const Record *record, const char *text) {
    static const char *const worded[] = {"body",       "eventName", "name",
                                         "attributes", "events",    "status"};
    g_autoptr(json_t) row = contains(record->item, text) ? shape_item(signal, record) : NULL;
    for (size_t i = 0; row && i < G_N_ELEMENTS(worded); i++)
        if (any_text_contains(json_object_get(row, worded[i]), text))
            return true;
    return false;
}

static uint64_t time_of(Signal signal, const Record *record) {
    static const unsigned fields[] = {
        [SIGNAL_LOGS] = LOG_TIME, [SIGNAL_METRICS] = POINT_TIME, [SIGNAL_TRACES] = SPAN_START_TIME};
    uint64_t time = pb_find(record->item, fields[signal]).value;
    if (!time && signal == SIGNAL_LOGS)
        time = pb_find(record->item, LOG_OBSERVED_TIME).value;
    return time ? time : record->key;
}

static bool is_set(const char *text) {
    return text && *text;
}

static bool is_of_service(const Record *record, const char *service) {
    PbSlice named = otlp_resource_string(record->resource, "service.name");
    return slices_equal(named.length ? named : slice_of(record->app), slice_of(service));
}

bool filter_accepts(const Filter *filter, Signal signal, const Record *record) {
    PbSlice item = record->item;
    if (filter->min_severity && (int)pb_find(item, LOG_SEVERITY).value < filter->min_severity)
        return false;
    if ((filter->since && time_of(signal, record) < filter->since) ||
        (filter->until && time_of(signal, record) > filter->until))
        return false;
    if (filter->trace_id.length &&
        !slices_equal(pb_find(item, signal == SIGNAL_LOGS ? LOG_TRACE_ID : SPAN_TRACE_ID).bytes,
                      filter->trace_id))
        return false;
    if (is_set(filter->name_prefix) &&
        !slice_starts_with(signal == SIGNAL_METRICS ? pb_find(record->metric, METRIC_NAME).bytes
                                                    : pb_find(item, SPAN_NAME).bytes,
                           filter->name_prefix))
        return false;
    if (is_set(filter->metric) &&
        !slices_equal(pb_find(record->metric, METRIC_NAME).bytes, slice_of(filter->metric)))
        return false;
    return (!is_set(filter->service) || is_of_service(record, filter->service)) &&
           (!is_set(filter->search) || says(signal, record, filter->search));
}

static bool holds(PbSlice bytes, PbSlice part) {
    return !part.length || memmem(bytes.at, bytes.length, part.at, part.length);
}

bool filter_may_accept(const Filter *filter, PbSlice bytes) {
    return holds(bytes, filter->trace_id) &&
           holds(bytes, slice_of(filter->name_prefix ? filter->name_prefix : "")) &&
           (!is_set(filter->search) || contains(bytes, filter->search));
}

static bool parse_age(const char *text, uint64_t *ret_ns) {
    double seconds = text_to_seconds(text);
    if (seconds >= 0)
        *ret_ns = (uint64_t)MAX((double)wall_clock_ns() - seconds * 1e9, 1);
    return seconds >= 0;
}

bool filter_parse_time(const char *name, const char *text, uint64_t *ret_ns, GError **error) {
    /* Fewer digits would be seconds or milliseconds, and would silently mean 1970. */
    static const guint64 least_ns = 100000000000000000;
    if (!is_set(text) || parse_age(text, ret_ns) ||
        g_ascii_string_to_unsigned(text, 10, least_ns, G_MAXUINT64, ret_ns, NULL))
        return true;
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, NULL);
    if (!time || g_date_time_get_year(time) < 1970 || g_date_time_get_year(time) > 2500)
        return fail_with(error, ERR_INVALID_ARGUMENT,
                         "%s must be an age such as 5m, a time with its zone such as "
                         "2027-01-31T12:00:00Z, or nanoseconds since 1970",
                         name);
    uint64_t micros =
        (uint64_t)g_date_time_to_unix(time) * G_USEC_PER_SEC + g_date_time_get_microsecond(time);
    *ret_ns = MAX(micros * 1000, 1);
    return true;
}
