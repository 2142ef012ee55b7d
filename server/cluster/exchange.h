// The exchange: the one request that a node makes of the directory, again and again, and one at a time.
//
// It renews the lease, posts letters, acknowledges and fetches those of others, and reads the clock and the regions.
// Any exchange may be lost or repeated. server/io/directory.sql is the other end, and describes the JSON.
#pragma once

#include "server/session/membership.h"

/// Begins one if it is time, and returns when to ask again.
double ep_keep_exchanging(ep_context *context);
void ep_finish_exchange(ep_context *context, const ep_io_event *exchanged);
