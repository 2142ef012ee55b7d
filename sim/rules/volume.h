// Which interior a point is in.
#pragma once

#include "sim/state/state.h"

/// Metres that something must be outside a volume to leave it, so that standing in a doorway does not flap.
#define EP_DOORSTEP 0.25

/// The deepest interior around a point of `frame`, among those of the hulls that stand or are docked in it, or NULL.
ep_frame *ep_volume_below(const ep_state *state, ep_frame *frame, ep_vec3 position);

/// The same among a hull's own and those of its guests, wherever the hull is.
ep_frame *ep_volume_of(const ep_state *state, const ep_entity *hull, ep_frame *frame, ep_vec3 position);
