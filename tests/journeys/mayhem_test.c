#include "tests/support/random.h"
#include "tests/support/random_commands.h"

enum {
    SEEDS = 12,
    COMMANDS = 160,
    SECONDS = 20
};

static test_world *open_busy_world(uint64_t seed)
{
    ep_random random = {.seed = seed};
    const char *commands = "";
    for (int i = 0; i < COMMANDS; i++) {
        double at = between(&random, 0, SECONDS);
        commands = text("%s{'at': %g, 'method': %s},", commands, at + 0.01, unwise_command(&random));
    }
    test_world *place = open_test_world("'tick_hz': %d, 'commands': [%s]", seed % 4 == 3 ? 20 : 64, commands);
    gather_crew(place, seed);
    return place;
}

Test(journeys, mayhem_runs_alike_stepped_jumped_and_restored)
{
    static const char *const KINDS[] = {"frame_changed", "collision", "lifted_off", "docked", "undocked",
                                        "sat_down",      "picked_up", "dropped",    "removed"};
    int counts[EP_COUNT(KINDS)] = {0};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        in_case("seed %d", (int)seed);
        test_world *place = run_every_way(open_busy_world(seed), SECONDS + 5);
        for (size_t i = 0; i < EP_COUNT(KINDS); i++) {
            counts[i] += count_events(place, KINDS[i]);
        }
    }
    for (size_t i = 0; i < EP_COUNT(KINDS); i++) {
        REQUIRE(counts[i] > 0, "no seed led to a %s", KINDS[i]);
    }
}
