// Where a hull's moving parts are. A pose is a pure function of the tick at which the part set off.
#pragma once

#include "sim/state/entity.h"

/// NULL for one that is at rest at its first stop.
ep_part_state *ep_part_state_of(const ep_entity *hull, size_t part);

/// In the hull's coordinates, with the steady velocities of the tick that ends then.
ep_pose ep_part_pose(const ep_entity *hull, size_t part, int64_t tick, int hz);

// The same two, for a copy of a hull's states.
const ep_part_state *ep_find_part_state(const ep_part_state *states, size_t count, size_t part);
ep_pose ep_pose_of_part(const ep_part_model *model, const ep_part_state *state, int64_t tick, int hz);

/// Gives the part a state if it has none.
ep_part_state *ep_edit_part(ep_entity *hull, size_t part);

/// Sets a part going to a stop, from wherever it is at this tick.
void ep_start_part(ep_entity *hull, size_t part, size_t stop, int64_t tick, int hz);

/// Drops the state of each part that is back at its first stop, or that its class no longer has.
void ep_trim_parts(ep_entity *hull);

static inline bool ep_has_moving_part(const ep_entity *entity)
{
    EP_EACH (part, &entity->cold->parts) {
        if (part->phase == EP_PART_MOVING) {
            return true;
        }
    }
    return false;
}
