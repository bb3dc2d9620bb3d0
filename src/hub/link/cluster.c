#include "hub/link/cluster.h"

#include "base/loop.h"
#include "base/text.h"
#include "base/util.h"
#include "hub/link/presence.h"
#include "hub/link/relay.h"
#include "hub/records/audit.h"
#include "hub/records/registry.h"
#include "hub/settings.h"
#include "hub/store/store.h"

#define BEAT_SECONDS 1
#define TRIM_SECONDS 3600

/* When many devices arrive at once, each transaction takes those of this long. */
#define GATHER_SECONDS 0.01

/* A revocation is acted on for this long, which covers connections that were under way. */
#define REVOCATION_SECONDS 60

static GMutex lock;
static json_t *addresses, *internal_addresses;
static atomic_llong reviewed_at; /* on the database's clock */
static Context membership;

json_t *cluster_addresses(void) {
    HOLD(&lock);
    return json_deep_copy(addresses);
}

char *cluster_address_of(const char *id) {
    HOLD(&lock);
    return g_strdup(json_get_string(internal_addresses, id));
}

void cluster_meet(const char *id, const char *address) {
    HOLD(&lock);
    json_set_string(internal_addresses, id, address);
}

/* Returns whether the public addresses have changed. */
static bool take_roll(const json_t *rows) {
    HOLD(&lock);
    g_autoptr(json_t) before = addresses;
    json_decref(internal_addresses);
    addresses = json_array();
    internal_addresses = json_object();
    JSON_EACH (row, rows) {
        json_object_set(internal_addresses, json_get_string(row, "id"),
                        COLUMN(row, "internal_address"));
        if (COLUMN(row, "address") && !json_array_has(addresses, COLUMN(row, "address")))
            json_array_append(addresses, COLUMN(row, "address"));
    }
    return before && !json_equal(before, addresses);
}

/* Keys are a device's id for one that is revoked, and "LOGIN ORGANIZATION ROLE" for a grant. */
static bool permit_stands(const Permit *permit, void *findings) {
    g_autofree char *device = g_strdup_printf("%" G_GINT64_FORMAT, permit->device);
    g_autofree char *grant = g_strdup_printf("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %s",
                                             permit->login, permit->organization, permit->role);
    return !json_object_get(findings, device) && json_object_get(findings, grant);
}

bool cluster_review(GError **error) {
    double as_of = now_seconds();
    bool with_grants = relays_exist();
    g_autoptr(json_t) rows = store_rows(
        "SELECT CAST(id AS TEXT) AS finding, id AS revoked FROM devices WHERE revoked > $1"
        " UNION ALL SELECT id || ' ' || organization_id || ' ' || role, 0 FROM logins"
        " JOIN members USING (user_id) WHERE expires > unixepoch() AND $2 = 1",
        VALUES("Ii", (json_int_t)reviewed_at - REVOCATION_SECONDS, with_grants), error);
    if (!rows)
        return false;
    g_autoptr(json_t) findings = json_object();
    JSON_EACH (row, rows) {
        json_object_set_new(findings, json_get_string(row, "finding"), json_true());
        if (json_get_int(row, "revoked"))
            presence_drop(json_get_int(row, "revoked"));
    }
    relays_review(as_of, permit_stands, findings);
    return true;
}

/* Returns the database's time, or 0. */
static int64_t show_life(GError **error) {
    g_autoptr(json_t) own =
        store_row("INSERT INTO hubs VALUES ($1, $2, $3, unixepoch())"
                  " ON CONFLICT (id) DO UPDATE SET last_seen = unixepoch() RETURNING last_seen",
                  VALUES("ss?s", hub.id, hub.address, hub.internal_address), ERR_INTERNAL,
                  "nothing was stored", error);
    g_autoptr(json_t) rows =
        own ? store_rows("SELECT * FROM hubs WHERE " HUB_ALIVE " ORDER BY address", NULL, error)
            : NULL;
    if (rows && take_roll(rows)) {
        g_autoptr(json_t) news = json_pack("{so}", "addresses", cluster_addresses());
        presence_tell_all(news);
    }
    return rows ? json_get_int(own, "last_seen") : 0;
}

static bool beat(GError **error) {
    int64_t time = show_life(error);
    if (!time || !cluster_review(error))
        return false;
    reviewed_at = time;
    static double next_trim;
    if (now_seconds() < next_trim)
        return true;
    next_trim = now_seconds() + TRIM_SECONDS;
    return audit_trim(error);
}

/* While the database is away, connections that exist go on, and no new one is made. */
static void keep_beating(G_GNUC_UNUSED void *data) {
    bool was_well = true;
    for (double next = 0; context_sleep(&membership, was_well ? GATHER_SECONDS : 1, NULL);) {
        unsigned seen = bell_count(&presence_changed);
        bool is_due = now_seconds() >= next;
        g_autoptr(GError) error = NULL;
        bool is_well = presence_record(&error) && (!is_due || beat(&error));
        if (is_well != was_well)
            log_line("%s", error ? error->message : "the database is back");
        was_well = is_well;
        next = is_due ? now_seconds() + BEAT_SECONDS : next;
        bell_wait(&presence_changed, seen, &(Context){.parent = &membership, .deadline = next},
                  NULL);
    }
}

/* An earlier run at this address is gone, whatever its last beat says. */
bool cluster_join(GError **error) {
    if (!store_run("DELETE FROM hubs WHERE internal_address = $1 OR NOT " HUB_ALIVE,
                   VALUES("s", hub.internal_address), error))
        return false;
    reviewed_at = show_life(error);
    if (reviewed_at == 0)
        return false;
    loop_spawn(keep_beating, NULL);
    return true;
}

void cluster_leave(void) {
    context_cancel(&membership);
    store_run("UPDATE devices SET hub = NULL, last_seen = unixepoch() WHERE hub = $1",
              VALUES("s", hub.id), NULL);
    store_run("DELETE FROM hubs WHERE id = $1", VALUES("s", hub.id), NULL);
}
