// Flight near another hull, by a field of velocities that leads to a goal and round an obstacle.
//
// All is in the axes of an inertial frame, from the centre of that hull.
#pragma once

#include "sim/guidance/craft.h"

typedef struct ep_closing {
    ep_vec3 goal; ///< It turns with the hull.
    ep_vec3 spin;
    ep_vec3 obstacle;
    double keep_out; ///< The radius of a sphere round the obstacle, or 0 in a corridor that turns with the hull.
    double braking;
    double top_speed;
} ep_closing;

/// Goals lie outside this many times the keep-out radius, which leaves room to go round.
#define EP_GATE_RADII 1.15

/// The acceleration, beyond the hull's own, that keeps a ship on the field for a tick.
ep_vec3 ep_steer_closing(const ep_closing *closing, ep_point ship, double tick);

/// The velocity of the ship as the goal sees it.
static inline ep_vec3 ep_drift_from_goal(const ep_closing *closing, ep_point ship)
{
    return ep_sub(ship.velocity, ep_cross(closing->spin, closing->goal));
}
