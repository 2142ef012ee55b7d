// What the planners that travel share: leaving, arriving, and aiming at an entity or past a body.
#pragma once

#include "sim/orbit/lambert.h"
#include "sim/plan/planner.h"

/// When a transfer leaves and arrives, and the velocity with which it leaves.
typedef struct ep_trip {
    ep_instant departure, arrival;
    ep_vec3 velocity;
    ep_lambert_branch branch;
} ep_trip;

/// The stated instant that is `seconds` after `from`.
ep_instant ep_stated_after(const ep_planner *planner, ep_instant from, double seconds);
/// The axis about which the ship goes round.
ep_vec3 ep_planner_pole(const ep_planner *planner);

/// Sets the velocity with which a trip leaves on its branch, to be at `aim` when it arrives.
bool ep_join(ep_planner *planner, ep_trip *trip, ep_vec3 aim, ep_vec3 *arrival_velocity);
/// Starts the plan afresh with the trip's first burn.
bool ep_depart(ep_planner *planner, ep_trip trip);
/// Where the plan so far really has the ship at `at`. It fails if the transfer is cut short.
bool ep_arrive(ep_planner *planner, ep_instant at, ep_point *point);

/// Refuses a target body that does not orbit what the ship does.
bool ep_check_target_body(ep_planner *planner);
/// Plans the whole trip: to match a target entity's velocity, or to pass a target body at the altitude asked for.
bool ep_travel(ep_planner *planner, ep_trip trip);
