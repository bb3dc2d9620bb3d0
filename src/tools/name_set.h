/* A set of names from a fixed list, as one bit for each. Lists end with NULL. */
#pragma once

#include "base/json.h"

/* `names` may be NULL. Those that are not in `all` add nothing. */
unsigned name_set_from(const char *const *all, const char *const *names);
json_t *name_set_to_json(const char *const *all, unsigned set);
