#include "ros/node.h"

#include "base/ros_domain.h"
#include "base/util.h"
#include "ros/cdr.h"
#include "ros/endpoint.h"

/* Without multicast, peers are found by trying the ports of this many participants. Each
 * writer lingers at its end for readers that have died, by default for a second. */
#define LOOPBACK_CONFIG(interface, multicast)                                                      \
    "<General><Interfaces><NetworkInterface address='127.0.0.1' " interface "/></Interfaces>"      \
    "<AllowMulticast>" multicast "</AllowMulticast></General>"                                     \
    "<Discovery><ParticipantIndex>auto</ParticipantIndex>"                                         \
    "<MaxAutoParticipantIndex>32</MaxAutoParticipantIndex>"                                        \
    "<Peers><Peer address='127.0.0.1'/></Peers></Discovery>"                                       \
    "<Internal><WriterLingerDuration>20 ms</WriterLingerDuration></Internal>"                      \
    "<Tracing><Verbosity>severe</Verbosity><OutputFile>stderr</OutputFile></Tracing>"

RosTypes *ros_node_types(RosNode *node, RosDistro distro) {
    return (distro == ROS_ANY ? node->distro : distro) == ROS_HUMBLE ? node->humble : node->jazzy;
}

const RosType *node_find_part(RosNode *node, RosDistro distro, const char *interface,
                              const char *part, GError **error) {
    g_autofree char *name = g_strconcat(interface, part, NULL);
    return ros_types_find(ros_node_types(node, distro), name, error);
}

static json_t *gid_message(const RosNode *node, const dds_guid_t *guid) {
    uint8_t gid[24] = {0};
    memcpy(gid, guid->v, sizeof guid->v);
    return json_pack("{so}", "data", ros_pack(ROS_CHAR, gid, node->distro == ROS_HUMBLE ? 24 : 16));
}

/* DDS knows only participants; this is how ROS learns which node an endpoint belongs to. */
static void announce(RosNode *node) {
    if (node->announcer.entity <= 0)
        return;
    json_t *readers = json_array(), *writers = json_array();
    PTR_EACH (Endpoint, endpoint, node->endpoints)
        json_array_append_new(endpoint->on_sample ? readers : writers,
                              gid_message(node, &endpoint->guid));
    dds_guid_t guid;
    dds_get_guid(node->participant, &guid);
    g_autoptr(json_t) message =
        json_pack("{so s[{ss ss so so}]}", "gid", gid_message(node, &guid),
                  "node_entities_info_seq", "node_namespace", node->space, "node_name", node->name,
                  "reader_gid_seq", readers, "writer_gid_seq", writers);
    const RosType *type = node_find_part(node, ROS_ANY, ANNOUNCEMENT_TYPE, "", NULL);
    g_autoptr(GByteArray) payload = cdr_encode(type, message, 0, NULL);
    if (payload)
        endpoint_write(&node->announcer, payload, NULL);
}

void node_list_endpoint(RosNode *node, Endpoint *endpoint, bool listed) {
    HOLD(&node->lock);
    if (listed)
        g_ptr_array_add(node->endpoints, endpoint);
    else if (!g_ptr_array_remove(node->endpoints, endpoint))
        return;
    announce(node);
}

static RosTypes *installed_types(RosDistro distro) {
    RosTypes *types = ros_types_new(distro);
    ros_types_add_prefixes(types, "/", g_getenv("AMENT_PREFIX_PATH"));
    return types;
}

static bool join_domain(RosNode *node, const RosNodeOptions *options, GError **error) {
    if (options->domain < 0 || options->domain > MAX_ROS_DOMAIN)
        return fail_with(error, ERR_INVALID_ARGUMENT, "a ROS domain is from 0 to %d",
                         MAX_ROS_DOMAIN);
    const char *config = options->multicast ? LOOPBACK_CONFIG("multicast='true'", "spdp")
                                            : LOOPBACK_CONFIG("", "false");
    dds_return_t status =
        options->loopback ? dds_create_domain(options->domain, config) : DDS_RETCODE_OK;
    if (status >= 0 || status == DDS_RETCODE_PRECONDITION_NOT_MET) {
        static const char enclave[] = "enclave=/;";
        dds_qos_t *qos = dds_create_qos();
        /* With this, others expect it to announce its endpoints. */
        if (options->distro != ROS_ANY)
            dds_qset_userdata(qos, enclave, strlen(enclave));
        status = node->participant = dds_create_participant(options->domain, qos, NULL);
        dds_delete_qos(qos);
    }
    return status >= 0 ||
           fail_with(error, ERR_INTERNAL, "cannot join ROS domain %d (%s): is a network up?",
                     options->domain, dds_strretcode(status));
}

RosNode *ros_node_new(const RosNodeOptions *options, GError **error) {
    g_autoptr(RosNode) node = g_new0(RosNode, 1);
    node->name = g_path_get_basename(options->name);
    node->space = options->name[0] == '/' ? g_path_get_dirname(options->name) : g_strdup("/");
    node->distro = options->distro;
    node->humble = installed_types(ROS_HUMBLE);
    node->jazzy = installed_types(ROS_JAZZY);
    node->endpoints = g_ptr_array_new();
    if (!join_domain(node, options, error))
        return NULL;

    const EndpointSpec spec = {CHANNEL_BARE, ANNOUNCEMENT_TOPIC, ANNOUNCEMENT_TYPE, ROS_QOS_LATCHED,
                               NULL};
    if (node->distro != ROS_ANY && !endpoint_open(&node->announcer, node, &spec, error))
        return NULL;
    announce(node);
    return g_steal_pointer(&node);
}

RosNode *ros_node_with_types(RosNode *node, RosTypes *types) {
    RosNode *other = g_new(RosNode, 1);
    *other = (RosNode){.participant = node->participant,
                       .humble = types,
                       .jazzy = types,
                       .borrows = true,
                       .endpoints = g_ptr_array_new()};
    return other;
}

void ros_node_free(RosNode *node) {
    if (!node)
        return;
    if (!node->borrows) {
        if (node->participant > 0)
            dds_delete(node->participant);
        ros_types_free(node->humble);
        ros_types_free(node->jazzy);
    }
    g_ptr_array_unref(node->endpoints);
    g_free(node->name);
    g_free(node->space);
    g_free(node);
}

void ros_shut_down(void) {
    dds_delete(DDS_CYCLONEDDS_HANDLE);
}
