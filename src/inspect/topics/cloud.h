/* The points of a sensor_msgs LaserScan or PointCloud2, whatever their layout. */
#pragma once

#include "ros/message.h"

#define SCAN_TYPE "sensor_msgs/msg/LaserScan"
#define CLOUD_TYPE "sensor_msgs/msg/PointCloud2"
#define BLOCK_POINTS 192
#define BLOCK_ALIGNED _Alignas(32) /* for the widest vectors */

/* Borrows from its message. */
typedef struct {
    size_t count;
    const json_t *scan; /* NULL for a cloud, which has the rest */
    const uint8_t *data;
    size_t width, point_step, row_step, offsets[3];
    bool is_double[3], big_endian;
} Cloud;

/* Fails for another type, and for a layout that does not fit the data. */
bool cloud_open(Cloud *cloud, const char *type, const json_t *message, GError **error);

/* A coordinate is NAN where the sensor had no return, and past `count`. */
typedef struct {
    BLOCK_ALIGNED float x[BLOCK_POINTS], y[BLOCK_POINTS], z[BLOCK_POINTS];
    size_t count;
} Block;

/* Reads every `stride`th point from `first`, and returns the first that is left. */
size_t cloud_read(const Cloud *cloud, size_t first, size_t stride, Block *block);
