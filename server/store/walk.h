// A walk along a save's journal. Loading, seeking, verifying and salvaging are each one, inside one transaction.
#pragma once

#include "server/store/journal.h"
#include "server/store/restore.h"

typedef struct ep_walk_through {
    ep_store *store;
    ep_moment goal;
    bool verifies;   ///< Check each checkpoint and event too.
    bool is_lenient; ///< Older rules wrote this stretch: apply what can be applied, and only warn of a difference.
    ep_error *error;

    ep_world *world;
    ep_saved_checkpoint start;
    ep_moment agreed; ///< The last mark that the world matched.
    bool has_arrived;
    ep_replay_report report;
    int64_t last_seq; ///< For showing progress.
    sqlite3_stmt *events;
} ep_walk_through;

/// Whether older rules wrote the checkpoint that the walk started from.
static inline bool ep_walk_is_old(const ep_walk_through *walk)
{
    return walk->start.rules < EP_RULES_VERSION;
}

/// Replaces the walk's world with that of a checkpoint.
bool ep_walk_from(ep_walk_through *walk, const ep_saved_checkpoint *checkpoint);
/// Goes on until the goal, a gap or the end, and says which of the last two stopped it, if either did.
ep_reading ep_walk_on(ep_walk_through *walk);
/// Returns the world if `is_well`, and frees all else.
ep_world *ep_walk_end(ep_walk_through *walk, bool is_well);
