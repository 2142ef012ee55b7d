// The impulses that keep rigid bodies apart, by soft constraints in substeps, after Erin Catto's Solver2D.
#pragma once

#include "sim/contact/constraint.h"

typedef double ep_twin __attribute__((vector_size(16), aligned(8)));

/// A velocity or a displacement. The solver reads and writes it two parts at a time.
typedef union ep_twist {
    struct {
        ep_vec3 linear, angular;
    };
    ep_twin twins[3];
} ep_twist;

/// What a step makes of one body.
typedef struct ep_movement {
    ep_twist velocity;
    ep_twist moved; ///< So far in this step.
    ep_twist start; ///< The velocity before this substep.
    double inverse_mass;
    ep_vec3 inverse_inertia[3]; ///< The rows of a symmetric matrix, in the scene's axes.
    bool is_constrained, was_pushed;
} ep_movement;

enum {
    EP_GANG = 4,
    EP_SUBSTEPS = 6 ///< At most. A constraint's impulses are always those of one substep in so many.
};

/// Constraints that push no body in common, and so can be solved at once or in any order.
typedef struct ep_gang {
    ep_constraint *members[EP_GANG];
    int count;
    int points; ///< The most that a member has.
    // Each of these is so for some member.
    bool pushes_b, is_b_moving;
    bool rolls; ///< It has a round body that can turn.
} ep_gang;

/// Empty when zeroed. It keeps its room from one step to the next, and nothing else.
typedef struct ep_solver {
    int lanes;                       ///< 2, or 0 for the most that the processor has. The bits are the same.
    EP_ARRAY(ep_movement) movements; ///< For each body and then for the heightfield.
    EP_ARRAY(size_t) movers;         ///< The rigid bodies that are constrained and not at rest.
    EP_ARRAY(ep_gang) gangs;
    EP_ARRAY(char) bundles;
    int substeps;
    ep_constraint filler; ///< Of the heightfield with itself, for the empty places of a gang.
} ep_solver;

/// Fills in the solver's movements, and leaves in the constraints the impulses that the next step should start from.
void ep_solve_constraints(ep_solver *solver, const ep_scene *scene, ep_constraints *constraints, double seconds);
void ep_solver_free(ep_solver *solver);

// The substeps, once the gangs are formed. Both are compiled from substeps.h.
void ep_substeps_by_baseline(ep_solver *solver, const ep_scene *scene, double seconds);
void ep_substeps_by_avx2(ep_solver *solver, const ep_scene *scene, double seconds);
