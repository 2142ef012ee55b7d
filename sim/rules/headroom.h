// Knowing that a flying entity is clear of the ground, without sampling the terrain on every tick.
#pragma once

#include "sim/state/state.h"

/// Whether the stretch that it has just flown is sure not to have touched. `end` is its pose in the body's fixed frame,
/// and no part of the stretch is farther from there than `travel`. False means only that it may have.
bool ep_has_headroom(const ep_state *state, ep_entity *entity, const ep_body *body, ep_pose end, double travel);
