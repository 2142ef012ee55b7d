// An autopilot's next stage on the way to a circular orbit, which the other modes also pass through.
#pragma once

#include "sim/rules/cockpit.h"

typedef struct ep_way_to_orbit {
    double radius;
    ep_plane_goal plane;

    // What planning finds.
    bool is_done;
    double delta_v;
    ep_point end; ///< Roughly where and how it then orbits.
} ep_way_to_orbit;

/// Makes the next stage a wait for this burn.
void ep_await_burn(ep_cockpit *cockpit, ep_next_burn burn);

/// Whether the ship is on the ground, or too low to coast.
bool ep_is_below_floor(const ep_cockpit *cockpit);

/// A climb or a burn, unless it is there already. The propellant is for the caller to check.
bool ep_plan_way_to_orbit(ep_cockpit *cockpit, ep_way_to_orbit *way);

/// For the mode `orbit`.
bool ep_plan_orbit(ep_cockpit *cockpit);
