// Which interior a point is in.
#pragma once

#include "sim/state/state.h"

/// Metres that something must be outside a volume to leave it, so that standing in a doorway does not flap.
#define EP_DOORSTEP 0.25

/// The deepest interior around a point of `frame`, among those of the hulls that stand or are docked in it, or NULL.
ep_frame *ep_volume_below(const ep_state *state, ep_frame *frame, ep_vec3 position);

/// The same among a hull's own and those of its guests, wherever the hull is.
ep_frame *ep_volume_of(const ep_state *state, const ep_entity *hull, ep_frame *frame, ep_vec3 position);

/// Whether a hull stands in the open on a structure, and so is in that one's frame without being inside it.
bool ep_stands_outside(const ep_entity *hull);

/// The hulls that stand on or in a structure, or are docked to it. Any other entity has none.
static inline const ep_list *ep_hulls_on(const ep_entity *entity)
{
    return &(ep_is_structure(entity) && entity->interior != NULL ? ep_occupants_of(&entity->interior->frame)
                                                                 : &ep_no_occupants)
                ->hulls;
}
