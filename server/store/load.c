#include "server/store/load.h"
#include "server/core/recorder.h"
#include "sim/base/instant.h"
#include "sim/world/changes.h"

static double seconds_at(const ep_walk_through *walk, int64_t tick)
{
    return ep_instant_seconds(ep_at_tick(tick), ep_world_tick_hz(walk->world));
}

bool ep_walk_check_arrival(ep_walk_through *walk, ep_reading reading)
{
    const char *path = walk->store->path;
    if (reading == EP_READ_FAILED) {
        return false;
    }
    if (walk->has_arrived || walk->agreed.tick == walk->goal.tick ||
        (reading == EP_READ_END && walk->goal.tick == EP_NEVER)) {
        return true;
    }
    double wanted = seconds_at(walk, walk->goal.tick);
    return reading == EP_READ_END
               ? EP_INVALID(walk->error, "",
                            "%s: the save ends at %.15g s, before %.15g s; `epicycle run` can go on from it", path,
                            seconds_at(walk, walk->agreed.tick), wanted)
               : EP_INVALID(walk->error, "",
                            "%s: its history at %.15g s has been thinned; `epicycle info` lists what is kept", path,
                            wanted);
}

static bool start_near_goal(ep_walk_through *walk)
{
    ep_saved_checkpoint nearest;
    if (!ep_find_checkpoint(walk->store, EP_AT_OR_BEFORE, walk->goal, &nearest, walk->error)) {
        return false;
    }
    if (nearest.seq == 0) {
        return walk->goal.tick == EP_NEVER
                   ? ep_db_damaged(walk->store, "it has no checkpoint", walk->error)
                   : EP_INVALID(walk->error, "",
                                "%s: its history starts after that; `epicycle info` lists what is kept",
                                walk->store->path);
    }
    return ep_walk_from(walk, &nearest);
}

bool ep_walk_to_goal(ep_walk_through *walk)
{
    return start_near_goal(walk) && ep_walk_check_arrival(walk, ep_walk_on(walk));
}

ep_world *ep_take_walk(ep_walk_through *walk, bool (*go)(ep_walk_through *walk))
{
    if (!ep_db_begin_reading(walk->store, walk->error)) {
        return NULL;
    }
    ep_world *world = ep_walk_end(walk, go(walk));
    ep_db_end_reading(walk->store);
    return world;
}

ep_world *ep_store_load(ep_store *store, ep_moment moment, ep_error *error)
{
    return ep_take_walk(&(ep_walk_through){store, moment, .error = error}, ep_walk_to_goal);
}

static bool walk_and_recall(ep_walk_through *walk, ep_commit *recalled)
{
    int64_t seq = INT64_MAX;
    return ep_walk_to_goal(walk) && ep_db_row_at(walk->store, walk->goal, &seq, walk->error) &&
           ep_db_recall(walk->store, walk->world, seq, recalled, walk->error);
}

ep_world *ep_store_branch(ep_store *store, ep_moment moment, ep_commit *recalled, ep_error *error)
{
    ep_walk_through walk = {.store = store, .goal = moment, .error = error};
    if (!ep_db_begin_reading(store, error)) {
        return NULL;
    }
    ep_world *world = ep_walk_end(&walk, walk_and_recall(&walk, recalled));
    ep_db_end_reading(store);
    return world;
}

static bool start_afresh(ep_store *store, ep_world *world, ep_error *error)
{
    int64_t last_event = 0;
    if (!ep_db_read_row(store, ep_db_prepare(store, "SELECT max(seq) FROM event", NULL, 0, error), &last_event, 1,
                        error)) {
        return false;
    }
    ep_world_skip_events(world, (uint64_t)last_event);
    ep_recorder recorder = ep_recorder_start(world);
    ep_commit commit = ep_recorder_seal(&recorder, true);
    commit.is_start = true;
    bool is_written = ep_store_write(store, &commit, error);
    ep_commit_clear(&commit);
    return is_written;
}

/// A save that is refused must be left as it was, so all that a server will read is tried before anything is written.
static bool check_recall(ep_store *store, ep_error *error)
{
    ep_commit recalled = {0};
    bool is_sound = ep_store_recall(store, &recalled, error);
    ep_commit_clear(&recalled);
    return is_sound;
}

ep_world *ep_store_resume(ep_store *store, ep_error *error)
{
    if (!check_recall(store, error)) {
        return NULL;
    }
    ep_walk_through walk = {store, EP_THE_END, .error = error};
    ep_world *world = ep_take_walk(&walk, ep_walk_to_goal);
    if (world != NULL && !(ep_walk_is_old(&walk) ? start_afresh(store, world, error)
                                                 : !store->is_migrating || ep_db_end_writing(store, true, error))) {
        ep_world_destroy(world);
        return NULL;
    }
    return world;
}
