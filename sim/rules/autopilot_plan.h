// An autopilot's choice of what to do next, from wherever the ship is. It is made afresh after each burn and stage.
#pragma once

#include "sim/rules/cockpit.h"

/// Sets the pilot's stage and any burn, or finds that it has arrived. It fails if the whole way cannot be flown.
/// Nothing but the cockpit and its pilot is changed.
bool ep_plan_autopilot(ep_cockpit *cockpit);

/// Whether the ship is still as strong as the plan took it to be and, before a burn, still has the propellant.
bool ep_is_ship_as_planned(const ep_cockpit *cockpit);
