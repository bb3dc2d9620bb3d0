/* Turns a command line into a tool's arguments, by the tool's declaration. */
#pragma once

#include "mcp/tool.h"

#define EXIT_USAGE 2

/* Takes --name VALUE, --name=VALUE, --name and --no-name for booleans, and positional parameters.
 * A flag may be cut to an unambiguous start. An array takes repeated flags, or the remaining
 * positional words; one of fixed choices also takes a list with commas. */
json_t *flags_parse(const Tool *tool, char **words, GError **error);

/* Takes KEY=VALUE words. A value has the type that the tool's declaration gives it or, for an
 * app's tool, its `schema`. Without either, it is JSON if it parses as that. */
json_t *pairs_parse(const Tool *tool, const json_t *schema, char **words, GError **error);

/* Reads the tool's secret parameters from stdin, without echo on a terminal. */
bool secrets_read(const Tool *tool, json_t *arguments, GError **error);

/* The parameter as a flag, such as --max-bytes. */
char *flag_of(const Param *param);
