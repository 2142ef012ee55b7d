// Walking. A probe finds the ground, and the legs set the velocity that stands on it; walls are the solver's.
#pragma once

#include "sim/contact/broad.h"
#include "sim/contact/rigid_body.h"

/// Sets the velocity of each solid that is awake and has legs.
void ep_move_legs(ep_scene *scene, const ep_pairs *pairs, double seconds);
