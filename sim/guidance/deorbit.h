// When to leave an orbit for a landing site, which the body's turning brings under it only now and then.
#pragma once

#include "sim/guidance/hop.h"

typedef struct ep_deorbit_window {
    double wait; ///< Infinite if there is none.
    double flight_time;
    ep_point point;
    ep_vec3 heading; ///< Level, and toward where the site will be.
} ep_deorbit_window;

/// The cheapest time within some dozens of orbits, by a rough model with no air. A steep descent costs more, and clears
/// more terrain.
ep_deorbit_window ep_find_deorbit_window(const ep_craft *craft, const ep_landing_site *site, ep_point point,
                                         bool is_steep);
