/* Reading the kernel's small text files. */
#pragma once

#include <glib.h>

/* The stripped text of `folder`/`name`, or NULL if it is missing or empty. */
char *sysfs_text(const char *folder, const char *name);

/* The number in it, or -1. */
gint64 sysfs_number(const char *folder, const char *name);

/* The paths that match a shell pattern, sorted; never NULL. */
char **sysfs_glob(const char *pattern);
