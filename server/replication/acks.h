// Acknowledgements, which move the baselines of delta compression on.
#pragma once

#include "server/replication/client_state.h"

/// Notes the records that reports have acknowledged. That waits for the client's next pass, which needs the same
/// memory: a thousand clients' is far more than a processor's cache holds.
void ep_apply_acks(ep_client_state *client_state, double now);
