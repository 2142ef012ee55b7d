#include "server/store/load.h"
#include "server/journal/recorder.h"
#include "sim/base/instant.h"
#include "sim/world/changes.h"

static double seconds_at(const ep_replay_through *replay, int64_t tick)
{
    return ep_instant_seconds(ep_at_tick(tick), ep_world_tick_hz(replay->world));
}

bool ep_replay_check_arrival(ep_replay_through *replay, ep_reading reading)
{
    const char *path = replay->store->path;
    if (reading == EP_READ_FAILED) {
        return false;
    }
    if (replay->has_arrived || replay->agreed.tick == replay->goal.tick ||
        (reading == EP_READ_END && replay->goal.tick == EP_NEVER)) {
        return true;
    }
    double wanted = seconds_at(replay, replay->goal.tick);
    return reading == EP_READ_END
               ? EP_INVALID(replay->error, "",
                            "%s: the save ends at %.15g s, before %.15g s; `epicycle run` can go on from it", path,
                            seconds_at(replay, replay->agreed.tick), wanted)
               : EP_INVALID(replay->error, "",
                            "%s: its history at %.15g s has been thinned; `epicycle info` lists what is kept", path,
                            wanted);
}

/// An index has no checksum. A damaged one could hide the nearest checkpoint, and a replay from one of older rules
/// would then come to another world.
static bool check_is_nearest(const ep_replay_through *replay, const ep_saved_checkpoint *found)
{
    static const char NEXT_IS_NEARER[] =
        "SELECT (SELECT tick <= ?2 AND seq <= ?3 FROM checkpoint WHERE seq > ?1 ORDER BY seq LIMIT 1)";
    ep_store *store = replay->store;
    ep_moment goal = replay->goal;
    int64_t is_next_nearer = 0;
    return ep_db_read_row(store, EP_DB_QUERY(store, NEXT_IS_NEARER, replay->error, found->seq, goal.tick, goal.seq),
                          &is_next_nearer, 1, replay->error) &&
           ((!is_next_nearer && found->state.tick <= goal.tick) ||
            ep_db_damaged(store, "its checkpoints disagree with their index", replay->error));
}

static bool start_near_goal(ep_replay_through *replay)
{
    ep_saved_checkpoint nearest;
    if (!ep_find_checkpoint(replay->store, EP_AT_OR_BEFORE, replay->goal, &nearest, replay->error)) {
        return false;
    }
    if (nearest.seq == 0) {
        return replay->goal.tick == EP_NEVER
                   ? ep_db_damaged(replay->store, "it has no checkpoint", replay->error)
                   : EP_INVALID(replay->error, "",
                                "%s: its history starts after that; `epicycle info` lists what is kept",
                                replay->store->path);
    }
    return check_is_nearest(replay, &nearest) && ep_replay_from(replay, &nearest);
}

bool ep_replay_to_goal(ep_replay_through *replay)
{
    return start_near_goal(replay) && ep_replay_check_arrival(replay, ep_replay_on(replay));
}

ep_world *ep_take_replay(ep_replay_through *replay, bool (*go)(ep_replay_through *replay))
{
    if (!ep_db_begin_reading(replay->store, replay->error)) {
        return NULL;
    }
    ep_world *world = ep_replay_end(replay, go(replay));
    ep_db_end_reading(replay->store);
    return world;
}

ep_world *ep_store_load(ep_store *store, ep_moment moment, ep_error *error)
{
    return ep_take_replay(&(ep_replay_through){.store = store, .goal = moment, .error = error}, ep_replay_to_goal);
}

static bool replay_and_recall(ep_replay_through *replay, ep_commit *recalled)
{
    int64_t seq = INT64_MAX;
    return ep_replay_to_goal(replay) && ep_db_row_at(replay->store, replay->goal, &seq, replay->error) &&
           ep_db_recall(replay->store, replay->world, seq, recalled, replay->error);
}

ep_world *ep_store_branch(ep_store *store, ep_moment moment, ep_commit *recalled, ep_error *error)
{
    ep_replay_through replay = {.store = store, .goal = moment, .error = error};
    if (!ep_db_begin_reading(store, error)) {
        return NULL;
    }
    ep_world *world = ep_replay_end(&replay, replay_and_recall(&replay, recalled));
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
    ep_replay_through replay = {.store = store, .goal = EP_THE_END, .error = error};
    ep_world *world = ep_take_replay(&replay, ep_replay_to_goal);
    if (world != NULL && !(ep_replay_is_old(&replay) ? start_afresh(store, world, error)
                                                     : !store->is_migrating || ep_db_end_writing(store, true, error))) {
        ep_world_destroy(world);
        return NULL;
    }
    return world;
}
