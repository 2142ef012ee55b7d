// Prioritisation: which of a client's entities are sent in a pass, within its byte budget.
#pragma once

#include "server/snapshot/pass.h"

/// Lists the ghosts other than the nearest that are due in the next stretch of the client's lap, up to about twice as
/// many as its last pass got through. Returns the index at which it stopped.
size_t ep_gather_due(const ep_recipient *recipient, ep_ghost_indices *due);

/// Makes the packets of a pass.
void ep_send_pass(const ep_publication *publication, ep_pass *pass, ep_snapshot_worker *worker);
