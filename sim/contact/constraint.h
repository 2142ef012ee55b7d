// Finding the patches at which a scene's rigid bodies press on each other.
#pragma once

#include "sim/contact/collide.h"
#include "sim/contact/neighbours.h"
#include "sim/contact/seams.h"

typedef struct ep_constraint_point {
    double u, v;       ///< From the patch's centre, along its tangents.
    double separation; ///< At the start of the step.
    double impulse;    ///< On b, along the normal.
    double presence;   ///< 1, or 0 for a point that only fills a lane.
    double share;      ///< Its weight in the centre.
    ep_vec3 anchor;    ///< In a's own axes.
} ep_constraint_point;

/// Each point of a patch presses, but friction acts once, at their centre.
typedef struct ep_constraint {
    size_t a, b; ///< Indices of rigid bodies. `a` is dynamic, and the heightfield is one past the last.
    uint64_t key;
    ep_vec3 axes[3];      ///< The normal from a to b, and two tangents.
    ep_vec3 arm_a, arm_b; ///< To the centre.
    double friction, restitution;
    double grip[3]; ///< Friction's impulses on b: along the tangents, and about the normal.
    int count;
    ep_constraint_point points[EP_MANIFOLD_POINTS];
} ep_constraint;

typedef EP_ARRAY(ep_constraint) ep_constraints;

/// Lists the constraints of all that is awake for a step of `seconds`, with the impulses that they last had.
/// It notes the blow that each body is about to take. `touches` is only room.
void ep_find_constraints(ep_scene *scene, const ep_neighbours *near, double seconds, ep_touches *touches,
                         ep_constraints *all);

/// Replaces the contacts of each body that is awake.
void ep_remember_contacts(ep_scene *scene, const ep_constraints *constraints);
