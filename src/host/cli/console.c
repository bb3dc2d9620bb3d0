#include "host/cli/console.h"

#include <signal.h>
#include <string.h>
#include <sys/socket.h>

#include "base/text.h"
#include "host/bindings.h"
#include "host/cli/flags.h"
#include "host/cli/help.h"
#include "host/cli/render.h"
#include "host/cli/reword.h"
#include "host/devices/offer.h"
#include "host/guide/suggest.h"
#include "host/notice/notice.h"
#include "mcp/args.h"
#include "mcp/client.h"
#include "mcp/result.h"
#include "mcp/rpc.h"
#include "net/wire.h"
#include "tools/app_tools.h"

#define WAIT_FOR_MOTION "wait_for_motion"
#define FOLLOW_PAUSE_SECONDS 0.2

typedef struct {
    const Invocation *invocation;
    McpClient *client;
    Context ctx;
    int status;
} Console;

static json_t *fetch_listing(Console *console) {
    return mcp_client_request(console->client, &console->ctx, "tools/list", NULL, NULL, NULL);
}

/* The server would refuse them too, but a slip on the command line has a status of its own. */
static bool check_arguments(const Tool *tool, json_t *arguments, GError **error) {
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
    return secrets_read(tool, arguments, error) && args_bind(tool, arguments, owned, error);
}

static json_t *read_arguments(Console *console, GError **error) {
    const Invocation *invocation = console->invocation;
    const Tool *tool = invocation->tool;
    g_autoptr(json_t) listing = tool || !*invocation->words ? NULL : fetch_listing(console);
    const json_t *schema =
        json_object_get(offer_find_tool(listing, invocation->name), "inputSchema");
    g_autoptr(json_t) arguments = invocation->as_pairs
                                      ? pairs_parse(tool, schema, invocation->words, error)
                                      : flags_parse(tool, invocation->words, error);
    if (tool && invocation->device && tool_find_param(tool, "device"))
        json_object_update_missing_new(
            arguments, json_pack("{so}", "device", json_text(invocation->device, -1)));
    if (!arguments || (tool && !check_arguments(tool, arguments, error)))
        return NULL;
    if (invocation->follow && !(tool && tool_find_param(tool, "cursor")))
        return fail_null(error, ERR_INVALID_ARGUMENT,
                         "only logs, metrics and traces can be followed");
    if (invocation->follow)
        json_object_update_missing_new(arguments, json_pack("{si}", "max_bytes", 1000000));
    json_object_update(arguments, invocation->preset);
    return g_steal_pointer(&arguments);
}

static json_t *call_tool(Console *console, const char *name, json_t *arguments, GError **error) {
    static const ProgressSink sink = {progress_show, NULL};
    json_t *params = json_pack("{so sO*}", "name", json_text(name, -1), "arguments", arguments);
    json_t *result =
        mcp_client_request(console->client, &console->ctx, "tools/call", params, &sink, error);
    progress_clear();
    return result;
}

static bool is_under_way(const json_t *result) {
    const json_t *payload = json_object_get(result, "structuredContent");
    const char *status = json_get_string(payload, "status");
    return streq(status, "running") || streq(status, "deployed");
}

/* A motion stops when its owner exits, so the CLI stays in the foreground until it is over. */
static json_t *see_motion_through(Console *console, json_t *result, GError **error) {
    const char *name = console->invocation->name;
    const char *separator = strstr(name, APP_TOOL_SEPARATOR);
    g_autofree char *wait =
        g_strdup_printf("%.*s" APP_TOOL_SEPARATOR WAIT_FOR_MOTION, (int)(separator - name), name);
    while (is_under_way(result)) {
        g_autoptr(json_t) listing = fetch_listing(console);
        if (!offer_find_tool(listing, wait))
            break;
        json_decref(result);
        result = call_tool(console, wait, NULL, error);
    }
    return result;
}

/* Prints page after page. Returns the failure that ends it, or NULL at an interrupt. */
static json_t *follow(Console *console, json_t *result, json_t *arguments, GError **error) {
    const Invocation *invocation = console->invocation;
    for (json_t *page; (page = result_payload(result, NULL));) {
        bool behind = json_get_bool(page, "truncated") || json_get_bool(page, "collection_limited");
        bool empty = json_get_int(page, "returned") == 0;
        if (!json_object_get(page, "cursor") || (empty && json_get_bool(page, "truncated")))
            break;
        json_object_set(arguments, "cursor", json_object_get(page, "cursor"));
        json_object_del(page, "truncated");
        json_object_del(page, "omitted");
        if (!empty)
            render_result(invocation->name, result, invocation->as_json);
        fflush(stdout);
        json_decref(result);
        result = context_sleep(&console->ctx, behind ? 0 : FOLLOW_PAUSE_SECONDS, error)
                     ? call_tool(console, invocation->name, arguments, error)
                     : NULL;
    }
    return result;
}

static void shut_down(void *data) {
    mcp_server_shut_down(&host_server, ((Console *)data)->status);
}

static json_t *run_tool(Console *console, GError **error) {
    const Invocation *invocation = console->invocation;
    g_autoptr(json_t) arguments = read_arguments(console, error);
    json_t *result = arguments ? call_tool(console, invocation->name, arguments, error) : NULL;
    if (result && invocation->follow)
        result = follow(console, result, arguments, error);
    return result && !invocation->tool ? see_motion_through(console, result, error) : result;
}

static json_t *describe_tool(Console *console, GError **error) {
    const Invocation *invocation = console->invocation;
    g_autoptr(json_t) listing = invocation->tool ? NULL : fetch_listing(console);
    g_autoptr(json_t) entry = invocation->tool
                                  ? tool_describe(invocation->tool)
                                  : json_incref(offer_find_tool(listing, invocation->name));
    g_autofree char *text =
        entry ? help_listed_tool(entry) : suggest_tool(invocation->name, listing);
    return entry ? result_text(NULL, "%s", text) : fail_null(error, ERR_NOT_FOUND, "%s", text);
}

static void converse(void *data) {
    Console *console = data;
    const Invocation *invocation = console->invocation;
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) result = NULL;
    if (mcp_client_start(console->client, &console->ctx, &error))
        result = invocation->help ? describe_tool(console, &error) : run_tool(console, &error);
    bool answered = result != NULL, interrupted = !result && error_code(error) == ERR_CANCELLED;
    if (!answered && !interrupted)
        *error = (GError){REINS_ERROR, ERR_INVALID_ARGUMENT, error->message};
    if (!answered)
        result = result_error(error, NULL);
    /* A slip in `reins call` is about tools and their arguments, under their own names. */
    if (!invocation->as_json && (answered || !invocation->as_pairs))
        reword_result(result, invocation->as_pairs ? NULL : invocation->tool);
    int status = render_result(invocation->name, result, invocation->as_json);
    console->status = answered ? status : interrupted ? 128 + SIGINT : EXIT_USAGE;
    update_tell_person();
    loop_post(shut_down, console);
}

static void interrupt(void *data) {
    context_cancel(&((Console *)data)->ctx);
}

int console_run(const Invocation *invocation) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) < 0) {
        log_line("cannot make a socket pair: %s", g_strerror(errno));
        return EXIT_FAILURE;
    }
    host_options.groups = groups_from_names(NULL);
    host_options.device = invocation->device;
    host_server_init();
    mcp_serve_stream(&host_server, wire_new(ends[0], NULL), NULL, NULL)->at_console = true;
    static Console console;
    console.invocation = invocation;
    console.client =
        mcp_client_over_stream(wire_new(ends[1], NULL), &(ClientOptions){.sessions_only = true});
    loop_on_termination(interrupt, &console);
    loop_spawn(converse, &console);
    return loop_run();
}
