#include "inspect/topics/cloud.h"

#include <math.h>

#include "base/util.h"

/* Of sensor_msgs/PointField. */
enum {
    FLOAT32 = 7,
    FLOAT64 = 8
};

static bool find_axis(Cloud *cloud, const json_t *message, size_t axis, GError **error) {
    const char name[] = {"xyz"[axis], 0};
    JSON_EACH (field, json_object_get(message, "fields")) {
        if (!streq(json_get_string(field, "name"), name))
            continue;
        int64_t type = json_get_int(field, "datatype");
        cloud->is_double[axis] = type == FLOAT64;
        cloud->offsets[axis] = (size_t)json_get_int(field, "offset");
        if (type != FLOAT32 && type != FLOAT64)
            return fail_with(error, ERR_INVALID_ARGUMENT, "the field %s is not a float", name);
        return cloud->offsets[axis] + (type == FLOAT64 ? 8 : 4) <= cloud->point_step ||
               fail_with(error, ERR_INVALID_ARGUMENT, "the field %s ends past point_step", name);
    }
    return fail_with(error, ERR_INVALID_ARGUMENT, "the cloud has no field %s", name);
}

bool cloud_open(Cloud *cloud, const char *type, const json_t *message, GError **error) {
    if (streq(type, SCAN_TYPE)) {
        *cloud = (Cloud){ros_array_length(json_object_get(message, "ranges")), .scan = message};
        return true;
    }
    if (!streq(type, CLOUD_TYPE))
        return fail_with(error, ERR_UNSUPPORTED, "%s is neither a scan nor a point cloud", type);
    size_t size = 0, height = (size_t)json_get_int(message, "height");
    *cloud = (Cloud){
        .data = ros_packed_items(json_object_get(message, "data"), ROS_UINT8, &size),
        .width = (size_t)json_get_int(message, "width"),
        .point_step = (size_t)json_get_int(message, "point_step"),
        .row_step = (size_t)json_get_int(message, "row_step"),
        .big_endian = json_get_bool(message, "is_bigendian"),
    };
    cloud->count = cloud->width * height;
    /* Drivers often leave row_step unset in a cloud of one row, where nothing depends on it. */
    size_t row = cloud->width * cloud->point_step;
    if (cloud->count &&
        (row > size ||
         (height > 1 && (cloud->row_step < row || (height - 1) * cloud->row_step > size - row))))
        return fail_with(error, ERR_INVALID_ARGUMENT,
                         "%zu rows of %zu points, with steps of %zu and %zu, do not fit %zu bytes",
                         height, cloud->width, cloud->row_step, cloud->point_step, size);
    return !cloud->count ||
           (find_axis(cloud, message, 0, error) && find_axis(cloud, message, 1, error) &&
            find_axis(cloud, message, 2, error));
}

static void read_scan(const json_t *scan, size_t first, size_t stride, Block *block) {
    const json_t *ranges = json_object_get(scan, "ranges");
    double start = ros_get_number(scan, "angle_min"),
           step = ros_get_number(scan, "angle_increment");
    double least = ros_get_number(scan, "range_min"), most = ros_get_number(scan, "range_max");
    for (size_t i = 0; i < block->count; i++) {
        size_t beam = first + i * stride;
        double range = ros_array_at(ranges, beam), angle = start + step * (double)beam;
        range = range >= least && range <= most && isfinite(range) ? range : NAN;
        block->x[i] = (float)(range * cos(angle));
        block->y[i] = (float)(range * sin(angle));
        block->z[i] = 0;
    }
}

static inline float read_any(const uint8_t *at, bool is_double, bool big_endian) {
    union {
        uint32_t narrow_bits;
        uint64_t wide_bits;
        float narrow;
        double wide;
    } value;
    if (!is_double) {
        memcpy(&value, at, sizeof(float));
        value.narrow_bits = big_endian ? GUINT32_FROM_BE(value.narrow_bits) : value.narrow_bits;
        return value.narrow;
    }
    memcpy(&value, at, sizeof(double));
    value.wide_bits = big_endian ? GUINT64_FROM_BE(value.wide_bits) : value.wide_bits;
    return fabs(value.wide) <= G_MAXFLOAT ? (float)value.wide : NAN;
}

typedef float Four __attribute__((vector_size(4 * sizeof(float))));

static Four read_four(const uint8_t *at) {
    Four values;
    memcpy(&values, at, sizeof values);
    return values;
}

/* Appends four points whose x, y and z are plain floats in a row. It reads a float past each. */
static void transpose(const uint8_t *at, size_t step, Block *restrict block, size_t i) {
    Four a = read_four(at), b = read_four(at + step);
    Four c = read_four(at + 2 * step), d = read_four(at + 3 * step);
    Four xy_ab = __builtin_shufflevector(a, b, 0, 4, 1, 5);
    Four xy_cd = __builtin_shufflevector(c, d, 0, 4, 1, 5);
    Four z_ab = __builtin_shufflevector(a, b, 2, 6, 3, 7);
    Four z_cd = __builtin_shufflevector(c, d, 2, 6, 3, 7);
    Four x = __builtin_shufflevector(xy_ab, xy_cd, 0, 1, 4, 5);
    Four y = __builtin_shufflevector(xy_ab, xy_cd, 2, 3, 6, 7);
    Four z = __builtin_shufflevector(z_ab, z_cd, 0, 1, 4, 5);
    memcpy(block->x + i, &x, sizeof x);
    memcpy(block->y + i, &y, sizeof y);
    memcpy(block->z + i, &z, sizeof z);
}

/* Appends `count` points, which are `step` bytes apart. */
static void read_points(const Cloud *cloud, const uint8_t *at, size_t step, size_t count,
                        Block *restrict block) {
    const bool *wide = cloud->is_double;
    size_t x = cloud->offsets[0], y = cloud->offsets[1], z = cloud->offsets[2];
    size_t i = block->count, end = block->count += count;
    if (!wide[0] && !wide[1] && !wide[2] && !cloud->big_endian && y == x + 4 && z == x + 8)
        for (; i + 4 < end; i += 4, at += 4 * step)
            transpose(at + x, step, block, i);
    for (; i < end; i++, at += step) {
        block->x[i] = read_any(at + x, wide[0], cloud->big_endian);
        block->y[i] = read_any(at + y, wide[1], cloud->big_endian);
        block->z[i] = read_any(at + z, wide[2], cloud->big_endian);
    }
}

size_t cloud_read(const Cloud *cloud, size_t first, size_t stride, Block *block) {
    size_t count = MIN(BLOCK_POINTS, (cloud->count - first + stride - 1) / stride);
    block->count = cloud->scan ? count : 0;
    if (cloud->scan)
        read_scan(cloud->scan, first, stride, block);
    while (block->count < count) {
        size_t next = first + block->count * stride, column = next % cloud->width;
        size_t left_in_row = (cloud->width - column + stride - 1) / stride;
        read_points(
            cloud, cloud->data + next / cloud->width * cloud->row_step + column * cloud->point_step,
            stride * cloud->point_step, MIN(left_in_row, count - block->count), block);
    }
    for (size_t i = count; i < BLOCK_POINTS; i++)
        block->x[i] = block->y[i] = block->z[i] = NAN;
    return first + count * stride;
}
