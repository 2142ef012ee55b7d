// Where a path first meets a body's terrain. All is in the body's fixed axes.
#pragma once

#include "sim/universe/universe.h"

/// The parabola through three points, which may be a straight line.
typedef struct ep_arc {
    ep_vec3 start, middle, end;
} ep_arc;

/// The fraction of the arc that is flown before the ground, to a millimetre, or infinity. It is 0 if the arc starts
/// under the ground.
double ep_sweep_ground(ep_universe *universe, const ep_body *body, const ep_arc *arc);

/// Fractions of an arc.
typedef struct ep_sweep_progress {
    double swept; ///< 0 at first, and 1 once there is no more to find.
    double wanted;
} ep_sweep_progress;

/// The same a part at a time, for what may not get to the arc's end. It goes on from `swept`, and takes that past
/// `wanted`. However the arc is divided, the answer has the same bits.
double ep_sweep_ground_on(ep_universe *universe, const ep_body *body, const ep_arc *arc, ep_sweep_progress *progress);
