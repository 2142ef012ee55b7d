// An autopilot's choice of what to do next, from wherever the ship is. It is made afresh after each burn and stage.
#pragma once

#include "sim/rules/cockpit.h"

/// Refuses a ship that lacks the engines for the mode.
bool ep_check_autopilot_engines(const ep_cockpit *cockpit);

/// Sets the pilot's stage and any burn, or finds that it has arrived. It fails if the whole way cannot be flown.
/// Nothing but the cockpit and its pilot is changed.
bool ep_plan_autopilot(ep_cockpit *cockpit);

/// Whether the target is still bound for where a transfer was to meet it.
bool ep_is_meeting_kept(const ep_cockpit *cockpit);
