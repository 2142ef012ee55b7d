// Where the members of busy frames are, listed once for all the views that ask before anything moves.
#pragma once

#include "sim/state/nearest.h"
#include "sim/state/state.h"

/// Offers, by their distance from `eye`, the frame's members that do not coast, but for one.
void ep_position_cache_offer(ep_state *state, ep_frame *frame, ep_vec3 eye, ep_id except, ep_nearest *nearest);

/// Between ticks, a number above 0 that stays the same until an entity comes, goes or moves, or the world is patched.
uint64_t ep_arrangement_of(ep_state *state);
