/* Working on a device whose connection may go in the middle. Worker threads. */
#pragma once

#include "host/devices/link.h"

/* Whether the answer was lost, as opposed to being a refusal. */
bool is_lost(const GError *error);

/* As link_call(), on a connection that is made for this call: it shows that the device can be
 * reached now, at whatever address its name has. A failure takes at least a quarter
 * of a second, so it can be called in a loop. */
json_t *revisit(const Link *link, const Context *ctx, const Tool *tool, json_t *arguments,
                GError **error);

/* Drops the link's connection if that has died, so that the next call makes a new one. */
void link_refresh(Link *link, const Context *ctx);

/* Refuses to fall back on this computer, when `device` names none. `doing` is a verb. */
bool check_meant(const Link *link, const char *device, const char *doing, GError **error);

/* The call's arguments, for the agent. */
json_t *arguments_to_pass(const Call *call);
