// Values that are valid, but that nobody should give.
#include <string.h>

#include "proto/json/world_file.h"
#include "sim/contact/broad.h"
#include "sim/world/commands.h"
#include "tests/fuzz/target.h"
#include "tests/support/health.h"
#include "tests/support/random_from_schema.h"
#include "tests/support/test_world.h"

enum {
    SEEDS = 60,
    COMMANDS = 64
};

/// Every eighth stride is toward a time up to the end of the world, as far as a small budget goes.
static void endure(schema_fuzzer *source, int accepted[EP_METHOD_COUNT])
{
    for (int i = 1; i <= COMMANDS; i++) {
        ep_error report;
        ep_method method = any_method(source);
        accepted[method] += wreak(source, method);
        // At no other time are two ports likely to be near enough.
        accepted[EP_HULL_DOCK] += method == EP_HULL_UNDOCK && wreak(source, EP_HULL_DOCK);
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
        schema_fuzzer source = {{(uint64_t)seed}, seed % 3 == 0 ? 0.2 : 0.7};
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
    test_world *place = open_test_world(POINT_MASS);
    EXPECT_CONTAINS(refusal(place, "entity.spawn", "'frame': 'u:-36000000000,0,0', 'position': [-1e22, 0, 0]"),
                    "limit_exceeded: it would be more than 2e+22 m from the galactic centre");
    SPAWN(place, "'frame': 'u:-9000000000,0,0', 'position': [-1e22, 0, 0], 'velocity': [-299792458, 0, 0]");
    run_for(place, 1e5);
    EXPECT_TEXT(frame_of(restored(place), "1"), frame_of(place, "1"));
}

Test(extremes, a_long_prop_that_whirls_in_a_cabin_stays_within_the_limits_on_speed_and_spin)
{
    test_world *place =
        open_test_world("'tick_hz': 1, 'classes': [{'name': 'rod', 'kind': 'prop', 'size': [0.01, 1.3, 1e4], "
                        "'crash_speed': 299792458}]");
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
    test_world *place = open_test_world(POINT_MASS);
    const char *data = "1";
    for (int depth = 0; depth < EP_MAX_DATA_DEPTH; depth++) {
        data = text("[%s]", data);
    }
    SPAWN(place, "'position': [7e6, 0, 0], 'data': %s", data);
    EXPECT(parsed(text("[{\"result\": %s}]", printed(call(place, "entity.list", " ")))) != NULL);
    EXPECT_CONTAINS(refusal(place, "entity.set", "'entity': 1, 'data': [%s]", data),
                    "limit_exceeded: data: it may nest at most 48 deep");
}

Test(extremes, a_heap_in_one_spot_has_pairs_in_proportion_to_its_size_and_keeps_its_floor_and_its_pallet)
{
    enum {
        HEAP = 1000
    };
    ep_broad_phase broad = {0};
    for (size_t i = 0; i < HEAP; i++) {
        EP_PUSH(&broad.proxies, (ep_proxy){{{0, 0, 0}, {1, 1, 1}}, i});
    }
    EP_PUSH(&broad.proxies, (ep_proxy){{{0, -1, 0}, {1, 0, 1}}, HEAP, .is_passive = true});
    EP_PUSH(&broad.proxies, (ep_proxy){{{-9, 1, -9}, {9, 2, 9}}, HEAP + 1});
    ep_find_pairs(&broad);
    ep_pairs pairs = broad.pairs;
    int counts[3] = {0};
    EP_EACH (pair, &pairs) {
        counts[pair->second < HEAP ? 0 : pair->second - HEAP + 1]++;
    }
    ep_broad_phase_free(&broad);
    EXPECT_BETWEEN(counts[0], HEAP * EP_MAX_NEIGHBOURS / 4.0, HEAP * EP_MAX_NEIGHBOURS / 2.0);
    EXPECT_EQUAL(counts[1], HEAP);
    EXPECT_EQUAL(counts[2], HEAP);
}

Test(extremes, heaps_past_the_limit_on_neighbours_run_alike_stepped_jumped_and_restored)
{
    test_world *place = open_bundled("sol");
    for (int i = 0; i < EP_MAX_NEIGHBOURS + 10; i++) {
        SPAWN(place, "'class': 'crate', 'surface': {'body': 'Moon'}");
        SPAWN(place, "'frame': 'Moon', 'position': [3e6, %g, 0], 'velocity': [0, %g, 1000]", 0.03 * i, -0.1 * i);
        SPAWN(place, "'frame': 'Moon', 'position': [1740000, %g, 1e5], 'velocity': [0, %g, 0]", 0.03 * i, -0.1 * i);
    }
    run_every_way(place, 0.1);
}
