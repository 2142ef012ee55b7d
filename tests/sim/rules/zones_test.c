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
