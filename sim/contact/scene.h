// Stepping a contact world, and asking what is in it.
#pragma once

#include "sim/contact/solver.h"

/// The room that a step needs, which is kept so that the next allocates nothing. Empty when zeroed.
typedef struct ep_stepper {
    ep_neighbours near;
    ep_touches touches;
    EP_ARRAY(size_t) islands;
    ep_constraints constraints;
    ep_solver solver;
} ep_stepper;

void ep_stepper_free(ep_stepper *stepper);

/// Steps what is awake, and all that it could touch. Rigid bodies that touch fall asleep together, once all are still.
void ep_scene_step(ep_scene *scene, ep_stepper *stepper, double seconds);

/// Whether the ray meets a body that `ignored` does not own, or the heightfield, whose `owner` is 0.
bool ep_scene_cast(const ep_scene *scene, ep_ray *ray, ep_id ignored, ep_id *owner);

/// A body that the shape overlaps and `ignored` does not own, or NULL.
const ep_rigid_body *ep_scene_obstacle(const ep_scene *scene, const ep_placed_shape *placed, ep_id ignored);
