#include "server/cli/replay_cursor.h"

#include "sim/base/error.h"

/// Looks between drains of the world's events, which would otherwise pile up.
enum {
    STRIDE = 10000
};

static bool fetch(ep_replay_cursor *cursor, ep_fetch_kind fetch, ep_error *error)
{
    cursor->playback_buffer.fetch = fetch;
    bool is_fetched = ep_store_fetch(cursor->opened->store, &cursor->playback_buffer, error);
    if (cursor->playback_buffer.world != NULL) {
        ep_world_destroy(cursor->world);
        cursor->world = cursor->playback_buffer.world;
    }
    return is_fetched;
}

bool ep_replay_cursor_open(ep_replay_cursor *cursor, const ep_open_save *opened, int64_t tick, ep_error *error)
{
    *cursor = (ep_replay_cursor){.opened = opened, .playback_buffer = {.tick = tick}};
    return fetch(cursor, EP_SEEK, error);
}

void ep_replay_cursor_close(ep_replay_cursor *cursor)
{
    ep_world_destroy(cursor->world);
    ep_commit_clear(&cursor->playback_buffer.commit);
}

/// False if it came to `tick` before the commit's end. An entry that fails shows in the hash there.
static bool play_commit(ep_replay_cursor *cursor, int64_t tick)
{
    ep_moment goal = {.tick = tick, .seq = INT64_MAX};
    ep_play_status status = EP_PLAYING;
    while (status != EP_PLAY_AT_GOAL && status != EP_PLAY_AT_END) {
        status = ep_play_step(cursor->world, &cursor->playback_buffer.commit, &cursor->playback_buffer.played, goal,
                              STRIDE, &(ep_error){0});
        ep_world_take_events(cursor->world, &(size_t){0});
    }
    return status == EP_PLAY_AT_END;
}

static bool fetch_next(ep_replay_cursor *cursor, ep_error *error)
{
    if (!ep_differs_from_commit(cursor->world, &cursor->playback_buffer.commit)) {
        return fetch(cursor, EP_READ_ON, error);
    }
    if (!cursor->playback_buffer.has_older_rules) {
        return EP_FAIL(error, EP_DIVERGED, "",
                       "%s: the replay differs from the save by %.15g s; `epicycle replay --verify` says where",
                       cursor->opened->path, ep_world_time(cursor->world));
    }
    ep_store_warn_of_older_rules(cursor->opened->store, ep_world_time(cursor->world));
    return fetch(cursor, ep_fetch_after_difference(&cursor->playback_buffer), error);
}

bool ep_replay_cursor_play_to(ep_replay_cursor *cursor, int64_t tick, ep_error *error)
{
    while (ep_world_tick(cursor->world) <= tick && cursor->playback_buffer.has_commit && play_commit(cursor, tick)) {
        if (!fetch_next(cursor, error)) {
            return false;
        }
    }
    return true;
}
