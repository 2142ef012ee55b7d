// Zones: which of them each entity's centre is in, at the end of each tick.
//
// An entity can be in those of the hull that it is aboard, of hulls that stand in the same frame, and, if neither is in
// an interior, of any hull that it meets. So what is aboard another ship is in none of them, and is not given away.
#pragma once

#include "sim/state/state.h"

/// Notes that an entity in open space is within range of another's zones in this tick.
void ep_meet_zones(ep_state *state, ep_entity *visitor, const ep_entity *owner);

/// Raises the events of those that were met, and of all that are awake.
void ep_update_zones(ep_state *state);

/// Whether an entity could enter or leave a zone in the next tick, without meeting anything.
bool ep_may_cross_zone(const ep_state *state, const ep_entity *entity);

/// Has all that are beside or aboard a hull looked at, since its zones have come, gone or jumped.
void ep_disturb_zones(ep_state *state, const ep_entity *owner);

/// Ends every visit by or to an entity that is leaving the world.
void ep_end_visits(ep_state *state, ep_entity *entity);
