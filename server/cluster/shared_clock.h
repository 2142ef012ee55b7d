// The cluster's one clock, which the directory holds as a tick and a rate. No node's own time of day counts.
#pragma once

#include "server/session/membership.h"

/// Notes an order for the clock that was given on this node. Returns when the world needs a turn to catch up.
double ep_watch_shared_clock(ep_context *context);
/// Adds any such order to a request.
void ep_write_clock_order(ep_context *context, cJSON *request);
/// Follows the `clock` of the answer that has just come. NULL is an exchange that failed.
void ep_follow_shared_clock(ep_context *context, const cJSON *clock);
