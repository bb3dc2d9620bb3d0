/* ROS 2 services. `type` is as "std_srvs/srv/Trigger".
 *
 * rmw_cyclonedds puts a request's id in front of its fields. rmw_fastrtps puts it in the RTPS
 * message around them, which Cyclone lets us read but not write. So a client here calls servers on
 * either, and a server here answers only clients that follow rmw_cyclonedds.
 *
 * Members that the peer's distribution lacks are left out of requests and responses. */
#pragma once

#include "ros/node.h"

/* Runs on a worker (base/loop.h), several at a time, and may wait. `request` is borrowed. Returns
 * the response, or NULL to send none. */
typedef json_t *(*RosServiceFunc)(json_t *request, void *data);

typedef struct RosService RosService;
RosService *ros_serve(RosNode *node, const char *name, const char *type, RosServiceFunc handler,
                      void *data, GError **error);
/* Waits for running handlers. */
void ros_service_free(RosService *service);

typedef struct RosClient RosClient;
RosClient *ros_client_new(RosNode *node, const char *name, const char *type, GError **error);
void ros_client_free(RosClient *client);

/* Whether a server has been discovered. */
bool ros_client_ready(RosClient *client);

/* Takes `request`, waits for a server and then for its response. Calls may overlap. */
json_t *ros_call(const Context *ctx, RosClient *client, json_t *request, GError **error);

/* The same, with a client that is made for this one call. */
json_t *ros_call_once(const Context *ctx, RosNode *node, const char *name, const char *type,
                      json_t *request, GError **error);

/* The same in steps. ros_request_send() never waits: with no server it is ERR_DEVICE_UNREACHABLE.
 * ros_request_wait() may be repeated after a timeout, and fails if the server goes away. */
typedef struct RosRequest RosRequest;
bool ros_client_await(const Context *ctx, RosClient *client, GError **error);
RosRequest *ros_request_send(RosClient *client, json_t *request, GError **error);
json_t *ros_request_wait(const Context *ctx, RosRequest *request, GError **error);
void ros_request_free(RosRequest *request);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RosRequest, ros_request_free)
