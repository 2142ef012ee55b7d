// Reading a save's definition and its checkpoints, inside the caller's transaction.
#pragma once

#include "proto/json/world_file.h"
#include "server/store/database.h"

/// Fills in a zeroed `file`. Free it even if this fails.
bool ep_read_definition(ep_store *store, ep_world_file *file, ep_error *error);

/// The world at the checkpoint with this seq.
ep_world *ep_restore_checkpoint(ep_store *store, const ep_world_def *definition, int64_t seq, ep_error *error);
