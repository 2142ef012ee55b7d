// Coasting: a ship follows its course whenever it is unpowered and above the air and the highest ground.
#pragma once

#include "sim/state/state.h"

/// Carries a coasting entity through the burns of the tick that is just ending. If it sinks to its floor in that
/// tick it is left flying, from the last instant at which it was above.
void ep_coast(ep_state *state, ep_entity *entity);

/// Changes between coasting and flying at the present tick, if the entity's controls and height call for it.
void ep_choose_motion(ep_state *state, ep_entity *entity);
