// Turning an orbit as someone wrote it into a conic.
#pragma once

#include "epicycle/command.h"
#include "sim/orbit/conic.h"

/// The conic of `orbit` around a body of this `gm` and `radius`, and the point on it at its epoch.
bool ep_authored_orbit(const ep_orbit_def *orbit, double gm, double radius, ep_conic *conic, ep_point *point,
                       ep_error *error);
