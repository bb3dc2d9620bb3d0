/* The audit log. */
#pragma once

#include "hub/records/caller.h"

/* The organization of what concerns the hub as a whole. */
#define NO_ORGANIZATION 0

bool audit(const Caller *caller, int64_t organization, const char *action, GError **error,
           const char *format, ...) G_GNUC_PRINTF(5, 6);

/* Records one refusal a second at the most, so that a flood cannot fill the disk. */
void audit_refusal(const Caller *caller, const char *call, const GError *refusal);

/* Keeps the newest 100,000 entries of each organization. Refusals, which any stranger can cause,
 * are counted apart, so that they push out nothing else. */
bool audit_trim(GError **error);

/* Newest first. */
json_t *audit_read(int64_t organization, bool with_hub, int64_t before, int64_t limit,
                   GError **error);
