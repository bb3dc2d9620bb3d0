#include "hub/records/audit.h"

#include <stdatomic.h>

#include "base/util.h"
#include "hub/store/store.h"

#define MAX_DETAIL_BYTES 500
#define MAX_ENTRIES 100000
#define REFUSED "refused"

bool audit(const Caller *caller, int64_t organization, const char *action, GError **error,
           const char *format, ...) {
    char detail[MAX_DETAIL_BYTES];
    va_list args;
    va_start(args, format);
    g_vsnprintf(detail, sizeof detail, format, args);
    va_end(args);
    g_autofree char *actor =
        g_strconcat(caller->name ? caller->name : "a peer", " at ", caller->source, NULL);
    return store_run("INSERT INTO audit (time, organization_id, actor, action, detail)"
                     " VALUES (unixepoch(), $1, $2, $3, $4)",
                     VALUES("Isso", (json_int_t)organization, actor, action, json_text(detail, -1)),
                     error);
}

void audit_refusal(const Caller *caller, const char *call, const GError *refusal) {
    static atomic_llong last_second;
    long long second = (long long)now_seconds();
    if (atomic_exchange(&last_second, second) != second)
        audit(caller, NO_ORGANIZATION, REFUSED, NULL, "%s: %s", call, refusal->message);
}

bool audit_trim(GError **error) {
    return store_run("DELETE FROM audit WHERE id IN (SELECT id FROM (SELECT id, ROW_NUMBER() OVER"
                     " (PARTITION BY organization_id, action = '" REFUSED
                     "' ORDER BY id DESC) AS age"
                     " FROM audit) AS aged WHERE age > " G_STRINGIFY(MAX_ENTRIES) ")",
                     NULL, error);
}

json_t *audit_read(int64_t organization, bool with_hub, int64_t before, int64_t limit,
                   GError **error) {
    json_t *rows =
        store_rows("SELECT id, time, actor, action, detail FROM audit"
                   " WHERE organization_id IN ($1, $2) AND id < $3 ORDER BY id DESC LIMIT $4",
                   VALUES("IIII", (json_int_t)organization,
                          (json_int_t)(with_hub ? NO_ORGANIZATION : organization),
                          (json_int_t)(before ? before : G_MAXINT64), (json_int_t)limit),
                   error);
    JSON_EACH (row, rows)
        row_format_time(row, "time");
    return rows;
}
