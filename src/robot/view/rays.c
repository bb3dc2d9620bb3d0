#include "robot/view/rays.h"

#include <float.h>

#include "base/util.h"

/* The plane is endless, so tiles that are this many apart take turns in one slot. */
#define SLOTS 64

typedef struct {
    Vecs centre, half;
    Vecs x, y, z; /* its axes */
    SolidShape shape;
    int index;
    float reach; /* from its centre */
} Target;

typedef struct {
    int column, row;
    bool is_filled;
    GPtrArray *targets;
} Tile;

struct Caster {
    Target *targets;
    size_t count;
    BeamFunc beam_at;
    const void *data;
    Tile tiles[SLOTS][SLOTS];
};

/* The stretch of each line that is inside a convex solid, and the normal where it enters. */
typedef struct {
    Floats enters, leaves;
    Vecs normal;
} Spans;

static inline void clip_to_slab(Spans *spans, const Rays *rays, Vecs axis, Floats half) {
    Floats inverse = 1 / vecs_dot(rays->along, axis), from = vecs_dot(rays->from, axis);
    Floats outward = choose(inverse > 0, each(-1), each(1));
    Floats enters = (outward * half - from) * inverse;
    spans->normal = vecs_choose(enters > spans->enters, vecs_scale(axis, outward), spans->normal);
    spans->enters = greater(enters, spans->enters);
    spans->leaves = lesser((-outward * half - from) * inverse, spans->leaves);
}

/* With an axis taken out of both vectors, the ball is an endless cylinder. Going by a line's
 * nearest point spares the digits that the usual formula loses for a small ball far away. */
static inline Spans through_ball(Vecs from, Vecs along, Floats radius) {
    Floats inverse = 1 / greater(vecs_dot(along, along), each(FLT_EPSILON * FLT_EPSILON));
    Floats middle = -vecs_dot(from, along) * inverse;
    Vecs nearest = vecs_add(from, vecs_scale(along, middle));
    Floats room = radius * radius - vecs_dot(nearest, nearest);
    if (!any(room >= 0))
        return (Spans){.leaves = each(-INFINITY)};
    Floats half = root_of_magnitude(room * inverse);
    return (Spans){middle - half, choose(room >= 0, middle + half, each(-INFINITY)),
                   vecs_scale(vecs_sub(nearest, vecs_scale(along, half)), 1 / radius)};
}

static inline Vecs without(Vecs v, Vecs axis) {
    return vecs_sub(v, vecs_scale(axis, vecs_dot(v, axis)));
}

/* Through the target, grown on all sides by `margin`. */
G_ALWAYS_INLINE static inline Spans through(const Target *target, const Rays *given, float margin) {
    Rays rays = {vecs_sub(given->from, target->centre), given->along};
    Spans spans = {.enters = each(-INFINITY), .leaves = each(INFINITY)};
    if (target->shape == SOLID_SPHERE)
        return through_ball(rays.from, rays.along, target->half.x + margin);
    if (target->shape == SOLID_CYLINDER) {
        spans = through_ball(without(rays.from, target->z), without(rays.along, target->z),
                             target->half.x + margin);
    } else {
        clip_to_slab(&spans, &rays, target->x, target->half.x + margin);
        clip_to_slab(&spans, &rays, target->y, target->half.y + margin);
    }
    clip_to_slab(&spans, &rays, target->z, target->half.z + margin);
    return spans;
}

Hits first_hits(const GPtrArray *candidates, const Rays *rays, Ints except) {
    Hits hits = {.distance = each(INFINITY), .solid = (Ints){0} + NO_SOLID};
    PTR_EACH (const Target, target, candidates) {
        if (!any(except != target->index))
            continue;
        Spans spans = through(target, rays, 0);
        Ints nearer = (spans.enters > 0) & (spans.enters <= spans.leaves) &
                      (spans.enters < hits.distance) & (except != target->index);
        if (any(nearer))
            hits = (Hits){choose(nearer, spans.enters, hits.distance),
                          vecs_choose(nearer, spans.normal, hits.normal),
                          (nearer & target->index) | (~nearer & hits.solid)};
    }
    return hits;
}

static bool is_in_beam(const Target *target, const Beam *beam) {
    Vecs offset = vecs_sub(target->centre, beam->middle.from);
    Vecs aside = without(offset, beam->middle.along);
    float ahead = fabsf(vecs_dot(offset, beam->middle.along)[0]);
    float margin = beam->radius + beam->spread * (ahead + target->reach);
    if (vecs_dot(aside, aside)[0] > (target->reach + margin) * (target->reach + margin))
        return false;
    Spans spans = through(target, &beam->middle, margin);
    return any(spans.enters <= spans.leaves);
}

static void fill_tile(const Caster *caster, Tile *tile) {
    Beam beam = caster->beam_at(caster->data, (float)tile->column + 0.5F, (float)tile->row + 0.5F);
    g_clear_pointer(&tile->targets, g_ptr_array_unref);
    for (Target *target = caster->targets; target < caster->targets + caster->count; target++) {
        if (!is_in_beam(target, &beam))
            continue;
        tile->targets = tile->targets ? tile->targets : g_ptr_array_new();
        g_ptr_array_add(tile->targets, target);
    }
}

const GPtrArray *caster_candidates(Caster *caster, int column, int row) {
    Tile *tile = &caster->tiles[(unsigned)row % SLOTS][(unsigned)column % SLOTS];
    if (G_UNLIKELY(!tile->is_filled || tile->column != column || tile->row != row)) {
        *tile = (Tile){column, row, true, tile->targets};
        fill_tile(caster, tile);
    }
    return tile->targets;
}

Caster *caster_new(const Solid *solids, size_t count, BeamFunc beam_at, const void *data) {
    Caster *caster = g_new(Caster, 1);
    *caster = (Caster){g_new(Target, count + 1), count, beam_at, .data = data};
    for (size_t i = 0; i < count; i++) {
        Quat turn = solids[i].pose.rotation;
        caster->targets[i] = (Target){
            .centre = vecs_each(solids[i].pose.position),
            .half = vecs_each(solids[i].half),
            .x = vecs_each(quat_rotate(turn, (Vec3){.x = 1})),
            .y = vecs_each(quat_rotate(turn, (Vec3){.y = 1})),
            .z = vecs_each(quat_rotate(turn, (Vec3){.z = 1})),
            .shape = solids[i].shape,
            .index = (int)i,
            .reach = (float)vec3_length(solids[i].half),
        };
    }
    return caster;
}

void caster_free(Caster *caster) {
    for (int row = 0; row < SLOTS; row++)
        for (int column = 0; column < SLOTS; column++)
            g_clear_pointer(&caster->tiles[row][column].targets, g_ptr_array_unref);
    g_free(caster->targets);
    g_free(caster);
}
