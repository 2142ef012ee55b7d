// Hard contact in flight: a hull against a hull, a prop or a character. Each is one impulse, which obeys both masses.
#pragma once

#include "sim/state/state.h"

/// Tests the box around the smaller hull against the colliders of the larger. If they touch, it either sets down on a
/// deck, or they exchange one impulse. Two that began the tick overlapping pass through each other.
void ep_collide_hulls(ep_state *state, ep_entity *smaller, ep_entity *larger);

/// The same for a prop or a character, if it hits hard, or is bolted or heavy enough to move the hull. Returns whether.
bool ep_collide_thing(ep_state *state, ep_entity *thing, ep_entity *hull);

/// Gives an entity in open space the pose that a contact has left it in.
void ep_deflect(ep_state *state, ep_entity *entity, ep_pose pose);
