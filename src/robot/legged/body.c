#include "robot/legged/legged.h"

#include "base/util.h"

/* In rad/s. Slower than this is the noise of a leg at rest. */
#define REST_JOINT_SPEED 0.25
/* No motion of ours lays it down, so lying this soon after standing is a collapse. */
#define COLLAPSE_SECONDS 2.0
/* A robot that rolls over passes through standing on the way. */
#define TUMBLE_SECONDS 1.0

static GMutex lock;
static struct {
    BodyReading reading; /* with the posture as it is now */
    Freshness freshness;
    double stood_at, fell_at;
    bool fell;
} body = {.reading.rotation.w = 1, .stood_at = -INFINITY};

static bool read_low_state(const json_t *message, BodyReading *reading) {
    const json_t *q = ros_get(message, "imu_state.quaternion");
    reading->rotation =
        (Quat){ros_array_at(q, 1), ros_array_at(q, 2), ros_array_at(q, 3), ros_array_at(q, 0)};
    for (int i = 0; i < legged.physique->motor_count; i++) {
        const json_t *motor = json_array_get(ros_get(message, "motor_state"), i);
        reading->angles[i] = ros_get_number(motor, "q");
        reading->speeds[i] = ros_get_number(motor, "dq");
        if (!isfinite(reading->angles[i] + reading->speeds[i]))
            return false;
    }
    return quat_normalize(&reading->rotation);
}

void body_on_low_state(json_t *message, G_GNUC_UNUSED void *data) {
    BodyReading reading = {0};
    if (!read_low_state(message, &reading))
        return;
    Figure figure =
        figure_of(legged.physique, (Pose){.rotation = reading.rotation}, reading.angles);
    reading.height = figure_height(legged.physique, &figure);
    reading.posture = figure_posture(legged.physique, &figure);
    HOLD(&lock);
    body.reading = reading;
    freshness_note(&body.freshness, ros_get_number(message, "tick") / 1000);
    double time = freshness_time(body.freshness);
    if (reading.posture == POSTURE_FALLEN) {
        body.fell = true;
        body.fell_at = time;
    } else if (reading.posture == POSTURE_STANDING) {
        body.stood_at = time;
        body.fell &= fabs(time - body.fell_at) < TUMBLE_SECONDS;
    }
}

BodyReading body_reading(void) {
    HOLD(&lock);
    BodyReading reading = body.reading;
    if (body.fell)
        reading.posture = POSTURE_FALLEN;
    return reading;
}

bool body_check_fresh(GError **error) {
    HOLD(&lock);
    return freshness_check(&body.freshness, LOW_STATE_TOPIC, base.sensor_timeout, error);
}

bool body_legs_move(void) {
    HOLD(&lock);
    for (int i = 0; i < LEG_MOTORS; i++)
        if (fabs(body.reading.speeds[i]) > REST_JOINT_SPEED)
            return true;
    return false;
}

static bool can_get_up(void) {
    return legged.physique->folded && body.reading.posture != POSTURE_FALLEN;
}

static bool check_not_fallen(GError **error) {
    return !body.fell ||
           fail_with(error, ERR_COMMAND_FAILED, "the robot has fallen; %s",
                     can_get_up()
                         ? "it is the right way up, so stand can raise it"
                         : "a person must set it on its feet (a simulator: robot_sim_reset)");
}

bool body_check_not_fallen(GError **error) {
    HOLD(&lock);
    return check_not_fallen(error);
}

bool body_watch_for_fall(GError **error) {
    HOLD(&lock);
    body.fell |= body.reading.posture == POSTURE_LYING &&
                 freshness_time(body.freshness) - body.stood_at < COLLAPSE_SECONDS;
    return check_not_fallen(error);
}

bool body_check_standing(GError **error) {
    HOLD(&lock);
    return check_not_fallen(error) &&
           (body.reading.posture == POSTURE_STANDING ||
            fail_with(error, ERR_DENIED, "the robot is %s; call stand first",
                      posture_names[body.reading.posture]));
}

bool body_forget_fall(GError **error) {
    HOLD(&lock);
    body.fell &= !can_get_up();
    body.stood_at = -INFINITY;
    return check_not_fallen(error);
}
