#include "net/http_server.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <string.h>
#include <sys/ioctl.h>

#include "base/loop.h"
#include "base/util.h"
#include "net/socket.h"

#define MAX_HEADER_BYTES (64 * KIB)
#define IDLE_CONNECTION_SECONDS 3600
#define LIBEVENT_READ_BYTES (4 * KIB)
#define MAX_READ_BYTES (256 * KIB)

/* libevent takes 4 KiB for each turn of the loop, so after such a read this takes what waits. */
static void read_on(struct evbuffer *input, const struct evbuffer_cb_info *change, void *events) {
    int fd = bufferevent_getfd(events), waiting = 0;
    struct evbuffer_iovec room;
    if (change->n_added != LIBEVENT_READ_BYTES || ioctl(fd, FIONREAD, &waiting) < 0 ||
        (size_t)waiting <= LIBEVENT_READ_BYTES)
        return;
    size_t wanted = MIN((size_t)waiting, MAX_READ_BYTES);
    if (evbuffer_reserve_space(input, (ev_ssize_t)wanted, &room, 1) != 1)
        return;
    ssize_t length = read(fd, room.iov_base, wanted);
    room.iov_len = (size_t)MAX(length, 0);
    evbuffer_commit_space(input, &room, 1);
}

static struct bufferevent *new_connection(struct event_base *base, G_GNUC_UNUSED void *unused) {
    struct bufferevent *events = bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE);
    evbuffer_add_cb(bufferevent_get_input(events), read_on, events);
    return events;
}

struct evhttp *http_server_new(int fd, size_t max_body,
                               void (*handle)(struct evhttp_request *, void *), void *data) {
    struct evhttp *http = evhttp_new(loop_base());
    if (!http || !evhttp_accept_socket_with_handle(http, fd))
        g_error("cannot serve HTTP: %s", g_strerror(errno));
    evhttp_set_allowed_methods(http, EVHTTP_REQ_POST | EVHTTP_REQ_GET | EVHTTP_REQ_DELETE);
    evhttp_set_max_body_size(http, (ev_ssize_t)max_body);
    evhttp_set_max_headers_size(http, MAX_HEADER_BYTES);
    evhttp_set_timeout(http, IDLE_CONNECTION_SECONDS);
    evhttp_set_default_content_type(http, NULL);
    evhttp_set_bevcb(http, new_connection, NULL);
    evhttp_set_gencb(http, handle, data);
    return http;
}

const char *http_header(struct evhttp_request *request, const char *name) {
    return evhttp_find_header(evhttp_request_get_input_headers(request), name);
}

void http_add_header(struct evhttp_request *request, const char *name, const char *value) {
    evhttp_add_header(evhttp_request_get_output_headers(request), name, value);
}

bool http_content_type_is(struct evhttp_request *request, const char *type) {
    const char *given = http_header(request, "Content-Type");
    return given && g_ascii_strncasecmp(given, type, strlen(type)) == 0;
}

int http_socket_of(struct evhttp_request *request) {
    return bufferevent_getfd(
        evhttp_connection_get_bufferevent(evhttp_request_get_connection(request)));
}

static bool names_loopback(const char *authority) {
    g_autofree char *host = NULL;
    int port;
    return authority && address_parse(authority, 0, &host, &port, NULL) &&
           (streq(host, "localhost") || streq(host, "127.0.0.1") || streq(host, "::1"));
}

bool http_is_from_loopback(struct evhttp_request *request, bool check_host) {
    const char *origin = http_header(request, "Origin");
    const char *authority = origin ? strstr(origin, "://") : NULL;
    return (!check_host || names_loopback(http_header(request, "Host"))) &&
           (!origin || (authority && names_loopback(authority + strlen("://"))));
}
