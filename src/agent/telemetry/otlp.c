#include "agent/telemetry/otlp.h"

typedef struct {
    Signal signal;
    Record record;
    void (*visit)(const Record *record, void *data);
    void *data;
} Walk;

static void take_item(Walk *walk, PbSlice item) {
    walk->record.item = item;
    if (walk->visit)
        walk->visit(&walk->record, walk->data);
    walk->record.key++;
}

static void walk_metric(Walk *walk, PbSlice metric) {
    walk->record.metric = metric;
    for (PbItem data; pb_next(&metric, &data);) {
        const PbField *field = pb_field(&otlp_metric, data.number);
        if (!field || !field->message || field->repeated)
            continue;
        walk->record.metric_kind = (unsigned)data.number;
        PB_EACH (point, data.bytes, DATA_POINTS)
            take_item(walk, point.bytes);
    }
}

static void walk_scope(Walk *walk, PbSlice group) {
    if (walk->visit) {
        walk->record.scope = pb_find(group, GROUP_HEAD).bytes;
        walk->record.scope_schema = pb_find(group, GROUP_SCHEMA_URL).bytes;
    }
    PB_EACH (member, group, GROUP_MEMBERS)
        (walk->signal == SIGNAL_METRICS ? walk_metric : take_item)(walk, member.bytes);
}

unsigned otlp_walk(Signal signal, PbSlice request, Record model,
                   void (*visit)(const Record *record, void *data), void *data) {
    Walk walk = {signal, model, visit, data};
    PB_EACH (group, request, REQUEST_GROUPS) {
        walk.record.resource = pb_find(group.bytes, GROUP_HEAD).bytes;
        walk.record.resource_schema = pb_find(group.bytes, GROUP_SCHEMA_URL).bytes;
        PB_EACH (scope, group.bytes, GROUP_MEMBERS)
            walk_scope(&walk, scope.bytes);
    }
    return (unsigned)(walk.record.key - model.key);
}

PbSlice otlp_resource_string(PbSlice resource, const char *key) {
    PbSlice found = {0};
    PB_EACH (pair, resource, RESOURCE_ATTRIBUTES)
        if (slices_equal(pb_find(pair.bytes, PAIR_KEY).bytes, slice_of(key)))
            found = pb_find(pb_find(pair.bytes, PAIR_VALUE).bytes, VALUE_STRING).bytes;
    return found;
}

void otlp_put_attribute(GString *out, unsigned number, const char *key, const char *value) {
    size_t pair = pb_open(out, number);
    pb_put_bytes(out, PAIR_KEY, key, strlen(key));
    size_t any = pb_open(out, PAIR_VALUE);
    pb_put_bytes(out, VALUE_STRING, value, strlen(value));
    pb_close(out, any);
    pb_close(out, pair);
}
