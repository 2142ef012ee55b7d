// Finding what met in open space, or over the ground, in the tick that is just ending.
#pragma once

#include "sim/state/state.h"

/// Looks around each active entity that is awake, and acts on each pair once, in order of their ids.
void ep_find_encounters(ep_state *state);
