#pragma once

#include "inspect/topics/cloud.h"
#include "tools/ros.h"

/* The counts, bounds, sectors and sample of the points that pass the filters once moved by `pose`,
 * which may be NULL. */
json_t *cloud_summarize(const Cloud *cloud, const Pose *pose, const RosArgs *filters);
