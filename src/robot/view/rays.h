/* Finds the solids that rays meet, four rays at a time. Rays from one eye, and parallel rays, each
 * cross a plane at one place; for each tile of that plane, only the solids that are near its middle
 * ray are tried. */
#pragma once

#include "robot/model/solid.h"
#include "robot/view/lanes.h"

#define NO_SOLID (-1)

typedef struct {
    Vecs from, along; /* `along` has length 1 */
} Rays;

typedef struct {
    Floats distance;
    Vecs normal;
    Ints solid; /* an index, or NO_SOLID */
} Hits;

/* The rays of a tile are within `radius` of its middle one, plus `spread` for each metre along it.
 */
typedef struct {
    Rays middle; /* the same in each lane */
    float radius, spread;
} Beam;

/* Gives the beam around a place on the plane, which is measured in tiles. */
typedef Beam (*BeamFunc)(const void *data, float x, float y);

typedef struct Caster Caster;

/* Borrows `data`. */
Caster *caster_new(const Solid *solids, size_t count, BeamFunc beam_at, const void *data);
void caster_free(Caster *caster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Caster, caster_free)

/* The solids that a ray through this tile might meet, or NULL for none, until the next call. */
const GPtrArray *caster_candidates(Caster *caster, int column, int row);

/* Each ray passes through the solid that `except` has in its lane. */
Hits first_hits(const GPtrArray *candidates, const Rays *rays, Ints except);
