#include "host/session/visit.h"

#include "base/text.h"
#include "host/bindings.h"
#include "host/devices/dial.h"
#include "host/devices/known.h"
#include "host/devices/offer.h"
#include "host/policy/guard.h"
#include "host/vm/tools.h"
#include "mcp/rpc.h"

struct Visit {
    char *owner_id;
    /* Under the lock. */
    GroupSet groups;
    Link *current, *shown;
    bool disconnected;
    GQuark release; /* the last one that it was told of */
};

static GMutex lock;
static Visit *stateless_visit;

static Visit *visit_new(void) {
    Visit *visit = g_atomic_rc_box_new0(Visit);
    visit->owner_id = text_random_hex(16);
    visit->groups = host_options.groups;
    return visit;
}

Visit *visit_of(const Call *call) {
    HOLD(&lock);
    Visit **slot = call->stateless ? &stateless_visit : (Visit **)&call->session->data;
    return *slot ? *slot : (*slot = visit_new());
}

Visit *visit_ref(Visit *visit) {
    return g_atomic_rc_box_acquire(visit);
}

static void visit_clear(void *data) {
    Visit *visit = data;
    if (visit->shown)
        offer_unwatch(visit->shown);
    g_free(visit->owner_id);
}

void visit_unref(Visit *visit) {
    g_atomic_rc_box_release_full(visit, visit_clear);
}

void visit_end(Session *session) {
    g_clear_pointer(&session->data, visit_unref);
}

const char *visit_owner_id(const Visit *visit) {
    return visit->owner_id;
}

/* Loop thread. A session that never sent initialize has only stateless requests. */
static Visit *visit_in(const Session *session) {
    HOLD(&lock);
    return session->data || (session->version && !streq(session->version, MCP_STATELESS_VERSION))
               ? session->data
               : stateless_visit;
}

typedef struct {
    Visit *visit;
    bool present;
} Roll;

static void call_roll(void *data) {
    Roll *roll = data;
    for (GList *link = host_server.sessions.head; link; link = link->next)
        roll->present |= visit_in(link->data) == roll->visit && ((Session *)link->data)->outlet;
}

bool visit_is_present(Visit *visit) {
    Roll roll = {visit, false};
    loop_invoke(call_roll, &roll);
    return roll.present;
}

static void announce_tools(void *visit) {
    for (GList *link = host_server.sessions.head; link; link = link->next)
        if (visit_in(link->data) == visit)
            session_list_changed(link->data, "tools");
}

static void announce_apps(void *visit) {
    announce_tools(visit);
    for (GList *link = host_server.sessions.head; link; link = link->next)
        if (visit_in(link->data) == visit)
            session_list_changed(link->data, "prompts");
}

void visit_announce(Visit *visit) {
    loop_invoke(announce_tools, visit);
}

void visits_announce_link(void *link) {
    for (GList *at = host_server.sessions.head; at; at = at->next) {
        Visit *visit = visit_in(at->data);
        if (visit && visit_shown(visit) == link) {
            session_list_changed(at->data, "tools");
            session_list_changed(at->data, "prompts");
        }
    }
}

bool visit_note_release(Visit *visit, const char *version) {
    HOLD(&lock);
    GQuark before = visit->release;
    return (visit->release = g_quark_from_string(version)) != before;
}

GroupSet visit_groups(Visit *visit) {
    HOLD(&lock);
    return visit->groups;
}

void visit_set_groups(Visit *visit, GroupSet groups) {
    g_mutex_lock(&lock);
    bool changed = visit->groups != groups;
    visit->groups = groups;
    g_mutex_unlock(&lock);
    if (changed)
        visit_announce(visit);
}

Link *visit_shown(Visit *visit) {
    HOLD(&lock);
    return visit->shown;
}

static bool offers_anything(Link *link) {
    g_autoptr(json_t) offer = link ? offer_cached(link) : NULL;
    return json_array_size(json_object_get(offer, "apps")) > 0;
}

/* A call that chose its device before a device_connect must not undo that. */
static void show(Visit *visit, Link *link) {
    g_mutex_lock(&lock);
    Link *before = visit->shown;
    Link *after = visit->shown = visit->current ? visit->current : link;
    g_mutex_unlock(&lock);
    if (before == after)
        return;
    if (after)
        offer_watch(after);
    if (before)
        offer_unwatch(before);
    if (offers_anything(before) || offers_anything(after))
        loop_invoke(announce_apps, visit);
}

void visit_set_device(Visit *visit, Link *link) {
    g_mutex_lock(&lock);
    visit->current = link;
    visit->disconnected = !link;
    g_mutex_unlock(&lock);
    show(visit, link);
}

static Visit snapshot(const Visit *visit) {
    HOLD(&lock);
    return *visit;
}

static Link *usual_device(Visit *visit, GError **error) {
    Visit now = snapshot(visit);
    if (now.current)
        return now.current;
    if (host_options.device)
        return link_find(host_options.device, error);
    g_autoptr(json_t) known = known_load(error);
    if (!known)
        return NULL;
    if (json_get_string(known, "default"))
        return link_find(json_get_string(known, "default"), error);
    if (!now.disconnected && !json_object_size(json_object_get(known, "devices")))
        return link_find(LOCAL_DEVICE, error);
    return fail_null(error, ERR_NOT_CONNECTED,
                     "no device is chosen. Pass one from device_list as `device`, or choose it "
                     "for good with device_set_default");
}

Link *visit_device(Visit *visit, GError **error) {
    if (!host_options.policy)
        return usual_device(visit, error);
    Link *link = usual_device(visit, NULL);
    const char *sole = policy_sole_device(host_options.policy);
    if (link && guard_check_device(link, NULL))
        return link;
    return sole ? link_find(sole, error)
                : fail_null(error, ERR_NOT_CONNECTED,
                            "no device is chosen. Pass one from device_list as `device`; if that "
                            "has none, this server's policy allows none yet");
}

Link *visit_attach(Visit *visit) {
    Visit now = snapshot(visit);
    if (now.current || now.disconnected)
        return now.shown;
    Link *link = visit_device(visit, NULL);
    if (link && link != now.shown && link_kind(link) == DEVICE_LOCAL &&
        !local_agent_may_be_running())
        link = NULL;
    show(visit, link);
    return link;
}

Link *link_for_call(Call *call, const char *device, GError **error) {
    Visit *visit = visit_of(call);
    bool named = device && *device;
    Link *link = named ? link_find(device, error) : visit_device(visit, error);
    if (!link || !guard_check_device(link, error) || !link_connect_for(call, link, error))
        return NULL;
    if (!call->session->at_console && (!named || link == visit_device(visit, NULL)))
        show(visit, link);
    return link;
}
