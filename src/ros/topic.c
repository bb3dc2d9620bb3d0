#include "ros/node.h"

#include <math.h>

#include "base/util.h"
#include "ros/cdr.h"
#include "ros/endpoint.h"

#define MAX_COUNTED_WRITERS 1024

struct RosPublisher {
    Endpoint writer;
    const RosType *type;
};

struct RosSubscription {
    Endpoint reader;
    char *topic;
    const RosType *type; /* NULL for a raw one */
    RosMessageFunc on_message;
    RosPayloadFunc on_payload;
    void *data;

    GHashTable *last_numbers; /* by writer; only for ros_missed() */

    GMutex lock;
    Sample *latest;
    dds_instance_handle_t writer;
    double arrived_at;
    Bell arrival;
};

RosPublisher *ros_advertise(RosNode *node, const char *topic, const char *type, RosQos qos,
                            GError **error) {
    RosPublisher *publisher = g_new0(RosPublisher, 1);
    const EndpointSpec spec = {CHANNEL_TOPIC, topic, type, qos, NULL};
    if (!(publisher->type = node_find_part(node, ROS_ANY, type, "", error)) ||
        !endpoint_open(&publisher->writer, node, &spec, error))
        g_clear_pointer(&publisher, ros_publisher_free);
    return publisher;
}

void ros_publisher_free(RosPublisher *publisher) {
    if (!publisher)
        return;
    endpoint_close(&publisher->writer);
    g_free(publisher);
}

bool ros_publish(RosPublisher *publisher, json_t *message, GError **error) {
    g_autoptr(GByteArray) payload = cdr_encode(publisher->type, message, 0, error);
    json_decref(message);
    return payload && endpoint_write(&publisher->writer, payload, error);
}

size_t ros_publisher_matches(const RosPublisher *publisher) {
    dds_publication_matched_status_t status = {0};
    dds_get_publication_matched_status(publisher->writer.entity, &status);
    return status.current_count;
}

bool ros_publisher_flush(RosPublisher *publisher, double seconds) {
    return dds_wait_for_acks(publisher->writer.entity, (dds_duration_t)(seconds * 1e9)) >= 0;
}

/* Whose callback is running on this thread. */
static _Thread_local RosSubscription *delivering;

static void on_sample(Sample *sample, dds_instance_handle_t writer, void *data) {
    RosSubscription *subscription = data;
    g_mutex_lock(&subscription->lock);
    sample_unref(subscription->latest);
    subscription->latest = sample_ref(sample);
    subscription->writer = writer;
    subscription->arrived_at = now_seconds();
    g_mutex_unlock(&subscription->lock);

    delivering = subscription;
    if (subscription->on_payload)
        subscription->on_payload(sample->payload, sample->size, subscription->data);
    g_autoptr(json_t) message =
        subscription->on_message
            ? cdr_decode(subscription->type, sample->payload, sample->size, 0, NULL)
            : NULL;
    if (message)
        subscription->on_message(message, subscription->data);
    bell_ring(&subscription->arrival);
}

static RosSubscription *subscribe(RosNode *node, const char *topic, const char *type, RosQos qos,
                                  const RosSubscription *settings, GError **error) {
    RosSubscription *subscription = g_memdup2(settings, sizeof *settings);
    subscription->topic = g_strdup(topic);
    subscription->last_numbers = g_hash_table_new(NULL, NULL);
    subscription->reader = (Endpoint){.on_sample = on_sample, .data = subscription};
    const EndpointSpec spec = {CHANNEL_TOPIC, topic, type, qos, NULL};
    if (!endpoint_open(&subscription->reader, node, &spec, error))
        g_clear_pointer(&subscription, ros_subscription_free);
    return subscription;
}

RosSubscription *ros_subscribe(RosNode *node, const char *topic, const char *type, RosQos qos,
                               RosMessageFunc on_message, void *data, GError **error) {
    const RosSubscription settings = {
        .type = node_find_part(node, ROS_ANY, type, "", error),
        .on_message = on_message,
        .data = data,
    };
    return settings.type ? subscribe(node, topic, type, qos, &settings, error) : NULL;
}

RosSubscription *ros_subscribe_raw(RosNode *node, const char *topic, const char *type, RosQos qos,
                                   RosPayloadFunc on_payload, void *data, GError **error) {
    const RosSubscription settings = {.on_payload = on_payload, .data = data};
    return subscribe(node, topic, type, qos, &settings, error);
}

void ros_subscription_free(RosSubscription *subscription) {
    if (!subscription)
        return;
    endpoint_close(&subscription->reader);
    sample_unref(subscription->latest);
    g_hash_table_unref(subscription->last_numbers);
    g_free(subscription->topic);
    g_free(subscription);
}

static json_t *decode_latest(RosSubscription *subscription, GError **error) {
    g_mutex_lock(&subscription->lock);
    g_autoptr(Sample) sample = subscription->latest ? sample_ref(subscription->latest) : NULL;
    g_mutex_unlock(&subscription->lock);
    if (!sample || !subscription->type)
        return fail_null(error, ERR_NOT_FOUND, "no message from %s", subscription->topic);
    return cdr_decode(subscription->type, sample->payload, sample->size, 0, error);
}

json_t *ros_latest(RosSubscription *subscription) {
    return decode_latest(subscription, NULL);
}

double ros_latest_age(RosSubscription *subscription) {
    HOLD(&subscription->lock);
    return subscription->latest ? now_seconds() - subscription->arrived_at : INFINITY;
}

static uint64_t latest_sender(RosSubscription *subscription) {
    g_mutex_lock(&subscription->lock);
    dds_instance_handle_t writer = subscription->writer;
    g_mutex_unlock(&subscription->lock);
    dds_builtintopic_endpoint_t *publisher =
        dds_get_matched_publication_data(subscription->reader.entity, writer);
    if (!publisher)
        return 0;
    uint64_t sender = publisher->participant_instance_handle;
    dds_builtintopic_free_endpoint(publisher);
    return sender;
}

bool ros_latest_has_publisher(RosSubscription *subscription) {
    return latest_sender(subscription) != 0;
}

uint64_t ros_sender(void) {
    return latest_sender(delivering);
}

/* DDS passes over what a writer does not send again, and tells nobody. */
int64_t ros_missed(void) {
    HOLD(&delivering->lock);
    GHashTable *last_numbers = delivering->last_numbers;
    void *writer = GSIZE_TO_POINTER(delivering->writer);
    int64_t number = delivering->latest->number;
    int64_t last = (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(last_numbers, writer));
    if (!last && g_hash_table_size(last_numbers) == MAX_COUNTED_WRITERS)
        g_hash_table_remove_all(last_numbers);
    g_hash_table_insert(last_numbers, writer, GSIZE_TO_POINTER(number));
    return last && number > last ? number - last - 1 : 0;
}

static json_t *await_arrival(const Context *ctx, RosSubscription *subscription, unsigned seen,
                             GError **error) {
    if (bell_wait(&subscription->arrival, seen, ctx, error))
        return decode_latest(subscription, error);
    g_prefix_error(error, "waiting for a message on %s: ", subscription->topic);
    return NULL;
}

json_t *ros_next(const Context *ctx, RosSubscription *subscription, GError **error) {
    return await_arrival(ctx, subscription, bell_count(&subscription->arrival), error);
}

json_t *ros_await(const Context *ctx, RosSubscription *subscription, GError **error) {
    return await_arrival(ctx, subscription, 0, error);
}
