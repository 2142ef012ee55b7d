// Quick estimates of a transfer's cost, which are the cells of a porkchop plot.
//
// The cruise is one Lambert arc between the centres of the bodies. Each end is taken to lie in the best plane, and
// each moon to be in the best place.
#pragma once

#include "sim/orbit/lambert.h"
#include "sim/transfer/route.h"

typedef struct ep_estimate {
    double departure, flight_time;
    double delta_v;     ///< With a direct escape at each end. Infinite if there is no such transfer.
    ep_point hosts[2];  ///< What the cruise leaves, and what it meets.
    ep_transfer cruise; ///< Its velocities there.
} ep_estimate;

/// Adds the Lambert problems that it solved to `solves`.
ep_estimate ep_estimate_transfer(const ep_route *route, double departure, double flight_time, int *solves);

/// What the burns of an end add up to, for this speed at the edge of the sphere of `level`. Below level 0 that speed is
/// the burn itself. Infinite if the level has no room for that kind of escape.
double ep_escape_cost(const ep_route_end *end, int level, ep_escape escape, double speed);

/// The velocity of the cruise against what it leaves, or the reverse of that against what it meets.
ep_vec3 ep_excess_velocity(const ep_estimate *estimate, int end);

/// Where the transfers of a route are worth looking for.
typedef struct ep_route_scales {
    double synodic;           ///< Seconds after which the two ends are in line again.
    double fastest, slowest;  ///< Their periods.
    double horizon;           ///< How long it is worth waiting for a window.
    double hohmann;           ///< The flight time of half an ellipse.
    double shortest, longest; ///< Flight times.
} ep_route_scales;

ep_route_scales ep_scales_of(const ep_route *route);
