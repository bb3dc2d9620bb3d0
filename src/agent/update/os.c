/* Updating the OS: RAUC checks a bundle's signature and writes the spare slot. */
#include "agent/robots/interlock.h"
#include "agent/update/release.h"
#include "agent/update/slots.h"
#include "agent/update/staged.h"
#include "agent/update/tools.h"
#include "base/boot.h"
#include "base/process.h"
#include "base/text.h"
#include "base/util.h"
#include "mcp/result.h"
#include "tools/update.h"

/* Long enough for the answer to leave. */
#define PARTING_SECONDS 0.5

static atomic_bool installing;

/* From what can be seen now, since a power cut can come between any two records. */
static const char *outcome_of(const Context *ctx, const json_t *record) {
    g_autofree char *slot = slot_booted();
    bool is_same_boot = streq(json_get_string(record, "boot"), boot_id());
    if (streq(json_get_string(record, "slot"), slot))
        return slot_is_good(ctx) ? "committed" : "on_trial";
    if (!json_get_bool(record, "installed"))
        return installing ? "installing" : "failed";
    return is_same_boot ? "rebooting" : "rolled_back";
}

json_t *os_update_status(Call *call, G_GNUC_UNUSED const void *input, GError **error) {
    g_autoptr(json_t) record = update_record_load(error);
    if (!json_get_string(record, "attempt"))
        return record ? result_object(json_pack("{sb}", "has_result", false)) : NULL;
    const char *outcome = outcome_of(&call->ctx, record);
    json_t *status = json_pack("{sb ss s[]}", "has_result", true, "outcome", outcome, "services");
    for (const char *const *key =
             ARGV("old_os_version", "new_os_version", "services", "reason", "attempt");
         *key; key++)
        json_object_set(status, *key, json_object_get(record, *key));
    if (streq(outcome, "rolled_back"))
        json_object_update_missing_new(
            status, json_pack("{ss}", "reason", "the new version did not finish booting"));
    return result_object(status);
}

static bool admit(const Context *ctx, const char *slot, GError **error) {
    if (!slot)
        return fail_with(
            error, ERR_UNSUPPORTED,
            "this OS has no A/B slots; update it with its own package manager, and the "
            "agent with device_update_agent");
    g_autoptr(json_t) record = update_record_load(error);
    if (record && json_get_string(record, "attempt") &&
        g_strv_contains(ARGV("rebooting", "on_trial"), outcome_of(ctx, record)))
        return fail_with(error, ERR_DENIED, "another update is under way; see os_update_status");
    return record && interlock_admit_maintenance(ctx, "update the OS", error);
}

static char *read_version(const Context *ctx, const char *bundle, GError **error) {
    g_autoptr(GError) refusal = NULL;
    g_autofree char *text =
        process_capture(ctx, ARGV("rauc", "info", "--output-format=json", bundle), &refusal);
    if (!text)
        return fail_null(
            error, ERR_DENIED,
            "the update is damaged, or is not signed with the key of this device's image: %s",
            refusal->message);
    g_autoptr(json_t) description = json_parse(text, strlen(text), error);
    const char *version = json_get_string(description, "version");
    return description ? g_strdup(version ? version : "") : NULL;
}

static void reboot(G_GNUC_UNUSED void *data) {
    g_autoptr(GError) error = NULL;
    context_sleep(NULL, PARTING_SECONDS, NULL);
    if (!process_succeed(NULL, &(Command){.argv = ARGV("systemctl", "reboot")}, &error))
        log_line("%s", error->message);
}

static bool mark_spare_slot(const char *mark, GError **error) {
    return process_succeed(NULL, &(Command){.argv = ARGV("rauc", "status", mark, "other")}, error);
}

/* RAUC only writes the slot, since its service finishes even if we are killed. A robot may have
 * begun to move meanwhile; then the slot is given up, or a later boot would start it by surprise.
 */
static bool activate(GError **error) {
    if (interlock_admit_maintenance(NULL, "reboot into the update", error) &&
        update_record_amend(json_pack("{sb}", "installed", true), error) &&
        mark_spare_slot("mark-active", error))
        return true;
    mark_spare_slot("mark-bad", NULL);
    return false;
}

static void record_failure(const GError *error) {
    update_record_amend(
        json_pack("{sb so}", "installed", false, "reason", json_text(error->message, -1)), NULL);
}

static void resume(G_GNUC_UNUSED void *data) {
    g_autoptr(GError) error = NULL;
    if (activate(&error))
        reboot(NULL);
    else
        record_failure(error);
}

void os_update_resume(void) {
    g_autoptr(json_t) record = update_record_load(NULL);
    if (json_get_bool(record, "installed") && streq(json_get_string(record, "boot"), boot_id()))
        loop_spawn(resume, NULL);
}

static json_t *apply(Call *call, const char *digest, GError **error) {
    g_autofree char *slot = slot_booted(), *bundle = staged_find(digest);
    if (!admit(&call->ctx, slot, error))
        return NULL;
    if (!bundle)
        return json_object();
    g_autofree char *attempt = text_random_hex(8), *old_version = release_os_version();
    g_autofree char *version = read_version(&call->ctx, bundle, error);
    bool begun = version && update_record_amend(json_pack("{ss ss ss ss? ss}", "attempt", attempt,
                                                          "slot", streq(slot, "A") ? "B" : "A",
                                                          "boot", boot_id(), "old_os_version",
                                                          old_version, "new_os_version", version),
                                                error);
    /* RAUC's service would go on without us, so this is not cancelled. */
    bool installed =
        begun &&
        process_succeed(NULL, &(Command){.argv = ARGV("rauc", "install", bundle)}, error) &&
        activate(error);
    unlink(bundle);
    if (begun && !installed)
        record_failure(*error);
    if (!installed)
        return NULL;
    loop_spawn(reboot, NULL);
    return json_pack("{ss ss}", "attempt", attempt, "version", version);
}

json_t *os_apply(Call *call, const void *input, GError **error) {
    if (atomic_exchange(&installing, true))
        return fail_null(error, ERR_DENIED, "another update is under way; see os_update_status");
    json_t *answer = apply(call, ((const ApplyArgs *)input)->digest, error);
    installing = false;
    return answer ? result_object(answer) : NULL;
}
