// How far a character is from a hull that it is adrift beside, so that neither need be looked at on every tick.
#pragma once

#include "sim/state/state.h"

/// Metres that any point of a coasting character can move against a coasting hull without touching it or entering it,
/// so long as no command is given. It is 0 if either could turn or change its shape by itself, or has zones.
double ep_gap_to_hull(ep_state *state, const ep_entity *character, const ep_entity *hull);
