// What a ray cast in the present shares with one in the past.
#pragma once

#include "epicycle/query.h"
#include "sim/rules/rays.h"

typedef struct ep_checked_ray {
    ep_frame *frame;
    ep_framed_ray ray; ///< Not yet placed.
    ep_id ignored;
    const char *viewer;
} ep_checked_ray;

bool ep_check_ray(ep_world *world, const ep_ray_query *query, ep_checked_ray *checked, ep_error *error);

/// For a ray that has been placed among some hitboxes. It passes through what its viewer may not see.
ep_ray_hit ep_answer_ray(ep_hitboxes *set, const ep_checked_ray *checked, double ago);
