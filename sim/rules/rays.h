// Rays through frames: the first thing that a straight line meets at one instant, whichever frame that is in.
#pragma once

#include "sim/rules/sweep.h"

/// A ray in a frame.
typedef struct ep_framed_ray {
    ep_vec3 origin, direction; ///< The direction is a unit vector.
    double range;
    ep_id host;    ///< The hull whose interior the frame is, or 0.
    ep_pose frame; ///< Its pose in the sphere of the hitboxes.
} ep_framed_ray;

/// The point that is so far along it, in the sphere.
ep_vec3 ep_ray_in_sphere(const ep_framed_ray *ray, double distance);

/// The state's own room for hitboxes, filled with all that is now within a ball of a sphere.
ep_hitboxes *ep_hitboxes_around(ep_state *state, ep_frame *sphere, ep_vec3 centre, double radius);

/// Restarts a set for a tick's shots in a sphere, once nothing more will fly in that tick. If rays were lately cast
/// there it has their region already, and those that follow need not gather again.
ep_hitboxes *ep_start_hitboxes(ep_state *state, ep_frame *sphere);

/// Casts a ray through the hitboxes as they were `ago` seconds before their tick.
ep_strike ep_cast_through(ep_hitboxes *set, const ep_framed_ray *ray, double ago, ep_sweep_rules rules);

/// Fills in the ray's `host` and `frame` for the present, and gathers all that it could meet. A tick must not call it.
ep_hitboxes *ep_hitboxes_along(ep_state *state, ep_frame *frame, ep_framed_ray *ray);

/// Refuses the root, in whose coordinates nothing can be placed to within kilometres. It blames "frame".
bool ep_check_local_frame(const ep_frame *frame, ep_error *error);
