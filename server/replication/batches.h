// Binary snapshots go in batches. The world's thread prepares one, and then goes on while it is encoded and sent.
#pragma once

#include "server/replication/client_state.h"

/// Prepares a batch of the sessions that are due, unless one is under way. A small one is sent at once. A large one
/// goes to the workers, or if there are none, waits for `ep_continue_batch`.
void ep_start_batch(ep_context *context, ep_replicator *replicator);

/// Whether the world's thread has a batch to go on with.
static inline bool ep_has_own_batch(const ep_replicator *replicator)
{
    return replicator->is_busy && !replicator->is_with_workers;
}

/// Does a slice of that.
void ep_continue_batch(ep_context *context, ep_replicator *replicator);

/// For when every pass is done.
void ep_finish_batch(ep_context *context, ep_replicator *replicator);

/// No worker may be at a batch, and every session must have gone.
void ep_replicator_free(ep_context *context, ep_replicator *replicator);
