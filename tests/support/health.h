// What must hold of any world, whatever has been done to it. It needs only the simulation.
#pragma once

#include "epicycle/world.h"

/// NULL if every entity's pose is finite, and the world comes back from its own checkpoint. Otherwise, what is wrong.
const char *sickness_of(ep_world *world, ep_error *report);
