#include "base/file.h"
#include "base/paths.h"
#include "base/process.h"
#include "host/deploy/tools.h"
#include "host/devices/offer.h"
#include "host/session/visit.h"
#include "host/sim/tools.h"
#include "mcp/result.h"
#include "oci/image.h"
#include "oci/pack.h"
#include "tools/deploy.h"
#include "tools/robots.h"
#include "tools/simulator.h"

#define START_SECONDS 300
#define MIN_SPEED 0.1
#define BUILT_IN_KINDS "manipulator", "nav2", "px4", "ardupilot", "go2", "g1"

static bool check_arguments(const Call *call, const SimStartArgs *args, GError **error) {
    const char *name = sim_name(args->kind);
    if (args->image)
        return !(args->map || args->home || args->distro || call_has(call, "speed")) ||
               fail_with(error, ERR_INVALID_ARGUMENT,
                         "speed, map, home and distro are for the built-in kinds");
    if (!g_strv_contains(ARGV(BUILT_IN_KINDS), name))
        return fail_with(error, ERR_INVALID_ARGUMENT,
                         "kind is manipulator (an arm), nav2 (a wheeled base), px4 or "
                         "ardupilot (drones), go2 or g1 (legged), unless an image is given");
    if (args->speed > 0 && args->speed < MIN_SPEED)
        return fail_with(error, ERR_INVALID_ARGUMENT, "speed is 0, or at least %g", MIN_SPEED);
    if (args->map && !g_strv_contains(ARGV("nav2", "go2", "g1"), name))
        return fail_with(error, ERR_INVALID_ARGUMENT, "map is for go2, g1 and nav2 only");
    return !args->home || g_strv_contains(ARGV("px4", "ardupilot"), name) ||
           fail_with(error, ERR_INVALID_ARGUMENT, "home is for px4 and ardupilot only");
}

/* reins-sim reads the map here, where its files are, and writes a plain copy. */
static int pack_map(const Context *ctx, const char *map, char **ret_digest, GError **error) {
    g_autofree char *program = path_of_program("reins-sim");
    g_autofree char *folder = g_dir_make_tmp("reins-map-XXXXXX", error);
    if (!folder)
        return -1;
    g_autoptr(GError) flaw = NULL;
    g_autofree char *said = process_capture(ctx, ARGV(program, "copy-map", map, folder), &flaw);
    if (!said)
        error_set(error,
                  error_code(flaw) == ERR_COMMAND_FAILED ? ERR_INVALID_ARGUMENT : error_code(flaw),
                  "%s", flaw->message);
    int fd = said ? layer_pack(ctx, ARGV("--directory", folder, "map.yaml", "map.pgm"), ret_digest,
                               error)
                  : -1;
    dir_remove(folder, NULL);
    return fd;
}

/* Returns the id of the image that is `config` with the map on top. */
static char *add_map(Link *link, const Context *ctx, json_t *config, const char *map,
                     GError **error) {
    g_autofree char *digest = NULL;
    AUTO_CLOSE int fd = pack_map(ctx, map, &digest, error);
    if (fd < 0)
        return NULL;
    json_array_append_new(json_object_get(json_object_get(config, "rootfs"), "diff_ids"),
                          json_string(digest));
    g_autofree char *text = json_to_text(config);
    g_autofree char *route = g_strconcat(LAYER_ROUTE, digest, NULL);
    g_autoptr(json_t) offer =
        link_call(link, ctx, tool_image_offer.name, json_pack("{ss}", "config", text), NULL, error);
    g_autoptr(json_t) sent = offer ? link_upload(link, ctx, route, fd, NULL, NULL, error) : NULL;
    return sent ? g_strdup(json_get_string(offer, "id")) : NULL;
}

static char *built_in_image(Link *link, const Context *ctx, const SimStartArgs *args,
                            GError **error) {
    g_autoptr(json_t) base = link_call(link, ctx, tool_sim_image.name, NULL, NULL, error);
    if (base && args->map)
        return add_map(link, ctx, json_object_get(base, "config"), args->map, error);
    return g_strdup(json_get_string(base, "id"));
}

static char *own_image(Call *call, const SimStartArgs *args, GError **error) {
    if (!g_file_test(args->image, G_FILE_TEST_IS_REGULAR))
        return g_strdup(args->image);
    g_autoptr(json_t) imported = image_import(
        call, &(ImportArgs){.archive_path = args->image, .device = args->device}, error);
    return imported ? g_strdup(json_get_string(result_payload(imported, error), "id")) : NULL;
}

static json_t *make_manifest(const SimStartArgs *args) {
    const char *name = sim_name(args->kind);
    json_t *manifest =
        json_pack("{ss ss ss s[{ss si}]}", "appId", name, "version", SIM_VERSION, "restartPolicy",
                  "no", "entitlements", "type", "mcp", "port", ROBOT_DEFAULT_PORT);
    if (args->image)
        return manifest;
    json_t *words =
        json_pack("[sso]", name, "--with-robot", json_sprintf("--speed=%g", args->speed));
    if (args->map)
        json_array_append_new(words, json_string("--map=/map.yaml"));
    if (args->home)
        json_array_append_new(words, json_sprintf("--home=%s", args->home));
    if (args->distro)
        json_array_append_new(words, json_sprintf("--distro=%s", args->distro));
    json_object_set_new(manifest, "run",
                        json_pack("{ss so}", "command", SIM_BIN "/reins-sim", "args", words));
    return manifest;
}

/* A simulator of one's own may have any name, but must not take an app's. */
static bool check_name_is_free(Link *link, const Context *ctx, const char *name, GError **error) {
    g_autoptr(json_t) listing = link_call(link, ctx, "container_list", NULL, NULL, error);
    JSON_EACH (app, json_object_get(listing, "containers"))
        if (streq(json_get_string(app, "app_name"), name) &&
            !streq(json_get_string(app, "app_version"), SIM_VERSION))
            return fail_with(error, ERR_INVALID_ARGUMENT, "%s is an app's name; choose another",
                             name);
    return listing != NULL;
}

json_t *robot_sim_start(Call *call, const void *input, GError **error) {
    const SimStartArgs *args = input;
    const char *name = sim_name(args->kind);
    Context ctx = context_within(&call->ctx, START_SECONDS);
    Link *link =
        check_arguments(call, args, error) ? link_for_call(call, args->device, error) : NULL;
    if (!link || !check_name_is_free(link, &ctx, name, error))
        return NULL;
    call_progress(call, 0, 0, "Preparing the image");
    g_autofree char *image =
        args->image ? own_image(call, args, error) : built_in_image(link, &ctx, args, error);
    if (!image)
        return NULL;

    call_progress(call, 0, 0, "Starting %s", name);
    json_t *request =
        json_pack("{ss so s[{si sb}]}", "image", image, "manifest", make_manifest(args), "publish",
                  "port", ROBOT_DEFAULT_PORT, "or_next", true);
    g_autoptr(json_t) created = link_call(link, &ctx, "container_create", request, NULL, error);
    if (!created)
        return NULL;
    if (!sim_await_ready(link, &ctx, name, error)) {
        Context brief = context_within(NULL, 15);
        json_decref(link_call(link, &brief, "container_delete", json_pack("{ss}", "app_name", name),
                              NULL, NULL));
        return NULL;
    }
    g_autoptr(json_t) offer = offer_cached(link);
    const json_t *app = offer_find_app(offer, name);
    json_t *payload = sim_describe(created);
    json_set_string(payload, "device", link_device(link));
    json_object_set(payload, "app_tools", json_object_get(app, "tools"));
    if (json_get_string(app, "workflow"))
        json_object_set_new(payload, "workflow",
                            json_sprintf("[app %s] %s", name, json_get_string(app, "workflow")));
    return result_object(payload);
}
