// The stages of an autopilot that are flown by another hull: leaving it, closing on it, entering it, and homing.
//
// Each `ep_fly_` function here and in autopilot_ground.h sets the controls for one tick, or ends its stage.
#pragma once

#include "sim/rules/cockpit.h"

/// Metres within which a ship flies straight to its target, and leaves orbits out of it.
double ep_direct_range(const ep_cockpit *cockpit);

/// Metres to one side of the target at which a transfer ends.
double ep_standoff(const ep_cockpit *cockpit);

/// Starts out from the hull that the ship is docked to or stands on.
bool ep_begin_leaving(ep_cockpit *cockpit);

bool ep_begin_closing(ep_cockpit *cockpit);

bool ep_fly_route(ep_cockpit *cockpit);
bool ep_fly_homing(ep_cockpit *cockpit);
