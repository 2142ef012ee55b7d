// The one shared clock: who sets its rate, and when a warp ends by itself.
#pragma once

#include "server/session/session.h"

/// Sets the clock from the admin's order and the players' requests. Call it when either changes.
void ep_review_warp(ep_context *context);

/// Has the pacing go on from the present, or stand still while the world cannot be saved or a replay has run out.
void ep_repace(ep_context *context);
/// The tick that the world must not pass at its present rate.
int64_t ep_warp_limit(ep_context *context);

/// The next tick at which that has to be asked for, to be sure of not passing it. This predicts nothing.
int64_t ep_next_warp_check(const ep_context *context);

/// Goes back to 1 if the world has come to that `limit`, and stops the clock if it has come to the end of time.
void ep_end_warp_if_due(ep_context *context, int64_t limit);
