// Reading a save's journal, inside the caller's transaction.
#pragma once

#include "server/store/database.h"

typedef enum ep_reading {
    EP_READ_FAILED,
    EP_READ_COMMIT,
    EP_READ_GAP, ///< History goes on only from the next checkpoint.
    EP_READ_END,
} ep_reading;

/// Appends the journal's entries after row `*seq` to a commit, and ends that at the next mark, which `*seq` moves to.
ep_reading ep_read_commit(ep_store *store, int64_t *seq, ep_commit *commit, ep_error *error);
