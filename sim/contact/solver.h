// The impulses that keep solids apart, by soft constraints in substeps, after Erin Catto's Solver2D.
#pragma once

#include "sim/contact/constraint.h"

/// What a step makes of one solid.
typedef struct ep_movement {
    ep_vec3 velocity, angular_velocity;
    ep_vec3 moved, turned; ///< So far in this step.
    double inverse_mass;
    ep_vec3 inverse_inertia[3]; ///< The rows of a symmetric matrix, in the scene's axes.
    bool was_pushed;
} ep_movement;

/// A movement for each solid and then for the land, for the caller to free.
ep_movement *ep_solve_constraints(const ep_scene *scene, ep_constraints *constraints, double seconds);
