/* The first byte picks a scan or a cloud. Each point is counted once, whatever the layout claims.
 */
#include "fuzz/fuzz.h"

#include "inspect/topics/summary.h"
#include "ros/cdr.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const RosArgs filters = {
        .min_z = -1, .max_z = 2, .max_range = 20, .max_points = 100, .sample_points = 4};
    static RosTypes *types;
    if (!types)
        types = ros_types_new(ROS_JAZZY);
    if (!size)
        return 0;
    const char *name = data[0] % 2 ? SCAN_TYPE : CLOUD_TYPE;
    g_autoptr(json_t) message =
        cdr_decode(ros_types_find(types, name, NULL), data + 1, size - 1, 0, NULL);
    Cloud cloud;
    if (!message || !cloud_open(&cloud, name, message, NULL))
        return 0;
    g_autoptr(json_t) summary = cloud_summarize(&cloud, size % 2 ? &POSE_IDENTITY : NULL, &filters);
    int64_t counted = 0;
    JSON_EACH (sector, json_object_get(summary, "sectors"))
        counted += json_get_int(sector, "point_count");
    g_assert(counted == json_get_int(summary, "included_points"));
    g_assert(counted + json_get_int(summary, "rejected_points") <= filters.max_points);
    g_assert(json_array_size(json_object_get(summary, "sample_points")) <= 4);
    return 0;
}
