// Finding the last state that a damaged save still proves.
#include "server/store/load.h"

/// From the newest checkpoint that restores, as far as the journal then holds.
static bool salvage(ep_walk_through *walk)
{
    static const char EARLIER[] = "SELECT max(seq) FROM checkpoint WHERE seq < ?";
    ep_saved_checkpoint start = {INT64_MAX};
    ep_error cause = {0};
    for (int64_t seq = INT64_MAX; walk->world == NULL;) {
        if (!ep_db_read_row(walk->store, EP_DB_QUERY(walk->store, EARLIER, walk->error, seq), &seq, 1, walk->error) ||
            seq == 0) {
            *walk->error = cause.reason != EP_OK ? cause : *walk->error;
            return cause.reason == EP_OK && seq == 0 && ep_db_damaged(walk->store, "it has no checkpoint", walk->error);
        }
        if (!ep_find_checkpoint(walk->store, EP_AFTER_ROW, (ep_moment){.seq = seq - 1}, &start, &cause) ||
            !ep_walk_from(walk, &start)) {
            cause = cause.reason != EP_OK ? cause : *walk->error;
        }
    }
    if (ep_walk_on(walk) == EP_READ_END) {
        return true;
    }
    walk->goal = walk->agreed;
    return ep_walk_from(walk, &start) && ep_walk_on(walk) != EP_READ_FAILED;
}

ep_world *ep_store_salvage(ep_store *store, bool *is_whole, ep_commit *recalled, ep_error *error)
{
    ep_walk_through walk = {.store = store, .goal = EP_THE_END, .error = error};
    store->is_salvaging = true;
    ep_world *world = ep_take_walk(&walk, salvage);
    *is_whole = walk.goal.seq == INT64_MAX || walk.goal.seq == walk.last_seq;
    if (world != NULL) {
        ep_db_salvage_recall(store, world, walk.agreed.seq, recalled);
    }
    return world;
}
