// Applying an edited world file to a save, as patches.
#pragma once

#include "proto/json/world_file.h"
#include "server/io/log.h"
#include "server/store/store.h"

/// Patches `world`, which is at the end of `store`, and writes that. If it fails the save is as it was, and the world
/// is of no more use.
bool ep_update(ep_world *world, ep_store *store, const ep_world_file *file, ep_logger log, ep_error *error);
