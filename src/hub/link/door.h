/* The hub's one port. A connection starts with TLS and makes a call, or else with a ticket.
 *
 * A peer opens TLS 1.3 with its own key, checks the hub's, and sends one line of JSON:
 * {"version": 1, "call", "token", "arguments"}. The hub answers {"result", "addresses"} or
 * {"error_code", "message"}, and hangs up. The calls are declared in tools/hub_calls.c.
 *
 * After a device's `hello` the line stays open. The device sends {} every 15 s and gets {} back;
 * either side gives up after 35 s of silence. The hub sends {"addresses"} when the hubs change, and
 * {"ticket", "key", "role"} when a client has called `connect`. Client and device then each open a
 * plain connection, to any of the hubs, that starts with the ticket. The hub joins the two, and
 * each checks the other's key. */
#pragma once

#include "base/error.h"

/* Loop thread. Returns the port, or -1. */
int door_open(const char *address, GError **error);
