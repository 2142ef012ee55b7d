// The order of the rules within a tick, and when each entity next needs them.
//
// A look that finds nothing writes nothing. So looking at an entity only when the schedule says gives the same bits
// as looking at it on every tick.
#pragma once

#include "sim/state/state.h"

/// Moves the state to `tick`, which is no later than the schedule's next, and looks at whatever is then due.
void ep_tick(ep_state *state, int64_t tick);

/// Acts at once on whatever a command has just changed in an entity, and schedules it afresh.
void ep_settle(ep_state *state, ep_entity *entity);

/// Gives an entity its next look.
void ep_plan_look(ep_state *state, ep_entity *entity);
