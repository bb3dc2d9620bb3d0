/* The loops over a block have a fixed length and no branch on a point's value, so the compiler
 * turns them into vector code.  */
#include "inspect/topics/summary.h"

#include <math.h>

/* The choice among clones is made before ThreadSanitizer has started, and clang 14's is faulty. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define WIDEST_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define WIDEST_VECTORS
#endif

#define SECTORS 8
#define REJECTED (-1)
#define TAN_HALF_SECTOR 0.41421356F

/* Counter-clockwise, each centred on its direction. */
static const char *const axes[SECTORS] = {"+x", "+x+y", "+y", "-x+y", "-x", "-x-y", "-y", "+x-y"};

/* Floats that are not negative are in the same order as their bits. With all bits set, one is NAN.
 */
typedef union {
    float real;
    uint32_t bits;
} Word;

typedef struct {
    float min_z, max_z, min_squared, max_squared;
} Limits;

typedef struct {
    /* The bounds so far of the points at each place in a block. */
    BLOCK_ALIGNED float low[3][BLOCK_POINTS], high[3][BLOCK_POINTS];
    /* Of the present block. */
    Word squared[BLOCK_POINTS]; /* NAN where it is rejected */
    int32_t sectors[BLOCK_POINTS];

    float rows[3][4]; /* the pose as a matrix */
    size_t counts[SECTORS];
    float nearest_squared[SECTORS];
    Vec3 nearest[SECTORS];
} Summary;

static inline float apply(const float row[4], float x, float y, float z) {
    return row[0] * x + row[1] * y + row[2] * z + row[3];
}

WIDEST_VECTORS static void move_points(const Summary *restrict summary, Block *restrict block) {
    for (size_t i = 0; i < BLOCK_POINTS; i++) {
        float x = block->x[i], y = block->y[i], z = block->z[i];
        block->x[i] = apply(summary->rows[0], x, y, z);
        block->y[i] = apply(summary->rows[1], x, y, z);
        block->z[i] = apply(summary->rows[2], x, y, z);
    }
}

/* A sector of the first quadrant, mirrored into the point's own. A true mask is -1. */
static inline int32_t sector_of(float x, float y) {
    int32_t along_x = -(fabsf(y) <= fabsf(x) * TAN_HALF_SECTOR), behind = -(x < 0);
    int32_t along_y = -(fabsf(x) < fabsf(y) * TAN_HALF_SECTOR), right = -(y < 0);
    int32_t mirrors = behind ^ right;
    return ((((1 + along_x - along_y) ^ mirrors) - mirrors) + (behind & 4)) & 7;
}

static inline void widen(Summary *summary, size_t axis, size_t i, float value, int32_t rejected) {
    float kept = (Word){.bits = (Word){value}.bits | rejected}.real;
    float low = summary->low[axis][i], high = summary->high[axis][i];
    summary->low[axis][i] = kept < low ? kept : low;
    summary->high[axis][i] = kept > high ? kept : high;
}

/* Gives each point its sector and range. NAN fails every test.
 * Returns the least squared range of those that are kept. */
WIDEST_VECTORS static float classify(Summary *restrict summary, const Block *restrict block,
                                     Limits limits) {
    uint32_t least = UINT32_MAX;
    for (size_t i = 0; i < BLOCK_POINTS; i++) {
        float x = block->x[i], y = block->y[i], z = block->z[i];
        float squared = x * x + y * y;
        bool kept = (z >= limits.min_z) & (z <= limits.max_z) & (squared >= limits.min_squared) &
                    (squared <= limits.max_squared);
        int32_t rejected = kept - 1;
        uint32_t bits = summary->squared[i].bits = (Word){squared}.bits | rejected;
        least = MIN(least, bits);
        summary->sectors[i] = sector_of(x, y) | rejected;
        widen(summary, 0, i, x, rejected);
        widen(summary, 1, i, y, rejected);
        widen(summary, 2, i, z, rejected);
    }
    return (Word){.bits = least}.real;
}

/* Returns whether a point at `least` could be the nearest of a sector that the block reaches. */
WIDEST_VECTORS static bool count_sectors(Summary *summary, float least) {
    G_STATIC_ASSERT(BLOCK_POINTS <= UINT8_MAX);
    int8_t sectors[BLOCK_POINTS];
    for (size_t i = 0; i < BLOCK_POINTS; i++)
        sectors[i] = (int8_t)summary->sectors[i];
    bool may_be_nearest = false;
    for (int8_t sector = 0; sector < SECTORS; sector++) {
        uint8_t count = 0;
        for (size_t i = 0; i < BLOCK_POINTS; i++)
            count += sectors[i] == sector;
        summary->counts[sector] += count;
        may_be_nearest |= (count > 0) & (least <= summary->nearest_squared[sector]);
    }
    return may_be_nearest;
}

static int count_negatives(Vec3 at) {
    return (at.x < 0) + (at.y < 0);
}

/* Of points that are equally near, the first on the positive side of the sector's axis is taken. */
static void find_nearest(Summary *summary, const Block *block) {
    for (size_t i = 0; i < block->count; i++) {
        int32_t sector = summary->sectors[i] & (SECTORS - 1);
        float squared = summary->squared[i].real;
        if (G_LIKELY(!(squared <= summary->nearest_squared[sector])))
            continue;
        Vec3 at = {block->x[i], block->y[i], block->z[i]};
        if (squared < summary->nearest_squared[sector] ||
            count_negatives(at) < count_negatives(summary->nearest[sector])) {
            summary->nearest_squared[sector] = squared;
            summary->nearest[sector] = at;
        }
    }
}

static double millimetres(double metres) {
    return round(metres * 1000) / 1000;
}

static json_t *point(Vec3 at) {
    return json_pack("[fff]", millimetres(at.x), millimetres(at.y), millimetres(at.z));
}

/* Takes the first point that is kept from each of equal stretches of the cloud. */
static void add_samples(const Summary *summary, const Block *block, size_t before, size_t stretch,
                        size_t *next, json_t *samples) {
    for (size_t i = *next > before ? *next - before : 0; i < block->count; i++) {
        if (summary->sectors[i] == REJECTED)
            continue;
        json_array_append_new(samples, point((Vec3){block->x[i], block->y[i], block->z[i]}));
        *next = ((before + i) / stretch + 1) * stretch;
        i = *next - before - 1;
    }
}

static void start(Summary *summary, Pose pose) {
    const Vec3 columns[] = {quat_rotate(pose.rotation, (Vec3){1, 0, 0}),
                            quat_rotate(pose.rotation, (Vec3){0, 1, 0}),
                            quat_rotate(pose.rotation, (Vec3){0, 0, 1}), pose.position};
    *summary = (Summary){0};
    for (size_t i = 0; i < 4; i++) {
        summary->rows[0][i] = (float)columns[i].x;
        summary->rows[1][i] = (float)columns[i].y;
        summary->rows[2][i] = (float)columns[i].z;
    }
    for (size_t axis = 0; axis < 3; axis++) {
        for (size_t i = 0; i < BLOCK_POINTS; i++) {
            summary->low[axis][i] = INFINITY;
            summary->high[axis][i] = -INFINITY;
        }
    }
    for (size_t sector = 0; sector < SECTORS; sector++)
        summary->nearest_squared[sector] = INFINITY;
}

static json_t *describe_sector(const Summary *summary, int sector) {
    size_t count = summary->counts[sector];
    double range = sqrt((double)summary->nearest_squared[sector]);
    return json_pack("{ss sI so? so?}", "axis", axes[sector], "point_count", (json_int_t)count,
                     "min_distance_m", count ? json_real(millimetres(range)) : NULL,
                     "nearest_xyz_m", count ? point(summary->nearest[sector]) : NULL);
}

static json_t *describe_corner(float bounds[3][BLOCK_POINTS], float (*pick)(float, float)) {
    float corner[3] = {NAN, NAN, NAN};
    for (size_t i = 0; i < BLOCK_POINTS; i++)
        for (size_t axis = 0; axis < 3; axis++)
            corner[axis] = pick(corner[axis], bounds[axis][i]);
    return point((Vec3){corner[0], corner[1], corner[2]});
}

json_t *cloud_summarize(const Cloud *cloud, const Pose *pose, const RosArgs *filters) {
    Summary summary;
    start(&summary, pose ? *pose : POSE_IDENTITY);
    Limits limits = {(float)filters->min_z, (float)filters->max_z,
                     (float)(filters->min_range * filters->min_range),
                     (float)(filters->max_range * filters->max_range)};
    size_t most = (size_t)filters->max_points, stride = MAX((cloud->count + most - 1) / most, 1);
    size_t examined = 0, next_sample = filters->sample_points ? 0 : SIZE_MAX;
    size_t stretch = cloud->count / stride / (size_t)MAX(filters->sample_points, 1) + 1;
    json_t *samples = json_array(), *sectors = json_array();
    Block block;
    for (size_t at = 0; at < cloud->count; examined += block.count) {
        at = cloud_read(cloud, at, stride, &block);
        if (pose)
            move_points(&summary, &block);
        if (count_sectors(&summary, classify(&summary, &block, limits)))
            find_nearest(&summary, &block);
        add_samples(&summary, &block, examined, stretch, &next_sample, samples);
    }
    size_t rejected = examined;
    for (int sector = 0; sector < SECTORS; sector++) {
        json_array_append_new(sectors, describe_sector(&summary, sector));
        rejected -= summary.counts[sector];
    }
    json_t *bounds = rejected == examined
                         ? NULL
                         : json_pack("{so so}", "min", describe_corner(summary.low, fminf), "max",
                                     describe_corner(summary.high, fmaxf));
    return json_pack("{sI sI sI sI so? so so}", "total_points", (json_int_t)cloud->count,
                     "included_points", (json_int_t)(examined - rejected), "rejected_points",
                     (json_int_t)rejected, "skipped_points", (json_int_t)(cloud->count - examined),
                     "bounds", bounds, "sectors", sectors, "sample_points", samples);
}
