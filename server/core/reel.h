// A reel: what a server that plays a save back asks of its store, and the history that it gets.
#pragma once

#include "server/core/commit.h"

typedef enum ep_ask {
    EP_READ_ON,
    EP_SEEK, ///< To `tick`.
    EP_SKIP, ///< To the next checkpoint.
} ep_ask;

typedef struct ep_reel {
    ep_ask ask;
    int64_t tick;

    int64_t seq; ///< The last row of the journal that has been read.
    /// The world that the commit starts from, if that is not where the last one ended. The core takes it.
    ep_world *world;
    bool has_commit;
    ep_commit commit;
    size_t played; ///< Of its entries.
    int64_t first_tick, last_tick;
} ep_reel;
