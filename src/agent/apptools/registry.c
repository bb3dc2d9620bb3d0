#include "agent/apptools/registry.h"

#include <string.h>

#include "agent/apptools/names.h"
#include "agent/bindings.h"
#include "base/text.h"
#include "mcp/rpc.h"
#include "tools/app_tools.h"

#define MAX_DIAGNOSTICS 64

static GMutex lock;
static GQueue sources;     /* in order of name */
static json_t *listed;     /* tools/list entries */
static json_t *apps;       /* as in the catalog */
static json_t *targets;    /* by listed name: [app, tool] */
static GQueue diagnostics; /* of json_t */
static Bell changed;

static Source *find(const char *name) {
    for (GList *link = sources.head; link; link = link->next)
        if (streq(((Source *)link->data)->name, name))
            return link->data;
    return NULL;
}

/* How many tools want each plain name. */
static json_t *count_claims(void) {
    json_t *claims = json_object();
    for (GList *link = sources.head; link; link = link->next) {
        const Source *source = link->data;
        const char *tool;
        json_t *entry;
        json_object_foreach (source->tools, tool, entry) {
            g_autofree char *plain = app_tool_plain_name(source->name, tool);
            json_object_set_new(claims, plain, json_integer(json_get_int(claims, plain) + 1));
        }
    }
    return claims;
}

static void list_source(const Source *source, const json_t *claims) {
    json_t *names = json_array();
    const char *tool;
    json_t *entry;
    json_object_foreach (source->tools, tool, entry) {
        g_autofree char *plain = app_tool_plain_name(source->name, tool);
        g_autofree char *name =
            app_tool_listed_name(source->name, tool, json_get_int(claims, plain) > 1);
        if (json_object_get(targets, name))
            continue;
        json_t *renamed = json_copy(entry);
        json_set_string(renamed, "name", name);
        json_array_append_new(listed, renamed);
        json_array_append_new(names, json_string(name));
        json_object_set_new(targets, name, json_pack("[ss]", source->name, tool));
    }
    g_autofree char *prefix = app_prefix(source->name);
    json_array_append_new(apps, json_pack("{ss ss so ss*}", "app_name", source->name, "prefix",
                                          prefix, "tools", names, "workflow", source->workflow));
}

static void announce(G_GNUC_UNUSED void *data) {
    mcp_server_list_changed(&agent_server, "tools");
}

/* The announcement is posted before any waiter wakes. A client therefore hears of new tools before
 * it gets the result of the call that started them. */
static void relist(void) {
    g_autoptr(json_t) old_listed = g_steal_pointer(&listed);
    g_autoptr(json_t) old_apps = g_steal_pointer(&apps);
    g_autoptr(json_t) claims = count_claims();
    json_decref(targets);
    listed = json_array();
    apps = json_array();
    targets = json_object();
    for (GList *link = sources.head; link; link = link->next)
        if (((Source *)link->data)->client)
            list_source(link->data, claims);
    if (!json_equal(listed, old_listed) || !json_equal(apps, old_apps))
        loop_post(announce, NULL);
    bell_ring(&changed);
}

static void drop(Source *source) {
    g_queue_remove(&sources, source);
    context_cancel(&source->life);
    source_unref(source);
}

static int compare_names(const void *a, const void *b, G_GNUC_UNUSED void *data) {
    return strcmp(((const Source *)a)->name, ((const Source *)b)->name);
}

void registry_add(const Source *model) {
    registry_remove(model->name);
    HOLD(&lock);
    g_queue_insert_sorted(&sources, source_start(model), compare_names, NULL);
}

void registry_remove(const char *name) {
    HOLD(&lock);
    Source *source = find(name);
    if (!source)
        return;
    drop(source);
    relist();
}

void registry_publish(Source *source, McpClient *client, json_t *tools, char *workflow) {
    HOLD(&lock);
    mcp_client_unref(source->client);
    json_decref(source->tools);
    g_free(source->workflow);
    source->client = client ? mcp_client_ref(client) : NULL;
    source->tools = tools;
    source->workflow = workflow;
    source->settled = true;
    relist();
}

void registry_diagnose(const Source *source, const char *stage, const GError *error) {
    HOLD(&lock);
    for (GList *link = diagnostics.head; link; link = link->next)
        if (streq(json_get_string(link->data, "app_name"), source->name) &&
            streq(json_get_string(link->data, "error"), error->message))
            return;
    log_line("the MCP server of %s: %s", source->name, error->message);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format_iso8601(now);
    g_queue_push_tail(&diagnostics,
                      json_pack("{ss ss so ss}", "app_name", source->name, "stage", stage, "error",
                                json_text(error->message, -1), "time", time));
    if (diagnostics.length > MAX_DIAGNOSTICS)
        json_decref(g_queue_pop_head(&diagnostics));
    loop_post(announce, NULL);
}

json_t *registry_catalog(void) {
    HOLD(&lock);
    json_t *records = json_array();
    for (GList *link = diagnostics.head; link; link = link->next)
        json_array_append(records, link->data);
    return json_pack("{so so so}", "tools", listed ? json_incref(listed) : json_array(), "apps",
                     apps ? json_incref(apps) : json_array(), "diagnostics", records);
}

static bool is_awaited(const char *name) {
    HOLD(&lock);
    const Source *source = find(name);
    return source && source->expectation != SOURCE_BY_CHANCE && !source->settled;
}

bool registry_await(const Context *ctx, const char *name) {
    for (unsigned seen = bell_count(&changed); is_awaited(name); seen = bell_count(&changed))
        if (!bell_wait(&changed, seen, ctx, NULL))
            return false;
    return true;
}

static McpClient *client_of(const char *name, bool *ret_known) {
    HOLD(&lock);
    Source *source = find(name);
    *ret_known = source != NULL;
    return source && source->client ? mcp_client_ref(source->client) : NULL;
}

static void prod(const char *name) {
    HOLD(&lock);
    Source *source = find(name);
    if (source && !source->client)
        bell_ring(&source->stale);
}

McpClient *registry_await_client(const Context *ctx, const char *name) {
    prod(name);
    for (bool known;;) {
        unsigned seen = bell_count(&changed);
        McpClient *client = client_of(name, &known);
        if (client || !known || !bell_wait(&changed, seen, ctx, NULL))
            return client;
    }
}

void route_free(Route *route) {
    mcp_client_unref(route->client);
    source_unref(route->source);
    g_free(route->tool);
    g_free(route);
}

static Route *route_new(Source *source, const char *tool) {
    const json_t *entry = json_object_get(source->tools, tool);
    Route route = {
        source_ref(source), source->client ? mcp_client_ref(source->client) : NULL, g_strdup(tool),
        streq(tool, ROBOT_HALT) || streq(tool, ROBOT_RENEW_LEASE) || meta_get(entry, META_STOP),
        json_get_bool(json_object_get(entry, "annotations"), "readOnlyHint")};
    return g_memdup2(&route, sizeof route);
}

/* The tool's part of `name`, if the rest is this source's prefix. */
static const char *after_prefix(const Source *source, const char *name) {
    g_autofree char *start = app_tool_plain_name(source->name, "");
    return g_str_has_prefix(name, start) ? name + strlen(start) : NULL;
}

Route *registry_route(const char *name, GError **error) {
    HOLD(&lock);
    const json_t *target = json_object_get(targets, name);
    if (target)
        return route_new(find(json_string_value(json_array_get(target, 0))),
                         json_string_value(json_array_get(target, 1)));
    Source *found = NULL;
    for (GList *link = sources.head; link; link = link->next) {
        if (found && after_prefix(link->data, name))
            return fail_null(error, ERR_INVALID_ARGUMENT,
                             "%.80s could belong to %s or to %s; use the name that is listed", name,
                             found->name, ((Source *)link->data)->name);
        if (after_prefix(link->data, name))
            found = link->data;
    }
    if (!found)
        return fail_null(error, ERR_NOT_CONNECTED,
                         "no running app on this device has the tool %.80s; start its app with "
                         "container_start, or a simulated robot with robot_sim_start",
                         name);
    return route_new(found, after_prefix(found, name));
}
