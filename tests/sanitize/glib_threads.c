/* Linked into programs under ThreadSanitizer. GLib is not instrumented, and locks with bare
 * futexes, so these stand in front of its functions and say what each one orders. */
#include <dlfcn.h>
#include <glib.h>
#include <sanitizer/tsan_interface.h>

/* Each thread looks it up once, so that this orders nothing. */
#define REAL(name)                                                                                 \
    ({                                                                                             \
        static _Thread_local __typeof__(&(name)) real;                                             \
        real ? real : (real = dlsym(RTLD_NEXT, #name));                                            \
    })

const char *__tsan_default_options(void);
const char *__tsan_default_options(void) {
    return "ignore_noninstrumented_modules=1:die_after_fork=0:atexit_sleep_ms=0";
}

/* GLib's own allocator would hand memory from thread to thread unseen. A container does not inherit
 * the variable that turns it off. */
char *getenv(const char *name) {
    return strcmp(name, "G_SLICE") == 0 ? "always-malloc" : secure_getenv(name);
}

void g_mutex_lock(GMutex *mutex) {
    REAL(g_mutex_lock)(mutex);
    __tsan_acquire(mutex);
}

gboolean g_mutex_trylock(GMutex *mutex) {
    gboolean locked = REAL(g_mutex_trylock)(mutex);
    if (locked)
        __tsan_acquire(mutex);
    return locked;
}

void g_mutex_unlock(GMutex *mutex) {
    __tsan_release(mutex);
    REAL(g_mutex_unlock)(mutex);
}

void g_cond_wait(GCond *cond, GMutex *mutex) {
    __tsan_release(mutex);
    REAL(g_cond_wait)(cond, mutex);
    __tsan_acquire(mutex);
}

gboolean(g_once_init_enter)(volatile void *location) {
    gboolean is_first = REAL(g_once_init_enter)(location);
    __tsan_acquire((void *)location);
    return is_first;
}

void(g_once_init_leave)(volatile void *location, gsize result) {
    __tsan_release((void *)location);
    REAL(g_once_init_leave)(location, result);
}

void g_async_queue_push(GAsyncQueue *queue, gpointer item) {
    __tsan_release(queue);
    REAL(g_async_queue_push)(queue, item);
}

gpointer g_async_queue_pop(GAsyncQueue *queue) {
    gpointer item = REAL(g_async_queue_pop)(queue);
    __tsan_acquire(queue);
    return item;
}

gpointer g_async_queue_try_pop(GAsyncQueue *queue) {
    gpointer item = REAL(g_async_queue_try_pop)(queue);
    __tsan_acquire(queue);
    return item;
}

typedef struct {
    GFunc func;
    gpointer data;
} Work;

static void work_on(gpointer item, gpointer data) {
    Work *work = data;
    __tsan_acquire(item);
    work->func(item, work->data);
    __tsan_release(work);
}

GThreadPool *g_thread_pool_new(GFunc func, gpointer data, gint most, gboolean exclusive,
                               GError **error) {
    Work *work = g_new(Work, 1);
    *work = (Work){func, data};
    return REAL(g_thread_pool_new)(work_on, work, most, exclusive, error);
}

gboolean g_thread_pool_push(GThreadPool *pool, gpointer item, GError **error) {
    __tsan_release(item);
    return REAL(g_thread_pool_push)(pool, item, error);
}

void g_thread_pool_free(GThreadPool *pool, gboolean immediate, gboolean wait) {
    Work *work = pool->user_data;
    REAL(g_thread_pool_free)(pool, immediate, wait);
    __tsan_acquire(work);
}

static _Thread_local GDestroyNotify clear_box;

static void clear_last(gpointer box) {
    __tsan_acquire(box);
    if (clear_box)
        clear_box(box);
}

void g_atomic_rc_box_release_full(gpointer box, GDestroyNotify clear) {
    clear_box = clear;
    __tsan_release(box);
    REAL(g_atomic_rc_box_release_full)(box, clear_last);
}
