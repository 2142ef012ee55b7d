// The worker threads. They encode, seal and send batches of snapshots, receive datagrams, and help the world's thread
// with loops whose turns are independent.
#pragma once

#include "server/io/receiver.h"

typedef struct ep_workers ep_workers;

typedef struct ep_workers_settings {
    size_t count;
    ep_receiver *receiver; ///< Its socket is also the one to send on.
    /// Called on a worker when a batch is done, or datagrams have been queued.
    void (*notify)(void *context);
    void *context;
} ep_workers_settings;

/// NULL if the system has no more threads to give.
ep_workers *ep_workers_start(const ep_workers_settings *settings, ep_error *error);
/// Waits until each has done what it is at. A batch may be left half done. `workers` may be NULL.
void ep_workers_stop(ep_workers *workers);

/// Lends them a batch that has as many workers' rooms. They must have no other.
void ep_workers_encode(ep_workers *workers, ep_snapshot_batch *batch);
/// True once for each batch, when it is done.
bool ep_workers_take_batch(ep_workers *workers);

/// Calls `task` for each index below `count`, on the caller's thread as lane 0 and on any worker that comes free as a
/// lane of its own. It returns when all are done. `workers` is an `ep_workers`.
void ep_workers_for_each(void *workers, size_t count, void (*task)(void *data, size_t index, size_t lane), void *data);

/// The cores that the process may use, by its affinity and its control group's quota.
size_t ep_usable_cores(void);
