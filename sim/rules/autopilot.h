// The autopilot, as a rule of the tick. It sets the controls and queues the finite burns that a pilot could.
//
// Between burns it is not looked at. sim/guidance/ has the mathematics, and the files beside this one its stages.
#pragma once

#include "sim/rules/disengage.h"

/// Gives a ship this autopilot, in place of any that it has. If it is already sure to fail, nothing changes.
bool ep_engage(ep_state *state, ep_entity *ship, const ep_autopilot *order, ep_error *error);

/// Acts for the present tick, if the ship's autopilot has anything to do.
void ep_guide(ep_state *state, ep_entity *ship);
