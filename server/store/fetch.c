// Filling a reel, for playback.
#include "server/store/load.h"

static bool jump_to_next_checkpoint(ep_walk_through *walk, ep_reel *reel)
{
    ep_saved_checkpoint next;
    return ep_find_checkpoint(walk->store, EP_AFTER_ROW, (ep_moment){.seq = reel->seq}, &next, walk->error) &&
           (next.seq == 0 || ep_walk_from(walk, &next));
}

/// A moment that is thinned, or that does not replay, gives way to a checkpoint near it.
static bool seek(ep_walk_through *walk, ep_reel *reel)
{
    walk->goal.tick = reel->tick < reel->first_tick  ? reel->first_tick
                      : reel->tick < reel->last_tick ? reel->tick
                                                     : reel->last_tick;
    if (ep_walk_to_goal(walk)) {
        return true;
    }
    ep_saved_checkpoint start = walk->start;
    reel->seq = walk->agreed.seq;
    if (walk->world == NULL || walk->error->reason == EP_BAD_SAVE) {
        return false;
    }
    return walk->error->reason == EP_DIVERGED ? ep_walk_from(walk, &start) : jump_to_next_checkpoint(walk, reel);
}

/// Joins commits, so that fast playback needs few fetches.
static ep_reading read_ahead(ep_store *store, ep_reel *reel, ep_error *error)
{
    enum {
        MOST_COMMITS = 256,
        MOST_ENTRIES = 20000
    };
    static const char RULES[] =
        "SELECT max(rules) FROM (SELECT rules FROM checkpoint WHERE seq <= ? ORDER BY seq DESC LIMIT 1)";
    int64_t rules = 0;
    if (!ep_db_read_row(store, EP_DB_QUERY(store, RULES, error, reel->seq), &rules, 1, error)) {
        return EP_READ_FAILED;
    }
    reel->has_older_rules = rules < EP_RULES_VERSION;
    ep_reading reading = EP_READ_COMMIT;
    for (int i = 0; reading == EP_READ_COMMIT && i < MOST_COMMITS && reel->commit.entries.count < MOST_ENTRIES; i++) {
        reading = ep_read_commit(store, &reel->seq, &reel->commit, error);
        reel->has_commit |= reading == EP_READ_COMMIT;
        if (reel->has_older_rules && reel->commit.has_checkpoint) {
            break;
        }
    }
    return reading;
}

static bool fill(ep_walk_through *walk, ep_reel *reel)
{
    static const char SPAN[] = "SELECT (SELECT min(tick) FROM checkpoint), tick FROM journal ORDER BY seq DESC LIMIT 1";
    int64_t span[2];
    if (!ep_db_read_row(walk->store, ep_db_prepare(walk->store, SPAN, NULL, 0, walk->error), span, 2, walk->error)) {
        return false;
    }
    reel->first_tick = span[0];
    reel->last_tick = span[1];
    ep_reading reading = reel->ask == EP_READ_ON ? read_ahead(walk->store, reel, walk->error) : EP_READ_GAP;
    if (reading != EP_READ_GAP || reel->has_commit) {
        return reading != EP_READ_FAILED;
    }
    if (!(reel->ask == EP_SEEK ? seek(walk, reel) : jump_to_next_checkpoint(walk, reel))) {
        return false;
    }
    if (walk->world == NULL) {
        return true;
    }
    reel->seq = walk->agreed.seq;
    reading = read_ahead(walk->store, reel, walk->error);
    // A seek that ends within a commit has played the first part of it.
    while (walk->has_arrived && reel->played < reel->commit.entries.count &&
           reel->commit.entries.items[reel->played].tick <= walk->goal.tick) {
        reel->played++;
    }
    return reading != EP_READ_FAILED;
}

bool ep_store_fetch(ep_store *store, ep_reel *reel, ep_error *error)
{
    ep_walk_through walk = {store, EP_THE_END, .error = error};
    if (reel->ask == EP_SKIP && reel->commit.has_checkpoint) {
        reel->seq--;
    }
    ep_commit_clear(&reel->commit);
    reel->has_commit = false;
    reel->played = 0;
    bool is_well = ep_db_begin_reading(store, error) && fill(&walk, reel);
    reel->world = ep_walk_end(&walk, is_well);
    reel->has_commit &= is_well;
    ep_db_end_reading(store);
    return is_well;
}
