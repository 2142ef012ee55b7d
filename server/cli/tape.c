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

static void advance(ep_world *world, int64_t tick)
{
    for (bool has_arrived = false; !has_arrived;) {
        has_arrived = ep_world_advance(world, tick, STRIDE);
        ep_world_take_events(world, &(size_t){0});
    }
}

/// An entry that fails shows in the hash at the end of the reel.
static void play_reel_to(ep_tape *tape, int64_t tick)
{
    const ep_commit *commit = &tape->reel.commit;
    size_t *next = &tape->reel.played;
    for (; *next < commit->entries.count && commit->entries.items[*next].tick <= tick; ++*next) {
        advance(tape->world, commit->entries.items[*next].tick);
        ep_play_entry(tape->world, &commit->entries.items[*next], &(ep_error){0});
    }
    advance(tape->world, commit->end.tick < tick ? commit->end.tick : tick);
}

static bool check_hash(const ep_tape *tape, ep_error *error)
{
    return ep_world_hash(tape->world) == tape->reel.commit.end.hash ||
           EP_FAIL(error, EP_DIVERGED, "",
                   "%s: the replay differs from the save by %.15g s; `epicycle replay --verify` says where",
                   tape->archive->path, ep_world_time(tape->world));
}

bool ep_tape_play_to(ep_tape *tape, int64_t tick, ep_error *error)
{
    while (ep_world_tick(tape->world) <= tick && tape->reel.has_commit) {
        play_reel_to(tape, tick);
        if (tape->reel.commit.end.tick > tick) {
            break;
        }
        if (!check_hash(tape, error) || !fetch(tape, EP_READ_ON, error)) {
            return false;
        }
    }
    return true;
}
