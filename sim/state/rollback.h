// Putting entities back as an undo log has them.
#pragma once

#include "sim/state/state.h"

/// Restores the entities of the rows from `first` on, no two of which have one id, and leaves them with no wake-up. The
/// state must not be logging.
void ep_restore_from_log(ep_state *state, const ep_undo_log *log, size_t first, const ep_map *classes);
