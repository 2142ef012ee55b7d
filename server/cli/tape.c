#include "server/cli/tape.h"

#include "sim/base/error.h"

/// Looks between drains of the world's events, which would otherwise pile up.
enum {
    STRIDE = 10000
};

static bool fetch(ep_tape *tape, ep_ask ask, ep_error *error)
{
    tape->reel.ask = ask;
    bool is_fetched = ep_store_fetch(tape->archive->store, &tape->reel, error);
    if (tape->reel.world != NULL) {
        ep_world_destroy(tape->world);
        tape->world = tape->reel.world;
    }
    return is_fetched;
}

bool ep_tape_open(ep_tape *tape, const ep_archive *archive, int64_t tick, ep_error *error)
{
    *tape = (ep_tape){archive, {.tick = tick}};
    return fetch(tape, EP_SEEK, error);
}

void ep_tape_close(ep_tape *tape)
{
    ep_world_destroy(tape->world);
    ep_commit_clear(&tape->reel.commit);
}

/// False if it came to `tick` before the commit's end. An entry that fails shows in the hash there.
static bool play_commit(ep_tape *tape, int64_t tick)
{
    ep_moment goal = {.tick = tick, .seq = INT64_MAX};
    ep_play_status status = EP_PLAYING;
    while (status != EP_PLAY_AT_GOAL && status != EP_PLAY_AT_END) {
        status = ep_play_step(tape->world, &tape->reel.commit, &tape->reel.played, goal, STRIDE, &(ep_error){0});
        ep_world_take_events(tape->world, &(size_t){0});
    }
    return status == EP_PLAY_AT_END;
}

static bool fetch_next(ep_tape *tape, ep_error *error)
{
    if (ep_world_hash(tape->world) == tape->reel.commit.end.hash) {
        return fetch(tape, EP_READ_ON, error);
    }
    if (!tape->reel.has_older_rules) {
        return EP_FAIL(error, EP_DIVERGED, "",
                       "%s: the replay differs from the save by %.15g s; `epicycle replay --verify` says where",
                       tape->archive->path, ep_world_time(tape->world));
    }
    ep_store_warn_of_older_rules(tape->archive->store, ep_world_time(tape->world));
    return fetch(tape, ep_ask_after_difference(&tape->reel), error);
}

bool ep_tape_play_to(ep_tape *tape, int64_t tick, ep_error *error)
{
    while (ep_world_tick(tape->world) <= tick && tape->reel.has_commit && play_commit(tape, tick)) {
        if (!fetch_next(tape, error)) {
            return false;
        }
    }
    return true;
}
