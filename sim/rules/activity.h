// Which entities in open space look for others to meet, and how soon they could. The rest pass through each other.
#pragma once

#include "sim/state/coast_index.h"
#include "sim/state/state.h"

/// Whether its autopilot is flying it by another hull, or at one. It is then active.
bool ep_is_flown_near_target(const ep_entity *entity);

/// Whatever flies, targets an entity, has zones or a part in motion, or is a character is active. So is whatever
/// lingers.
bool ep_is_active(const ep_state *state, const ep_entity *entity);

/// In open space, props and characters pass through each other.
static inline bool ep_can_meet(const ep_entity *a, const ep_entity *b)
{
    return a != b && (ep_is_hull(a) || ep_is_hull(b));
}

/// Keeps an entity active for the next ten minutes.
void ep_linger(ep_state *state, ep_entity *entity);

/// The same, but only if it coasts, and in that time could meet something that is in its vicinity now.
void ep_linger_in_company(ep_state *state, ep_entity *entity);

/// Whether a maneuver is due in that time.
bool ep_has_burn_soon(const ep_state *state, const ep_entity *entity);

/// The last tick before an active, coasting entity could come within reach of another that coasts. A character and a
/// hull that are within reach already sleep until they could touch, or until `ep_wake_close_sleepers`.
int64_t ep_end_of_solitude(ep_state *state, ep_entity *entity);

/// Call it after any command, since that may have turned a hull or opened a door.
void ep_wake_close_sleepers(ep_state *state);

/// Whether a conic never comes within `reach` of the band between two distances from its centre.
bool ep_are_bands_apart(const ep_conic *conic, double lowest, double highest, double reach);

/// Whether a spawn at this place would join EP_MAX_CROWD others.
bool ep_is_crowded(const ep_state *state, ep_frame *frame, ep_vec3 position);

static inline int64_t ep_find_coasting(const ep_state *state, ep_search search, ep_entities *found)
{
    return ep_coast_index_search(&state->entities, state->universe, state->tick, search, found);
}
