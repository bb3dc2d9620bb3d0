#include "robot/view/camera.h"

#include <math.h>

Camera camera_orbit(Vec3 centre, double radius, double azimuth, double elevation) {
    Vec3 back = {cos(azimuth) * cos(elevation), sin(azimuth) * cos(elevation), sin(elevation)};
    Vec3 right = {-sin(azimuth), cos(azimuth), 0};
    double distance = radius * FOCAL_LENGTH / (SCENE_HEIGHT / 2.0);
    return (Camera){vec3_add(centre, vec3_scale(back, distance)), vec3_scale(back, -1), right,
                    vec3_cross(back, right)};
}

/* Where a point is in the picture, with the pixels to a metre there in z. */
static Vec3 project(const Camera *camera, Vec3 point) {
    Vec3 offset = vec3_sub(point, camera->eye);
    double scale = FOCAL_LENGTH / fmax(vec3_dot(offset, camera->forward), 0.01);
    return (Vec3){SCENE_WIDTH / 2.0 + vec3_dot(offset, camera->right) * scale,
                  SCENE_HEIGHT / 2.0 - vec3_dot(offset, camera->up) * scale, scale};
}

void camera_trace(cairo_t *canvas, const Camera *camera, const Vec3 *points, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Vec3 at = project(camera, points[i]);
        cairo_line_to(canvas, at.x, at.y);
    }
    cairo_set_line_width(canvas, 2.5);
    cairo_stroke(canvas);
}

void camera_axes(cairo_t *canvas, const Camera *camera, Pose pose, double length, bool labelled) {
    static const struct {
        const char *name;
        Vec3 along;
        Colour colour;
    } axes[] = {
        {"x", {1, 0, 0}, {0.90, 0.25, 0.22}},
        {"y", {0, 1, 0}, {0.15, 0.66, 0.30}},
        {"z", {0, 0, 1}, {0.25, 0.48, 0.98}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(axes); i++) {
        const Vec3 ends[] = {pose.position, pose_apply(pose, vec3_scale(axes[i].along, length))};
        Vec3 label = project(camera, pose_apply(pose, vec3_scale(axes[i].along, length * 1.25)));
        canvas_colour(canvas, axes[i].colour);
        camera_trace(canvas, camera, ends, 2);
        if (labelled)
            canvas_label(canvas, label.x, label.y, 16, axes[i].name);
    }
}
