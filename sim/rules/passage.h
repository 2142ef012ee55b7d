// An entity's move through the tick that is just ending.
#pragma once

#include "sim/state/state.h"

typedef struct ep_passage {
    ep_pose start, end;
} ep_passage;

ep_passage ep_passage_of(const ep_state *state, const ep_entity *entity, ep_frame *frame);

/// `other`, in the coordinates of `observer`.
ep_passage ep_passage_seen_from(const ep_passage *observer, const ep_passage *other);

/// The pose at its end, with the steady velocities that would make the same move.
ep_pose ep_steady_pose(const ep_passage *passage, int hz);
