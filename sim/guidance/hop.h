// Slow flight over the ground to a place on it: a hop, or the last metres of a descent. All is in the fixed frame.
//
// The ship follows a field of velocities: up to a safe height, across, and down a steep cone onto the place.
#pragma once

#include "sim/guidance/craft.h"

/// Where a landing ends, and how the ship comes down there.
typedef struct ep_landing_site {
    ep_vec3 up;     ///< Unit, through the place.
    double contact; ///< The radius of the ship's centre below which it may touch the ground.
    double sink;    ///< The speed at which it goes on down from there.
} ep_landing_site;

typedef struct ep_hop {
    double height; ///< The radius that clears all ground on the way.
    double speed;
} ep_hop;

typedef struct ep_hop_plan {
    ep_hop hop;
    double delta_v; ///< Infinite if the ship would hit the ground.
    double seconds;
} ep_hop_plan;

typedef struct ep_hop_step {
    ep_vec3 acceleration;
    ep_vec3 aim; ///< Of the engine that holds the ship up.
} ep_hop_step;

/// Whether it comes down on its tail, since the engine under it cannot hold it up.
bool ep_lands_on_tail(const ep_craft *craft);

/// The thrust of the engine that does hold it up.
double ep_hover_thrust(const ep_craft *craft);

/// `drop` is from its centre down to what touches first, when it is upright.
ep_landing_site ep_survey_site(const ep_craft *craft, ep_vec3 up, double drop, double landing_speed);

/// Whether the ship could stop over the site from here, with no more than a hop's gentle braking.
bool ep_can_hop_from(const ep_craft *craft, const ep_landing_site *site, ep_point point);

/// The same, and rehearses it.
ep_hop_plan ep_plan_hop(const ep_craft *craft, const ep_landing_site *site, ep_point point);

ep_hop_step ep_steer_hop(const ep_craft *craft, const ep_landing_site *site, const ep_hop *hop, ep_point point);

/// Metres along the ground.
static inline double ep_distance_to_site(const ep_landing_site *site, ep_vec3 position)
{
    return ep_angle_between(position, site->up) * site->contact;
}
