#include "agent/telemetry/ingest.h"

#include <netinet/in.h>
#include <sys/stat.h>
#include <zlib.h>

#include "agent/telemetry/senders.h"
#include "agent/telemetry/store.h"
#include "base/loop.h"

/* Each may hold several times MAX_EXPORT_BYTES, and a device has little memory. */
#define MAX_EXPORTS_AT_ONCE 16
#define GZIP_WINDOW (16 + MAX_WBITS)

typedef struct {
    Export export;
    GError *error;
} Job;

static unsigned running;

Sender sender_on(int fd, uint64_t network) {
    struct sockaddr_in peer = {0};
    struct stat status = {0};
    getpeername(fd, (struct sockaddr *)&peer, &(socklen_t){sizeof peer});
    fstat(fd, &status);
    return (Sender){network, ntohs(peer.sin_port), status.st_ino};
}

static GBytes *gunzip(GBytes *packed, GError **error) {
    g_autoptr(GByteArray) plain = g_byte_array_new();
    z_stream stream = {.next_in = (Bytef *)g_bytes_get_data(packed, NULL),
                       .avail_in = g_bytes_get_size(packed)};
    int status = inflateInit2(&stream, GZIP_WINDOW);
    size_t used = 0;
    while (status == Z_OK && used <= MAX_EXPORT_BYTES) {
        g_byte_array_set_size(plain, MIN(MAX(2 * used, 64 * KIB), MAX_EXPORT_BYTES + 1));
        stream.next_out = plain->data + used;
        stream.avail_out = plain->len - used;
        status = inflate(&stream, Z_NO_FLUSH);
        used = plain->len - stream.avail_out;
        if (status == Z_STREAM_END && stream.avail_in)
            status = inflateReset(&stream);
    }
    inflateEnd(&stream);
    if (used > MAX_EXPORT_BYTES)
        return fail_null(error, ERR_DENIED, "it unpacks to over %zu MiB; send smaller batches",
                         MAX_EXPORT_BYTES / MIB);
    if (status != Z_STREAM_END)
        return fail_null(error, ERR_INVALID_ARGUMENT, "it is not whole gzip");
    return g_byte_array_free_to_bytes(g_byte_array_set_size(g_steal_pointer(&plain), used));
}

static GBytes *from_json(const PbMessage *type, GBytes *text, GError **error) {
    size_t length = g_bytes_get_size(text);
    g_autoptr(GString) message = g_string_sized_new(length / 2);
    return pb_from_json_text(type, length ? g_bytes_get_data(text, NULL) : "", length, message,
                             error)
               ? g_string_free_to_bytes(g_steal_pointer(&message))
               : NULL;
}

GBytes *export_decode(const Export *export, GError **error) {
    const PbMessage *type = signals[export->signal].request;
    g_autoptr(GBytes) plain =
        export->is_gzip ? gunzip(export->body, error) : g_bytes_ref(export->body);
    if (!plain || export->is_json)
        return plain ? from_json(type, plain, error) : NULL;
    PbSlice request = {g_bytes_get_data(plain, NULL), g_bytes_get_size(plain)};
    return pb_check(type, request, error) ? g_steal_pointer(&plain) : NULL;
}

static ExportOutcome outcome_of(const GError *error) {
    if (!error)
        return EXPORT_STORED;
    return error_code(error) == ERR_INVALID_ARGUMENT ? EXPORT_MALFORMED
           : error_code(error) == ERR_DENIED         ? EXPORT_TOO_LARGE
                                                     : EXPORT_LATER;
}

static void answer(void *data) {
    g_autofree Job *job = data;
    g_autoptr(GError) error = job->error;
    running--;
    job->export.answer(job->export.data, outcome_of(error), error ? error->message : NULL);
}

static void store(void *data) {
    Job *job = data;
    const Export *export = &job->export;
    const char *app = sender_app(&export->sender);
    g_autoptr(GBytes) request = export_decode(export, &job->error);
    g_bytes_unref(export->body);
    if (!request ||
        !store_append(app, export->signal,
                      (PbSlice){g_bytes_get_data(request, NULL), g_bytes_get_size(request)},
                      &job->error))
        store_count_refusal(app, export->signal);
    loop_post(answer, job);
}

void export_submit(const Export *export) {
    Job *job = g_memdup2(&(Job){*export, NULL}, sizeof(Job));
    if (++running <= MAX_EXPORTS_AT_ONCE) {
        loop_spawn(store, job);
        return;
    }
    g_bytes_unref(export->body);
    export_count_refusal(&export->sender, export->signal);
    error_set(&job->error, ERR_TIMEOUT, "the agent is busy with %d exports", MAX_EXPORTS_AT_ONCE);
    loop_post(answer, job);
}

void export_count_refusal(const Sender *sender, Signal signal) {
    store_count_refusal(sender_app_if_known(sender), signal);
}
