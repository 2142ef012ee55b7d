// Flight: integrating a hull under gravity, thrust and drag, in a frame that does not rotate.
#pragma once

#include "sim/state/state.h"

/// Flies an entity from its epoch to the end of the present tick, through any burns, or until it meets the ground.
void ep_fly(ep_state *state, ep_entity *entity);
