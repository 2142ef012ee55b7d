// Touching down, crashing and lifting off. These rules only set the motion: the resolver then changes the frame.
#pragma once

#include "sim/state/state.h"

/// Tests the stretch that a hull has just flown, from `before`, against the ground. If it touched, it ends the tick
/// landed or destroyed.
bool ep_meet_ground(ep_state *state, ep_entity *entity, ep_instant from, ep_vec3 before);

/// Stands a hull on the ground beneath `pose`, which is in the fixed frame of `body`.
void ep_set_down(ep_state *state, ep_entity *entity, ep_body *body, ep_pose pose);

/// Whether a landed hull could lift off before its controls next change.
bool ep_may_lift_off(const ep_state *state, const ep_entity *entity);

/// Lets a landed hull go, if it can lift off.
void ep_lift_off(ep_state *state, ep_entity *entity);
