// Prioritisation: which of a client's entities are sent in a pass, within its byte budget.
#pragma once

#include "server/snapshot/pass.h"

/// Starts to fetch what the recipient points to, for a pass that is coming soon.
void ep_foresee_pass(const ep_recipient *recipient);
/// Makes the packets of a pass.
void ep_send_pass(const ep_publication *publication, ep_pass *pass, ep_snapshot_worker *worker);
