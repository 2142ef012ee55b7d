// The table of events. Shots and hits come by the thousand, so each run of them is one compressed row.
#pragma once

#include "server/store/database.h"

/// Inside the caller's transaction.
bool ep_write_events(ep_store *store, const ep_commit *commit, ep_error *error);

typedef struct ep_event_range {
    int64_t after, last; ///< Seqs.
    int64_t last_tick;
    size_t limit;
    bool skips_damage; ///< Otherwise a damaged row is an error.
} ep_event_range;

/// Appends the first events in the range to a commit.
bool ep_read_events(ep_store *store, ep_event_range range, ep_commit *commit, ep_error *error);
