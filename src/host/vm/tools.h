/* Handlers of the tools for virtual devices. */
#pragma once

#include "host/devices/link.h"

/* manage.c */
json_t *simulator_list(Call *call, const void *input, GError **error);
json_t *simulator_create(Call *call, const void *input, GError **error);
json_t *simulator_stop(Call *call, const void *input, GError **error);
json_t *simulator_delete(Call *call, const void *input, GError **error);

/* console.c */
json_t *simulator_logs(Call *call, const void *input, GError **error);

/* profile.c */
json_t *simulator_start(Call *call, const void *input, GError **error);
json_t *simulator_robot(Call *call, const void *input, GError **error);

/* Connects a link for a call. A virtual device is booted, with progress, and gets its robot,
 * but not for what the workspace page only reads. */
bool link_connect_for(Call *call, Link *link, GError **error);
