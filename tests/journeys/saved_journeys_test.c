// Each journey, saved and loaded all the way.
#include "epicycle/checkpoint.h"
#include "tests/support/expect.h"
#include "tests/support/program.h"
#include "tests/support/random.h"
#include "tests/support/test_world.h"

TestSuite(saved_journeys, .init = enter_sandbox);

static const struct {
    const char *world;
    double seconds;
} JOURNEYS[] = {{"frames_in_anger", 3 * DAY}, {"demo", 6 * DAY}};

/// The short form goes through one in a hundred of the ticks at which anything is awake.
Test(saved_journeys, loading_on_every_tick_that_anything_is_awake_ends_on_the_same_hash)
{
    for (size_t i = 0; i < EP_COUNT(JOURNEYS); i++) {
        test_world *unbroken = open_bundled(JOURNEYS[i].world);
        ep_world *world = ep_world_copy(unbroken->world);
        int64_t end = tick_at(unbroken, JOURNEYS[i].seconds);
        int loads = 0;
        for (int looked = 0; ep_world_tick(world) < end; looked++) {
            ep_world_advance(world, ep_world_next_tick(world) < end ? ep_world_next_tick(world) : end, SIZE_MAX);
            if (looked % rounds(101, 1) == 0) {
                ep_world *loaded = ep_world_copy(world);
                ep_world_destroy(world);
                world = loaded;
                loads++;
            }
        }
        run_to(unbroken, JOURNEYS[i].seconds);
        EXPECT(loads > 0 && ep_world_hash(world) == ep_world_hash(unbroken->world));
        ep_world_destroy(world);
    }
}

Test(saved_journeys, so_does_going_through_sqlite_at_seeded_ticks)
{
    ep_random random = {3};
    for (size_t i = 0; i < EP_COUNT(JOURNEYS); i++) {
        const char *hash = text_at(
            last_line(output_of("epicycle run %s --for %g --json", JOURNEYS[i].world, JOURNEYS[i].seconds)), "hash");
        double time = 0;
        output_of("rm -f a.db; epicycle run %s --for 0 --save a.db", JOURNEYS[i].world);
        for (int left = rounds(8, 200); left > 0; left--) {
            double stretch = floor(64 * scaled_between(&random, 0.02, rounds(2000, 60))) / 64;
            output_of("epicycle run a.db --for %.17g --save b.db && mv b.db a.db", stretch);
            time += stretch;
        }
        output_of("epicycle run a.db --for %.17g --save b.db && mv b.db a.db", JOURNEYS[i].seconds - time);
        EXPECT_CONTAINS(output_of("epicycle replay a.db --verify"), hash);
    }
}
