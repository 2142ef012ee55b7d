// Which sphere of influence, system or sector a point is in.
#pragma once

#include "sim/state/state.h"

/// The inertial frame of the innermost sphere, system or sector around a point of `frame`, at the present tick.
ep_frame *ep_sphere_around(const ep_state *state, ep_frame *frame, ep_vec3 position);

/// Whether a point is so deep in its frame's sphere, and so far inside any other's path, that it plainly stays.
EP_INLINE bool ep_is_in_clearing(const ep_frame *frame, ep_vec3 position)
{
    const ep_body *centre = ep_centre_of(frame);
    double radius = centre != NULL ? ep_min(centre->clearing, centre->sphere) : 0;
    return ep_dot(position, position) < radius * radius;
}
