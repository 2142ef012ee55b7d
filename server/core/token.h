// Tokens: JSON Web Tokens signed with HS256.
#pragma once

#include "epicycle/types.h"

#define EP_MIN_SECRET_BYTES 32

typedef enum ep_role {
    EP_ROLE_SPECTATOR,
    EP_ROLE_PLAYER,
    EP_ROLE_ADMIN,
    EP_ROLE_COUNT,
} ep_role;

extern const char *const ep_role_names[EP_ROLE_COUNT];

/// False if no role has this name.
bool ep_role_named(const char *name, ep_role *role);

/// An account or a display name is 1 to EP_MAX_NAME_BYTES bytes of UTF-8, with no control character.
bool ep_is_plain_name(const char *text);

typedef struct ep_claims {
    ep_role role;
    char account[EP_MAX_NAME_BYTES + 1];
    char name[EP_MAX_NAME_BYTES + 1]; ///< May be empty.
    double expiry;                    ///< Unix time.
} ep_claims;

typedef struct ep_signer {
    const char *secret;
    const char *audience; ///< NULL if tokens need none.
} ep_signer;

/// A token for the caller to free.
char *ep_token_make(ep_signer signer, const ep_claims *claims);

bool ep_token_check(ep_signer signer, const char *token, double unix_time, ep_claims *claims, ep_error *error);
