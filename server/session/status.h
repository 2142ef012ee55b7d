// How the server is doing, for probes and for an operator.
#pragma once

#include <stddef.h>

typedef struct ep_status {
    const char *liveness_error;  ///< Why the server should be replaced, or NULL.
    const char *readiness_error; ///< Why it should be sent no new players, or NULL.
    size_t players;
    double idle; ///< Seconds since it last had one.
} ep_status;

struct ep_context;

ep_status ep_status_of(const struct ep_context *context, double now);
