// Lag compensation: judging a beam, or casting a ray, against a moment that has passed.
#pragma once

#include "epicycle/query.h"
#include "sim/base/text.h"
#include "sim/query/pose_history.h"

/// An outcome, with the text that it points to. It must stay where it is.
typedef struct ep_verdict {
    ep_beam_outcome outcome;
    ep_id_text victim;
    char ground[EP_FRAME_ID_SIZE];
} ep_verdict;

/// What a beam that is fired now would have hit at its `seen_at`. False if it is no beam, cannot be fired, or is best
/// left to the present. `is_predicted` says that the shooter's screen has their own ship turned as it is now.
bool ep_judge_beam(const ep_pose_history *history, ep_world *world, const ep_weapon_fire *fire, bool is_predicted,
                   ep_verdict *verdict);

/// As `ep_world_cast_ray` through frames, at a world time. It changes `time` to the one that it could go back to.
bool ep_cast_past_ray(const ep_pose_history *history, ep_world *world, const ep_ray_query *query, double *time,
                      ep_ray_hit *hit, ep_error *error);
