// From any orbit to a circular one, a burn at a time. Each is chosen afresh, so it also mends the last one's error.
#pragma once

#include "sim/guidance/craft.h"

/// The orbits that have an inclination to the plane of a pole.
typedef struct ep_plane_goal {
    ep_vec3 pole; ///< Unit, or zero if any plane will do.
    double inclination_deg;
} ep_plane_goal;

typedef struct ep_orbit_change {
    bool is_done;
    ep_next_burn burn;
    double delta_v;  ///< Of this burn and all that must follow. Infinite if there is no way.
    bool meets_moon; ///< That is why there is none.
} ep_orbit_change;

/// The level direction, nearest to that of `point`, that comes closest to such an orbit.
ep_vec3 ep_heading_for(ep_plane_goal plane, ep_point point);

/// There is no way if the craft sinks to its floor, or leaves the sphere, before it could burn.
ep_orbit_change ep_plan_orbit_change(const ep_craft *craft, ep_point point, double radius, ep_plane_goal plane);

/// Seconds until it next passes a direction, as seen along its pole.
double ep_wait_for_direction(const ep_conic *conic, ep_vec3 direction);

/// Whether a coast stays above the craft's floor and within the body's sphere for ever.
bool ep_is_lasting(const ep_craft *craft, const ep_conic *conic);

/// Seconds until it does not.
double ep_time_in_orbit(const ep_craft *craft, const ep_conic *conic);

/// `burn`, or as much of it as is still like an impulse. It keeps to the arc between the two velocities, so that a part
/// of a plane change does not lower the orbit.
ep_vec3 ep_shortened_burn(ep_point point, ep_vec3 delta_v, double most);
