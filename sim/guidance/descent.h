// From orbit down to a gate just over a landing site, by predictor-corrector guidance.
//
// The ship falls, with whatever drag there is, and then brakes against its motion over the ground (a gravity turn) as
// late as it can. Rehearsing that tells where it would stop, and every correction is to move that point onto the gate.
// Points and accelerations here are in the body's fixed frame.
#pragma once

#include "sim/guidance/hop.h"

/// The rest of a descent, as it would go with no correction.
typedef struct ep_descent_forecast {
    double ignition; ///< Seconds until the braking starts.
    double seconds;  ///< Of braking.
    double distance; ///< Covered while braking.
    double delta_v;  ///< Infinite if the ship never stops.
    ep_vec3 heading; ///< At ignition.
    ep_vec3 miss;    ///< From the stop to the gate.

} ep_descent_forecast;

typedef struct ep_descent_plan {
    ep_next_burn burn;
    double gate;    ///< Its radius.
    double delta_v; ///< From this burn to the ground. Infinite if there is no way.
    double seconds; ///< From now to the gate.
} ep_descent_plan;

/// Whether it brakes with its main engine, and not with the one that it stands on.
bool ep_brakes_with_nose(const ep_craft *craft);

/// The braking alone, if it started now.
ep_descent_forecast ep_forecast_braking(const ep_craft *craft, ep_vec3 gate, ep_point point);

/// Metres that the stop has still to move on before braking should start.
double ep_braking_lead(const ep_descent_forecast *braking, ep_vec3 gate);

/// The fall and the braking.
ep_descent_forecast ep_forecast_descent(const ep_craft *craft, ep_vec3 gate, ep_point point);

/// The least change of velocity that brings the stop nearer to the gate, or zero if it is near enough.
ep_vec3 ep_trim_descent(const ep_craft *craft, ep_vec3 gate, ep_point point, const ep_descent_forecast *forecast);

ep_vec3 ep_steer_braking(const ep_craft *craft, ep_vec3 gate, ep_point point, const ep_descent_forecast *braking);

/// For a ship that is falling already. The burn is at once, and in the fixed frame.
ep_descent_plan ep_plan_fall(const ep_craft *craft, const ep_landing_site *site, ep_point point);

/// Rehearses the descent after a burn at an inertial `point`, which the ship passes `wait` seconds from now, and finds
/// the burn. That is inertial too.
ep_descent_plan ep_plan_descent(const ep_craft *craft, const ep_landing_site *site, ep_point point, double wait,
                                double flight_time);
