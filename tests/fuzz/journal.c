// A journal's run of inputs and shots, as it is inside its zstd frame. One that is accepted is played.
#include <zstd.h>

#include "server/store/inputs.h"
#include "tests/fuzz/target.h"

enum {
    WALKER = 8,
    MOST_PLAYED = 16,
};

static void play(const ep_commit *commit)
{
    ep_world *world = open_busy_world();
    ep_moment goal = {.tick = ep_world_tick(world) + 4, .seq = INT64_MAX};
    size_t played = 0;
    for (int i = 0; i < MOST_PLAYED; i++) {
        ep_error error;
        if (ep_play_step(world, commit, &played, goal, 100, &error) == EP_PLAY_FAILED) {
            insist_on_explanation(&error);
        }
    }
    insist_on_health(world);
    ep_world_destroy(world);
}

static bool run(ep_reader input)
{
    size_t room = ZSTD_compressBound(input.left);
    void *frame = ep_allocate(room);
    size_t size = ZSTD_compress(frame, room, input.next, input.left, 1);
    ep_commit commit = {0};
    bool is_accepted = ep_unpack_inputs(frame, size, (ep_entry){.tick = 16, .seq = 1}, &commit);
    if (is_accepted) {
        play(&commit);
    }
    ep_commit_clear(&commit);
    free(frame);
    return is_accepted;
}

static void sow(seed_taker *take, void *context)
{
    static const ep_input WALK = {WALKER, .walks = true, .move.z = -1, .jump = true, .turns = true, .yaw_deg = 30};
    static const ep_input THRUST = {2, .move.y = 1, .torque.x = 0.5};
    static const ep_entry ENTRIES[] = {
        {.tick = 16, .input = &WALK},
        {.tick = 17, .input = &THRUST},
        {.tick = 17, .method = "weapon.fire", .params = "{\"entity\":\"8\",\"weapon\":\"gun\"}"},
        {.tick = 18, .input = &WALK},
    };
    for (size_t count = 1; count <= EP_COUNT(ENTRIES); count++) {
        ep_bytes seed = {0};
        ep_pack_inputs(ENTRIES, count, &seed);
        take(context, seed.items, seed.count);
        free(seed.items);
    }
}

const fuzz_target journal_target = {"journal", run, sow};
