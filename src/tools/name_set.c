#include "tools/name_set.h"

unsigned name_set_from(const char *const *all, const char *const *names) {
    unsigned set = 0;
    for (size_t i = 0; names && all[i]; i++)
        set |= g_strv_contains(names, all[i]) ? 1U << i : 0;
    return set;
}

json_t *name_set_to_json(const char *const *all, unsigned set) {
    json_t *names = json_array();
    for (size_t i = 0; all[i]; i++)
        if (set & 1U << i)
            json_array_append_new(names, json_string(all[i]));
    return names;
}
