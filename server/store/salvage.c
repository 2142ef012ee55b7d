// Finding the last state that a damaged save still proves.
#include "server/store/load.h"

/// From the newest checkpoint that restores, as far as the journal then holds.
static bool salvage(ep_replay_through *replay)
{
    static const char EARLIER[] = "SELECT max(seq) FROM checkpoint WHERE seq < ?";
    ep_saved_checkpoint start = {.seq = INT64_MAX};
    ep_error cause = {0};
    for (int64_t seq = INT64_MAX; replay->world == NULL;) {
        if (!ep_db_read_row(replay->store, EP_DB_QUERY(replay->store, EARLIER, replay->error, seq), &seq, 1,
                            replay->error) ||
            seq == 0) {
            if (cause.reason != EP_OK) {
                *replay->error = cause;
            }
            return cause.reason == EP_OK && seq == 0 &&
                   ep_db_damaged(replay->store, "it has no checkpoint", replay->error);
        }
        if (!ep_find_checkpoint(replay->store, EP_AFTER_ROW, (ep_moment){.seq = seq - 1}, &start, &cause) ||
            !ep_replay_from(replay, &start)) {
            cause = cause.reason != EP_OK ? cause : *replay->error;
        }
    }
    if (ep_replay_on(replay) == EP_READ_END) {
        return true;
    }
    replay->goal = replay->agreed;
    return ep_replay_from(replay, &start) && ep_replay_on(replay) != EP_READ_FAILED;
}

ep_world *ep_store_salvage(ep_store *store, bool *is_whole, ep_commit *recalled, ep_error *error)
{
    ep_replay_through replay = {.store = store, .goal = EP_THE_END, .error = error};
    store->is_salvaging = true;
    ep_world *world = ep_take_replay(&replay, salvage);
    *is_whole = replay.goal.seq == INT64_MAX || replay.goal.seq == replay.last_seq;
    if (world != NULL) {
        ep_db_salvage_recall(store, world, replay.agreed.seq, recalled);
    }
    return world;
}
