// The character controller. Legs choose a velocity, the solver lets it push what is loose, and then the capsule slides
// along static geometry, steps up and snaps down.
#pragma once

#include "sim/contact/neighbours.h"

/// Before the solver: finds the footing of each body that walks, and sets its velocity.
void ep_move_legs(ep_scene *scene, const ep_neighbours *near, double seconds);

/// After it: takes what the solver made of one walker's step, and corrects that. Returns whether anything held it.
bool ep_finish_stride(ep_rigid_body *walker, ep_piece_span pieces, ep_vec3 *moved, ep_vec3 *velocity, double seconds);
