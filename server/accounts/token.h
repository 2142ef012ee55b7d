// Tokens: JSON Web Tokens signed with the server's own secret by HS256, or with an identity provider's keys.
#pragma once

#include "server/accounts/jwks.h"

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

typedef struct ep_provider {
    ep_jwks *keys;          ///< NULL if there is no provider.
    const char *issuer;     ///< NULL if any will do.
    const char *role_claim; ///< Its name, or a path with dots. It may hold a list.
    bool has_default_role;  ///< For a token that names none.
    ep_role default_role;
} ep_provider;

typedef struct ep_signer {
    const char *secret;
    const char *audience; ///< NULL if tokens need none. A provider signs for many services, so then they do.
    ep_provider provider;
} ep_signer;

/// A token for the caller to free.
char *ep_token_make(ep_signer signer, const ep_claims *claims);

bool ep_token_check(ep_signer signer, const char *token, double unix_time, ep_claims *claims, ep_error *error);
