// A replay along a save's journal. Loading, seeking, verifying and salvaging are each one, inside one transaction.
#pragma once

#include "server/store/journal.h"
#include "server/store/restore.h"

typedef struct ep_replay_through {
    ep_store *store;
    ep_moment goal;
    bool verifies;   ///< Check each checkpoint and event too.
    bool is_lenient; ///< Older rules wrote this stretch: apply what can be applied, and only warn of a difference.
    ep_error *error;

    ep_world *world;
    ep_saved_checkpoint start;
    ep_moment agreed;    ///< The last mark that the world has passed without a difference.
    int64_t hashed_tick; ///< That of the last of those that had a hash.
    bool has_arrived;
    ep_replay_report report;
    int64_t last_seq; ///< For showing progress.

    ep_commit events;      ///< A page of the saved ones, if it verifies.
    size_t events_checked; ///< Of that page.
    uint64_t last_event;   ///< That has been read.
} ep_replay_through;

/// Whether older rules wrote the checkpoint that the replay started from.
static inline bool ep_replay_is_old(const ep_replay_through *replay)
{
    return replay->start.rules < EP_RULES_VERSION;
}

/// Takes the next saved event of a replay that verifies. It is NULL if there are no more.
bool ep_replay_next_event(ep_replay_through *replay, const ep_journal_event **event);

/// Replaces the replay's world with that of a checkpoint.
bool ep_replay_from(ep_replay_through *replay, const ep_saved_checkpoint *checkpoint);
/// Goes on until the goal, a gap or the end, and says which of the last two stopped it, if either did.
ep_reading ep_replay_on(ep_replay_through *replay);
/// Returns the world if `is_well`, and frees all else.
ep_world *ep_replay_end(ep_replay_through *replay, bool is_well);
