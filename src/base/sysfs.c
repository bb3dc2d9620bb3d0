#include "base/sysfs.h"

#include <glob.h>

char *sysfs_text(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) && *g_strstrip(text)
               ? g_steal_pointer(&text)
               : NULL;
}

gint64 sysfs_number(const char *folder, const char *name) {
    g_autofree char *text = sysfs_text(folder, name);
    return text && g_ascii_isdigit(*text) ? g_ascii_strtoll(text, NULL, 0) : -1;
}

char **sysfs_glob(const char *pattern) {
    glob_t found;
    if (glob(pattern, GLOB_BRACE, NULL, &found) != 0)
        return g_new0(char *, 1);
    char **paths = g_strdupv(found.gl_pathv);
    globfree(&found);
    return paths;
}
