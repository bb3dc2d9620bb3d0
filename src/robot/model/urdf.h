/* A robot's links and joints, from its URDF, and forward kinematics. */
#pragma once

#include "base/error.h"
#include "robot/model/solid.h"

#define URDF_MAX_LINKS 512

typedef enum {
    JOINT_FIXED,
    JOINT_REVOLUTE,
    JOINT_CONTINUOUS,
    JOINT_PRISMATIC,
} JointKind;

/* A link, with the joint that it hangs from. */
typedef struct {
    char *name;
    GArray *solids; /* its visuals, meshes aside */
    int parent;     /* -1 for a root */

    char *joint;
    JointKind kind;
    Pose origin;
    Vec3 axis;
    double lower, upper, max_speed; /* infinite where it has none */
} Link;

typedef struct {
    Link links[URDF_MAX_LINKS];
    int count;
} Urdf;

Urdf *urdf_parse(const char *text, GError **error);
void urdf_free(Urdf *urdf);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Urdf, urdf_free)

/* Each gives a link's index, or -1. */
int urdf_find_link(const Urdf *urdf, const char *name);
int urdf_find_joint(const Urdf *urdf, const char *name);

/* Takes a pose from a link's frame into its parent's, with the joint at `position`. */
static inline Pose link_to_parent(const Link *link, double position, Pose pose) {
    if (link->kind == JOINT_PRISMATIC)
        pose.position = vec3_add(vec3_scale(link->axis, position), pose.position);
    else if (link->kind != JOINT_FIXED)
        pose = pose_compose((Pose){.rotation = quat_about(link->axis, position)}, pose);
    return pose_compose(link->origin, pose);
}

/* A link's pose in its root. `positions` has each link's joint position, by index. */
Pose urdf_link_pose(const Urdf *urdf, int index, const double *positions);
