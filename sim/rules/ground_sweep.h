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
