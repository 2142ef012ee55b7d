// An autopilot's next stage on the way to another entity.
#pragma once

#include "sim/rules/cockpit.h"

/// `arrival` is the world time at which the transfer that it is on ends, or 0.
bool ep_plan_chase(ep_cockpit *cockpit, double arrival);

/// Whether the target is still bound for where a transfer was to meet it.
bool ep_is_meeting_kept(const ep_cockpit *cockpit);
