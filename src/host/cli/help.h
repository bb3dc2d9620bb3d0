/* --help and the reference page, from the tools' declarations. */
#pragma once

#include "mcp/tool.h"

/* The commands that start with `prefix`, which may be empty. */
char *help_overview(const char *prefix);
char *help_command(const Tool *tool);

/* For a tool that has no command, from its entry in tools/list. */
char *help_listed_tool(const json_t *entry);

/* The parts of those, for the man pages, the reference and completions. */
char *help_sentence(const char *summary);
char *help_usage(const Tool *tool);
char *help_label(const Param *param);
char *help_describe(const Param *param);

/* Appends `text` from column `indent` on, broken at spaces. */
void help_wrap(GString *out, const char *text, size_t indent);

/* docs/tools.md. */
char *help_reference(void);
