// Contact worlds: one for each surface frame or interior in which something is moving.
#pragma once

#include "sim/state/state.h"

/// Steps each through the tick that is just ending.
void ep_step_contact_worlds(ep_state *state);

/// Sets a resting prop or character moving.
void ep_wake(ep_state *state, ep_entity *entity);

/// Stops a loose prop or character where it is, with a motion that contact cannot change.
void ep_hold_still(ep_state *state, ep_entity *entity, ep_motion motion);

/// Wakes whatever could be touching a ball in a frame.
void ep_wake_near(ep_state *state, ep_frame *frame, ep_vec3 position, double radius);

/// Wakes whatever could be resting on an entity.
void ep_wake_around(ep_state *state, const ep_entity *entity);

/// A character's orientation once it has turned toward upright for so long.
ep_quat ep_righted(ep_quat orientation, ep_vec3 up, double seconds);
