// From one orbit to something in another, by two burns with Lambert's problem between them.
#pragma once

#include "sim/guidance/orbit_change.h"

typedef struct ep_chase {
    ep_point ship, target; ///< Now.
    double standoff;       ///< It passes this far to one side, so that a failure to brake is no collision.
    bool is_flyby;         ///< Nothing is spent on arriving.
} ep_chase;

typedef struct ep_rendezvous_plan {
    ep_next_burn burn;
    double arrival;
    double delta_v; ///< With the braking. Infinite if there is no way.
} ep_rendezvous_plan;

/// The best of a search over departures and flight times. It pays a little to arrive sooner.
ep_rendezvous_plan ep_plan_rendezvous(const ep_craft *craft, const ep_chase *chase);

/// A small burn that keeps the time of arrival, if there is one.
ep_rendezvous_plan ep_plan_correction(const ep_craft *craft, const ep_chase *chase, double arrival);

/// Whether a coast would do as it is. `braking` receives the burn that matches the target's velocity on arriving.
bool ep_is_on_course_for(const ep_craft *craft, const ep_chase *chase, double arrival, ep_next_burn *braking);
