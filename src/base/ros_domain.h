/* For every layer that takes a ROS_DOMAIN_ID. */
#pragma once

/* DDS derives its UDP ports from the domain, and a higher one would pass 65535. */
#define MAX_ROS_DOMAIN 232
