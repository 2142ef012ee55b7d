// Zones: which of them each entity's centre is in, at the end of each tick.
//
// An entity can be in those of the hull that it is aboard, of hulls that stand in the same interior, and, if both are
// in the open, of any hull. So what is aboard another ship is in none of them, and is not given away.
#pragma once

#include "sim/state/state.h"

/// Notes that an entity, and all that stands on it, is within range of the zones of a hull in open space in this tick.
void ep_meet_zones(ep_state *state, ep_entity *visitor, const ep_entity *owner);

/// Raises the events of those that were met, and of all that are awake.
void ep_update_zones(ep_state *state);

/// Whether an entity could enter or leave a zone in the next tick, without meeting anything.
bool ep_may_cross_zone(ep_state *state, const ep_entity *entity);

/// Call it when an entity has come, gone or jumped. All that its zones could reach is looked at, and so is whatever
/// could pass over it.
void ep_disturb_zones(ep_state *state, ep_entity *entity);

/// Ends every visit by or to an entity that is leaving the world.
void ep_end_visits(ep_state *state, ep_entity *entity);
