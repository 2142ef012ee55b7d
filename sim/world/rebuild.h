// Giving a living world another definition.
#pragma once

#include "sim/lookup/lookup.h"

/// Rebuilds the world in place, as a save and a load would, and stands what is on the ground on the new ground. If it
/// fails nothing has changed. `definition` may point into the world, and is the outcome of a command of this `method`.
bool ep_rebuild(ep_world *world, const ep_world_def *definition, ep_method method, ep_error *error);
