/* Arithmetic on four values at once, in the compiler's portable vectors. */
#pragma once

#include <math.h>
#include <stdint.h>

#include "base/geometry.h"

#define LANES 4

typedef float Floats __attribute__((vector_size(4 * LANES)));
/* A comparison gives these too, as a mask: -1 where it holds, and 0 elsewhere. */
typedef int32_t Ints __attribute__((vector_size(4 * LANES)));

/* A point, a direction or a colour in each lane. */
typedef struct {
    Floats x, y, z;
} Vecs;

static inline Floats each(double value) {
    return (Floats){(float)value, (float)value, (float)value, (float)value};
}

static inline bool any(Ints mask) {
    typedef uint64_t Halves __attribute__((vector_size(sizeof mask)));
    return ((Halves)mask)[0] | ((Halves)mask)[1];
}

static inline Floats choose(Ints mask, Floats yes, Floats no) {
    return (Floats)((mask & (Ints)yes) | (~mask & (Ints)no));
}

/* These two give `b` where `a` is NAN. */
static inline Floats lesser(Floats a, Floats b) {
    return choose(a < b, a, b);
}

static inline Floats greater(Floats a, Floats b) {
    return choose(a > b, a, b);
}

static inline Floats magnitude(Floats a) {
    return (Floats)((Ints)a & INT32_MAX);
}

/* It stops at a million either way, where NAN goes too. */
static inline Ints round_down(Floats a) {
    a = lesser(greater(a, each(-1e6)), each(1e6));
    Ints whole = __builtin_convertvector(a, Ints);
    return whole + (a < __builtin_convertvector(whole, Floats));
}

static inline Floats root_of_magnitude(Floats a) {
    return (Floats){sqrtf(fabsf(a[0])), sqrtf(fabsf(a[1])), sqrtf(fabsf(a[2])), sqrtf(fabsf(a[3]))};
}

static inline Vecs vecs_each(Vec3 v) {
    return (Vecs){each(v.x), each(v.y), each(v.z)};
}

static inline Vecs vecs_choose(Ints mask, Vecs yes, Vecs no) {
    return (Vecs){choose(mask, yes.x, no.x), choose(mask, yes.y, no.y), choose(mask, yes.z, no.z)};
}

static inline Vecs vecs_scale(Vecs v, Floats factor) {
    return (Vecs){v.x * factor, v.y * factor, v.z * factor};
}

static inline Vecs vecs_add(Vecs a, Vecs b) {
    return (Vecs){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline Vecs vecs_sub(Vecs a, Vecs b) {
    return (Vecs){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Floats vecs_dot(Vecs a, Vecs b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vecs vecs_unit(Vecs v) {
    return vecs_scale(v, 1 / root_of_magnitude(vecs_dot(v, v)));
}
