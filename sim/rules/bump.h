// Soft contact in open space: a prop or a character that lies, slides or walks on the outside of a hull.
#pragma once

#include "sim/state/state.h"

/// Keeps it out of the hull's colliders. The hull is not moved.
void ep_bump(ep_state *state, ep_entity *thing, const ep_entity *hull);
