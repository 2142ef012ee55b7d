// Building a system's bodies and frames from its definition, and refusing one that makes no physical sense.
#pragma once

#include "sim/universe/body.h"

typedef struct ep_system {
    ep_body star; ///< Its inertial frame is the system's, and is not yet attached to the root.
    ep_body_def star_def;
    size_t frame_count;
    ep_arena arena;
} ep_system;

/// Fills in a zeroed `system`, which borrows `def`. Free its arena afterwards, even if this fails.
bool ep_system_build(ep_system *system, const ep_system_def *def, uint64_t seed, ep_clock *clock, ep_error *error);

/// a (m / M)^0.4, but at least three radii: that of Phobos would lie underground.
double ep_sphere_of_influence(double axis, double mass_ratio, double radius);

/// Gives a body and its definition other pads, which it borrows, unless they make no sense there.
bool ep_body_set_pads(ep_body *body, const ep_pad_def *pads, size_t count, ep_arena *arena, ep_error *error);
