// The one resolver of which frame an entity is in. Changing the frame that describes an entity never moves it.
#pragma once

#include "sim/state/state.h"

/// The inertial frame of the innermost sphere, system or sector around a point of `frame`, at the present tick.
ep_frame *ep_sphere_around(const ep_state *state, ep_frame *frame, ep_vec3 position);

/// Moves the entity to the frame where it belongs at the present tick, and returns the one that it left, or NULL.
ep_frame *ep_move_home(ep_state *state, ep_entity *entity);

/// The same, with all that follows from a change: the events, and the maneuvers that waited for it.
void ep_resolve(ep_state *state, ep_entity *entity);
