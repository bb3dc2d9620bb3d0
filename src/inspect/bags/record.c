/* Records topics, for a bag or an episode. */

#include "base/util.h"
#include "inspect/tools.h"
#include "inspect/topics/feed.h"
#include "mcap/recorder.h"
#include "mcp/result.h"
#include "tools/data.h"

#define DISCOVERY_SECONDS 10
#define LATE_DEFINITION_SECONDS 1
#define MAX_TOPICS 1024

/* As rosbag2 stores a QoS; Jazzy reads Humble's form too. */
#define FOR_EVER "{sec: 9223372036, nsec: 854775807}"
#define QOS_FORMAT                                                                                 \
    "- {history: 3, depth: 0, reliability: %d, durability: %d, deadline: " FOR_EVER                \
    ", lifespan: " FOR_EVER ", liveliness: 1, liveliness_lease_duration: " FOR_EVER                \
    ", avoid_ros_namespace_conventions: false}"

typedef struct {
    Feed *feed;
    Recorder *recorder;
    uint16_t channel;
    RosSubscription *subscription;
    int64_t dropped; /* DDS's thread, until the subscription is freed */
} Track;

typedef struct {
    Call *call;
    const RosArgs *args;
    Recorder *recorder;
    GPtrArray *tracks;
    json_t *met; /* the topics that have been seen, as keys */
} Bag;

static void track_free(Track *track) {
    feed_free(track->feed);
    g_free(track);
}

static void on_payload(const void *payload, size_t size, void *data) {
    Track *track = data;
    track->dropped += ros_missed();
    track->dropped +=
        !recorder_add(track->recorder, track->channel, track->feed->qos.latched, payload, size);
}

static bool is_wanted(const RosArgs *args, const char *topic) {
    for (const char *const *given = args->topics; given && *given; given++)
        if (streq(*given, topic) || streq(*given, topic + 1))
            return true;
    return !args->topics && !name_is_hidden(topic);
}

/* A topic whose name is not ROS's cannot be subscribed to, and stays in the result with no message.
 */
static void add_track(const Context *ctx, Bag *bag, const char *topic) {
    Feed *feed = feed_find(ctx, topic, NULL);
    if (!feed)
        return;
    feed_define(ctx, bag->call, feed, NULL);
    g_autofree char *definition = feed->type ? ros_type_text(feed->type) : NULL;
    g_autofree char *qos =
        g_strdup_printf(QOS_FORMAT, feed->qos.best_effort ? 2 : 1, feed->qos.latched ? 1 : 2);
    Track *track = g_new(Track, 1);
    *track = (Track){
        feed, bag->recorder,
        mcap_add_channel(recorder_mcap(bag->recorder), topic, feed->type_name, definition, qos),
        NULL, 0};
    track->subscription =
        ros_subscribe_raw(domain.node, topic, feed->type_name, feed->qos, on_payload, track, NULL);
    g_ptr_array_add(bag->tracks, track);
    json_object_set_new(bag->met, topic, json_true());
}

static void add_new_topics(Bag *bag, double seconds) {
    g_autoptr(json_t) endpoints = domain_endpoints(NULL);
    JSON_EACH (endpoint, endpoints) {
        const char *topic = json_get_string(endpoint, "topic");
        Context ctx = context_within(&bag->call->ctx, seconds);
        if (json_get_bool(endpoint, "publishes") && bag->tracks->len < MAX_TOPICS &&
            !json_object_get(bag->met, topic) && is_wanted(bag->args, topic))
            add_track(&ctx, bag, topic);
    }
}

/* Returns why it stopped. The first progress tells that it is recording. */
static const char *keep_writing(Bag *bag, double duration, GError **error) {
    Bell *news = discovery_news(domain.discovery);
    unsigned seen = bell_count(news);
    add_new_topics(bag, DISCOVERY_SECONDS);
    double began = now_seconds();
    Context ctx =
        duration ? context_within(&bag->call->ctx, duration) : (Context){.parent = &bag->call->ctx};
    do {
        const char *reason = NULL;
        int64_t size = recorder_step(bag->recorder, &reason, error);
        if (size < 0 || reason)
            return size < 0 ? NULL : reason;
        call_progress(bag->call, now_seconds() - began, duration, "%.1f MiB", (double)size / MIB);
        if (seen != bell_count(news)) {
            seen = bell_count(news);
            add_new_topics(bag, LATE_DEFINITION_SECONDS);
        }
    } while (context_sleep(&ctx, RECORDER_STEP_SECONDS, NULL));
    return context_check(&bag->call->ctx, NULL) ? "time_limit" : "cancelled";
}

static json_t *describe_tracks(const Bag *bag) {
    g_autoptr(json_t) rows = json_object();
    for (const char *const *given = bag->args->topics; given && *given; given++) {
        g_autofree char *topic = name_absolute(*given);
        json_object_set_new(rows_obtain(rows, topic), "messages", json_integer(0));
    }
    PTR_EACH (Track, track, bag->tracks)
        json_object_update_new(
            rows_obtain(rows, track->feed->topic),
            json_pack("{ss sI sI sb}", "type", track->feed->type_name, "messages",
                      (json_int_t)mcap_count_messages(recorder_mcap(bag->recorder), track->channel),
                      "dropped", (json_int_t)track->dropped, "has_definition",
                      track->feed->type != NULL));
    return rows_sorted(rows);
}

static json_t *record(Call *call, const RosArgs *args, const char *path, double buffer_seconds,
                      GError **error) {
    g_autoptr(Recorder) recorder = recorder_open(path, buffer_seconds, args->max_mib, error);
    if (!recorder)
        return NULL;
    g_autoptr(GPtrArray) tracks = g_ptr_array_new_with_free_func((GDestroyNotify)track_free);
    g_autoptr(json_t) met = json_object();
    Bag bag = {call, args, recorder, tracks, met};
    const char *reason = keep_writing(&bag, (double)args->duration_seconds, error);
    PTR_EACH (Track, track, tracks)
        ros_subscription_free(track->subscription);
    int64_t size = reason ? recorder_finish(recorder, error) : -1;
    if (size < 0)
        return NULL;
    return json_pack("{ss sI so}", "stop_reason", reason, "bytes", (json_int_t)size, "topics",
                     describe_tracks(&bag));
}

/* A misspelt topic or the wrong domain should not cost a whole recording to find. */
static bool check_topics(const Context *ctx, const RosArgs *args, GError **error) {
    for (const char *const *topic = args->topics; topic && *topic; topic++) {
        g_autoptr(Feed) feed = feed_find(ctx, *topic, error);
        if (!feed)
            return false;
    }
    g_autoptr(json_t) endpoints = domain_endpoints(NULL);
    return json_array_size(endpoints) ||
           fail_with(error, ERR_NOT_FOUND,
                     "no node was found in domain %d; check scope, domain_id and localhost_only",
                     domain.id);
}

json_t *ros2_bag_record(Call *call, const void *input, GError **error) {
    const RosArgs *args = input;
    g_autofree char *path = bag_path(args->name, error);
    Context ctx = context_within(&call->ctx, DISCOVERY_SECONDS);
    discovery_settle(&ctx, domain.discovery);
    json_t *payload =
        path && check_topics(&ctx, args, error) ? record(call, args, path, 0, error) : NULL;
    json_set_string(payload, "name", args->name);
    return payload ? domain_result(call, args, payload, NULL, "recorded") : NULL;
}

/* A campaign waits for its topics, but a person wants to hear that one is missing. */
json_t *ros2_episode_record(Call *call, const void *input, GError **error) {
    const RosArgs *args = input;
    Context ctx = context_within(&call->ctx, DISCOVERY_SECONDS);
    discovery_settle(&ctx, domain.discovery);
    json_t *payload = args->buffer_seconds > 0 || check_topics(&ctx, args, error)
                          ? record(call, args, args->path, args->buffer_seconds, error)
                          : NULL;
    return payload ? result_object(payload) : NULL;
}
