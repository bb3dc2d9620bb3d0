#include "base/context.h"

#include <math.h>
#include <string.h>
#include <sys/eventfd.h>

#include "base/util.h"

/* A thread that sleeps in wait_for(). Cancellations and bells wake it through its eventfd. */
typedef struct {
    const Context *ctx;
    const Bell *bell;
    int wake_fd;
} Waiter;

static GMutex waiters_lock;
static GQueue waiters;

static void wake_fd_free(void *box) {
    fd_clear(box);
    g_free(box);
}

static int thread_wake_fd(void) {
    static GPrivate key = G_PRIVATE_INIT(wake_fd_free);
    int *box = g_private_get(&key);
    if (!box) {
        box = g_new(int, 1);
        *box = -1;
        g_private_set(&key, box);
    }
    if (*box < 0)
        *box = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return *box;
}

static double deadline_of(const Context *ctx) {
    if (!ctx)
        return INFINITY;
    double first = deadline_of(ctx->parent), second = deadline_of(ctx->other_parent);
    double inherited = MIN(first, second);
    return ctx->deadline > 0 ? MIN(ctx->deadline, inherited) : inherited;
}

static bool is_cancelled(const Context *ctx) {
    return ctx && (ctx->cancelled || is_cancelled(ctx->parent) || is_cancelled(ctx->other_parent));
}

Context context_within(const Context *parent, double seconds) {
    return (Context){.parent = parent, .deadline = now_seconds() + seconds};
}

void context_cancel(Context *ctx) {
    HOLD(&waiters_lock);
    ctx->cancelled = true;
    for (GList *link = waiters.head; link; link = link->next) {
        const Waiter *waiter = link->data;
        if (is_cancelled(waiter->ctx))
            eventfd_write(waiter->wake_fd, 1);
    }
}

bool context_check(const Context *ctx, GError **error) {
    if (is_cancelled(ctx))
        return fail_with(error, ERR_CANCELLED, "cancelled");
    if (now_seconds() >= deadline_of(ctx))
        return fail_with(error, ERR_TIMEOUT, "timed out");
    return true;
}

/* One sleep on `fds`, whose first entry is the wake descriptor. True if another one is ready. */
static bool sleep_once(struct pollfd *fds, size_t count, double until) {
    double left = CLAMP(until - now_seconds(), 0, 3600);
    struct timespec timeout = {(time_t)left, (long)((left - floor(left)) * 1e9)};
    int ready = ppoll(fds, count, &timeout, NULL);
    if (ready > 0 && fds[0].revents) {
        eventfd_t ignored;
        eventfd_read(fds[0].fd, &ignored);
        ready--;
    }
    return ready > 0;
}

/* Waits for a descriptor, a ring of `bell` or the time `until`, whichever comes first. */
static bool wait_for(const Context *ctx, struct pollfd *fds, size_t count, const Bell *bell,
                     unsigned seen, double until, GError **error) {
    g_assert(count <= CONTEXT_MAX_FDS);
    Waiter self = {ctx, bell, thread_wake_fd()};
    if (self.wake_fd < 0)
        return fail_errno(error, "cannot wait");
    struct pollfd all[CONTEXT_MAX_FDS + 1] = {{.fd = self.wake_fd, .events = POLLIN}};
    for (size_t i = 0; i < count; i++)
        all[i + 1] = fds[i];

    GList link = {.data = &self};
    g_mutex_lock(&waiters_lock);
    g_queue_push_tail_link(&waiters, &link);
    g_mutex_unlock(&waiters_lock);

    bool alive = true;
    while (!(bell && bell->count != seen) && (alive = context_check(ctx, error)) &&
           now_seconds() < until)
        if (sleep_once(all, count + 1, MIN(until, deadline_of(ctx))))
            break;

    g_mutex_lock(&waiters_lock);
    g_queue_unlink(&waiters, &link);
    g_mutex_unlock(&waiters_lock);
    for (size_t i = 0; i < count; i++)
        fds[i].revents = all[i + 1].revents;
    return alive;
}

bool context_sleep(const Context *ctx, double seconds, GError **error) {
    return wait_for(ctx, NULL, 0, NULL, 0, now_seconds() + seconds, error);
}

bool context_poll(const Context *ctx, struct pollfd *fds, size_t count, GError **error) {
    return wait_for(ctx, fds, count, NULL, 0, INFINITY, error);
}

unsigned bell_count(const Bell *bell) {
    return bell->count;
}

void bell_ring(Bell *bell) {
    HOLD(&waiters_lock);
    bell->count++;
    for (GList *link = waiters.head; link; link = link->next) {
        const Waiter *waiter = link->data;
        if (waiter->bell == bell)
            eventfd_write(waiter->wake_fd, 1);
    }
}

bool bell_wait(const Bell *bell, unsigned seen, const Context *ctx, GError **error) {
    return wait_for(ctx, NULL, 0, bell, seen, INFINITY, error);
}
