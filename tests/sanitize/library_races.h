/* Put in front of each file under ThreadSanitizer, to leave out harmless races in code that comes
 * from libraries' headers. A suppression would stall the program, to read its symbols, for long
 * enough to lose a motion's lease. */
#pragma once

#define UNWATCHED __attribute__((no_sanitize_thread))

/* jansson looks at a count before it changes that atomically. */
struct json_t;
UNWATCHED static inline struct json_t *json_incref(struct json_t *json);
UNWATCHED static inline void json_decref(struct json_t *json);
#include <jansson.h>

/* Threads that race in G_DEFINE_QUARK store the same number. */
UNWATCHED unsigned reins_error_quark(void);
UNWATCHED unsigned rpc_error_quark(void);
