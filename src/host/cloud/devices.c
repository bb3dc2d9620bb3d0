/* A hub's devices: listing, choosing and pinging them. */
#include <math.h>

#include "base/util.h"
#include "host/cloud/reach.h"
#include "host/cloud/tools.h"
#include "host/session/tools.h"
#include "mcp/result.h"
#include "tools/cloud.h"
#include "tools/connection.h"

#define PING_SECONDS 2

json_t *cloud_discover(Call *call, const void *input, GError **error) {
    const DiscoverArgs *args = input;
    json_t *found =
        cloud_devices(&call->ctx, args->cloud_grpc, json_incref(call->arguments), error);
    return found ? result_rows_after(call, found, "devices", args->max_bytes,
                                     (size_t)json_get_int(found, "omitted"))
                 : NULL;
}

json_t *cloud_connect(Call *call, const void *input, GError **error) {
    const ReachArgs *args = input;
    g_autofree char *device = cloud_find(&call->ctx, args->cloud_grpc, args->device_name, error);
    return device ? device_connect(call, &(ConnectArgs){device}, error) : NULL;
}

static json_t *milliseconds(double seconds) {
    return json_real((double)(int64_t)(seconds * 1e6) / 1e3);
}

json_t *cloud_ping(Call *call, const void *input, GError **error) {
    const ReachArgs *args = input;
    g_autofree char *device = cloud_find(&call->ctx, args->cloud_grpc, args->device_name, error);
    Link *link = device ? link_for_call(call, device, error) : NULL;
    if (!link)
        return NULL;
    int received = 0;
    double least = INFINITY, most = 0, sum = 0;
    for (int64_t i = 0; i < args->count; i++) {
        Context patience = context_within(&call->ctx, PING_SECONDS);
        double start = now_seconds();
        if (!link_ping(link, &patience, NULL))
            continue;
        double seconds = now_seconds() - start;
        received++;
        least = MIN(least, seconds);
        most = MAX(most, seconds);
        sum += seconds;
    }
    json_t *payload = json_pack("{ss sI si}", "device", link_device(link), "sent",
                                (json_int_t)args->count, "received", received);
    if (received)
        json_object_update_new(payload, json_pack("{so so so}", "min_rtt_ms", milliseconds(least),
                                                  "avg_rtt_ms", milliseconds(sum / received),
                                                  "max_rtt_ms", milliseconds(most)));
    return result_object(payload);
}
