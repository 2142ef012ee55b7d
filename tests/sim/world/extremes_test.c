// Values that are valid, but that nobody should give.
#include <string.h>

#include "proto/json/world_file.h"
#include "sim/world/commands.h"
#include "tests/fuzz/target.h"
#include "tests/support/havoc.h"
#include "tests/support/health.h"
#include "tests/support/lab.h"

enum {
    SEEDS = 60,
    COMMANDS = 64
};

/// Every eighth stride is toward a time up to the end of the world, as far as a small budget goes.
static void endure(havoc *source, int accepted[EP_METHOD_COUNT])
{
    for (int i = 1; i <= COMMANDS; i++) {
        ep_error report;
        ep_method method = any_method(source);
        accepted[method] += wreak(source, method);
        int64_t stride = i % 8 == 0 ? (int64_t)1 << ep_random_bits(&source->random) % 52 : 2;
        ep_world_advance(source->world, ep_world_tick(source->world) + stride, 200);
        REQUIRE(i % 4 != 0 || sickness_of(source->world, &report) == NULL, "after %d commands: %s", i, report.message);
    }
}

/// EXTREME_SEEDS in the environment asks for a longer run.
Test(extremes, no_command_that_is_accepted_can_poison_a_world_or_its_save)
{
    ep_error error;
    ep_world_file file = {0};
    EXPECT(ep_world_file_read(&file, "busy", busy_world_text(), strlen(busy_world_text()), EP_WITH_BUNDLED, &error));
    int accepted[EP_METHOD_COUNT] = {0};
    const char *asked = getenv("EXTREME_SEEDS");
    long seeds = asked != NULL ? strtol(asked, NULL, 10) : SEEDS;
    for (long seed = 0; seed < seeds; seed++) {
        in_case("seed %ld", seed);
        havoc source = {{(uint64_t)seed}, seed % 3 == 0 ? 0.2 : 0.7};
        source.world = open_twisted(&source, &file.definition, seed % 2 == 0 ? 0 : 0.04);
        EXPECT(source.world != NULL);
        endure(&source, accepted);
        ep_world_destroy(source.world);
        ep_arena_free(&source.arena);
    }
    ep_world_file_free(&file);
    for (int method = 0; method < EP_METHOD_COUNT; method++) {
        REQUIRE(accepted[method] > 0, "no %s was ever accepted", ep_command_types[method].name);
    }
}

Test(extremes, nothing_is_put_where_it_could_fly_past_the_last_sector)
{
    lab *place = open_lab(POINT_MASS);
    EXPECT_CONTAINS(refusal(place, "entity.spawn", "'frame': 'u:-36000000000,0,0', 'position': [-1e22, 0, 0]"),
                    "limit_exceeded: it would be more than 2e+22 m from the galactic centre");
    SPAWN(place, "'frame': 'u:-9000000000,0,0', 'position': [-1e22, 0, 0], 'velocity': [-299792458, 0, 0]");
    run_for(place, 1e5);
    EXPECT_TEXT(frame_of(restored(place), "1"), frame_of(place, "1"));
}

Test(extremes, a_long_prop_that_whirls_in_a_cabin_stays_within_the_limits_on_speed_and_spin)
{
    lab *place = open_lab("'tick_hz': 1, 'classes': [{'name': 'rod', 'kind': 'prop', 'size': [0.01, 1.3, 1e4]}]");
    SPAWN(place, "'name': 'ship', 'class': 'shuttle', 'frame': 'Moon', 'orbit': {'altitude': 1e5}");
    SPAWN(place, "'name': 'rod', 'class': 'rod', 'frame': 'ship/interior', 'position': [-0.18, 0, 0], "
                 "'angular_velocity': [315, 0, -1.24]");
    for (int second = 0; second < 5; second++) {
        run_for(place, 1);
        ep_pose pose = entity(restored(place), "rod").pose;
        EXPECT_BETWEEN(ep_length(pose.velocity), 0, EP_MAX_SPEED * (1 + 1e-15));
        EXPECT_BETWEEN(ep_length(pose.angular_velocity), 0, 2 * EP_MAX_SPIN * (1 + 1e-15));
    }
}

Test(extremes, data_nests_no_deeper_than_the_messages_that_carry_it_allow)
{
    lab *place = open_lab(POINT_MASS);
    const char *data = "1";
    for (int depth = 0; depth < EP_MAX_DATA_DEPTH; depth++) {
        data = text("[%s]", data);
    }
    SPAWN(place, "'position': [7e6, 0, 0], 'data': %s", data);
    EXPECT(parsed(text("[{\"result\": %s}]", printed(call(place, "entity.list", " ")))) != NULL);
    EXPECT_CONTAINS(refusal(place, "entity.set", "'entity': 1, 'data': [%s]", data),
                    "limit_exceeded: data: it may nest at most 48 deep");
}
