#include "ros/service.h"

#include "base/util.h"
#include "ros/cdr.h"
#include "ros/request.h"

struct RosClient {
    Endpoint requests, replies;
    char *name, *type;
    uint64_t id;
    Bell changed; /* a reply, or a server that came or went */

    GMutex sending;
    int64_t sent; /* equal to the writer's sequence number, which Fast DDS answers to */

    GMutex lock;
    GPtrArray *pending;
};

typedef struct {
    dds_guid_t guid;
    RosDistro distro;
    bool fast_dds;
} Server;

struct RosRequest {
    RosClient *client;
    Server server;
    int64_t number;
    Sample *reply;
};

static bool answers(const Sample *sample, const RosRequest *request) {
    const RosClient *client = request->client;
    if (request->server.fast_dds)
        return sample->answers.number == request->number &&
               !memcmp(&sample->answers.writer, &client->requests.guid, sizeof(dds_guid_t));
    const RequestId id = {client->id, request->number};
    return sample->size >= CDR_HEADER_SIZE + sizeof id &&
           !memcmp(sample->payload + CDR_HEADER_SIZE, &id, sizeof id);
}

static void on_reply(Sample *sample, G_GNUC_UNUSED dds_instance_handle_t writer, void *data) {
    RosClient *client = data;
    HOLD(&client->lock);
    PTR_EACH (RosRequest, request, client->pending)
        if (!request->reply && answers(sample, request))
            request->reply = sample_ref(sample);
    bell_ring(&client->changed);
}

RosClient *ros_client_new(RosNode *node, const char *name, const char *type, GError **error) {
    RosClient *client = g_new0(RosClient, 1);
    client->name = g_strdup(name);
    client->type = g_strdup(type);
    client->id = (uint64_t)g_random_int() << 32 | g_random_int();
    client->pending = g_ptr_array_new();
    client->requests.matches = &client->changed;
    client->replies =
        (Endpoint){.on_sample = on_reply, .data = client, .matches = &client->changed};
    if (!node_find_part(node, ROS_ANY, type, "_Request", error) ||
        !request_open_pair(node, name, type, "clientid", &client->requests, &client->replies,
                           error))
        g_clear_pointer(&client, ros_client_free);
    return client;
}

void ros_client_free(RosClient *client) {
    if (!client)
        return;
    endpoint_close(&client->requests);
    endpoint_close(&client->replies);
    g_ptr_array_unref(client->pending);
    g_free(client->name);
    g_free(client->type);
    g_free(client);
}

/* A server whose reader and writer have both been discovered. */
static bool find_server(RosClient *client, Server *ret_server) {
    g_autoptr(GPtrArray) readers = endpoint_peers(&client->requests);
    PTR_EACH (dds_builtintopic_endpoint_t, reader, readers) {
        g_autofree char *id = peer_user_data(reader, "serviceid");
        if (request_has_peer(&client->replies, "serviceid", id)) {
            *ret_server = (Server){reader->key, peer_distro(reader), peer_is_fast_dds(reader)};
            return true;
        }
    }
    return false;
}

bool ros_client_ready(RosClient *client) {
    Server server;
    return find_server(client, &server);
}

bool ros_client_await(const Context *ctx, RosClient *client, GError **error) {
    for (unsigned seen = bell_count(&client->changed); !ros_client_ready(client);
         seen = bell_count(&client->changed))
        if (!bell_wait(&client->changed, seen, ctx, error))
            return fail_prefix(error, "waiting for a server of %s: ", client->name);
    return true;
}

static size_t id_size(const RosRequest *request) {
    return request->server.fast_dds ? 0 : sizeof(RequestId);
}

static const RosType *find_part(const RosRequest *request, const char *part, GError **error) {
    const RosClient *client = request->client;
    return node_find_part(client->requests.node, request->server.distro, client->type, part, error);
}

RosRequest *ros_request_send(RosClient *client, json_t *request, GError **error) {
    g_autoptr(json_t) message = request;
    g_autoptr(RosRequest) sent = g_new0(RosRequest, 1);
    sent->client = client;
    if (!find_server(client, &sent->server))
        return fail_null(error, ERR_DEVICE_UNREACHABLE, "nothing serves %s", client->name);
    const RosType *type = find_part(sent, "_Request", error);
    g_autoptr(GByteArray) payload =
        type ? cdr_encode_known(type, message, id_size(sent), error) : NULL;
    if (!payload)
        return NULL;

    HOLD(&client->sending);
    sent->number = client->sent + 1;
    const RequestId id = {client->id, sent->number};
    memcpy(payload->data + CDR_HEADER_SIZE, &id, id_size(sent));
    g_mutex_lock(&client->lock);
    g_ptr_array_add(client->pending, sent);
    g_mutex_unlock(&client->lock);
    if (!endpoint_write(&client->requests, payload, error))
        return NULL;
    client->sent++;
    return g_steal_pointer(&sent);
}

RosDistro ros_request_distro(const RosRequest *request) {
    return request->server.distro;
}

static const Sample *reply_to(const RosRequest *request) {
    HOLD(&request->client->lock);
    return request->reply;
}

static bool server_is_there(const RosRequest *request) {
    g_autoptr(GPtrArray) readers = endpoint_peers(&request->client->requests);
    PTR_EACH (dds_builtintopic_endpoint_t, reader, readers)
        if (!memcmp(&reader->key, &request->server.guid, sizeof(dds_guid_t)))
            return true;
    return false;
}

json_t *ros_request_wait(const Context *ctx, RosRequest *request, GError **error) {
    RosClient *client = request->client;
    const Sample *reply = NULL;
    for (unsigned seen = bell_count(&client->changed); !(reply = reply_to(request));
         seen = bell_count(&client->changed)) {
        if (!server_is_there(request))
            return fail_null(error, ERR_DEVICE_UNREACHABLE, "the server of %s went away",
                             client->name);
        if (!bell_wait(&client->changed, seen, ctx, error)) {
            g_prefix_error(error, "waiting for %s to answer: ", client->name);
            return NULL;
        }
    }
    const RosType *type = find_part(request, "_Response", error);
    return type ? cdr_decode_reply(type, reply->payload, reply->size, id_size(request), error)
                : NULL;
}

void ros_request_free(RosRequest *request) {
    if (!request)
        return;
    g_mutex_lock(&request->client->lock);
    g_ptr_array_remove_fast(request->client->pending, request);
    g_mutex_unlock(&request->client->lock);
    sample_unref(request->reply);
    g_free(request);
}

json_t *ros_call(const Context *ctx, RosClient *client, json_t *request, GError **error) {
    if (!ros_client_await(ctx, client, error)) {
        json_decref(request);
        return NULL;
    }
    g_autoptr(RosRequest) sent = ros_request_send(client, request, error);
    return sent ? ros_request_wait(ctx, sent, error) : NULL;
}

json_t *ros_call_once(const Context *ctx, RosNode *node, const char *name, const char *type,
                      json_t *request, GError **error) {
    g_autoptr(json_t) owned = request;
    RosClient *client = ros_client_new(node, name, type, error);
    json_t *response = client ? ros_call(ctx, client, g_steal_pointer(&owned), error) : NULL;
    ros_client_free(client);
    return response;
}
