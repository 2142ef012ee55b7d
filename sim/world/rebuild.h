// Giving a living world another definition.
#pragma once

#include "sim/lookup/lookup.h"

/// Rebuilds the world in place, as a save and a load would. If it fails nothing has changed. `definition` may point
/// into the world.
bool ep_rebuild(ep_world *world, const ep_world_def *definition, ep_error *error);
