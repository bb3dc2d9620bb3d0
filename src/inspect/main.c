/* reins-ros joins one ROS domain, perhaps in an app's network, and serves the agent the tools that
 * use it, on a socket that is its stdin. It ends when the agent hangs up or the app ends. */
#include <fcntl.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sched.h>
#include <sys/pidfd.h>

#include "base/file.h"
#include "base/text.h"
#include "base/util.h"
#include "inspect/domain.h"
#include "inspect/tools.h"
#include "mcp/server.h"
#include "net/wire.h"
#include "tools/data.h"

#define RECEIVE_BUFFER_BYTES (16 * MIB)

static const Binding tools[] = {
    {&tool_ros2_topics, ros2_topics},
    {&tool_ros2_topic_info, ros2_topic_info},
    {&tool_ros2_topic_sample, ros2_topic_sample},
    {&tool_ros2_topic_hz, ros2_topic_hz},
    {&tool_ros2_topic_view, ros2_topic_view},
    {&tool_ros2_lidar_summary, ros2_lidar_summary},
    {&tool_ros2_graph, ros2_graph},
    {&tool_ros2_publish, ros2_publish},
    {&tool_ros2_call, ros2_call},
    {&tool_ros2_action_send, ros2_action_send},
    {&tool_ros2_action_cancel, ros2_action_cancel},
    {&tool_ros2_manage, ros2_manage},
    {&tool_ros2_bag_record, ros2_bag_record},
    {&tool_ros2_episode_record, ros2_episode_record},
    {0},
};

static McpServer server = {.name = "reins-ros", .tools = tools};

static void shut_down(G_GNUC_UNUSED void *unused) {
    mcp_server_shut_down(&server, 0);
}

static void on_app_end(G_GNUC_UNUSED evutil_socket_t fd, G_GNUC_UNUSED short what, void *unused) {
    shut_down(unused);
}

static bool enter_network_of(int pid, bool has_its_own, GError **error) {
    int pidfd = pidfd_open(pid, 0);
    if (pidfd < 0 || (has_its_own && setns(pidfd, CLONE_NEWNET) < 0))
        return fail_errno(error, "cannot enter the network of %s", domain.app);
    event_base_once(loop_base(), pidfd, EV_READ, on_app_end, NULL, NULL);
    return true;
}

static bool has_only_loopback(void) {
    struct ifaddrs *first = NULL;
    bool only = getifaddrs(&first) == 0;
    for (const struct ifaddrs *at = first; at; at = at->ifa_next)
        if (at->ifa_addr && at->ifa_addr->sa_family == AF_INET &&
            (at->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP)
            only = false;
    freeifaddrs(first);
    return only;
}

static int socket_option(int fd, int option) {
    int value = 0;
    getsockopt(fd, SOL_SOCKET, option, &value, &(socklen_t){sizeof value});
    return value;
}

/* Lets a recording ride out a stall. Cyclone asks for less, and gets no more than
 * net.core.rmem_max, which on most kernels is a fraction of one picture. Only root can go past
 * that. */
static void enlarge_receive_buffers(void) {
    g_auto(GStrv) names = dir_list("/proc/self/fd");
    for (char **name = names; *name; name++) {
        int fd = (int)g_ascii_strtoll(*name, NULL, 10), size = RECEIVE_BUFFER_BYTES;
        if (socket_option(fd, SO_PROTOCOL) == IPPROTO_UDP && socket_option(fd, SO_RCVBUF) < size &&
            setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &size, sizeof size) < 0)
            setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &size, sizeof size);
    }
}

static bool join(int argc, char **argv, GError **error) {
    static char *app;
    int pid = 0;
    gboolean loopback = FALSE, enter = FALSE;
    const GOptionEntry entries[] = {
        {"domain", .arg = G_OPTION_ARG_INT, .arg_data = &domain.id},
        {"app", .arg = G_OPTION_ARG_FILENAME, .arg_data = (void *)&app},
        {"pid", .arg = G_OPTION_ARG_INT, .arg_data = &pid},
        {"enter", .arg_data = &enter},
        {"loopback", .arg_data = &loopback},
        {0},
    };
    g_autoptr(GOptionContext) parser = g_option_context_new("- started by reins-agent");
    g_option_context_add_main_entries(parser, entries, NULL);
    if (!g_option_context_parse(parser, &argc, &argv, error))
        return false;
    domain.app = app;
    if (pid && !enter_network_of(pid, enter, error))
        return false;
    RosNodeOptions options = {"reins_ros", domain.id, ROS_ANY, loopback || has_only_loopback(),
                              true};
    return (domain.node = ros_node_new(&options, error)) &&
           (domain.discovery = discovery_start(domain.node, error));
}

int main(int argc, char **argv) {
    loop_init();
    g_autoptr(GError) error = NULL;
    if (!join(argc, argv, &error)) {
        log_line("reins-ros: %s", error->message);
        return 1;
    }
    enlarge_receive_buffers();
    loop_on_termination(shut_down, NULL);
    mcp_serve_stream(&server, wire_new(STDIN_FILENO, NULL), shut_down, NULL);
    int status = loop_run();
    ros_shut_down();
    return status;
}
