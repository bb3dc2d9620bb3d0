#include "host/project/project.h"

#include "base/process.h"
#include "base/util.h"
#include "host/build/tree.h"
#include "host/project/compose.h"
#include "host/project/recipes.h"
#include "host/project/variables.h"
#include "oci/fields.h"
#include "oci/image.h"
#include "oci/services.h"

char *project_resolve(Project *project, const char *base, const char *path, const char *field) {
    g_autofree char *whole = g_canonicalize_filename(path, base);
    g_autofree char *real = realpath(whole, NULL);
    if (!path_is_within((real ? real : whole) + 1, project->folder + 1))
        finding_error(project->findings, field, "move it into the project",
                      "%s: %s is outside the project", field, path);
    else if (!real)
        finding_error(project->findings, field, "correct the path", "%s: there is no %s", field,
                      path);
    else
        return g_steal_pointer(&real);
    return NULL;
}

/* An empty result is left unset, so that the image's own value stands. */
static void fill_in_env(Project *project, const char *path, const json_t *section) {
    json_t *env = json_object_get(section, "env");
    const char *name;
    json_t *value;
    void *next;
    json_object_foreach_safe (env, next, name, value) {
        if (!json_is_string(value))
            continue;
        g_autofree char *filled = variables_fill_in(json_string_value(value));
        g_autofree char *key = field_path("env", name);
        g_autofree char *here = field_path(path, key);
        if (*filled) {
            json_set_string(env, name, filled);
            continue;
        }
        finding_warning(project->findings, here, "give it a value, or remove it",
                        "not set, because its value is empty on this machine");
        json_object_del(env, name);
    }
}

/* JSON's null if there is no such file, and NULL after a finding. */
static json_t *read_wendy_json(Project *project) {
    g_autofree char *path = g_build_filename(project->folder, "wendy.json", NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) document = json_read_file(path, &error);
    if (!document && error_code(error) == ERR_NOT_FOUND)
        return json_null();
    if (!document)
        finding_error(project->findings, "wendy.json", "correct the file", "%s", error->message);
    else if (!json_is_object(document))
        finding_refusal(project->findings, "wendy.json", document, "an object");
    if (!json_is_object(document))
        return NULL;
    fill_in_env(project, "", document);
    const char *name;
    json_t *service;
    json_object_foreach (json_object_get(document, "services"), name, service) {
        g_autofree char *here = field_path("services", name);
        fill_in_env(project, here, service);
    }
    return g_steal_pointer(&document);
}

/* Beside a Compose file, services without a build of their own only add to those. */
static bool builds_own_services(const json_t *document) {
    const char *name;
    json_t *service;
    json_object_foreach (json_object_get(document, "services"), name, service)
        if (json_object_get(service, "context") || json_object_get(service, "image"))
            return true;
    return false;
}

static json_t *read_document(Project *project, const char *build_type) {
    g_autoptr(json_t) own = read_wendy_json(project);
    const char *compose = compose_find(project->folder);
    if (!own)
        return NULL;
    if (compose && (build_type ? streq(build_type, "compose") : !builds_own_services(own))) {
        project->type = "compose";
        return compose_read(project, compose, own);
    }
    if (streq(build_type, "compose"))
        finding_error(project->findings, "build_type", "add one, or leave out build_type",
                      "the project has no compose.yaml or docker-compose.yml");
    else if (json_is_null(own))
        finding_error(project->findings, "wendy.json",
                      "make a project with project_init, or write {\"appId\": "
                      "\"com.example.app\"} in that file",
                      "wendy.json is missing");
    else
        return g_steal_pointer(&own);
    return NULL;
}

static void service_free(void *data) {
    g_autofree Service *service = data;
    manifest_free(service->manifest);
    g_free(service->context);
    g_free(service->dockerfile);
    g_free(service->recipe);
}

/* `name` is NULL for an app without services. */
static void add_service(Project *project, const char *name, const ProjectOptions *options) {
    g_autoptr(json_t) document = json_copy(project->document);
    json_set_string(document, "serviceName", name);
    g_autoptr(GError) error = NULL;
    Service *service = g_new0(Service, 1);
    g_autofree char *path = name ? field_path("services", name) : g_strdup("");
    if (!(service->manifest = manifest_parse(document, &error)))
        finding_error(project->findings, path, "correct it", "%s", error->message);
    if (!service->manifest || !recipe_find(project, service, path, options)) {
        service_free(service);
        return;
    }
    g_ptr_array_add(project->services, service);
    if (!project->type)
        project->type = service->type;
}

static void add_with_dependencies(const json_t *services, const char *name, json_t *chosen) {
    if (json_object_get(chosen, name))
        return;
    json_object_set_new(chosen, name, json_true());
    JSON_EACH (other, json_object_get(json_object_get(services, name), "dependsOn"))
        add_with_dependencies(services, json_string_value(other), chosen);
}

static void add_services(Project *project, const ProjectOptions *options) {
    const json_t *services = json_object_get(project->document, "services");
    g_auto(GStrv) names = services_in_order(project->document, NULL);
    g_autoptr(json_t) chosen = json_object();
    if (options->service && !json_object_get(services, options->service)) {
        finding_error(project->findings, "service", "project_validate lists the services",
                      "the project has no service \"%.80s\"", options->service);
        return;
    }
    if (options->service)
        add_with_dependencies(services, options->service, chosen);
    if (*names && !project->type)
        project->type = "services";
    if (!*names)
        add_service(project, NULL, options);
    for (char **name = names; *name; name++)
        if (!options->service || json_object_get(chosen, *name))
            add_service(project, *name, options);
}

static void check_platform(Project *project) {
    const char *platform = json_get_string(project->document, "platform");
    if (streq(platform, "darwin") || streq(platform, "wendy-lite"))
        finding_error(project->findings, "platform", "set it to linux if the app can run there",
                      "the platform is %s, and reins deploys only to Linux", platform);
}

Project *project_read(const char *path, const ProjectOptions *options) {
    Project *project = g_new0(Project, 1);
    project->folder = realpath(path, NULL);
    if (!project->folder)
        project->folder = g_canonicalize_filename(path, NULL);
    project->services = g_ptr_array_new_with_free_func(service_free);
    project->findings = json_array();
    if (!g_file_test(project->folder, G_FILE_TEST_IS_DIR)) {
        finding_error(project->findings, "project_path",
                      "give the whole path of the project's folder", "there is no such folder");
        return project;
    }
    if (!(project->document = read_document(project, options->build_type)))
        return project;
    manifest_check(project->document, project->findings);
    check_platform(project);
    if (findings_pass(project->findings, NULL))
        add_services(project, options);
    else
        project->manifest_at_fault = !streq(project->type, "compose");
    if (options->product && !streq(project->type, "swift"))
        finding_warning(project->findings, "product", "leave it out",
                        "not applied: this argument is for Swift projects");
    return project;
}

bool project_check(const Project *project, GError **error) {
    g_autoptr(GError) first = NULL;
    if (findings_pass(project->findings, &first))
        return true;
    return fail_with(error, error_code(first), "%s%s: %s", project->folder,
                     project->manifest_at_fault ? "/wendy.json" : "", first->message);
}

void project_check_architecture(const Project *project, const char *architecture,
                                json_t *findings) {
    const char *platform = json_get_string(project->document, "platform");
    g_auto(GStrv) parts = g_strsplit(platform ? platform : "linux", "/", 3);
    if (g_strv_length(parts) > 1 && !streq(architecture_name(parts[1]), architecture))
        finding_error(findings, "platform", "set it to linux, or choose another device",
                      "the platform is %s, and the device is %s", platform, architecture);
}

void project_free(Project *project) {
    if (!project)
        return;
    g_free(project->folder);
    json_decref(project->document);
    g_ptr_array_unref(project->services);
    json_decref(project->findings);
    g_free(project);
}
