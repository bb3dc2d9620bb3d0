/* A ROS 2 node and its topics, straight on Cyclone DDS. Any thread may call anything here.
 * Names are absolute, as "/joint_states". Free a node's endpoints before the node. */
#pragma once

#include "base/context.h"
#include "ros/message.h"

typedef struct RosNode RosNode;

typedef struct {
    const char *name; /* "move_group", or "/namespace/name" */
    int domain;
    /* The layouts that it publishes and serves. Its clients follow each server's own. A ROS_ANY
     * node does not announce its name: the two layouts of that message harm each other's nodes. */
    RosDistro distro;
    /* Keeps all traffic on 127.0.0.1, whatever CYCLONEDDS_URI says. The first node that a process
     * makes in a domain decides this for the others. */
    bool loopback;
    bool multicast; /* there, also finds the peers that announce themselves in no other way */
} RosNodeOptions;

/* Types that are not built in are looked for under AMENT_PREFIX_PATH. */
RosNode *ros_node_new(const RosNodeOptions *options, GError **error);
void ros_node_free(RosNode *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RosNode, ros_node_free)

/* A ROS_ANY node again, with other definitions for every peer. It borrows both. */
RosNode *ros_node_with_types(RosNode *node, RosTypes *types);

/* The node's definitions for a distribution; ROS_ANY gives its own. */
RosTypes *ros_node_types(RosNode *node, RosDistro distro);

typedef struct {
    bool best_effort;
    bool latched; /* transient local */
    int depth;    /* 0 means 10 */
} RosQos;

#define ROS_QOS_DEFAULT ((RosQos){0})
#define ROS_QOS_SENSOR ((RosQos){.best_effort = true, .depth = 5})
#define ROS_QOS_LATCHED ((RosQos){.latched = true, .depth = 1})

typedef struct RosPublisher RosPublisher;
RosPublisher *ros_advertise(RosNode *node, const char *topic, const char *type, RosQos qos,
                            GError **error);
void ros_publisher_free(RosPublisher *publisher);

/* Takes `message`, and does not wait for subscribers. Fails if it does not fit the type. */
bool ros_publish(RosPublisher *publisher, json_t *message, GError **error);

/* How many subscriptions it reaches: with none, a costly message need not be made. */
size_t ros_publisher_matches(const RosPublisher *publisher);

/* Waits until reliable subscribers have acknowledged all that was published. */
bool ros_publisher_flush(RosPublisher *publisher, double seconds);

/* Runs on a thread of DDS, one message at a time, and must not wait. `message` is borrowed, and
 * json_incref() keeps it. A payload that does not decode is dropped. */
typedef void (*RosMessageFunc)(json_t *message, void *data);

/* For such a callback: a number that tells the process that sent the message from any other, or 0
 * if it has gone since. */
uint64_t ros_sender(void);

/* For such a callback, which asks once for every message: how many its publisher sent since the
 * last one that arrived. */
int64_t ros_missed(void);

/* `on_message` may be NULL: then only what ros_latest() asks for is decoded. */
typedef struct RosSubscription RosSubscription;
RosSubscription *ros_subscribe(RosNode *node, const char *topic, const char *type, RosQos qos,
                               RosMessageFunc on_message, void *data, GError **error);

/* The same for undecoded CDR, which needs no definition. */
typedef void (*RosPayloadFunc)(const void *payload, size_t size, void *data);
RosSubscription *ros_subscribe_raw(RosNode *node, const char *topic, const char *type, RosQos qos,
                                   RosPayloadFunc on_payload, void *data, GError **error);

/* Returns once no callback is running. */
void ros_subscription_free(RosSubscription *subscription);

/* The newest message, or NULL before the first. */
json_t *ros_latest(RosSubscription *subscription);

/* Seconds since the newest message arrived; INFINITY before the first. */
double ros_latest_age(RosSubscription *subscription);

/* Whether the publisher of the newest message is still there. */
bool ros_latest_has_publisher(RosSubscription *subscription);

/* Waits for a message that arrives after this call. */
json_t *ros_next(const Context *ctx, RosSubscription *subscription, GError **error);

/* The newest message, after waiting for the first if need be. */
json_t *ros_await(const Context *ctx, RosSubscription *subscription, GError **error);

/* For the end of a process: takes leave of every peer, and waits for running callbacks. Nodes and
 * their endpoints need no freeing after this, and must not be used. */
void ros_shut_down(void);
