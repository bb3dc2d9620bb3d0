#include "base/geometry.h"

Quat quat_from_rpy(double roll, double pitch, double yaw) {
    Quat tilt = quat_multiply(quat_about((Vec3){.y = 1}, pitch), quat_about((Vec3){.x = 1}, roll));
    return quat_multiply(quat_about((Vec3){.z = 1}, yaw), tilt);
}

static Quat quat_conjugate(Quat q) {
    return (Quat){-q.x, -q.y, -q.z, q.w};
}

double quat_yaw(Quat q) {
    return atan2(2 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z);
}

double quat_angle_between(Quat a, Quat b) {
    Quat turn = quat_multiply(quat_conjugate(a), b);
    return 2 * atan2(vec3_length((Vec3){turn.x, turn.y, turn.z}), fabs(turn.w));
}

bool quat_normalize(Quat *q) {
    double length = sqrt(q->x * q->x + q->y * q->y + q->z * q->z + q->w * q->w);
    if (!isfinite(length) || length < 1e-6)
        return false;
    *q = (Quat){q->x / length, q->y / length, q->z / length, q->w / length};
    return true;
}

Pose pose_planar(double x, double y, double yaw) {
    return (Pose){{x, y, 0}, quat_about((Vec3){.z = 1}, yaw)};
}

Pose pose_inverse(Pose pose) {
    Quat back = quat_conjugate(pose.rotation);
    return (Pose){quat_rotate(back, vec3_scale(pose.position, -1)), back};
}

double angle_wrap(double angle) {
    return remainder(angle, 2 * M_PI);
}
