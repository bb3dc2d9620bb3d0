/* Runs one tool for a person. The CLI is an MCP client of the server in its own process, so a
 * command and a tool call cannot differ. */
#pragma once

#include "mcp/tool.h"

typedef struct {
    const char *name;
    const Tool *tool; /* NULL for an app's tool */
    char **words;
    json_t *preset; /* arguments that the command itself stands for, or NULL */
    bool as_pairs;  /* the words are KEY=VALUE, not flags */
    const char *device;
    bool as_json;
    bool help;   /* only describes the tool */
    bool follow; /* goes on calling with each result's cursor */
} Invocation;

/* Returns the exit status. */
int console_run(const Invocation *invocation);
