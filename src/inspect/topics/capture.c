#include "inspect/topics/capture.h"

#include "base/util.h"
#include "ros/cdr.h"

/* A latched topic seldom says more than it has stored. */
#define LATCHED_PATIENCE_SECONDS 0.5

typedef struct {
    double at;
    size_t size;
    uint8_t payload[];
} Arrival;

struct Capture {
    Feed *feed;
    RosSubscription *subscription;
    size_t wanted; /* DDS's thread counts it down */
    size_t taken;
    GAsyncQueue *arrivals;
    Bell arrived;
};

static void on_payload(const void *payload, size_t size, void *data) {
    Capture *capture = data;
    if (!capture->wanted)
        return;
    capture->wanted--;
    Arrival *arrival = g_malloc(sizeof *arrival + size);
    *arrival = (Arrival){(double)g_get_real_time() / 1e6, size};
    memcpy(arrival->payload, payload, size);
    g_async_queue_push(capture->arrivals, arrival);
    bell_ring(&capture->arrived);
}

Capture *capture_start(const Context *ctx, const Call *call, const char *topic, size_t count,
                       GError **error) {
    g_autoptr(Capture) capture = g_new0(Capture, 1);
    capture->wanted = count;
    capture->arrivals = g_async_queue_new_full(g_free);
    Feed *feed = capture->feed = feed_find(ctx, topic, error);
    if (!feed)
        return NULL;
    if (!feed_define(ctx, call, feed, error)) {
        g_prefix_error(error, "only its rate and recording work: ");
        return NULL;
    }
    capture->subscription = ros_subscribe_raw(domain.node, feed->topic, feed->type_name, feed->qos,
                                              on_payload, capture, error);
    return capture->subscription ? g_steal_pointer(&capture) : NULL;
}

void capture_free(Capture *capture) {
    if (!capture)
        return;
    ros_subscription_free(capture->subscription);
    g_async_queue_unref(capture->arrivals);
    feed_free(capture->feed);
    g_free(capture);
}

const Feed *capture_feed(const Capture *capture) {
    return capture->feed;
}

void feed_explain_silence(const Feed *feed, GError **error) {
    error_set(error, ERR_TIMEOUT,
              "%s has a publisher, which sent too little in this time: it may publish only on "
              "events, be inactive, or have died within the last seconds",
              feed->topic);
}

json_t *capture_next(const Context *ctx, Capture *capture, double *ret_arrival, GError **error) {
    Context brief = context_within(ctx, LATCHED_PATIENCE_SECONDS);
    bool has_stored = capture->feed->qos.latched && capture->taken;
    g_autofree Arrival *arrival = NULL;
    for (unsigned seen = bell_count(&capture->arrived);
         !(arrival = g_async_queue_try_pop(capture->arrivals));
         seen = bell_count(&capture->arrived))
        if (!bell_wait(&capture->arrived, seen, has_stored ? &brief : ctx, NULL)) {
            if (context_check(ctx, NULL))
                return fail_null(error, ERR_NOT_FOUND, "it has stored no more");
            feed_explain_silence(capture->feed, error);
            return NULL;
        }
    capture->taken++;
    *ret_arrival = arrival->at;
    return cdr_decode(capture->feed->type, arrival->payload, arrival->size, 0, error);
}

static const char *stop_reason(const Call *call, const GError *cause) {
    if (!cause)
        return "count_limit";
    if (!context_check(&call->ctx, NULL))
        return "cancelled";
    return error_code(cause) == ERR_TIMEOUT ? "time_limit" : "end_of_stream";
}

json_t *samples_result(Call *call, const RosArgs *args, const Feed *feed, json_t *samples,
                       const GError *cause) {
    size_t count = json_array_size(samples);
    bool observed = false;
    JSON_EACH (sample, samples)
        observed |= !json_object_get(sample, "error");
    json_t *payload = json_pack("{ss* so sI ss ss*}", "type", feed ? feed->type_name : NULL,
                                "samples", samples, "sample_count", (json_int_t)count,
                                "stop_reason", feed ? stop_reason(call, cause) : "time_limit",
                                "reason", count || !cause ? NULL : cause->message);
    json_t *result =
        domain_result(call, args, payload, "samples", observed ? "observed" : "unknown");
    if (json_get_bool(payload, "truncated")) {
        json_set_string(payload, "stop_reason", "byte_limit");
        json_object_set(payload, "sample_count", json_object_get(payload, "returned"));
    }
    return result;
}

static json_t *time_text(double seconds) {
    g_autoptr(GDateTime) whole = g_date_time_new_from_unix_utc(0);
    g_autoptr(GDateTime) time = g_date_time_add(whole, (GTimeSpan)(seconds * 1e6));
    g_autofree char *text = g_date_time_format_iso8601(time);
    return json_string(text);
}

json_t *capture_samples(Call *call, const RosArgs *args, SampleMaker make, void *data) {
    Context ctx = context_within(&call->ctx, (double)args->duration_seconds);
    g_autoptr(GError) cause = NULL;
    g_autoptr(Capture) capture = capture_start(&ctx, call, args->topic, args->count, &cause);
    json_t *samples = json_array();
    while (capture && json_array_size(samples) < (size_t)args->count) {
        double arrival = 0;
        g_autoptr(json_t) message = capture_next(&ctx, capture, &arrival, &cause);
        if (!message && error_code(cause) != ERR_INVALID_ARGUMENT)
            break;
        json_t *sample = message ? make(&ctx, capture->feed, message, arrival, data, &cause) : NULL;
        if (!sample)
            sample = json_pack("{so}", "error", json_text(cause->message, -1));
        g_clear_error(&cause);
        json_object_set_new(sample, "received_at", time_text(arrival));
        json_array_append_new(samples, sample);
    }
    return samples_result(call, args, capture ? capture->feed : NULL, samples, cause);
}
