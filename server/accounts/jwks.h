// An identity provider's public keys, from a JSON Web Key Set (RFC 7517), and checking signatures against them.
#pragma once

#include "proto/json/value.h"

#define EP_MAX_JWKS_BYTES (1 << 20)
#define EP_MAX_JWKS_KEYS 64

typedef struct ep_jwks ep_jwks;

/// Keys that are not for RS256, ES256 or EdDSA signatures are passed over, but there must be one that is.
ep_jwks *ep_jwks_read(const uint8_t *bytes, size_t size, ep_error *error);
/// It may be NULL.
void ep_jwks_free(ep_jwks *keys);

bool ep_is_public_key_algorithm(const char *algorithm);

/// Checks a JWS signature by the key with this `kid` or, if that is NULL, by any key for the algorithm.
bool ep_jwks_verify(const ep_jwks *keys, const char *algorithm, const char *kid, ep_span message,
                    const ep_bytes *signature, ep_error *error);
