#include "net/wire.h"

#include <glib-unix.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "base/loop.h"
#include "base/util.h"
#include "net/tls.h"

#define TLS_RECORD_BYTES (16 * KIB)

typedef struct {
    Stream stream;
    int in_fd, out_fd;
    SSL *tls;
    struct event *can_read, *can_write;
    bool always_readable; /* a file, which epoll will not watch */
    bool reading;
} Wire;

typedef enum {
    IO_AGAIN = -1,
    IO_FAILED = -2,
} IoOutcome;

static ssize_t plain_outcome(Wire *wire, ssize_t count) {
    if (count >= 0)
        return count;
    if (errno == EAGAIN || errno == EINTR)
        return IO_AGAIN;
    stream_fail(&wire->stream, "%s", g_strerror(errno));
    return IO_FAILED;
}

static ssize_t tls_outcome(Wire *wire, int count) {
    switch (SSL_get_error(wire->tls, count)) {
    case SSL_ERROR_NONE:
        return count;
    case SSL_ERROR_ZERO_RETURN:
        return 0;
    case SSL_ERROR_WANT_READ:
    case SSL_ERROR_WANT_WRITE:
        return IO_AGAIN;
    default:
        stream_fail(&wire->stream, "%s", tls_take_error());
        return IO_FAILED;
    }
}

static void watch_input(Wire *wire) {
    bool wanted = !wire->stream.paused && !wire->stream.ended && !wire->stream.failure;
    bool changes = wanted != wire->reading && !wire->always_readable;
    wire->reading = wanted;
    if (changes && wanted)
        event_add(wire->can_read, NULL);
    else if (changes)
        event_del(wire->can_read);
    /* Only now: libevent does not add an event that is active. */
    if (wanted && (wire->always_readable || (changes && wire->tls && SSL_has_pending(wire->tls))))
        event_active(wire->can_read, EV_READ, 0);
}

static void on_readable(G_GNUC_UNUSED evutil_socket_t fd, G_GNUC_UNUSED short what, void *data) {
    static char piece[256 * KIB];
    Wire *wire = data;
    ssize_t got;
    do {
        got = wire->tls ? tls_outcome(wire, SSL_read(wire->tls, piece, sizeof piece))
                        : plain_outcome(wire, read(wire->in_fd, piece, sizeof piece));
        if (got > 0)
            evbuffer_add(wire->stream.input, piece, (size_t)got);
        if (got == 0)
            wire->stream.ended = true;
        if (got >= 0)
            stream_report(&wire->stream, STREAM_READABLE);
    } while (got > 0 && wire->tls && SSL_has_pending(wire->tls));
    watch_input(wire);
}

static ssize_t send_some(Wire *wire) {
    struct evbuffer *output = wire->stream.output;
    if (!wire->tls)
        return plain_outcome(wire, evbuffer_write(output, wire->out_fd));
    size_t length = MIN(evbuffer_get_length(output), TLS_RECORD_BYTES);
    const void *record = evbuffer_pullup(output, (ssize_t)length);
    ssize_t put = tls_outcome(wire, SSL_write(wire->tls, record, (int)length));
    if (put > 0)
        evbuffer_drain(output, (size_t)put);
    return put;
}

static void send_output(Wire *wire) {
    Stream *stream = &wire->stream;
    bool progressed = false;
    while (evbuffer_get_length(stream->output)) {
        ssize_t put = send_some(wire);
        if (put == IO_AGAIN)
            event_add(wire->can_write, NULL);
        if (put == 0)
            stream_fail(stream, "the connection closed");
        if (put <= 0)
            return;
        progressed = true;
    }
    if (stream->finishing && !stream->finished) {
        if (wire->tls) {
            SSL_shutdown(wire->tls);
            ERR_clear_error();
        }
        shutdown(wire->out_fd, SHUT_WR);
        progressed = stream->finished = true;
    }
    if (progressed && stream->handler && stream->handler->drained)
        stream_report(stream, STREAM_DRAINED);
}

/* OpenSSL writes one record at a time. Corked, the kernel makes full segments of them. */
static void send_corked(Wire *wire) {
    bool is_bulk = wire->tls && evbuffer_get_length(wire->stream.output) > TLS_RECORD_BYTES;
    if (is_bulk)
        setsockopt(wire->out_fd, IPPROTO_TCP, TCP_CORK, &(int){1}, sizeof(int));
    send_output(wire);
    if (is_bulk)
        setsockopt(wire->out_fd, IPPROTO_TCP, TCP_CORK, &(int){0}, sizeof(int));
}

static void update(Stream *stream) {
    Wire *wire = (Wire *)stream;
    if (!event_pending(wire->can_write, EV_WRITE, NULL))
        send_corked(wire);
    watch_input(wire);
}

static void on_writable(G_GNUC_UNUSED evutil_socket_t fd, G_GNUC_UNUSED short what, void *data) {
    stream_flush(data);
}

static void destroy(Stream *stream) {
    Wire *wire = (Wire *)stream;
    event_free(wire->can_read);
    event_free(wire->can_write);
    SSL_free(wire->tls);
    if (wire->out_fd != wire->in_fd)
        close(wire->out_fd);
    close(wire->in_fd);
}

static Stream *wire_start(Wire model) {
    static const StreamOps ops = {update, destroy};
    Wire *wire = g_memdup2(&model, sizeof model);
    stream_init(&wire->stream, &ops);
    wire->can_read = event_new(loop_base(), wire->in_fd, EV_READ | EV_PERSIST, on_readable, wire);
    wire->can_write = event_new(loop_base(), wire->out_fd, EV_WRITE, on_writable, wire);
    watch_input(wire);
    return &wire->stream;
}

Stream *wire_new(int fd, SSL *tls) {
    return wire_start((Wire){.in_fd = fd, .out_fd = fd, .tls = tls});
}

static bool is_pipe_or_socket(int fd) {
    struct stat status;
    return fstat(fd, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

Stream *wire_new_stdio(void) {
    int out = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    /* A terminal stays blocking, since the shell shares that flag. */
    if (is_pipe_or_socket(out))
        g_unix_set_fd_nonblocking(out, TRUE, NULL);
    bool watchable = is_pipe_or_socket(STDIN_FILENO) || isatty(STDIN_FILENO);
    return wire_start((Wire){.in_fd = STDIN_FILENO, .out_fd = out, .always_readable = !watchable});
}
