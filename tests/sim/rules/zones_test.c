// Zones raise their events on the exact tick, however the world is run.
#include "tests/support/room_fixture.h"

#define BEACON                                                                                                         \
    "'tick_hz': 64, 'classes': [{'name': 'beacon', 'size': [40, 10, 40], 'zones': [{'name': 'near', 'radius': 5000}, " \
    "{'name': 'mat', 'position': [0, 1, -6], 'size': [2, 2, 2]}], "                                                    \
    "'interior': {'colliders': [{'position': [0, -0.5, 0], 'size': [40, 1, 40]}]}}]"

static void expect_crossing(test_world *place, const char *kind, const char *zone, double tick)
{
    cJSON *event = await_event(place, kind, 0);
    EXPECT_TEXT(text_at(event, "part"), zone);
    EXPECT_TEXT(text_at(event, "entity"), "2");
    EXPECT_TEXT(text_at(event, "other"), "1");
    EXPECT_EQUAL(number_at(event, "tick"), tick);
}

Test(zones, a_coasting_visitor_enters_and_leaves_a_ball_when_geometry_says)
{
    test_world *place = open_test_world(POINT_MASS ", " BEACON);
    SPAWN(place, "'class': 'beacon', 'frame': 'u:1,2,3'");
    SPAWN(place, "'frame': 'u:1,2,3', 'position': [-20001, 3000, 0], 'velocity': [100, 0, 0]");
    run_every_way(place, 300);
    expect_crossing(place, "zone_entered", "near", ceil(64 * 160.01));
    expect_crossing(place, "zone_left", "near", ceil(64 * 240.01));
    EXPECT_EQUAL(count_events(place, "zone_entered"), 1);
}

Test(zones, a_meeting_in_orbit_is_found_in_one_jump_as_it_is_by_stepping)
{
    test_world *place = open_test_world(POINT_MASS ", " BEACON);
    SPAWN(place, "'class': 'beacon', 'orbit': {'semi_major_axis': 7e6}");
    SPAWN(place, "'orbit': {'semi_major_axis': 7.002e6, 'inclination_deg': 20, 'true_anomaly_deg': 0.15}");
    run_every_way(place, 6500);
    EXPECT_BETWEEN(count_events(place, "zone_entered"), 1, 2);
    EXPECT_EQUAL(count_events(place, "zone_left"), count_events(place, "zone_entered"));
}

Test(zones, a_walker_crosses_a_box_aboard_and_leaves_every_zone_when_it_is_removed)
{
    test_world *place = open_test_world(POINT_MASS ", " BEACON);
    SPAWN(place, "'class': 'beacon', 'frame': 'u:1,2,3'");
    put_aboard(place, "character", vec(0, 0.9, 0), "");
    WALK(place, "2", "'move': [0, 0, -1]");
    test_world *twin = restored(place);
    while (position_of(twin, "2").z > -5) {
        run_ticks(twin, 1);
    }
    run_every_way(place, 3);
    expect_crossing(place, "zone_entered", "near", 1);
    expect_crossing(place, "zone_entered", "mat", (double)ep_world_tick(twin->world));
    call(place, "entity.remove", "'entity': '2'");
    run_ticks(place, 1);
    EXPECT_EQUAL(count_events(place, "zone_left"), 2);
}

Test(zones, what_is_already_there_enters_when_their_hull_comes_and_leaves_when_it_goes)
{
    test_world *place = open_test_world(TERRA ", " BEACON);
    SPAWN(place, "'class': 'probe', 'surface': {'body': 'Luna', 'latitude_deg': 0.01}");
    run_for(place, 5);
    SPAWN(place, "'class': 'beacon', 'surface': {'body': 'Luna'}");
    run_every_way(place, 6);
    EXPECT_EQUAL(count_events(place, "zone_entered"), 1);
    call(place, "entity.teleport", "'entity': '2', 'surface': {'body': 'Luna', 'latitude_deg': 40}");
    run_every_way(place, 7);
    EXPECT_EQUAL(count_events(place, "zone_left"), 1);
}

#define MASTS                                                                                                          \
    "'tick_hz': 64, 'classes': [{'name': 'mast', 'kind': 'structure', 'zones': [{'name': 'near', 'radius': 20000}]}, " \
    "{'name': 'plinth', 'kind': 'structure', 'size': [30, 10, 30]}, {'name': 'eye', 'zones': [{'name': 'near', "       \
    "'radius': 20000}]}]"

/// Entity 2 is within 20 km of entity 1 from one event to the next, as a copy that is measured on each tick finds.
static void expect_one_pass(test_world *place, double seconds)
{
    test_world *twin = restored(place);
    double ticks[2];
    for (int is_leaving = 0; is_leaving < 2; is_leaving++) {
        while ((ep_distance(pose_in(twin, "1", "Luna").position, pose_in(twin, "2", "Luna").position) > 20000) !=
               is_leaving) {
            EXPECT(ep_world_time(twin->world) < seconds);
            run_ticks(twin, 1);
        }
        ticks[is_leaving] = (double)ep_world_tick(twin->world);
    }
    run_every_way(place, seconds);
    for (int i = 0; i < 2; i++) {
        EXPECT_EQUAL(number_at(await_event(place, i ? "zone_left" : "zone_entered", 0), "tick"), ticks[i]);
    }
}

static void put_on_luna(test_world *place, const char *class)
{
    SPAWN(place, "'class': '%s', 'surface': {'body': 'Luna'}", class);
}

/// It passes 12 km over latitude and longitude 0, in about a minute.
static void put_in_low_orbit(test_world *place, const char *class)
{
    SPAWN(place, "'class': '%s', 'frame': 'Luna', 'orbit': {'altitude': 12000, 'true_anomaly_deg': -3}", class);
}

Test(zones, one_on_the_ground_notices_what_coasts_over_and_one_in_orbit_what_stands_beneath)
{
    static const char *const PAIRS[][2] = {{"mast", "probe"}, {"eye", "crate"}, {"probe", "eye"}, {"crate", "eye"}};
    for (size_t i = 0; i < 2 * EP_COUNT(PAIRS); i++) {
        in_case("a %s on the ground and a %s, %s", PAIRS[i / 2][0], PAIRS[i / 2][1], i % 2 ? "first" : "second");
        test_world *place = open_test_world(TERRA ", " MASTS);
        if (i % 2 == 0) {
            put_on_luna(place, PAIRS[i / 2][0]);
        }
        put_in_low_orbit(place, PAIRS[i / 2][1]);
        if (i % 2 == 1) {
            run_for(place, 5);
            put_on_luna(place, PAIRS[i / 2][0]);
        }
        expect_one_pass(place, 80);
        uint64_t looks = ep_world_stats(place->world).looks;
        run_for(place, 3000);
        EXPECT_BETWEEN(ep_world_stats(place->world).looks - looks, 0, 500);
    }
}

Test(zones, one_reaches_into_other_surface_frames_and_from_the_top_of_a_structure)
{
    for (int is_stacked = 0; is_stacked < 2; is_stacked++) {
        test_world *place = open_test_world(TERRA ", " MASTS);
        put_on_luna(place, "plinth");
        SPAWN(place, "'name': 'early', 'class': 'crate', 'surface': {'body': 'Luna', 'latitude_deg': -0.5}");
        // About 10 m outside.
        SPAWN(place, "'name': 'ada', 'class': 'character', 'surface': {'body': 'Luna', 'latitude_deg': -0.6599}");
        run_for(place, 3);
        SPAWN(place, "'name': 'mast', 'class': 'mast', 'frame': '%s', 'position': [0, 6, 0]",
              is_stacked ? "i:1" : frame_of(place, "1"));
        WALK(place, "ada", "'move': [0, 0, -1], 'run': true");
        run_every_way(place, 4);
        EXPECT_EQUAL(count_events(place, "zone_entered"), 2);
        test_world *twin = restored(place);
        while (ep_length(pose_in(twin, "ada", "i:4").position) > 20000) {
            EXPECT(ep_world_time(twin->world) < 8);
            run_ticks(twin, 1);
        }
        run_every_way(place, 8);
        await_event(place, "zone_entered", 0);
        await_event(place, "zone_entered", 0);
        EXPECT_EQUAL(number_at(await_event(place, "zone_entered", 0), "tick"), ep_world_tick(twin->world));
    }
}
