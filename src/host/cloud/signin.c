#include "host/cloud/signin.h"

#include <time.h>

#include "base/process.h"
#include "base/text.h"
#include "base/util.h"
#include "host/browser.h"
#include "host/cloud/grant.h"
#include "host/cloud/logins.h"
#include "host/cloud/tools.h"
#include "mcp/result.h"
#include "mcp/server.h"
#include "net/hub.h"
#include "tools/auth.h"

#define HUB_VARIABLE "REINS_HUB"
#define SIGN_IN_SECONDS 300

static GMutex starting; /* held from the test for a sign-in until it is pending or has gone */
static GMutex lock;
static json_t *pending; /* auth_login's result */
static char *last_failure;

void sign_in_describe(json_t *status) {
    HOLD(&lock);
    json_set_string(status, "auth", pending ? "pending" : logins_state());
    json_set_string(status, "auth_login_error", last_failure);
}

/* Takes `result`. */
static void set_state(json_t *result, const GError *failure) {
    HOLD(&lock);
    json_decref(pending);
    g_free(last_failure);
    pending = result;
    last_failure = failure ? g_strdup(failure->message) : NULL;
}

static json_t *pending_result(void) {
    HOLD(&lock);
    return json_deep_copy(pending);
}

/* Takes the grant. The state changes before the browser shows that it has. */
static char *see_through(Grant *grant, const Context *ctx, GError **error) {
    Context patience = context_within(ctx, SIGN_IN_SECONDS);
    g_autoptr(GError) failure = NULL;
    char *name = grant_complete(grant, &patience, &failure);
    if (!name && now_seconds() >= patience.deadline) {
        g_clear_error(&failure);
        error_set(&failure, ERR_TIMEOUT,
                  "nobody signed in within five minutes; ask for a new link");
    }
    HOLD(&starting);
    set_state(NULL, failure);
    grant_conclude(grant, failure);
    grant_free(grant);
    if (failure)
        g_propagate_error(error, g_steal_pointer(&failure));
    return name;
}

static void see_through_in_background(void *grant) {
    g_free(see_through(grant, NULL, NULL));
}

static Grant *begin(const Context *ctx, const char *named, GError **error) {
    g_autofree char *last = logins_last_hub();
    const char *configured = g_getenv(HUB_VARIABLE);
    const char *text = named ? named : configured && *configured ? configured : last;
    if (!text)
        return fail_null(error, ERR_UNSUPPORTED,
                         "no hub is configured, and local and paired devices need none. A hub is a "
                         "server of your own: a person runs `reins-hub serve`, and then the "
                         "`reins auth login HOST:PORT#KEY` that it prints, or sets " HUB_VARIABLE
                         " to that");
    g_autofree char *key = NULL;
    g_autofree char *hub = hub_address_parse(text, &key, error);
    if (hub && !key && !(key = logins_key_of(hub)))
        return fail_null(error, ERR_INVALID_ARGUMENT,
                         "the first sign-in to a hub needs its key, so that no impostor gets the "
                         "password. Name it as %s#sha256:KEY, as `reins-hub serve` prints it",
                         hub);
    return hub ? grant_begin(ctx, hub, key, error) : NULL;
}

static json_t *announce(const Grant *grant) {
    g_autofree char *expires_at = text_time(time(NULL) + SIGN_IN_SECONDS);
    return json_pack("{ss ss ss sb ss}", "status", "pending", "url", grant_url(grant), "expires_at",
                     expires_at, "browser_opened", open_browser(grant_url(grant)), "next_step",
                     "Show the user the url. It works in a browser on this machine; from another, "
                     "forward the port in its redirect_uri over SSH first. wendy_status tells when "
                     "they have signed in.");
}

static json_t *sign_in_at_console(Call *call, const char *named, GError **error) {
    Grant *grant = begin(&call->ctx, named, error);
    if (!grant)
        return NULL;
    log_line("to sign in, open this in a browser on this machine:\n%s", grant_url(grant));
    open_browser(grant_url(grant));
    g_autofree char *name = see_through(grant, &call->ctx, error);
    return name ? result_text(json_pack("{ss ss}", "status", "logged_in", "login", name),
                              "Signed in as %s.", name)
                : NULL;
}

json_t *auth_login(Call *call, const void *input, GError **error) {
    const SignInArgs *args = input;
    if (call->session->at_console)
        return sign_in_at_console(call, args->hub, error);
    if (args->hub)
        return fail_null(
            error, ERR_DENIED,
            "only a person can choose the hub, with `reins auth login` or " HUB_VARIABLE);
    HOLD(&starting);
    json_t *result = pending_result();
    if (result)
        return result_object(result);
    Grant *grant = begin(&call->ctx, NULL, error);
    if (!grant)
        return NULL;
    result = announce(grant);
    set_state(json_deep_copy(result), NULL);
    loop_spawn(see_through_in_background, grant);
    return result_object(result);
}
