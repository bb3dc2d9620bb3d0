/* Handlers of the tools that update this device. */
#pragma once

#include "mcp/call.h"

/* release.c */
json_t *release_status(Call *call, const void *input, GError **error);

/* agent.c */
json_t *agent_apply(Call *call, const void *input, GError **error);

/* os.c */
json_t *os_apply(Call *call, const void *input, GError **error);
json_t *os_update_status(Call *call, const void *input, GError **error);

/* At the start. Reboots into an update whose agent ended between installing it and the reboot. */
void os_update_resume(void);
