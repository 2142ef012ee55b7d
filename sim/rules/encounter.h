// Finding what met in open space, or over the ground, in the tick that is just ending.
#pragma once

#include "sim/state/state.h"

typedef struct ep_meeting {
    ep_entity *older, *younger;
} ep_meeting;

/// Looks around each entity that is awake, and lists as the state's `meetings` the pairs that could touch.
void ep_find_encounters(ep_state *state);

/// Acts on each of those pairs once, in order of their ids.
void ep_act_on_encounters(ep_state *state);
