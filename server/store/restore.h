// Reading a save's head and checkpoints, inside the caller's transaction.
#pragma once

#include "server/store/database.h"

typedef struct ep_head {
    uint64_t fingerprint;
    int64_t generator, last_seq;
} ep_head;

bool ep_read_head(ep_store *store, ep_head *head, ep_error *error);

typedef struct ep_saved_checkpoint {
    int64_t seq; ///< 0 if there is none.
    ep_checkpoint state;
    int64_t rules;
    bool is_start;
} ep_saved_checkpoint;

typedef enum ep_checkpoint_search {
    EP_AT_OR_BEFORE, ///< The last that is not after the moment.
    EP_AFTER_ROW,    ///< The first that is after its row of the journal.
} ep_checkpoint_search;

bool ep_find_checkpoint(ep_store *store, ep_checkpoint_search search, ep_moment moment, ep_saved_checkpoint *found,
                        ep_error *error);
ep_world *ep_restore_checkpoint(ep_store *store, const ep_saved_checkpoint *checkpoint, ep_error *error);
