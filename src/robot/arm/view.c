#include "robot/arm/arm.h"

#include <math.h>

#include "base/util.h"
#include "robot/view/scene.h"
#include "tools/robot_arm.h"

#define MAX_SOLIDS 512
#define MAX_NAMED_OBSTACLES 12
#define BONE_RADIUS 0.035

/* shape_msgs/SolidPrimitive's types. */
enum {
    PRIMITIVE_BOX = 1,
    PRIMITIVE_SPHERE,
};

typedef struct {
    const Chain *chain;
    double positions[URDF_MAX_LINKS];
    Pose root; /* in the base frame */
    GArray *solids;
    GString *caption;
} View;

static View view_now(void) {
    const Chain *chain = arm_chain();
    View view = {.chain = chain};
    for (int i = 0; i < chain->urdf->count; i++)
        if (chain->urdf->links[i].joint)
            view.positions[i] = arm_joint_position(chain->urdf->links[i].joint);
    view.root = pose_inverse(urdf_link_pose(chain->urdf, chain->base, view.positions));
    return view;
}

static Pose pose_of_link(const View *view, int link) {
    return pose_compose(view->root, urdf_link_pose(view->chain->urdf, link, view->positions));
}

static void add_bone(View *view, Vec3 from, Vec3 to) {
    const Solid parts[] = {
        solid_tube(from, to, BONE_RADIUS, (Colour){0.8, 0.81, 0.83}),
        solid_ball(to, 1.3 * BONE_RADIUS, (Colour){0.49, 0.68, 0.85}),
    };
    g_array_append_vals(view->solids, parts, G_N_ELEMENTS(parts));
}

static void add_robot(View *view) {
    const Chain *chain = view->chain;
    for (int i = 0; i < chain->urdf->count; i++) {
        const GArray *visuals = chain->urdf->links[i].solids;
        for (unsigned k = 0; k < visuals->len; k++) {
            Solid solid = g_array_index(visuals, Solid, k);
            solid.pose = pose_compose(pose_of_link(view, i), solid.pose);
            g_array_append_val(view->solids, solid);
        }
    }
    /* Meshes are files on another machine, so an arm made of them is drawn from joint to joint. */
    if (chain_joint(chain, chain->count / 2)->solids->len)
        return;
    for (int i = chain->tool; i != chain->base; i = chain->urdf->links[i].parent)
        add_bone(view, pose_of_link(view, chain->urdf->links[i].parent).position,
                 pose_of_link(view, i).position);
}

static Colour colour_of(const json_t *scene, const char *id, const Solid *solid) {
    JSON_EACH (entry, ros_get(scene, "object_colors"))
        if (streq(ros_get_string(entry, "id"), id))
            return (Colour){ros_get_number(entry, "color.r"), ros_get_number(entry, "color.g"),
                            ros_get_number(entry, "color.b")};
    bool underfoot = solid->pose.position.z + solid->half.z < 0.02;
    return underfoot ? (Colour){0.90, 0.89, 0.86} : (Colour){0.87, 0.58, 0.30};
}

/* A cone is drawn as the cylinder around it. */
static Solid solid_of(const json_t *primitive) {
    const json_t *size = ros_get(primitive, "dimensions");
    double a = ros_array_at(size, 0), b = ros_array_at(size, 1), c = ros_array_at(size, 2);
    switch (json_get_int(primitive, "type")) {
    case PRIMITIVE_BOX:
        return (Solid){SOLID_BOX, .half = {a / 2, b / 2, c / 2}};
    case PRIMITIVE_SPHERE:
        return (Solid){SOLID_SPHERE, .half = {a, a, a}};
    default:
        return (Solid){SOLID_CYLINDER, .half = {b, b, a / 2}};
    }
}

GArray *arm_obstacles(const json_t *scene) {
    View view = view_now();
    GArray *obstacles = g_array_new(FALSE, FALSE, sizeof(Obstacle));
    JSON_EACH (object, ros_get(scene, "world.collision_objects")) {
        int link = urdf_find_link(view.chain->urdf, ros_get_string(object, "header.frame_id"));
        Pose place = pose_compose(pose_of_link(&view, link), ros_to_pose(ros_get(object, "pose")));
        const json_t *primitives = ros_get(object, "primitives");
        for (size_t i = 0; i < json_array_size(primitives); i++) {
            Obstacle found = {ros_get_string(object, "id"),
                              solid_of(json_array_get(primitives, i))};
            found.solid.pose = pose_compose(
                place, ros_to_pose(json_array_get(ros_get(object, "primitive_poses"), i)));
            found.solid.colour = colour_of(scene, found.id, &found.solid);
            g_array_append_val(obstacles, found);
        }
    }
    return obstacles;
}

static void add_obstacles(View *view, const json_t *scene) {
    g_autoptr(GArray) obstacles = arm_obstacles(scene);
    for (unsigned i = 0; i < obstacles->len; i++) {
        const Obstacle *obstacle = &g_array_index(obstacles, Obstacle, i);
        g_array_append_val(view->solids, obstacle->solid);
        Vec3 at = obstacle->solid.pose.position, size = vec3_scale(obstacle->solid.half, 2);
        if (i < MAX_NAMED_OBSTACLES)
            g_string_append_printf(
                view->caption,
                "\nObstacle \"%.40s\": centre (%.3g, %.3g, %.3g), size (%g, %g, %g).", obstacle->id,
                at.x, at.y, at.z, size.x, size.y, size.z);
    }
}

static double reach_of(const Chain *chain) {
    double reach = 0.1;
    for (int i = chain->tool; i != chain->base; i = chain->urdf->links[i].parent)
        reach += vec3_length(chain->urdf->links[i].origin.position);
    return reach;
}

json_t *arm_get_view(Call *call, const void *input, GError **error) {
    const ArmViewArgs *args = input;
    if (!safety_await_sensors(&call->ctx, error))
        return NULL;
    g_autoptr(json_t) scene = moveit_scene(&call->ctx);
    g_autoptr(GArray) solids = g_array_new(FALSE, FALSE, sizeof(Solid));
    g_autoptr(GString) caption = g_string_new(NULL);
    View view = view_now();
    view.solids = solids;
    view.caption = caption;
    const Chain *chain = view.chain;

    Pose tool = pose_of_link(&view, chain->tool);
    g_string_printf(caption,
                    "The tool is at (%.3f, %.3f, %.3f) m. Axes: x red, y green, z blue; the grid "
                    "is 0.1 m; the last planned path is yellow.%s",
                    tool.position.x, tool.position.y, tool.position.z,
                    scene ? "" : " The obstacles are not known.");
    add_robot(&view);
    /* The picture's scale holds still, unless the arm stands tall. */
    double reach = reach_of(chain), height = 0.7 * reach;
    for (unsigned i = 0; i < solids->len; i++)
        height = fmax(height, g_array_index(solids, Solid, i).pose.position.z + 0.1 * reach);
    add_obstacles(&view, scene);

    Camera camera = camera_orbit((Vec3){.z = 0.34 * height}, 0.79 * height,
                                 args->azimuth_deg * G_PI / 180, args->elevation_deg * G_PI / 180);
    cairo_t *canvas = scene_draw(&camera, (Solid *)solids->data, MIN(solids->len, MAX_SOLIDS));
    g_autoptr(GArray) path = arm_last_path();
    canvas_colour(canvas, (Colour){1, 0.76, 0.18});
    if (path)
        camera_trace(canvas, &camera, (Vec3 *)path->data, path->len);
    camera_axes(canvas, &camera, tool, 0.05 * reach, false);
    /* The base frame's directions, in a corner where they hide nothing. */
    Vec3 corner = vec3_add(vec3_scale(camera.right, -0.265), vec3_scale(camera.up, 0.15));
    corner = vec3_add(camera.eye, vec3_add(camera.forward, corner));
    camera_axes(canvas, &camera, (Pose){corner, {.w = 1}}, 0.035, true);
    return canvas_to_result(canvas, caption->str);
}
