#include "host/policy/policy.h"

#include "base/util.h"
#include "host/devices/selector.h"
#include "mcp/args.h"
#include "tools/name_set.h"
#include "tools/simulator.h"

const char *const scope_names[] = {
    "robots:read",       "robots:move",    "cameras:capture", "apps:control",
    "apps:deploy",       "apps:exec",      "projects:read",   "projects:write",
    "simulators:manage", "devices:manage", "host:manage",     NULL,
};

Scopes scopes_from_names(const char *const *names) {
    return name_set_from(scope_names, names);
}

json_t *scopes_to_names(Scopes scopes) {
    return name_set_to_json(scope_names, scopes);
}

typedef struct {
    const char *device;
    const char *const *apps, *const *scopes;
} GrantFields;

typedef struct {
    int64_t format;
    const char *const *scopes, *const *workspaces;
    Records devices;
} PolicyFields;

static const Tool policy_format = {
    TAKES(PolicyFields,
          PARAM(PolicyFields, format, "", .required = true, .min = 1, .max = POLICY_FORMAT),
          PARAM(PolicyFields, scopes, "", .choices = scope_names),
          PARAM(PolicyFields, workspaces, "", .max = 1000),
          PARAM(PolicyFields, devices, "", .max = 1000,
                FIELDS(GrantFields, PARAM(GrantFields, device, "", .required = true, .max = 512),
                       PARAM(GrantFields, apps, "[\"*\"] for all", .required = true, .max = 1000),
                       PARAM(GrantFields, scopes, "", .choices = scope_names)))),
};

static void grant_free(void *data) {
    g_autofree DeviceGrant *grant = data;
    g_free(grant->device);
    g_strfreev(grant->apps);
}

void policy_free(Policy *policy) {
    g_ptr_array_unref(policy->grants);
    g_strfreev(policy->workspaces);
    g_free(policy);
}

static bool add_grant(Policy *policy, const GrantFields *fields, GError **error) {
    bool is_pattern = strchr(fields->device, '*');
    g_autoptr(Selector) selector = is_pattern ? NULL : selector_parse(fields->device, error);
    if (!is_pattern && !selector)
        return false;
    const char *device = selector ? selector->text : fields->device;
    const DeviceGrant *earlier = policy_find_grant(policy, device, NULL);
    if (earlier)
        return fail_with(error, ERR_INVALID_ARGUMENT,
                         "the entry for %s would never count, since %s comes before it", device,
                         earlier->device);
    DeviceGrant grant = {g_strdup(device), g_strdupv((char **)fields->apps),
                         policy->scopes | scopes_from_names(fields->scopes)};
    g_ptr_array_add(policy->grants, g_memdup2(&grant, sizeof grant));
    return true;
}

Policy *policy_parse(const json_t *document, GError **error) {
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
    const PolicyFields *fields = args_bind(&policy_format, document, owned, error);
    if (!fields)
        return NULL;
    g_autoptr(Policy) policy = g_new(Policy, 1);
    *policy =
        (Policy){scopes_from_names(fields->scopes), g_ptr_array_new_with_free_func(grant_free),
                 g_strdupv((char **)fields->workspaces)};
    for (size_t i = 0; i < fields->devices.count; i++)
        if (!add_grant(policy, (const GrantFields *)fields->devices.items + i, error))
            return NULL;
    for (char **folder = policy->workspaces; folder && *folder; folder++)
        if (!g_path_is_absolute(*folder))
            return fail_null(error, ERR_INVALID_ARGUMENT,
                             "the workspace \"%.200s\" must be an absolute path", *folder);
    return g_steal_pointer(&policy);
}

Policy *policy_read(const char *path, GError **error) {
    g_autoptr(json_t) document = json_read_file(path, error);
    Policy *policy = document ? policy_parse(document, error) : NULL;
    if (document && !policy)
        g_prefix_error(error, "%s: ", path);
    return policy;
}

const DeviceGrant *policy_find_grant(const Policy *policy, const char *device, GError **error) {
    PTR_EACH (const DeviceGrant, grant, policy->grants)
        if (g_pattern_match_simple(grant->device, device))
            return grant;
    return fail_null(error, ERR_DENIED,
                     "this server's policy does not have the device %.200s; see device_list",
                     device);
}

const char *policy_sole_device(const Policy *policy) {
    const char *found = NULL;
    PTR_EACH (const DeviceGrant, grant, policy->grants) {
        if (strchr(grant->device, '*'))
            continue;
        if (found)
            return NULL;
        found = grant->device;
    }
    return found;
}

bool grant_has_every_app(const DeviceGrant *grant) {
    return g_strv_contains((const char *const *)grant->apps, "*");
}

bool grant_has_app(const DeviceGrant *grant, const char *app) {
    for (char **pattern = grant->apps; app && *pattern; pattern++)
        if (g_pattern_match_simple(*pattern, app))
            return true;
    return app && grant->scopes & SCOPE_SIMULATORS && g_strv_contains(reserved_sim_names, app);
}

static char *follow_links(const char *path) {
    if (g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
        return realpath(path, NULL);
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(whole), *name = g_path_get_basename(whole);
    g_autofree char *real = realpath(folder, NULL);
    g_autofree char *joined = real ? g_build_filename(real, name, NULL) : NULL;
    return joined && !g_file_test(joined, G_FILE_TEST_IS_SYMLINK) ? g_steal_pointer(&joined) : NULL;
}

char *policy_resolve_path(const Policy *policy, const char *path, GError **error) {
    g_autofree char *real = follow_links(path);
    for (char **folder = policy->workspaces; real && folder && *folder; folder++) {
        g_autofree char *root = realpath(*folder, NULL);
        g_autofree char *prefix = root ? g_build_filename(root, "/", NULL) : NULL;
        if (root && (streq(real, root) || g_str_has_prefix(real, prefix)))
            return g_steal_pointer(&real);
    }
    g_autofree char *allowed = policy->workspaces ? g_strjoinv(", ", policy->workspaces) : NULL;
    return fail_null(error, ERR_DENIED, "%.200s is not in a workspace of this server's policy: %s",
                     path, allowed && *allowed ? allowed : "it has none");
}
