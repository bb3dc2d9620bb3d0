/* Which agent runs. The installed one, the base, is never replaced: updates go into the data
 * folder, and the base starts the current one as its child and stays as its keeper. A new update is
 * first on trial. If it ends or hangs before it confirms itself, the keeper goes back to the one
 * before. If it later keeps failing as it starts, the base serves until its own next start.
 *
 * Updates belong to the base that they were made on. Another base, from a new OS version or a new
 * package, runs itself. */
#pragma once

#include "base/json.h"

/* In the runtime folder. The agent that serves holds it. */
#define AGENT_LOCK "agent.lock"

/* The loop's status when the agent should be chosen anew. */
#define EXIT_CHOOSE_AGAIN 75

/* First thing in `serve`. Returns only in the process that is to serve. */
void keeper_choose(char **argv);

/* Loop thread, once the agent listens. */
void keeper_confirm_soon(void);

/* Ends this agent so that the base chooses again. */
_Noreturn void keeper_restart(char **argv);

/* Worker thread. A new folder's path for an update, after those that are not needed have gone. */
char *keeper_make_room(const char *attempt, GError **error);

/* Worker thread. Puts the update in that folder on trial at the next start. */
bool keeper_propose(const char *attempt, GError **error);

/* Any thread. Adds the last `attempt`, and `on_trial` or its `failure`. */
void keeper_describe(json_t *status);
