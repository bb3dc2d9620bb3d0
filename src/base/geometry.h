/* Rigid transforms, in metres and radians. */
#pragma once

#include <math.h>
#include <stdbool.h>

typedef struct {
    double x, y, z;
} Vec3;

typedef struct {
    double x, y, z, w;
} Quat;

typedef struct {
    Vec3 position;
    Quat rotation;
} Pose;

#define POSE_IDENTITY ((Pose){.rotation.w = 1})

static inline Vec3 vec3_add(Vec3 a, Vec3 b) {
    return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline Vec3 vec3_sub(Vec3 a, Vec3 b) {
    return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Vec3 vec3_scale(Vec3 v, double factor) {
    return (Vec3){v.x * factor, v.y * factor, v.z * factor};
}

static inline Vec3 vec3_cross(Vec3 a, Vec3 b) {
    return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vec3_dot(Vec3 a, Vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline double vec3_length(Vec3 v) {
    return sqrt(vec3_dot(v, v));
}

/* `axis` has length 1. */
static inline Quat quat_about(Vec3 axis, double angle) {
    Vec3 v = vec3_scale(axis, sin(angle / 2));
    return (Quat){v.x, v.y, v.z, cos(angle / 2)};
}

Quat quat_from_rpy(double roll, double pitch, double yaw);

static inline Quat quat_multiply(Quat a, Quat b) {
    return (Quat){
        a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
        a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
        a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
        a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
    };
}

static inline Vec3 quat_rotate(Quat q, Vec3 v) {
    Vec3 axis = {q.x, q.y, q.z};
    Vec3 twice = vec3_scale(vec3_cross(axis, v), 2);
    return vec3_add(vec3_add(v, vec3_scale(twice, q.w)), vec3_cross(axis, twice));
}

double quat_yaw(Quat q);
/* The angle of the shortest turn from one to the other. */
double quat_angle_between(Quat a, Quat b);
/* Fails for one that is zero or not finite. */
bool quat_normalize(Quat *q);

Pose pose_planar(double x, double y, double yaw);

static inline Vec3 pose_apply(Pose pose, Vec3 point) {
    return vec3_add(pose.position, quat_rotate(pose.rotation, point));
}

/* Given b in a's frame, b in the frame that a is in. */
static inline Pose pose_compose(Pose a, Pose b) {
    return (Pose){pose_apply(a, b.position), quat_multiply(a.rotation, b.rotation)};
}

Pose pose_inverse(Pose pose);

/* Into -pi..pi. */
double angle_wrap(double angle);
