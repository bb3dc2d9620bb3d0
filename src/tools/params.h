/* Parameters that many tools share. */
#pragma once

#include "mcp/tool.h"

#define PARAM_APP_NAME(Args)                                                                       \
    PARAM(Args, app_name, "From container_list.", .required = true, .positional = true, .max = 256)

#define PARAM_MAX_BYTES(Args, fallback_text, least)                                                \
    PARAM(Args, max_bytes, "", .fallback = (fallback_text), .min = (least), .max = 1e6)

/* For a tool that runs on the host and works on a device. */
#define PARAM_DEVICE(Args) PARAM(Args, device, "Default: the current device.")

/* For tools that work through a hub. */
#define PARAM_HUB(Args)                                                                            \
    PARAM(Args, cloud_grpc, "A hub's address, or USER@HUB. Default: the login in use.", .max = 512)
#define PARAM_ORGANIZATION(Args)                                                                   \
    PARAM(Args, organization, "Its name or id, if you are in several.", .max = 128)

#define PARAMS_OF_READINESS(Args)                                                                  \
    PARAM(Args, wait_ready, "Undo the deploy if declared readiness fails.", .fallback = "true"),   \
        PARAM(Args, readiness_timeout_seconds, "", .min = 1, .max = 3600)

#define PARAM_PROJECT(Args)                                                                        \
    PARAM(Args, project_path, "Its folder, on this computer.", .required = true, .positional = true)
#define PARAM_SERVICE(Args) PARAM(Args, service, "Only this one and its dependencies.")

#define PARAMS_OF_BUILD_TYPE(Args)                                                                 \
    PARAM(Args, build_type, "", CHOICES("docker", "compose", "swift", "python")),                  \
        PARAM(Args, product, "Swift only.")
