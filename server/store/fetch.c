// Filling a playback buffer, for playback.
#include "epicycle/query.h"
#include "server/store/load.h"
#include "sim/base/error.h"

static void forget_commit(ep_playback_buffer *playback_buffer)
{
    ep_commit_clear(&playback_buffer->commit);
    playback_buffer->has_commit = false;
    playback_buffer->played = 0;
}

static bool jump_to_next_checkpoint(ep_replay_through *replay, ep_playback_buffer *playback_buffer)
{
    ep_saved_checkpoint next;
    return ep_find_checkpoint(replay->store, EP_AFTER_ROW, (ep_moment){.seq = playback_buffer->seq}, &next,
                              replay->error) &&
           (next.seq == 0 || ep_replay_from(replay, &next));
}

/// A moment that is thinned, or that does not replay, gives way to a checkpoint near it.
static bool seek(ep_replay_through *replay, ep_playback_buffer *playback_buffer)
{
    replay->goal.tick = playback_buffer->tick < playback_buffer->first_tick  ? playback_buffer->first_tick
                        : playback_buffer->tick < playback_buffer->last_tick ? playback_buffer->tick
                                                                             : playback_buffer->last_tick;
    if (ep_replay_to_goal(replay)) {
        return true;
    }
    ep_saved_checkpoint start = replay->start;
    playback_buffer->seq = replay->agreed.seq;
    if (replay->world == NULL || replay->error->reason == EP_BAD_SAVE) {
        return false;
    }
    return replay->error->reason == EP_DIVERGED ? ep_replay_from(replay, &start)
                                                : jump_to_next_checkpoint(replay, playback_buffer);
}

/// Joins commits, so that fast playback needs few fetches. It reads on to a hash, for the core to check.
static ep_reading read_ahead(ep_store *store, ep_playback_buffer *playback_buffer, ep_error *error)
{
    enum {
        MOST_COMMITS = 256,
        MOST_ENTRIES = 20000
    };
    static const char RULES[] =
        "SELECT max(rules) FROM (SELECT rules FROM checkpoint WHERE seq <= ? ORDER BY seq DESC LIMIT 1)";
    int64_t rules = 0;
    if (!ep_db_read_row(store, EP_DB_QUERY(store, RULES, error, playback_buffer->seq), &rules, 1, error)) {
        return EP_READ_FAILED;
    }
    playback_buffer->has_older_rules = rules < EP_RULES_VERSION;
    ep_reading reading = EP_READ_COMMIT;
    const ep_commit *commit = &playback_buffer->commit;
    for (int i = 0; reading == EP_READ_COMMIT && i < MOST_COMMITS &&
                    (commit->entries.count < MOST_ENTRIES || commit->end.hash == EP_NO_HASH);
         i++) {
        reading = ep_read_commit(store, &playback_buffer->seq, &playback_buffer->commit, error);
        playback_buffer->has_commit |= reading == EP_READ_COMMIT;
        if (playback_buffer->has_older_rules && playback_buffer->commit.has_checkpoint) {
            break;
        }
    }
    return reading;
}

/// Has the buffer's history be no more than its window.
static void clip_to_window(ep_playback_buffer *playback_buffer)
{
    const ep_replay_window *window = &playback_buffer->window;
    if (window->viewpoint != 0 && playback_buffer->first_tick < window->first_tick) {
        playback_buffer->first_tick = window->first_tick;
    }
    if (window->viewpoint != 0 && playback_buffer->last_tick > window->last_tick) {
        playback_buffer->last_tick = window->last_tick;
    }
}

/// A seek may have given way to a checkpoint that was never granted.
static bool check_window(const ep_replay_through *replay, const ep_replay_window *window)
{
    int64_t tick = ep_world_tick(replay->world);
    return window->viewpoint == 0 || (tick >= window->first_tick && tick <= window->last_tick) ||
           EP_FAIL(replay->error, EP_WRONG_STATE, "", "the save no longer has that stretch of history");
}

/// Plays on to the first tick at which the viewpoint exists, and has the window start there.
static bool find_viewpoint(ep_replay_through *replay, ep_playback_buffer *playback_buffer)
{
    ep_replay_window *window = &playback_buffer->window;
    ep_world *world = replay->world;
    while (!ep_world_has_entity(world, window->viewpoint)) {
        if (!playback_buffer->has_commit || ep_world_tick(world) >= window->last_tick) {
            return EP_FAIL(replay->error, EP_WRONG_STATE, "", "the viewpoint did not exist in that stretch of history");
        }
        ep_moment next = {.tick = ep_world_tick(world) + 1, .seq = INT64_MAX};
        ep_play_status status = EP_PLAYING;
        while (status != EP_PLAY_AT_GOAL && status != EP_PLAY_AT_END) {
            status =
                ep_play_step(world, &playback_buffer->commit, &playback_buffer->played, next, SIZE_MAX, &(ep_error){0});
            ep_world_take_events(world, &(size_t){0});
        }
        if (status == EP_PLAY_AT_END) {
            forget_commit(playback_buffer);
            if (read_ahead(replay->store, playback_buffer, replay->error) == EP_READ_FAILED) {
                return false;
            }
        }
    }
    window->first_tick = playback_buffer->first_tick = ep_world_tick(world);
    window->has_viewpoint = true;
    return true;
}

static bool fill(ep_replay_through *replay, ep_playback_buffer *playback_buffer)
{
    static const char SPAN[] = "SELECT (SELECT min(tick) FROM checkpoint), tick FROM journal ORDER BY seq DESC LIMIT 1";
    int64_t span[2];
    if (!ep_db_read_row(replay->store, ep_db_prepare(replay->store, SPAN, NULL, 0, replay->error), span, 2,
                        replay->error)) {
        return false;
    }
    playback_buffer->first_tick = span[0];
    playback_buffer->last_tick = span[1];
    clip_to_window(playback_buffer);
    ep_reading reading =
        playback_buffer->fetch == EP_READ_ON ? read_ahead(replay->store, playback_buffer, replay->error) : EP_READ_GAP;
    if (reading != EP_READ_GAP || playback_buffer->has_commit) {
        return reading != EP_READ_FAILED;
    }
    if (!(playback_buffer->fetch == EP_SEEK ? seek(replay, playback_buffer)
                                            : jump_to_next_checkpoint(replay, playback_buffer))) {
        return false;
    }
    if (replay->world == NULL) {
        return true;
    }
    if (!check_window(replay, &playback_buffer->window)) {
        return false;
    }
    playback_buffer->seq = replay->agreed.seq;
    reading = read_ahead(replay->store, playback_buffer, replay->error);
    // A seek that ends within a commit has played the first part of it.
    while (replay->has_arrived && playback_buffer->played < playback_buffer->commit.entries.count &&
           playback_buffer->commit.entries.items[playback_buffer->played].tick <= replay->goal.tick) {
        playback_buffer->played++;
    }
    bool lacks_viewpoint = playback_buffer->window.viewpoint != 0 && !playback_buffer->window.has_viewpoint;
    return reading != EP_READ_FAILED && (!lacks_viewpoint || find_viewpoint(replay, playback_buffer));
}

bool ep_store_fetch(ep_store *store, ep_playback_buffer *playback_buffer, ep_error *error)
{
    ep_replay_through replay = {.store = store, .goal = EP_THE_END, .error = error};
    if (playback_buffer->fetch == EP_SKIP && playback_buffer->commit.has_checkpoint) {
        playback_buffer->seq--;
    }
    forget_commit(playback_buffer);
    bool is_well = ep_db_begin_reading(store, error) && fill(&replay, playback_buffer);
    playback_buffer->world = ep_replay_end(&replay, is_well);
    playback_buffer->has_commit &= is_well;
    ep_db_end_reading(store);
    return is_well;
}
