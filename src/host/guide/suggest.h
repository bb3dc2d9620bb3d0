/* What someone who named no tool, or no command, may have meant. A guess is more often other words
 * for the same thing than a misspelling, so the match is by words. */
#pragma once

#include "base/json.h"

/* Each gives the whole refusal. `offer` has the current device's app tools, and may be NULL. */
char *suggest_tool(const char *typed, const json_t *offer);
char *suggest_command(const char *typed);
