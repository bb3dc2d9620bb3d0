#include "host/cloud/logins.h"

#include <time.h>

#include "base/stored.h"
#include "base/text.h"
#include "base/util.h"
#include "host/devices/dial.h"
#include "net/hub_line.h"
#include "tools/hub_calls.h"

/* `hubs` by address, each with `key` and `addresses`; `logins` by name, each with `hub`, its tokens
 * and `expires`; `default`; and `last_hub`. */
static StoredFile file = {.name = "logins.json", .format = 1};

static json_t *entry_in(const json_t *stored, const char *section, const char *name) {
    return name ? json_object_get(json_object_get(stored, section), name) : NULL;
}

static json_t *hub_of(const json_t *stored, const json_t *entry) {
    return entry_in(stored, "hubs", json_get_string(entry, "hub"));
}

void login_free(Login *login) {
    g_free(login->name);
    g_free(login->hub);
    g_free(login->key);
    g_free(login->token);
    g_free(login->reached);
    json_decref(login->addresses);
    g_free(login);
}

/* A hub names its stand-ins itself, so those count for less than an address that a person gave. */
typedef enum {
    FIT_NONE,
    FIT_STAND_IN,
    FIT_DIRECT,
} Fit;

static Fit fit_of(const json_t *stored, const char *name, const char *which) {
    const json_t *entry = entry_in(stored, "logins", name), *hub = hub_of(stored, entry);
    g_autofree char *address = which ? hub_address_parse(which, NULL, NULL) : NULL;
    g_autoptr(json_t) as_item = json_string(address);
    if (hub && (!which || streq(which, name) || streq(which, json_get_string(hub, "key")) ||
                streq(address, json_get_string(entry, "hub"))))
        return FIT_DIRECT;
    return json_array_has(json_object_get(hub, "addresses"), as_item) ? FIT_STAND_IN : FIT_NONE;
}

Login *login_choose(const char *which, GError **error) {
    g_autoptr(json_t) stored = stored_read(&file, error);
    if (!stored)
        return NULL;
    const char *name, *chosen = NULL, *other = NULL;
    json_t *entry;
    Fit best = FIT_STAND_IN;
    json_object_foreach (json_object_get(stored, "logins"), name, entry)
        best = MAX(best, fit_of(stored, name, which));
    json_object_foreach (json_object_get(stored, "logins"), name, entry)
        if (fit_of(stored, name, which) == best)
            *(chosen ? &other : &chosen) = name;
    if (fit_of(stored, json_get_string(stored, "default"), which) == best)
        chosen = json_get_string(stored, "default");
    else if (other)
        return fail_null(error, ERR_MULTIPLE_SESSIONS,
                         "there are several logins, such as %s and %s; choose one with cloud_grpc, "
                         "or for good with `reins auth use`",
                         chosen, other);
    if (!chosen)
        return fail_null(error, ERR_AUTH_REQUIRED,
                         "not signed in to %.200s; sign in with auth_login",
                         which ? which : "a hub");
    entry = entry_in(stored, "logins", chosen);
    const json_t *hub = hub_of(stored, entry);
    return g_memdup2(&(Login){g_strdup(chosen), g_strdup(json_get_string(entry, "hub")),
                              g_strdup(json_get_string(hub, "key")),
                              g_strdup(json_get_string(entry, "access_token")),
                              json_incref(json_object_get(hub, "addresses")), NULL},
                     sizeof(Login));
}

static void keep_addresses(const Login *login) {
    g_autoptr(json_t) stored = stored_read(&file, NULL);
    const json_t *kept = json_object_get(entry_in(stored, "hubs", login->hub), "addresses");
    if (!login->addresses || json_equal(login->addresses, kept))
        return;
    g_auto(StoredEdit) edit = stored_edit(&file, NULL);
    json_object_set(entry_in(edit.document, "hubs", login->hub), "addresses", login->addresses);
    stored_commit(&edit, NULL);
}

/* It leaves the file alone, so it may run under the file's lock. */
static json_t *ask(Login *login, const Context *ctx, const Tool *call, json_t *arguments,
                   GError **error) {
    SSL_CTX *identity = own_identity(error);
    g_autoptr(HubLine) line =
        identity ? hub_dial(ctx, identity, login->hub, login->addresses, login->key, error) : NULL;
    json_t *result = line ? hub_ask(line, ctx, call->name, login->token, arguments, error) : NULL;
    if (!result)
        return NULL;
    g_free(login->reached);
    login->reached = g_strdup(line->address);
    if (line->addresses) {
        json_decref(login->addresses);
        login->addresses = json_incref(line->addresses);
    }
    return result;
}

static bool fail_expired(const Login *login, GError **error) {
    return fail_with(error, ERR_AUTH_REQUIRED,
                     "the login %s has expired or was ended; sign in again with auth_login",
                     login->name);
}

/* Under the file's lock, since a new token ends the one that other processes have. */
bool login_refresh(Login *login, const Context *ctx, GError **error) {
    g_auto(StoredEdit) edit = stored_edit(&file, error);
    json_t *entry = entry_in(edit.document, "logins", login->name);
    if (!entry)
        return edit.document && fail_expired(login, error);
    if (streq(json_get_string(entry, "access_token"), login->token)) {
        g_autoptr(json_t) arguments =
            json_pack("{sO*}", "refresh_token", json_object_get(entry, "refresh_token"));
        g_autoptr(GError) failure = NULL;
        g_autoptr(json_t) result = ask(login, ctx, &call_refresh, arguments, &failure);
        if (!result && error_code(failure) != ERR_AUTH_REQUIRED)
            return fail_with(error, error_code(failure), "%s", failure->message);
        json_set_string(entry, "access_token", json_get_string(result, "access_token"));
        if (!result)
            json_object_set_new(entry, "expires", json_integer(0));
        if (!stored_commit(&edit, error) || (!result && !fail_expired(login, error)))
            return false;
    }
    g_free(login->token);
    login->token = g_strdup(json_get_string(entry, "access_token"));
    return true;
}

/* The hub alone judges a token, so this computer's clock cannot lock it out. */
json_t *login_call(Login *login, const Context *ctx, const Tool *call, json_t *arguments,
                   GError **error) {
    g_autoptr(json_t) taken = arguments;
    g_autoptr(GError) failure = NULL;
    json_t *result = ask(login, ctx, call, taken, &failure);
    if (!result && error_code(failure) != ERR_AUTH_REQUIRED)
        return fail_null(error, error_code(failure), "%s", failure->message);
    if (!result && login_refresh(login, ctx, error))
        result = ask(login, ctx, call, taken, error);
    if (result)
        keep_addresses(login);
    return result;
}

bool login_make_default(const Login *login, GError **error) {
    g_auto(StoredEdit) edit = stored_edit(&file, error);
    json_set_string(edit.document, "default", login->name);
    return stored_commit(&edit, error);
}

bool login_forget(const Login *login, GError **error) {
    g_auto(StoredEdit) edit = stored_edit(&file, error);
    json_object_del(stored_section(&edit, "logins"), login->name);
    if (streq(json_get_string(edit.document, "default"), login->name))
        json_object_del(edit.document, "default");
    return stored_commit(&edit, error);
}

char *logins_add(const char *hub, const char *key, json_t *addresses, const json_t *tokens,
                 GError **error) {
    const char *user = json_get_string(tokens, "user");
    json_t *entry = json_pack(
        "{ss ss ss sI}", "hub", hub, "access_token", json_get_string(tokens, "access_token"),
        "refresh_token", json_get_string(tokens, "refresh_token"), "expires",
        (json_int_t)time(NULL) + MIN(json_get_int(tokens, "expires_in"), G_MAXINT32));
    g_autofree char *name = g_strconcat(user ? user : "", "@", hub, NULL);
    if (!entry)
        return fail_null(error, ERR_INTERNAL, "the hub gave no tokens");
    g_auto(StoredEdit) edit = stored_edit(&file, error);
    json_object_set_new(stored_section(&edit, "logins"), name, entry);
    json_object_set_new(stored_section(&edit, "hubs"), hub,
                        json_pack("{ss sO*}", "key", key, "addresses", addresses));
    json_set_string(edit.document, "last_hub", hub);
    return stored_commit(&edit, error) ? g_steal_pointer(&name) : NULL;
}

char *logins_last_hub(void) {
    g_autoptr(json_t) stored = stored_read(&file, NULL);
    return g_strdup(json_get_string(stored, "last_hub"));
}

char *logins_key_of(const char *hub) {
    g_autoptr(json_t) stored = stored_read(&file, NULL);
    return g_strdup(json_get_string(entry_in(stored, "hubs", hub), "key"));
}

char **logins_names(GError **error) {
    g_autoptr(json_t) rows = logins_describe(error);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    JSON_EACH (row, rows)
        g_strv_builder_add(names, json_get_string(row, "login"));
    return g_strv_builder_end(names);
}

static bool is_live(const json_t *entry) {
    return json_get_int(entry, "expires") > time(NULL);
}

json_t *logins_describe(GError **error) {
    g_autoptr(json_t) stored = stored_read(&file, error);
    json_t *rows = stored ? json_array() : NULL;
    const char *name;
    json_t *entry;
    json_object_foreach (json_object_get(stored, "logins"), name, entry) {
        g_autofree char *until = is_live(entry) ? text_time(json_get_int(entry, "expires")) : NULL;
        json_array_append_new(rows, json_pack("{ss ss ss* sb}", "login", name, "auth",
                                              until ? "logged_in" : "expired", "expires_at", until,
                                              "default",
                                              streq(name, json_get_string(stored, "default"))));
    }
    return rows;
}

const char *logins_state(void) {
    g_autoptr(json_t) stored = stored_read(&file, NULL);
    const char *preferred = json_get_string(stored, "default"), *name, *state = "logged_out";
    json_t *entry;
    json_object_foreach (json_object_get(stored, "logins"), name, entry) {
        if (is_live(entry) && (!preferred || streq(name, preferred)))
            return "logged_in";
        state = "expired";
    }
    return state;
}
