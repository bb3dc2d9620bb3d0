#include "tools/deploy.h"

#include "tools/params.h"

const Tool tool_run = {
    .name = "run",
    .summary = "Build a project (wendy.json or Compose), deploy it and start it, replacing the "
               "running version.",
    .details = "Only what the device lacks is sent. If the build, the start or declared "
               "readiness fails, the running version stays or comes back. `warnings` lists what "
               "is not applied. At a prompt, the folder is . unless given, --watch deploys again "
               "once files have been still for --debounce ms, and --detach leaves out the hooks "
               "for this computer.",
    .group = "core",
    .command = "run",
    .effect = EFFECT_DESTRUCTIVE,
    TAKES(RunArgs, PARAM_PROJECT(RunArgs), PARAM_DEVICE(RunArgs), PARAMS_OF_BUILD_TYPE(RunArgs),
          PARAM_SERVICE(RunArgs), PARAM(RunArgs, debug, "Builds with WENDY_DEBUG=true."),
          PARAM(RunArgs, start, "false only creates it.", .fallback = "true"),
          PARAM(RunArgs, timeout_seconds, "", .fallback = "300", .min = 1, .max = 3600),
          PARAMS_OF_READINESS(RunArgs),
          PARAM(RunArgs, include_output, "The builder's; a failure always has it.",
                .fallback = "true"),
          PARAM_MAX_BYTES(RunArgs, "16384", 1),
          PARAM(RunArgs, watch, "At a prompt only.", .legacy = true),
          PARAM(RunArgs, debounce, "For watch, in ms.", .legacy = true, .fallback = "100", .min = 1,
                .max = 60000),
          PARAM(RunArgs, deploy, "", .legacy = true),
          PARAM(RunArgs, detach, "", .legacy = true, .fallback = "true"),
          PARAM(RunArgs, device_name, "", .legacy = true),
          PARAM(RunArgs, cloud_grpc, "", .legacy = true),
          PARAM(RunArgs, broker_url, "", .legacy = true)),
};

const Tool tool_image_import = {
    .name = "image_import",
    .summary = "Send an OCI or Docker image archive to a device, for container_create.",
    .details = "The archive may be compressed with gzip or zstd. Of several images in it, the "
               "first for the device's architecture is taken.",
    .group = "apps",
    .command = "device images import",
    .effect = EFFECT_WRITE,
    .idempotent = true,
    TAKES(ImportArgs,
          PARAM(ImportArgs, archive_path, "A file on this machine.", .required = true,
                .positional = true),
          PARAM(ImportArgs, name, "Default: the name in the archive.", .max = 255),
          PARAM_DEVICE(ImportArgs)),
};

const Tool tool_image_offer = {
    .name = "image_offer",
    .summary = "Announce an image by its configuration, and learn which layers to upload.",
    .effect = EFFECT_WRITE,
    .hidden = true,
    TAKES(OfferArgs, PARAM(OfferArgs, config, "", .required = true, .min = 1, .max = 1 << 20)),
};

const Tool tool_image_chunks = {
    .name = "image_chunks",
    .summary = "Learn which chunks the device has.",
    .effect = EFFECT_READ,
    .hidden = true,
    TAKES(ChunksArgs, PARAM(ChunksArgs, names, "", .required = true, .max = 1 << 20)),
};
