// Reaching a running server.
#pragma once

#include "epicycle/client.h"
#include "proto/wire/endpoint.h"
#include "server/cli/options.h"

extern const ep_option ep_connection_options[];

/// Seconds that a token made on the spot lasts. Enough for a server whose clock is somewhat ahead.
enum {
    EP_BRIEF_TOKEN = 600
};

/// Its options point into it.
typedef struct ep_destination {
    ep_client_options options;
    char address[sizeof(ep_endpoint) + sizeof "[]:"];
} ep_destination;

/// Fills in all but the token. It falls back on the variables of `serve`, so that it just works beside one. An error is
/// wrong usage.
bool ep_find_destination(const ep_arguments *arguments, ep_destination *destination, ep_error *error);
