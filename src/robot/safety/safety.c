#include "robot/safety/safety.h"

#include "base/util.h"
#include "robot/safety/audit.h"
#include "robot/safety/grants.h"
#include "robot/safety/guardian.h"

#define TICK_SECONDS 0.02
#define POLL_SECONDS 0.005
#define DISCOVERY_SECONDS 5.0
#define STOP_SECONDS 3.0
#define REST_SECONDS 2.0

struct Claim {
    Context ctx;
    char *what;
    double ends_at;
    bool engaged;
    GError *broken; /* the rule that ended it */
};

static SafetySettings settings;
static const SafetyOps *ops;
static GThread *watchdog;
static Context watching;

static GMutex lock;
static struct {
    Claim *claim;
    char *owner; /* outlasts the claim while the robot is armed */
    double lease_ends;
    bool stopping; /* from a stop until fresh readings show the safe state */
    double stop_sent_at;
    bool latched_unsaved;
    bool finished;
} state;

static bool is_armed(void) {
    return ops->is_armed && ops->is_armed();
}

static bool is_ours(void) {
    return !ops->is_ours || ops->is_ours();
}

static bool is_at_rest(void) {
    return ops->check_sensors(NULL) && !ops->is_moving();
}

static bool is_engaged(void) {
    return state.claim && state.claim->engaged;
}

static bool is_latched(void) {
    return state.latched_unsaved || latch_is_set(settings.folder);
}

static bool is_granted(GError **error) {
    return settings.simulated || grant_check(settings.folder, settings.name, error);
}

bool safety_is_granted(void) {
    return is_granted(NULL);
}

static bool permits(GError **error) {
    if (!is_latched())
        return is_granted(error);
    if (settings.simulated)
        return fail_with(error, ERR_DENIED, "the e-stop is latched; robot_sim_reset clears it");
    return fail_with(error, ERR_DENIED,
                     "the e-stop is latched; only a person on the robot can clear it, with "
                     "`sudo reins robot clear-estop %s`",
                     settings.name);
}

bool safety_permits(GError **error) {
    HOLD(&lock);
    return permits(error);
}

static void send_stop(void) {
    ops->make_safe();
    state.stopping = true;
    state.stop_sent_at = now_seconds();
}

/* The first reason stands. */
static void end_claim(ErrorCode code, const char *reason) {
    if (!state.claim || state.claim->broken)
        return;
    error_set(&state.claim->broken, code, "%s", reason);
    context_cancel(&state.claim->ctx);
}

/* A claim that has sent nothing has nothing to stop, and others' goals are left alone. */
static void break_off(ErrorCode code, const char *reason) {
    if (is_engaged() || is_armed())
        send_stop();
    end_claim(code, reason);
}

void safety_abort(const Claim *claim, ErrorCode code, const char *reason) {
    HOLD(&lock);
    if (claim == state.claim)
        break_off(code, reason);
}

static void stop_on_request(void) {
    if (ops->before_stop)
        ops->before_stop(is_granted(NULL));
    send_stop();
}

void safety_stop(const char *reason) {
    HOLD(&lock);
    stop_on_request();
    end_claim(ERR_CANCELLED, reason);
}

bool safety_emergency_stop(const char *reason, GError **error) {
    g_mutex_lock(&lock);
    state.latched_unsaved = true;
    stop_on_request();
    end_claim(ERR_CANCELLED, "stopped by emergency_stop");
    g_mutex_unlock(&lock);

    if (!latch_set(settings.folder, reason, error))
        return fail_prefix(error, "the e-stop holds, but only until a restart: ");
    HOLD(&lock);
    state.latched_unsaved = false;
    return true;
}

static bool check_rules(GError **error) {
    if (now_seconds() > state.lease_ends)
        return fail_with(error, ERR_CANCELLED, "stopped because its owner went away");
    if (state.claim && now_seconds() > state.claim->ends_at)
        return fail_with(error, ERR_TIMEOUT, "stopped at this robot's limit of %g s for a motion",
                         settings.max_seconds);
    if (state.claim && !state.claim->engaged)
        return true;
    if (!guardian_is_ready())
        return fail_with(error, ERR_INTERNAL, "stopped because the guardian process ended");
    if (permits(error) && ops->check_sensors(error) &&
        (!ops->check_limits || ops->check_limits(error)))
        return true;
    return fail_prefix(error, "stopped: ");
}

static void enforce_rules(void) {
    g_autoptr(GError) error = NULL;
    if (!state.claim && !is_armed())
        g_clear_pointer(&state.owner, g_free);
    if (!state.owner || (state.claim && state.claim->broken) || check_rules(&error))
        return;
    break_off(error_code(error), error->message);
    if (!state.claim) {
        audit_write("safe_state", json_pack("{ss}", "reason", error->message));
        g_clear_pointer(&state.owner, g_free);
    }
}

/* A stop can be lost, or be overtaken by the goal that it is meant for, so it is repeated. */
static void see_stop_through(void) {
    if (!is_ours()) {
        state.stopping = false;
    } else if (!state.stopping) {
        if ((ops->has_orphan && ops->has_orphan()) || (is_latched() && ops->is_moving()))
            send_stop();
    } else if (is_at_rest()) {
        state.stopping = now_seconds() - state.stop_sent_at < TICK_SECONDS;
    } else if (now_seconds() - state.stop_sent_at > GUARDIAN_REPEAT_SECONDS) {
        send_stop();
    }
}

static void *watch(G_GNUC_UNUSED void *unused) {
    while (context_sleep(&watching, TICK_SECONDS, NULL)) {
        HOLD(&lock);
        guardian_tend(ops->is_ours ? ops->is_ours()
                                   : is_engaged() || state.stopping || (state.owner && is_armed()));
        enforce_rules();
        see_stop_through();
    }
    return NULL;
}

/* Readings come from many sources, none of which rings a bell here. */
static bool await(const Context *parent, double seconds, bool (*holds)(GError **), GError **error) {
    double until = now_seconds() + seconds;
    while (now_seconds() < until) {
        if (holds(NULL))
            return true;
        if (!context_sleep(parent, POLL_SECONDS, error))
            return false;
    }
    return holds(error);
}

static bool has_stopped(GError **error) {
    HOLD(&lock);
    if (!state.stopping || !is_ours())
        return true;
    if (ops->check_sensors(error))
        error_set(error, ERR_TIMEOUT, "it is still moving");
    return fail_prefix(error, "the robot is being told to stop, but was not seen to: ");
}

bool safety_await_stopped(const Context *ctx, GError **error) {
    return await(ctx, STOP_SECONDS + ops->braking_seconds, has_stopped, error);
}

bool safety_confirm_stop(GError **error) {
    if (!safety_await_stopped(NULL, error))
        return false;
    if (is_ours())
        return true;
    if (!ops->can_stop())
        return ops->check_sensors(error);
    return !is_armed() ||
           fail_with(
               error, ERR_DENIED,
               "nothing was sent: a pilot or a failsafe has the robot, or motion is not allowed");
}

bool safety_await_sensors(const Context *ctx, GError **error) {
    return await(ctx, DISCOVERY_SECONDS, ops->check_sensors, error);
}

static bool rests(GError **error) {
    return !ops->is_moving() ||
           fail_with(error, ERR_DENIED, "the robot is in motion; wait for it, or stop it");
}

bool safety_await_rest(const Context *ctx, GError **error) {
    return safety_await_sensors(ctx, error) && await(ctx, REST_SECONDS, rests, error);
}

bool safety_is_owned(void) {
    HOLD(&lock);
    return state.owner != NULL;
}

static bool is_held_idly_by_another(const char *owner) {
    HOLD(&lock);
    return state.owner && !state.claim && !streq(owner, state.owner) && is_armed();
}

void safety_await_vacancy(const char *owner, const Context *ctx) {
    Context patience = context_within(ctx, 1.5 * LEASE_SECONDS);
    while (is_held_idly_by_another(owner) && context_sleep(&patience, POLL_SECONDS, NULL))
        continue;
}

Claim *safety_claim(const char *owner, const char *what, GError **error) {
    HOLD(&lock);
    if (state.finished)
        return fail_null(error, ERR_DENIED, "reins-robot is shutting down");
    bool another = state.owner && !streq(owner, state.owner);
    if (state.claim)
        return fail_null(error, ERR_DENIED, "%s%s is under way; call wait_for_motion, or stop it",
                         another ? "another client's " : "", state.claim->what);
    if (another && is_armed())
        return fail_null(error, ERR_DENIED, "another client holds the robot");
    g_free(state.owner);
    state.owner = g_strdup(owner);
    state.lease_ends = now_seconds() + LEASE_SECONDS;
    state.claim = g_new0(Claim, 1);
    state.claim->what = g_strdup(what);
    state.claim->ends_at = now_seconds() + settings.max_seconds;
    return state.claim;
}

const Context *claim_context(const Claim *claim) {
    return &claim->ctx;
}

char *claim_reason(const Claim *claim) {
    HOLD(&lock);
    return claim->broken ? g_strdup(claim->broken->message) : NULL;
}

static bool can_be_stopped(GError **error) {
    if (!ops->can_stop())
        return fail_with(
            error, ERR_DEVICE_UNREACHABLE,
            "nothing is there to take a stop command; get_status says what is missing");
    return guardian_is_ready() ||
           fail_with(error, ERR_INTERNAL, "the guardian process has not found the robot");
}

bool safety_engage(Claim *claim, GError **error) {
    const Context *ctx = &claim->ctx;
    if (!safety_await_sensors(ctx, error) || !safety_await_stopped(ctx, error) ||
        !await(ctx, DISCOVERY_SECONDS, can_be_stopped, error))
        return false;
    HOLD(&lock);
    if (!context_check(ctx, error) || !permits(error))
        return false;
    claim->engaged = true;
    guardian_tend(true);
    return true;
}

void safety_release(Claim *claim, GError **error) {
    g_mutex_lock(&lock);
    bool must_stop = claim->engaged && (*error || claim->broken);
    if (must_stop)
        send_stop();
    else
        claim->engaged = false;
    if (*error)
        end_claim(error_code(*error), (*error)->message);
    g_mutex_unlock(&lock);

    g_autoptr(GError) unseen = NULL;
    if (must_stop)
        safety_await_stopped(NULL, &unseen);
    HOLD(&lock);
    g_clear_error(error);
    if (unseen)
        error_set(error, error_code(unseen), "%s; %s", claim->broken->message, unseen->message);
    else if (claim->broken)
        *error = g_error_copy(claim->broken);
    state.claim = NULL;
    g_clear_error(&claim->broken);
    g_free(claim->what);
    g_free(claim);
}

bool safety_renew(const char *owner) {
    HOLD(&lock);
    if (!streq(owner, state.owner) || (!state.claim && !is_armed()))
        return false;
    state.lease_ends = now_seconds() + LEASE_SECONDS;
    return true;
}

void safety_describe(json_t *status) {
    HOLD(&lock);
    g_autoptr(GError) refusal = NULL;
    g_autoptr(GError) stale = NULL;
    json_object_update_new(
        status, json_pack("{sb sb sb sb sb sb}", "moving", is_engaged() || ops->is_moving(),
                          "armed", is_armed(), "motion_allowed", permits(&refusal), "estop",
                          is_latched(), "sensors_fresh", ops->check_sensors(&stale),
                          "guardian_ready", guardian_is_ready()));
    g_autofree char *reason = latch_reason(settings.folder);
    json_set_string(status, "estop_reason", reason);
    json_set_string(status, "motion_refusal", refusal ? refusal->message : NULL);
    json_set_string(status, "sensor_problem", stale ? stale->message : NULL);
}

bool safety_start(const SafetySettings *given, GError **error) {
    settings = *given;
    ops = given->ops;
    state.finished = false;
    if (!guardian_start(given->guardian_argv, error))
        return false;
    watchdog = g_thread_new("watchdog", watch, NULL);
    return true;
}

static bool is_released(G_GNUC_UNUSED GError **error) {
    HOLD(&lock);
    return !state.claim;
}

void safety_evict(const char *reason) {
    g_mutex_lock(&lock);
    break_off(ERR_CANCELLED, reason);
    g_mutex_unlock(&lock);
    await(NULL, STOP_SECONDS + ops->braking_seconds + 1, is_released, NULL);
    HOLD(&lock);
    if (!state.claim)
        g_clear_pointer(&state.owner, g_free);
}

void safety_finish(void) {
    g_mutex_lock(&lock);
    state.finished = true;
    break_off(ERR_CANCELLED, "stopped because reins-robot is shutting down");
    g_mutex_unlock(&lock);
    await(NULL, STOP_SECONDS + ops->braking_seconds + DISCOVERY_SECONDS, is_released, NULL);
    context_cancel(&watching);
    g_thread_join(watchdog);
    if (ops->is_ours)
        guardian_tend(ops->is_ours());
}
