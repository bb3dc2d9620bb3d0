#include "unit/unit.h"

#include "robot/view/rays.h"
#include "robot/view/scene.h"

#define SOLIDS 30
#define TILE_METRES 0.05F

static double around(GRand *chance, double reach) {
    return g_rand_double_range(chance, -reach, reach);
}

static Vec3 somewhere(GRand *chance, double reach) {
    return (Vec3){around(chance, reach), around(chance, reach), around(chance, reach)};
}

/* Red ones of each shape, from specks to long rods. */
static void scatter(GRand *chance, Solid solids[SOLIDS]) {
    for (int i = 0; i < SOLIDS; i++) {
        Vec3 turn = somewhere(chance, G_PI);
        double radius = 0.02 + around(chance, 0.01);
        solids[i] =
            (Solid){i % 3,
                    {somewhere(chance, 0.4), quat_from_rpy(turn.x, turn.y, turn.z)},
                    {radius, radius, i % 3 == SOLID_SPHERE ? radius : 0.2 + around(chance, 0.19)},
                    {1, 0, 0}};
    }
}

TEST(every_part_of_every_solid_is_drawn_where_it_is) {
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    Solid solids[SOLIDS];
    scatter(chance, solids);
    Camera camera = camera_orbit((Vec3){0}, 1.1, 0.6, 0.4);
    cairo_t *canvas = scene_draw(&camera, solids, SOLIDS);
    const uint32_t *pixels = (uint32_t *)cairo_image_surface_get_data(cairo_get_target(canvas));
    for (int round = 0; round < 3000; round++) {
        const Solid *solid = &solids[round % SOLIDS];
        Vec3 inside = somewhere(chance, solid->half.x / 3);
        inside.z *= solid->half.z / solid->half.x * (solid->shape == SOLID_SPHERE ? 1 : 2);
        Vec3 offset = vec3_sub(pose_apply(solid->pose, inside), camera.eye);
        double scale = FOCAL_LENGTH / vec3_dot(offset, camera.forward);
        int x = (int)(SCENE_WIDTH / 2.0 + vec3_dot(offset, camera.right) * scale);
        int y = (int)(SCENE_HEIGHT / 2.0 - vec3_dot(offset, camera.up) * scale);
        uint32_t pixel = pixels[y * SCENE_WIDTH + x];
        assert_true((pixel >> 16 & 0xff) > (pixel & 0xff));
    }
    assert_true((pixels[0] >> 16 & 0xff) < (pixels[0] & 0xff));
    cairo_destroy(canvas);
}

static Rays slanting(Floats x, Floats y) {
    return (Rays){{x * TILE_METRES, y * TILE_METRES, each(-1)}, vecs_each((Vec3){0.6, 0, 0.8})};
}

static Beam beam_at(const void *radius, float x, float y) {
    return (Beam){slanting(each(x), each(y)), *(const float *)radius, 0};
}

TEST(tiles_leave_out_no_solid_that_a_ray_meets) {
    g_autoptr(GRand) chance = g_rand_new_with_seed(2);
    Solid solids[SOLIDS];
    scatter(chance, solids);
    const float tight = 0.71F * TILE_METRES, boundless = 100;
    g_autoptr(Caster) tiled = caster_new(solids, SOLIDS, beam_at, &tight);
    g_autoptr(Caster) whole = caster_new(solids, SOLIDS, beam_at, &boundless);
    const Ints none = (Ints){0} + NO_SOLID;
    int met = 0;
    for (int round = 0; round < 10000; round++) {
        /* Far enough apart for tiles to share a slot. */
        Floats x = each(around(chance, 60)), y = each(around(chance, 10));
        Rays rays = slanting(x, y);
        const GPtrArray *few = caster_candidates(tiled, round_down(x)[0], round_down(y)[0]);
        int expected = first_hits(caster_candidates(whole, 0, 0), &rays, none).solid[0];
        assert_int_equal(few ? first_hits(few, &rays, none).solid[0] : NO_SOLID, expected);
        met += expected != NO_SOLID;
    }
    assert_in_range(met, 100, 5000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_part_of_every_solid_is_drawn_where_it_is),
        cmocka_unit_test(tiles_leave_out_no_solid_that_a_ray_meets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
