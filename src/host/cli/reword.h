/* Messages are written once, in the names that a model knows. For a person at a prompt, these turn
 * tools into their commands, and parameters into their flags. */
#pragma once

#include "mcp/tool.h"

/* Rewords the first line; the rest may be a program's output. `command` is the one whose flags are
 * meant, or NULL. */
char *reword(const char *text, const Tool *command);

/* Rewords a result's failure, and the advice in it. */
void reword_result(json_t *result, const Tool *command);
