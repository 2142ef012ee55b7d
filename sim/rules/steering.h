// Turning a hull: by the pilot's torque, by flight assist, or toward a hold or a burn. The course is left alone.
#pragma once

#include "sim/state/state.h"

/// Whether the hull's attitude has to be stepped tick by tick.
bool ep_is_steering(const ep_entity *entity);

/// Turns a steering hull through the tick that is just ending.
void ep_steer(ep_state *state, ep_entity *entity);

/// Whether the entity's own sensor has the target. A ship that steered by what it had lost would give that away.
bool ep_is_tracked(const ep_state *state, const ep_entity *entity, const ep_entity *target, ep_instant at);
