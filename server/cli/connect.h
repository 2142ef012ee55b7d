// Reaching a running server.
#pragma once

#include "epicycle/client.h"
#include "server/cli/options.h"

extern const ep_option ep_connection_options[];

/// Seconds that a token made on the spot lasts. Enough for a server whose clock is somewhat ahead.
enum {
    EP_BRIEF_TOKEN = 600
};

/// Fills in all but the token, with `address` as room for the server's. It falls back on the variables of `serve`, so
/// that it just works beside one. An error is wrong usage.
bool ep_connection_for(const ep_arguments *arguments, char address[300], ep_client_options *options, ep_error *error);
