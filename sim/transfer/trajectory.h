// A transfer in exact patched conics, as a function of the variables that the search may change.
//
// Each end is flown outward, the arrival backward in time, and a Lambert arc between two corrections joins them. So any
// values give a transfer that arrives, and a poor choice only makes the corrections dear.
#pragma once

#include "sim/math/least_norms.h"
#include "sim/transfer/route.h"

/// The variables of one end. Those of the arrival follow those of the departure.
enum {
    EP_VARY_TIME, ///< Of its innermost burn.
    /// For each level, the time that its orbit is taken to be at then. Until the level is locked that need not be the
    /// true time, so that the search can choose where a quick orbit should be apart from which day it is.
    EP_VARY_PHASE,
    EP_VARY_BURN = EP_VARY_PHASE + EP_MAX_BODY_DEPTH + 1, ///< Prograde, normal and radial.
    EP_VARY_KICK = EP_VARY_BURN + 3,                      ///< The same for the burn at a dive's or a loop's periapsis.
    EP_VARY_ROLL = EP_VARY_KICK + 3,                      ///< Radians by which a loop turns its plane.
    EP_END_VARIABLES,
};

/// The variables of the whole.
enum {
    EP_VARY_NODE_DEG = 2 * EP_END_VARIABLES, ///< This and the next are the final circle's.
    EP_VARY_INCLINATION_DEG,
    EP_VARY_FIRST_CORRECTION,  ///< The part of the cruise that is over by then.
    EP_VARY_SECOND_CORRECTION, ///< The part of the rest.
};

/// What is chosen once and not varied.
typedef struct ep_trajectory_form {
    ep_escape escapes[2];
    bool is_locked[2][EP_MAX_BODY_DEPTH + 1];
} ep_trajectory_form;

typedef struct ep_impulse {
    double time;
    int end, level; ///< Whose axes it is in.
    ep_point after;
    ep_vec3 delta_v;
} ep_impulse;

enum {
    EP_MOST_IMPULSES = 8 ///< Three at each end, and the corrections.
};

typedef struct ep_trajectory {
    ep_impulse impulses[EP_MOST_IMPULSES]; ///< In order.
    int count;
    int correction;     ///< The index of the first.
    double trespass;    ///< How far it strays past a floor or an edge, or falls short of one, in parts of those radii.
    double misshape[2]; ///< How far each dive or loop is from its proper apsis.
} ep_trajectory;

/// The world changes a ship's frame on a tick boundary. With `is_on_ticks` so does this, which is exact but not smooth.
/// False if the values make no sense, such as by leaving no time for the cruise.
bool ep_trajectory_of(const ep_route *route, const ep_trajectory_form *form, const double *values, bool is_on_ticks,
                      ep_trajectory *trajectory);

/// Flies one end alone to where the cruise starts or ends. False if it does not get there.
bool ep_fly_end(const ep_route *route, const ep_trajectory_form *form, const double *values, int end, double *time);

/// The orbit of a level: that of the route, or the final circle.
ep_conic ep_level_orbit(const ep_route *route, const double *values, int end, int level);

/// Prograde, normal and radial.
void ep_orbital_axes(ep_point point, ep_vec3 axes[3]);

/// The Lambert arc the short way round.
bool ep_join_points(double gm, ep_vec3 from, ep_vec3 to, double seconds, ep_vec3 *departure, ep_vec3 *arrival);

/// 1 for the departure, and -1 for the arrival.
static inline double ep_sense_of(int end)
{
    return end == EP_DEPARTURE ? 1 : -1;
}
