/* Linked into reins-log under ThreadSanitizer. A program in a container cannot reach the folder of
 * reports, so it prints them. This copies its output, from the first one on, to reins-log's own. */
#include <dlfcn.h>
#include <sanitizer/common_interface_defs.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MARK "ThreadSanitizer"

ssize_t write(int fd, const void *buf, size_t n) {
    static bool has_reported;
    has_reported = has_reported || memmem(buf, n, MARK, strlen(MARK));
    char piece[4096];
    for (size_t at = 0; has_reported && at < n; at += strlen(piece) + !*piece) {
        snprintf(piece, sizeof piece, "%.*s", (int)(n - at), (const char *)buf + at);
        __sanitizer_report_error_summary(piece);
    }
    return ((__typeof__(&write))dlsym(RTLD_NEXT, "write"))(fd, buf, n);
}
