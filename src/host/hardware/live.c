/* Live pictures and sound: to a browser, to aplay, or to stdout. */
#include "tools/live.h"

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "base/util.h"
#include "host/devices/revisit.h"
#include "host/hardware/tools.h"
#include "host/session/visit.h"
#include "mcp/result.h"
#include "net/socket.h"
#include "net/wire.h"
#include "tools/audio.h"
#include "tools/camera.h"

#define PIECE_BYTES (64 * KIB)
#define REQUEST_SECONDS 2
#define OPEN_SECONDS 30

#define ANSWER(status, type)                                                                       \
    "HTTP/1.1 " status "\r\nContent-Type: " type "\r\nCache-Control: no-store\r\n"                 \
    "X-Content-Type-Options: nosniff\r\nConnection: close\r\n\r\n"

/* Takes `arguments`. */
static int open_live(Link *link, const Context *ctx, const Tool *tool, json_t *arguments,
                     GError **error) {
    g_autoptr(json_t) offer = link_call(link, ctx, tool->name, arguments, NULL, error);
    g_autofree char *path = g_strconcat(LIVE_ROUTE, json_get_string(offer, "token"), NULL);
    return offer ? link_open_socket(link, path, error) : -1;
}

/* A stream does not say why it ends. A sound card's clock may be a little fast. */
static json_t *conclude(double began, int64_t seconds, GError **error) {
    if (now_seconds() - began < 0.99 * (double)seconds - 0.5)
        return fail_null(error, ERR_DEVICE_UNREACHABLE,
                         "the stream broke off: its source stopped, or the connection was lost");
    return json_pack("{s[]}", "content");
}

static bool check_stdout(const Call *call, GError **error) {
    return (call->session->at_console && !isatty(STDOUT_FILENO)) ||
           fail_with(error, ERR_INVALID_ARGUMENT,
                     "stdout is for the CLI, with its output sent to a file or a pipe");
}

static json_t *copy_to_stdout(Call *call, Link *link, const Tool *tool, int64_t seconds,
                              GError **error) {
    double began = now_seconds();
    AUTO_CLOSE int fd = check_stdout(call, error)
                            ? open_live(link, &call->ctx, tool, arguments_to_pass(call), error)
                            : -1;
    g_autofree char *piece = g_malloc(PIECE_BYTES);
    for (gssize got; fd >= 0 && (got = fd_read(&call->ctx, fd, piece, PIECE_BYTES, error)) >= 0;) {
        if (got == 0)
            return conclude(began, seconds, error);
        if (!fd_write_all(&call->ctx, STDOUT_FILENO, piece, (size_t)got, error)) {
            if (errno != EPIPE)
                return NULL;
            g_clear_error(error);
            return conclude(began, 0, error); /* the viewer was closed */
        }
    }
    return NULL;
}

static void keep_complaint(G_GNUC_UNUSED int stream, const char *bytes, size_t length, void *text) {
    if (((GString *)text)->len < KIB)
        g_string_append_len(text, bytes, (gssize)length);
}

json_t *audio_listen(Call *call, const void *input, GError **error) {
    const AudioArgs *args = input;
    if (!call->session->at_console)
        return fail_null(error, ERR_INVALID_ARGUMENT, "this is for the CLI; use audio_record");
    Link *link = link_for_call(call, args->device, error);
    if (link && args->stdout)
        return copy_to_stdout(call, link, &tool_audio_open_live, args->duration_seconds, error);
    double began = now_seconds();
    AUTO_CLOSE int fd =
        link ? open_live(link, &call->ctx, &tool_audio_open_live, arguments_to_pass(call), error)
             : -1;
    if (fd < 0)
        return NULL;
    fcntl(fd, F_SETFL, 0);
    g_autoptr(GString) complaint = g_string_new(NULL);
    const Command player = {ARGV("aplay", "--quiet"), .stdin_fd = fd, .on_output = keep_complaint,
                            .data = complaint};
    int status;
    if (!process_run(&call->ctx, &player, &status, error)) {
        if (error_code(*error) == ERR_UNSUPPORTED)
            g_prefix_error(error, "install alsa-utils on this computer, or use --stdout: ");
        return NULL;
    }
    return status ? fail_null(error, ERR_COMMAND_FAILED, "aplay failed: %s",
                              g_strchomp(complaint->str))
                  : conclude(began, args->duration_seconds, error);
}

/* A page on loopback that shows a camera. The secret in its path is what keeps others out. */
typedef struct {
    Link *link;
    json_t *arguments;
    char *secret;
    int listener;
    double end;
} Window;

static void window_free(Window *window) {
    fd_clear(&window->listener);
    json_decref(window->arguments);
    g_free(window->secret);
    g_free(window);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Window, window_free)

static bool asks_for_it(const Window *window, const Context *ctx, int fd) {
    Context patience = context_within(ctx, REQUEST_SECONDS);
    char head[16 * KIB] = "";
    gssize got = 1;
    for (size_t length = 0; got > 0 && !strstr(head, "\r\n\r\n"); length += got)
        got = fd_read(&patience, fd, head + length, sizeof head - 1 - length, NULL);
    g_autofree char *expected = g_strconcat("GET /", window->secret, " ", NULL);
    head[strlen(expected)] = '\0';
    return got > 0 && text_equal_secret(expected, head);
}

static int open_camera(const Window *window, const Context *ctx, GError **error) {
    Context patience = context_within(ctx, OPEN_SECONDS);
    if (!link_connect(window->link, &patience, false, error))
        return -1;
    json_t *arguments = json_copy(window->arguments);
    json_object_update_new(arguments, json_pack("{sb si}", "multipart", true, "duration_seconds",
                                                MAX((int)(window->end - now_seconds()), 1)));
    return open_live(window->link, &patience, &tool_camera_open_live, arguments, error);
}

static void join(void *data) {
    const int *fds = data;
    stream_splice(wire_new(fds[0], NULL), wire_new(fds[1], NULL));
}

/* Takes the socket. */
static void serve_browser(const Window *window, const Context *ctx, int fd) {
    AUTO_CLOSE int browser = fd;
    g_autoptr(GError) failure = NULL;
    int camera = asks_for_it(window, ctx, browser) ? open_camera(window, ctx, &failure) : -1;
    g_autofree char *answer =
        camera >= 0
            ? g_strdup(ANSWER("200 OK", "multipart/x-mixed-replace; boundary=" LIVE_BOUNDARY))
        : failure ? g_strconcat(ANSWER("503 Service Unavailable", "text/plain; charset=utf-8"),
                                failure->message, NULL)
                  : g_strdup(ANSWER("404 Not Found", "text/plain"));
    fd_write_all(ctx, browser, answer, strlen(answer), NULL);
    if (camera >= 0)
        loop_invoke(join, (int[]){camera, g_steal_fd(&browser)});
}

static void serve_window(const Window *window, const Context *ctx) {
    Context showing = {.parent = ctx, .deadline = window->end};
    while (context_poll(&showing, &(struct pollfd){.fd = window->listener, .events = POLLIN}, 1,
                        NULL)) {
        int fd = accept4(window->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (fd >= 0)
            serve_browser(window, &showing, fd);
    }
}

static void serve_in_background(void *data) {
    g_autoptr(Window) window = data;
    serve_window(window, NULL);
}

json_t *camera_view(Call *call, const void *input, GError **error) {
    const CameraArgs *args = input;
    Link *link = link_for_call(call, args->device, error);
    if (!link)
        return NULL;
    if (args->stdout)
        return copy_to_stdout(call, link, &tool_camera_open_live, args->duration_seconds, error);
    g_autoptr(Window) window = g_new(Window, 1);
    *window =
        (Window){link, arguments_to_pass(call), text_random_hex(LIVE_TOKEN_BYTES),
                 listen_tcp("127.0.0.1", 0, error), now_seconds() + (double)args->duration_seconds};
    /* A camera that is missing or busy should be told here, and not in the browser. */
    int trial = window->listener < 0 ? -1 : open_camera(window, &call->ctx, error);
    if (trial < 0)
        return NULL;
    close(trial);
    g_autofree char *url = g_strdup_printf("http://127.0.0.1:%d/%s",
                                           socket_local_port(window->listener), window->secret);
    if (call->session->at_console) {
        log_line("watch it at %s until you press Ctrl-C", url);
        serve_window(window, &call->ctx);
        return conclude(0, 0, error);
    }
    loop_spawn(serve_in_background, g_steal_pointer(&window));
    g_autofree char *expires_at = text_time(time(NULL) + args->duration_seconds);
    return result_object(
        json_pack("{ss ss ss}", "url", url, "expires_at", expires_at, "device", link_device(link)));
}
