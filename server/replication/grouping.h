// Deciding which entities are in groups together: those that many clients hold, and that are near each other.
//
// Any grouping gives clients the right states. A good one only takes less time, so it is mended slowly.
#pragma once

#include "server/replication/client_state.h"

/// Plans new groups now and then, and makes a few of them. Every history must be up to date, and no client lent.
void ep_mend_groups(ep_context *context, ep_replicator *replicator);
