// Whether a ship has what an autopilot's plan takes. Each check that fails fills in the cockpit's error.
#pragma once

#include "sim/rules/cockpit.h"

/// What is kept in hand, over the rehearsed cost of a stage that cannot be broken off.
#define EP_SAFETY_FACTOR 1.03

/// Of the sphere or the sector that the ship is in, for a message.
const char *ep_sphere_name(const ep_cockpit *cockpit);

/// The engines that the mode needs, wherever it is flown.
bool ep_check_autopilot_engines(const ep_cockpit *cockpit);

/// It also notes the change of speed, to be checked again before a burn.
bool ep_check_budget(const ep_cockpit *cockpit, double delta_v);

/// `deed` is such as "land on".
bool ep_check_weight(const ep_cockpit *cockpit, double thrust, const char *deed);

/// Any ship that is off the ground passes.
bool ep_check_lift_off(const ep_cockpit *cockpit);

bool ep_check_main_engine(const ep_cockpit *cockpit);
