// A batch: the passes of all the clients that are due together. Any number of threads may work on it at once, and the
// packets are the same however they share it.
#pragma once

#include "server/snapshot/pass.h"

#include <stdatomic.h>

/// That a worker takes.
#define EP_PASSES_AT_ONCE 32

typedef struct ep_snapshot_batch {
    ep_publication publication;
    EP_ARRAY(ep_pass) passes;
    atomic_size_t taken;
    ep_snapshot_worker *workers; ///< One for each thread that may work on it.
    size_t worker_count;
    void *room; ///< That they are in.
} ep_snapshot_batch;

/// Does a few passes that no other worker has taken, and leaves their datagrams in the worker's outbox, for the caller
/// to send. Returns the estimated seconds that took, or 0 if none was left.
double ep_snapshot_batch_work(ep_snapshot_batch *batch, ep_snapshot_worker *worker);

/// Whether every pass has been taken, though it may not be done yet.
static inline bool ep_snapshot_batch_is_taken(const ep_snapshot_batch *batch)
{
    return atomic_load_explicit(&batch->taken, memory_order_relaxed) >= batch->passes.count;
}

void ep_snapshot_batch_init(ep_snapshot_batch *batch, size_t worker_count);
void ep_snapshot_batch_free(ep_snapshot_batch *batch);
