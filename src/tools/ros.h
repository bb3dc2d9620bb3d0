/* Tools that look at ROS 2, and tools that write to it. */
#pragma once

#include "base/ros_domain.h"
#include "mcp/tool.h"

/* In a request's _meta from the agent to reins-ros: the ids of containers' first processes, whose
 * files may have definitions of types. */
#define META_ROS_PROCESSES "reins/processes"

/* Each tool that joins a ROS domain takes its own part of these. */
typedef struct {
    const char *scope, *app_name;
    int64_t domain_id, duration_seconds, max_bytes;
    bool localhost_only, all;

    const char *show, *topic, *node, *name;
    int64_t count;

    const char *message_type, *target_frame, *frame;
    double min_z, max_z, min_range, max_range;
    int64_t max_points, sample_points;
    bool use_sim_time;

    const char *const *topics;
    const char *path;
    int64_t max_mib;
    double buffer_seconds;

    const char *service, *action, *type, *value, *operation, *transition, *package, *plugin;
    json_t *message, *request, *goal;
    double rate_hz, seconds, timeout_seconds;
    int64_t id;
    bool dry_run;
} RosArgs;

#define PARAMS_OF_ROS_SCOPE                                                                        \
    PARAM(RosArgs, scope, "Inside an app's or simulator's network, or the device's own.",          \
          .fallback = "app", CHOICES("app", "host")),                                              \
        PARAM(RosArgs, app_name, "Default: the only ROS app.", .max = 256),                        \
        PARAM(RosArgs, domain_id, "Needed for host.", .max = MAX_ROS_DOMAIN),                      \
        PARAM(RosArgs, localhost_only, "For nodes that keep to loopback.")

#define PARAM_ROS_BYTES PARAM(RosArgs, max_bytes, "", .fallback = "32000", .min = 2048, .max = 1e5)
#define PARAM_ROS_NAME(field)                                                                      \
    PARAM(RosArgs, field, "", .required = true, .positional = true, .max = 240)

extern const Tool tool_ros2_topics, tool_ros2_topic_info, tool_ros2_topic_sample;
extern const Tool tool_ros2_topic_hz, tool_ros2_topic_view, tool_ros2_lidar_summary;
extern const Tool tool_ros2_graph;

/* With dry_run, each of these four gives what it would send, as `write`: RosWriteArgs's `kind`,
 * `name`, `type` and, for a velocity, `speed` and `turn`. */
extern const Tool tool_ros2_publish, tool_ros2_call, tool_ros2_action_send, tool_ros2_manage;
extern const Tool tool_ros2_action_cancel;

/* reins-robot's hidden tool, through which the agent keeps a write inside the safety envelope. */
typedef struct {
    const char *step, *kind, *name, *type;
    double speed, turn;
} RosWriteArgs;
extern const Tool tool_ros_write;
