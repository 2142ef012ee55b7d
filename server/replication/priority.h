// Prioritisation: which of the entities in view are sent in a pass, within the byte budget.
#pragma once

#include "server/replication/client_state.h"

/// Sends a pass of the session's binary watch, and returns its estimated cost in seconds.
double ep_run_snapshot_pass(ep_context *context, ep_session *session, const ep_watch *watch);
