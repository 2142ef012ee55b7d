// Flying the shots through the tick that is just ending, once everything else has moved and found its frame.
#pragma once

#include "sim/state/state.h"

/// All are swept against the same poses, and only then do their hits take effect, in the order of the shots' ids.
void ep_fly_shots(ep_state *state);
