// Which sphere of influence, system or sector a point is in.
#pragma once

#include "sim/state/state.h"

/// The inertial frame of the innermost sphere, system or sector around a point of `frame`, at the present tick.
ep_frame *ep_sphere_around(const ep_state *state, ep_frame *frame, ep_vec3 position);
