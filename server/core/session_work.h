// What the clock brings for sessions: their timeouts and their snapshots.
#pragma once

#include "server/core/state.h"

/// When there is next any to do.
double ep_next_session_work(const ep_core *core);
/// Does what is due, or else the next slice of a batch that has no workers.
void ep_do_session_work(ep_core *core);
