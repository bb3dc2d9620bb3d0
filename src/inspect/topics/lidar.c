/* ros2_lidar_summary. */
#include <math.h>

#include "base/util.h"
#include "inspect/graph/frames.h"
#include "inspect/tools.h"
#include "inspect/topics/capture.h"
#include "inspect/topics/summary.h"
#include "ros/graph.h"

#define CLOCK_SECONDS 1

/* The year 2001. A smaller stamp counts from a simulation's or a sensor's start. */
#define EARLIEST_WALL_TIME 1e9

typedef struct {
    const RosArgs *args;
    TfBuffer *frames;       /* with target_frame */
    RosSubscription *clock; /* where there is a /clock */
} Lidar;

/* NAN when there is no clock to tell by. */
static double age_of(const Context *ctx, const Lidar *lidar, const json_t *stamp, double arrival) {
    if (!lidar->args->use_sim_time &&
        (ros_seconds(stamp) >= EARLIEST_WALL_TIME || arrival < EARLIEST_WALL_TIME))
        return arrival - ros_seconds(stamp);
    if (!lidar->clock)
        return NAN;
    Context brief = context_within(ctx, CLOCK_SECONDS);
    g_autoptr(json_t) tick = ros_await(&brief, lidar->clock, NULL);
    return tick ? ros_seconds(json_object_get(tick, "clock")) - ros_seconds(stamp) : NAN;
}

static json_t *make_summary(const Context *ctx, const Feed *feed, json_t *message, double arrival,
                            void *data, GError **error) {
    const Lidar *lidar = data;
    const char *target = lidar->args->target_frame, *wanted = lidar->args->message_type;
    const char *frame = ros_get_string(message, "header.frame_id");
    Pose pose = POSE_IDENTITY;
    double transform_age = 0;
    Cloud cloud;
    if (wanted && !streq(wanted, feed->type_name))
        return fail_null(error, ERR_INVALID_ARGUMENT, "it is a %s; leave message_type out",
                         feed->type_name);
    if (!cloud_open(&cloud, feed->type_name, message, error) ||
        (target && !frames_await(ctx, lidar->frames, target, frame, &pose, &transform_age, error)))
        return NULL;
    json_t *stamp = ros_get(message, "header.stamp");
    double age = age_of(ctx, lidar, stamp, arrival), began = now_seconds();
    json_t *sample =
        json_pack("{ss sO? so? so*}", "frame_id", target ? target : frame, "source_stamp", stamp,
                  "source_age_seconds", isnan(age) ? NULL : json_real(round(age * 1000) / 1000),
                  "transform_age_seconds", target ? json_real(transform_age) : NULL);
    json_object_update_new(sample, cloud_summarize(&cloud, target ? &pose : NULL, lidar->args));
    json_object_set_new(sample, "compute_us", json_integer(llround((now_seconds() - began) * 1e6)));
    return sample;
}

json_t *ros2_lidar_summary(Call *call, const void *input, GError **error) {
    const RosArgs *args = input;
    if (args->min_z > args->max_z || args->min_range > args->max_range)
        return fail_null(error, ERR_INVALID_ARGUMENT, "min_z or min_range is above its maximum");
    g_autoptr(TfBuffer) frames = tf_buffer_new(args->target_frame ? domain.node : NULL, error);
    Lidar lidar = {args, frames, NULL};
    g_autoptr(json_t) clocks = ros_graph_endpoints(domain.node, "/clock");
    if (!frames || ((args->use_sim_time || json_array_size(clocks)) &&
                    !(lidar.clock = ros_subscribe(domain.node, "/clock", "rosgraph_msgs/msg/Clock",
                                                  ROS_QOS_SENSOR, NULL, NULL, error))))
        return NULL;
    json_t *result = capture_samples(call, args, make_summary, &lidar);
    ros_subscription_free(lidar.clock);
    return result;
}
