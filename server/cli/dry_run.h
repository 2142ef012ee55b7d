// Trying a world file's timed commands without waiting for them, to find those that can only fail.
#pragma once

#include "proto/json/world_file.h"

/// Applies them in their order to a world that stands at time 0. A failure that the world's state could not change is
/// an error. One that a client could still prevent, by spawning or removing an entity, is printed as a warning.
bool ep_dry_run_timed_commands(const ep_world_file *file, ep_error *error);
