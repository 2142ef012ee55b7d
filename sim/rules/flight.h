// Flight: integrating a hull under gravity, thrust and drag, in a frame that does not rotate.
#pragma once

#include "sim/state/state.h"

/// Flies an entity from its epoch to the end of the present tick, through any burns, or until it meets the ground.
/// `start` is its pose at its course's epoch.
void ep_fly(ep_state *state, ep_entity *entity, const ep_pose *start);
