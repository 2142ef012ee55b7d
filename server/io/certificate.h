// The server's certificate and key for TLS, which can be replaced while it runs.
#pragma once

#include "epicycle/types.h"

#include <openssl/ssl.h>

/// A context that only holds them, or NULL. Free it with `SSL_CTX_free`.
SSL_CTX *ep_load_certificate(const char *certificate, const char *key, ep_error *error);

/// Has each handshake of `site` present whatever `*current` then holds.
void ep_present_certificate(SSL_CTX *site, SSL_CTX **current);
