// Threads that the simulation's caller lends it. It has none of its own.
#pragma once

#include <stddef.h>

/// One turn of a loop whose turns are independent. No two that run at once have the same `lane`.
typedef void ep_task(void *data, size_t index, size_t lane);

/// Has no threads when zeroed.
typedef struct ep_thread_pool {
    /// Calls `task` once for each index below `count`, in any order and on any threads, and returns when all are done.
    void (*for_each)(void *context, size_t count, ep_task *task, void *data);
    void *context;
    size_t threads; ///< With the caller's own.
} ep_thread_pool;
