#include "robot/view/scene.h"

#include <string.h>

#include "robot/view/rays.h"

/* A pixel this unlike its neighbour is on an edge, and gets more rays. */
#define EDGE_CONTRAST 0.03F
#define GRID_METRES 0.1F
#define TILE_PIXELS 16.0F
#define TILE_METRES 0.04F
/* From a tile's middle to its corners, in tiles, and a little more. */
#define TILE_RADIUS 0.72F
/* A ray toward the sun starts this far off its surface. */
#define CLEARANCE_METRES 2e-5F

static const Vec3 sun = {0.42, -0.30, 0.856};
static const Floats lane_numbers = {0, 1, 2, 3};

typedef struct {
    const Solid *solids;
    Vecs eye, ahead, right, up;
    Caster *seen, *shading;
} Scene;

static inline Rays rays_through(const Scene *scene, Floats x, Floats y) {
    Vecs aside = vecs_add(vecs_scale(scene->right, x - SCENE_WIDTH / 2.0F),
                          vecs_scale(scene->up, SCENE_HEIGHT / 2.0F - y));
    return (Rays){scene->eye, vecs_unit(vecs_add(aside, scene->ahead))};
}

static Beam beam_of_sight(const void *scene, float x, float y) {
    return (Beam){rays_through(scene, each(x * TILE_PIXELS), each(y * TILE_PIXELS)),
                  .spread = TILE_RADIUS * TILE_PIXELS / FOCAL_LENGTH};
}

/* The plane of sunlight's tiles is z = 0. */
static Beam beam_of_light(G_GNUC_UNUSED const void *unused, float x, float y) {
    return (Beam){
        {vecs_each((Vec3){x * TILE_METRES, y * TILE_METRES, 0}), vecs_unit(vecs_each(sun))},
        .radius = TILE_RADIUS * TILE_METRES};
}

/* Of the points in the lanes of `facing`, those that the sun reaches. */
static Ints in_sunlight(const Scene *scene, Vecs points, Ints solid, Ints facing) {
    Ints column = round_down((points.x - points.z * each(sun.x / sun.z)) * (1 / TILE_METRES));
    Ints row = round_down((points.y - points.z * each(sun.y / sun.z)) * (1 / TILE_METRES));
    const Rays rays = {points, vecs_each(sun)};
    for (Ints left = facing; any(left);) {
        int lane = 0;
        while (!left[lane])
            lane++;
        const GPtrArray *candidates = caster_candidates(scene->shading, column[lane], row[lane]);
        if (candidates)
            facing &= first_hits(candidates, &rays, solid).solid == NO_SOLID;
        left &= facing & ((column != column[lane]) | (row != row[lane]));
    }
    return facing;
}

static inline Floats distance_to_grid(Floats metres) {
    Floats cells = metres * (1 / GRID_METRES);
    Floats part = cells - __builtin_convertvector(round_down(cells), Floats);
    return lesser(part, 1 - part) * GRID_METRES;
}

static Floats ruling(const Hits *hits, Vecs points, Ints is_box) {
    Ints is_ruled = is_box & (hits->normal.z >= 0.99F) & (magnitude(points.z) <= 0.02F);
    Floats apart = lesser(distance_to_grid(points.x), distance_to_grid(points.y));
    Floats ink = greater(1.5F - apart * (FOCAL_LENGTH / 1.5F) / hits->distance, each(0));
    return choose(is_ruled, 1 - 0.1F * lesser(ink, each(1)), each(1));
}

static Floats gloss(const Hits *hits, const Rays *rays) {
    Vecs halfway = vecs_unit(vecs_sub(vecs_each(sun), rays->along));
    /* The cosine's 40th power, which is nothing below a half. */
    Floats power = greater(vecs_dot(hits->normal, halfway), each(0.5));
    for (int i = 0; i < 3; i++)
        power *= power;
    return 0.35F * power * power * power * power * power;
}

/* Colours have red, green and blue in x, y and z. */
static Vecs light_up(const Scene *scene, const Rays *rays, const Hits *hits) {
    const Solid *met[LANES];
    for (int lane = 0; lane < LANES; lane++)
        met[lane] = &scene->solids[MAX(hits->solid[lane], 0)];
#define OF_EACH(member) {met[0]->member, met[1]->member, met[2]->member, met[3]->member}
    Vecs colour = {OF_EACH(colour.red), OF_EACH(colour.green), OF_EACH(colour.blue)};
    Ints is_box = (Ints)OF_EACH(shape) == SOLID_BOX;
#undef OF_EACH

    Vecs points = vecs_add(rays->from, vecs_scale(rays->along, hits->distance - CLEARANCE_METRES));
    Floats sunlight = vecs_dot(hits->normal, vecs_each(sun));
    Ints is_lit =
        in_sunlight(scene, points, hits->solid, (hits->solid != NO_SOLID) & (sunlight > 0));
    Floats light = 0.36F + 0.12F * hits->normal.z - 0.26F * vecs_dot(hits->normal, rays->along) +
                   0.42F * choose(is_lit, sunlight, each(0));
    Floats shine =
        any(is_lit & ~is_box) ? choose(is_lit & ~is_box, gloss(hits, rays), each(0)) : each(0);
    return vecs_add(vecs_scale(colour, light * ruling(hits, points, is_box)),
                    (Vecs){shine, shine, shine});
}

/* The colours at places in the picture, which are all in one tile. */
static Vecs shade(const Scene *scene, Floats x, Floats y) {
    Floats low = y * (1.0F / SCENE_HEIGHT);
    Vecs sky = {0.09F + 0.10F * low, 0.11F + 0.12F * low, 0.15F + 0.15F * low};
    const GPtrArray *candidates =
        caster_candidates(scene->seen, (int)(x[0] / TILE_PIXELS), (int)(y[0] / TILE_PIXELS));
    if (!candidates)
        return sky;
    Rays rays = rays_through(scene, x, y);
    Hits hits = first_hits(candidates, &rays, (Ints){0} + NO_SOLID);
    return vecs_choose(hits.solid == NO_SOLID, sky, light_up(scene, &rays, &hits));
}

static Floats total(Floats values) {
    return each(values[0] + values[1] + values[2] + values[3]);
}

/* One pixel from eight rays, no two in a row or a column. Each lane has its colour. */
static Vecs shade_finely(const Scene *scene, int x, int y) {
    Floats across = (float)x + (lane_numbers + 0.5F) / 8;
    Vecs sum =
        vecs_add(shade(scene, across, (float)y + (Floats){0.5F, 3.5F, 6.5F, 1.5F} / 8),
                 shade(scene, across + 0.5F, (float)y + (Floats){4.5F, 7.5F, 2.5F, 5.5F} / 8));
    return vecs_scale((Vecs){total(sum.x), total(sum.y), total(sum.z)}, each(1.0 / 8));
}

/* The colours of four corners of pixels, from the second of `left`'s to the first of `right`'s. */
static inline Vecs one_further(Vecs left, Vecs right) {
    return (Vecs){__builtin_shufflevector(left.x, right.x, 1, 2, 3, 4),
                  __builtin_shufflevector(left.y, right.y, 1, 2, 3, 4),
                  __builtin_shufflevector(left.z, right.z, 1, 2, 3, 4)};
}

static inline Ints differ(Vecs a, Vecs b) {
    return magnitude(a.x - b.x) + magnitude(a.y - b.y) + magnitude(a.z - b.z) > 3 * EDGE_CONTRAST;
}

static inline Ints channel(Floats value) {
    return __builtin_convertvector(255 * lesser(greater(value, each(0)), each(1)) + 0.5F, Ints);
}

/* Four pixels from x on. Rays have gone through their corners, which tell where an edge crosses. */
static Ints pixels_between(const Scene *scene, const Vecs *above, const Vecs *below, int x, int y) {
    Vecs above_right = one_further(above[0], above[1]),
         below_right = one_further(below[0], below[1]);
    Vecs colour = vecs_scale(vecs_add(*above, below_right), each(0.5));
    Ints on_edge = differ(*above, below_right) | differ(above_right, *below);
    for (int lane = 0; any(on_edge) && lane < LANES; lane++)
        if (on_edge[lane])
            colour =
                vecs_choose(lane_numbers == (float)lane, shade_finely(scene, x + lane, y), colour);
    return channel(colour.x) << 16 | channel(colour.y) << 8 | channel(colour.z);
}

cairo_t *scene_draw(const Camera *camera, const Solid *solids, size_t count) {
    Scene scene = {solids, vecs_each(camera->eye),
                   vecs_each(vec3_scale(camera->forward, FOCAL_LENGTH)), vecs_each(camera->right),
                   .up = vecs_each(camera->up)};
    g_autoptr(Caster) seen = caster_new(solids, count, beam_of_sight, &scene);
    g_autoptr(Caster) shading = caster_new(solids, count, beam_of_light, NULL);
    scene.seen = seen;
    scene.shading = shading;
    cairo_t *canvas = canvas_new(SCENE_WIDTH, SCENE_HEIGHT);
    cairo_surface_t *surface = cairo_get_target(canvas);
    uint8_t *out = cairo_image_surface_get_data(surface);

    Vecs corners[2][SCENE_WIDTH / LANES + 1];
    for (int y = 0; y <= SCENE_HEIGHT; y++) {
        Vecs *below = corners[y % 2];
        const Vecs *above = corners[(y + 1) % 2];
        for (int x = 0; x <= SCENE_WIDTH; x += LANES)
            below[x / LANES] = shade(&scene, (float)x + lane_numbers, each(y));
        for (int x = 0; y > 0 && x < SCENE_WIDTH; x += LANES) {
            Ints pixels = pixels_between(&scene, above + x / LANES, below + x / LANES, x, y - 1);
            out = mempcpy(out, &pixels, sizeof pixels);
        }
    }
    cairo_surface_mark_dirty(surface);
    return canvas;
}
