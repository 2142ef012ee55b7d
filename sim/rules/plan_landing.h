// An autopilot's next stage on the way down: to a place on the ground, or to the air over a target that stands there.
#pragma once

#include "sim/rules/cockpit.h"

bool ep_plan_landing(ep_cockpit *cockpit);
