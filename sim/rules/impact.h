// What happens when two entities meet in flight: a hull against a hull, or a prop or a character against a hull.
#pragma once

#include "sim/state/state.h"

/// Where an entity was at each end of the tick that is just ending.
typedef struct ep_passage {
    ep_pose start, end;
} ep_passage;

ep_passage ep_passage_of(const ep_state *state, const ep_entity *entity, ep_frame *frame);

/// Tests the box around the smaller hull against the colliders of the larger. If they touch, it either sets down on a
/// deck, or they exchange one impulse. Two that began the tick overlapping pass through each other.
void ep_collide_hulls(ep_state *state, ep_entity *smaller, ep_entity *larger);

/// Keeps a prop or a character out of a hull's colliders. The hull is not moved.
void ep_bump(ep_state *state, ep_entity *thing, const ep_entity *hull);
