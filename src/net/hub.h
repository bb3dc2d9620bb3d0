/* What a hub and its peers agree on. hub/link/door.h describes the protocol. */
#pragma once

#include "base/error.h"

#define HUB_PORT 7461
#define HUB_PROTOCOL 1
#define HUB_PING_SECONDS 15
#define HUB_SILENCE_SECONDS 35

/* The prefix, the id of the hub that holds the device, and a secret. */
#define TICKET_PREFIX "RELAY1 "
#define HUB_ID_LENGTH 16
#define TICKET_SECRET_LENGTH 32
#define TICKET_LENGTH (sizeof TICKET_PREFIX - 1 + HUB_ID_LENGTH + TICKET_SECRET_LENGTH)

/* Each includes those before it. */
typedef enum {
    ROLE_NONE,
    ROLE_VIEW,
    ROLE_OPERATE,
    ROLE_ADMIN,
} Role;

/* Ends with NULL. */
extern const char *const role_names[];
Role role_from_name(const char *name);

/* Fails with ERR_DENIED unless `held` is enough. `doing` is the subject of "... needs the role". */
bool role_check(Role held, Role needed, const char *doing, GError **error);

/* Reads HOST[:PORT][#KEY] and returns HOST:PORT. `ret_key` may be NULL, and may be given NULL. */
char *hub_address_parse(const char *text, char **ret_key, GError **error);

/* An enrollment token is a secret that also names the key of the hub that it is for. */
char *enrollment_token_new(const char *hub_key);
char *enrollment_token_hub_key(const char *token, GError **error);

/* RFC 7636's S256. */
char *pkce_challenge(const char *verifier);

/* Adds a field to a URL's query, or to a form, that has one already. */
void form_append(GString *form, const char *name, const char *value);
