// Turning an orbit as someone wrote it into a conic.
#pragma once

#include "epicycle/command.h"
#include "sim/orbit/conic.h"

/// The conic of `orbit` around a body of this `gm` and `radius`, and the point on it, both as at this world time.
bool ep_authored_orbit(const ep_orbit_def *orbit, double gm, double radius, double time, ep_conic *conic,
                       ep_point *point, ep_error *error);
