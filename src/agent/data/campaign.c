#include "agent/data/campaign.h"

#include "agent/data/recording.h"
#include "agent/data/triggers.h"
#include "base/text.h"
#include "base/util.h"

#define LOOK_SECONDS 0.2
/* What passes between a trigger's arrival and the recorders' hearing of it. */
#define SLACK_SECONDS 0.5
#define ARM_SECONDS 5
#define MAX_NOTED_TRIGGERS 100
#define USUAL_MAX_MIB 4096

typedef struct {
    const Plan *plan;
    Recording *recording;
    json_t *triggers;
} Capture;

struct Campaign {
    Plan *plan;
    Context running;
    GThread *thread;
    GThreadPool *sealer;
    TriggerWatch watch;

    GMutex lock;
    Recording *armed;
    Capture capture; /* zeroed between episodes */
    double began, ends;
    GError *problem;
};

static void arm(Campaign *campaign) {
    const Plan *plan = campaign->plan;
    double quota = plan->retention.bytes;
    const RecordingOptions options = {plan->sources, plan->buffer_seconds + SLACK_SECONDS,
                                      plan->drain_seconds,
                                      quota ? (int64_t)MIN(quota / MIB, 1e7) : USUAL_MAX_MIB};
    g_clear_error(&campaign->problem);
    campaign->armed = recording_start(&options, &campaign->problem);
}

static void seal(void *data, G_GNUC_UNUSED void *unused) {
    g_autofree Capture *capture = data;
    g_autoptr(GError) error = NULL;
    json_decref(recording_end(capture->recording, json_pack("{so}", "triggers", capture->triggers),
                              &error));
    if (error)
        log_line("campaign %s: %s", capture->plan->name, error->message);
    episodes_retain(capture->plan->name, capture->plan->retention);
}

static bool begin_capture(Campaign *campaign, json_t *cause, GError **error) {
    if (!campaign->armed)
        return fail_with(error, ERR_INTERNAL, "it is not armed: %s", campaign->problem->message);
    const Plan *plan = campaign->plan;
    json_t *facts = json_pack("{ss sf s[O]}", "campaign", plan->name, "buffer_seconds",
                              plan->buffer_seconds, "triggers", cause);
    if (!recording_begin(campaign->armed, facts, error))
        return false;
    campaign->capture = (Capture){plan, g_steal_pointer(&campaign->armed), json_array()};
    campaign->began = now_seconds();
    return true;
}

char *campaign_trigger(Campaign *campaign, json_t *cause, GError **error) {
    g_autoptr(json_t) trigger = cause;
    json_object_update_new(trigger, episode_moment());
    HOLD(&campaign->lock);
    if (!campaign->capture.recording && !begin_capture(campaign, trigger, error))
        return NULL;
    if (json_array_size(campaign->capture.triggers) < MAX_NOTED_TRIGGERS)
        json_array_append(campaign->capture.triggers, trigger);
    campaign->ends =
        MIN(now_seconds() + campaign->plan->after_seconds, campaign->began + MAX_CAPTURE_SECONDS);
    return g_strdup(recording_id(campaign->capture.recording));
}

/* Returns a capture that is over. The next is armed first, so that no moment is missed. */
static Capture *tend(Campaign *campaign) {
    HOLD(&campaign->lock);
    bool running = context_check(&campaign->running, NULL), capturing = campaign->capture.recording;
    if (capturing && running && now_seconds() < campaign->ends)
        return NULL;
    if (running && !campaign->armed)
        arm(campaign);
    Capture *over = capturing ? g_memdup2(&campaign->capture, sizeof *over) : NULL;
    campaign->capture = (Capture){0};
    return over;
}

static void *run(void *data) {
    Campaign *campaign = data;
    episodes_retain(campaign->plan->name, campaign->plan->retention);
    for (bool running = true; running;) {
        running = context_sleep(&campaign->running, LOOK_SECONDS, NULL);
        json_t *cause = running ? trigger_watch_look(&campaign->watch) : NULL;
        g_autoptr(GError) error = NULL;
        g_free(cause ? campaign_trigger(campaign, cause, &error) : NULL);
        if (error)
            log_line("campaign %s: %s", campaign->plan->name, error->message);
        Capture *over = tend(campaign);
        if (over)
            g_thread_pool_push(campaign->sealer, over, NULL);
    }
    return NULL;
}

Campaign *campaign_start(Plan *plan) {
    Campaign *campaign = g_new(Campaign, 1);
    *campaign = (Campaign){.plan = plan, .watch = trigger_watch(plan)};
    arm(campaign);
    campaign->sealer = g_thread_pool_new(seal, NULL, 1, FALSE, NULL);
    campaign->thread = g_thread_new("campaign", run, campaign);
    return campaign;
}

void campaign_free(Campaign *campaign) {
    context_cancel(&campaign->running);
    g_thread_join(campaign->thread);
    g_thread_pool_free(campaign->sealer, FALSE, TRUE);
    if (campaign->armed)
        recording_end(campaign->armed, NULL, NULL);
    trigger_watch_clear(&campaign->watch);
    g_clear_error(&campaign->problem);
    plan_free(campaign->plan);
    g_free(campaign);
}

void campaign_await_sources(const Context *ctx, Campaign *campaign) {
    Context patience = context_within(ctx, ARM_SECONDS);
    HOLD(&campaign->lock);
    if (campaign->armed)
        recording_await_sources(&patience, campaign->armed, NULL);
}

json_t *campaign_describe(Campaign *campaign, bool with_plan) {
    const Plan *plan = campaign->plan;
    HOLD(&campaign->lock);
    Recording *capturing = campaign->capture.recording,
              *current = capturing ? capturing : campaign->armed;
    return json_pack("{ss ss ss* ss* so* sO sO*}", "name", plan->name, "state",
                     capturing ? "capturing"
                     : current ? "armed"
                               : "failed",
                     "episode", capturing ? recording_id(capturing) : NULL, "error",
                     current ? NULL : campaign->problem->message, "sources_not_recording",
                     current ? recording_problems(current) : NULL, "not_applied", plan->not_applied,
                     "plan", with_plan ? plan->document : NULL);
}
