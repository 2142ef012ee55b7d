// Lifts, doors, ramps and turrets on their way: they carry what is on them, and stop for what is in front.
#pragma once

#include "sim/state/state.h"

/// Once encounters are found, and before any contact: stops each part that this tick would press into something, and
/// wakes what is near the rest.
void ep_drive_parts(ep_state *state, ep_entity *hull);

/// After it: ends the journeys that this tick completes.
void ep_finish_parts(ep_state *state, ep_entity *hull);
