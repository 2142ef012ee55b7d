// The few rows of a world that a client needs to predict one entity.
#pragma once

#include "epicycle/checkpoint.h"

/// Writes rows, with no name, owner or data in them, for an entity, the hulls that it is aboard, and the hulls that
/// stand near it: enough to predict it from.
void ep_world_prediction_state(ep_world *world, ep_id entity, const char *account, ep_row_writer *write, void *context);

/// Replaces all that is in a world with such rows, at `tick`. On failure the world is left empty.
bool ep_world_adopt(ep_world *world, int64_t tick, ep_row_reader *read, void *context, ep_error *error);
