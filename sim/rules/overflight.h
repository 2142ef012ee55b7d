// What coasts over the ground: when it could reach a landmark, or bring its own zones down to what stands there.
//
// A landmark is a structure, or a landed hull with zones, that reaches up to where something can coast.
#pragma once

#include "sim/state/state.h"

/// Metres from a surface frame's origin beyond which it has no members to speak of.
#define EP_SURFACE_SPAN 4400.0

bool ep_is_landmark(const ep_entity *entity);

/// A quick test. If it is false, the entity's coast never comes near anything on the ground.
bool ep_may_overfly(const ep_state *state, const ep_entity *entity);

/// Seconds in which a coasting entity is sure to be clear of every landmark, and its own zones of every surface frame.
double ep_time_to_overflight(const ep_state *state, const ep_entity *entity);

/// Has whatever coasts overhead think again about that, since an entity has come to the ground, jumped or grown.
void ep_disturb_overflights(ep_state *state, ep_entity *entity);
