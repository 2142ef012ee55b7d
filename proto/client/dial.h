// The steps of connecting that can block: finding the host, reaching it, and reading certificates.
#pragma once

#include "proto/client/platform.h"
#include "proto/client/tls.h"

typedef struct ep_dial_target {
    ep_endpoint server;
    int timeout_ms;
    bool tls;
    char *tls_trust; ///< NULL for the system's authorities.
} ep_dial_target;

typedef struct ep_dial_result {
    ep_sockets sockets; ///< None is open if it failed.
    ep_tls *tls;
    ep_error error;
} ep_dial_result;

/// Takes the steps on the caller's thread.
ep_dial_result ep_dial_now(const ep_dial_target *target);

typedef struct ep_dial ep_dial;

/// Takes them on a thread of their own. It copies `target`.
ep_dial *ep_dial_start(const ep_dial_target *target);
/// False while it is under way. Otherwise it gives the result, and frees `dial`.
bool ep_dial_finish(ep_dial *dial, ep_dial_result *result);
/// Frees `dial`, which may be NULL, without waiting for the network.
void ep_dial_abandon(ep_dial *dial);
