#include "tools/project.h"

#include "base/ros_domain.h"
#include "tools/params.h"

const Tool tool_project_validate = {
    .name = "project_validate",
    .summary = "Check a project's configuration and build inputs, and how it fits the device, and "
               "show its services, entitlements and frameworks. Runs no build and no hook.",
    .details = "Each diagnostic has a severity, a field, a message and a fix. Compatibility is "
               "compatible, incompatible, or unknown when no device answers or hardware is absent.",
    .group = "setup",
    .command = "project validate",
    .effect = EFFECT_READ,
    .closed_world = true,
    TAKES(ValidateArgs, PARAM_PROJECT(ValidateArgs), PARAMS_OF_BUILD_TYPE(ValidateArgs),
          PARAM(ValidateArgs, check_device, "", .fallback = "true"), PARAM_DEVICE(ValidateArgs),
          PARAM_MAX_BYTES(ValidateArgs, "16384", 1024)),
};

const Tool tool_project_init = {
    .name = "project_init",
    .summary = "Create a project from a template. No file is overwritten.",
    .group = "apps",
    .command = "init",
    .effect = EFFECT_WRITE,
    .closed_world = true,
    TAKES(InitArgs, PARAM(InitArgs, app_id, "", .required = true, .positional = true),
          PARAM(InitArgs, template, "mcp is an app that offers tools.", .fallback = "python",
                .alias = "language", CHOICES("c", "python", "ros2", "mcp")),
          PARAM(InitArgs, project_path, "Default: a new folder named app_id."),
          PARAM(InitArgs, here, "Use the current folder."),
          PARAM(InitArgs, entitlement, "Types to add, such as gpu.", .max = 32)),
};

const Tool tool_project_show = {
    .name = "project_show",
    .summary = "Show a project's services, entitlements and frameworks.",
    .details = "A model gets the same from project_validate.",
    .command = "project show",
    .effect = EFFECT_READ,
    .closed_world = true,
    .hidden = true,
    TAKES(ShowArgs, PARAM_PROJECT(ShowArgs)),
};

const Tool tool_project_schema = {
    .name = "project_schema",
    .summary = "Print the JSON Schema of wendy.json, for editors.",
    .command = "project schema",
    .effect = EFFECT_READ,
    .closed_world = true,
    .hidden = true,
};

const Tool tool_project_edit = {
    .name = "project_edit",
    .summary = "In wendy.json, add an entitlement or a framework or change its options; or remove "
               "a framework, or the entitlements with this type and these options.",
    .group = "apps",
    VERBS({"project add", "add", "name project_path",
           "Add an entitlement or a framework to wendy.json."},
          {"project edit", "add", "name project_path",
           "Change the options of an entitlement or a framework."},
          {"project remove", "remove", "name project_path",
           "Remove a framework, or the entitlements with this type and these options."}),
    .effect = EFFECT_WRITE,
    .idempotent = true,
    .closed_world = true,
    TAKES(
        EditArgs, PARAM(EditArgs, action, "", .required = true, CHOICES("add", "remove")),
        PARAM(EditArgs, name, "An entitlement's type, or ros2.", .required = true, .max = 64),
        PARAM_PROJECT(EditArgs), PARAM(EditArgs, service, "Default: the whole app."),
        PARAM(EditArgs, mode, "For network."),
        PARAM(EditArgs, port, "For mcp and http.", .min = 1, .max = 65535),
        PARAM(EditArgs, volume, "For persist: its name."),
        PARAM(EditArgs, path, "For persist: its place."),
        PARAM(EditArgs, node, "For i2c and serial: the device, such as ttyUSB0."),
        PARAM(EditArgs, domain_id, "For ros2.", .fallback = "-1", .min = -1, .max = MAX_ROS_DOMAIN),
        PARAM(EditArgs, entry, "Any options, as in wendy.json."),
        PARAM(EditArgs, dry_run, "Show the result and save nothing.")),
};

const Tool tool_project_build = {
    .name = "project_build",
    .summary = "Build a project's images without deploying them.",
    .details = "It always runs the builder, which looks at base images again. The next run starts "
               "from this build.",
    .group = "apps",
    .command = "build",
    .effect = EFFECT_WRITE,
    .idempotent = true,
    TAKES(
        BuildArgs, PARAM_PROJECT(BuildArgs), PARAMS_OF_BUILD_TYPE(BuildArgs),
        PARAM_SERVICE(BuildArgs),
        PARAM(BuildArgs, architecture, "Default: the device's.", CHOICES("amd64", "arm64", "arm")),
        PARAM_DEVICE(BuildArgs), PARAM(BuildArgs, debug, ""),
        PARAM(BuildArgs, timeout_seconds, "", .fallback = "3600", .min = 1, .max = 86400),
        PARAM_MAX_BYTES(BuildArgs, "16384", 1)),
};
