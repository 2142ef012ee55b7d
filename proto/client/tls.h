// The client's end of TLS. It only turns bytes into other bytes, and has no socket.
#pragma once

#include "sim/base/bytes.h"

typedef struct ep_tls ep_tls;

/// `trusted` is a PEM file of certificates, or NULL for the system's. NULL on failure.
ep_tls *ep_tls_create(const char *host, const char *trusted, ep_error *error);
/// `tls` may be NULL.
void ep_tls_destroy(ep_tls *tls);
/// Takes what it can of `plain`, and appends all that is to be sent to `sealed`.
void ep_tls_seal(ep_tls *tls, ep_bytes *plain, ep_bytes *sealed);
/// Takes bytes that arrived, and appends what they say to `plain`. False if the connection cannot go on.
bool ep_tls_open(ep_tls *tls, const uint8_t *sealed, size_t size, ep_bytes *plain, ep_error *error);
