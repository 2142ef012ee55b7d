// Finding the points at which a scene's solids press on each other.
#pragma once

#include "sim/contact/broad.h"
#include "sim/contact/collide.h"
#include "sim/contact/solid.h"

typedef struct ep_constraint_point {
    ep_vec3 arm_a, arm_b;
    double separation; ///< At the start of the step.
    double impulse[3]; ///< On b, along the constraint's axes.

    // The solver's own.
    double mass[3], approach, greatest;
} ep_constraint_point;

typedef struct ep_constraint {
    size_t a, b; ///< Indices of solids. `a` is dynamic, and the land is one past the last.
    uint64_t key;
    ep_vec3 axes[3]; ///< The normal from a to b, and two tangents.
    double friction, restitution;
    int count;
    ep_constraint_point points[EP_MANIFOLD_POINTS];
} ep_constraint;

typedef EP_ARRAY(ep_constraint) ep_constraints;

/// The constraints of all that is awake for a step of `seconds`, with the impulses that they last had.
ep_constraints ep_find_constraints(const ep_scene *scene, const ep_pairs *pairs, double seconds);

/// Replaces the contacts of each solid that is awake.
void ep_remember_contacts(ep_scene *scene, const ep_constraints *constraints);
