// Flights of each mode, from awkward starts.
#include <string.h>

#include "tests/support/autopilot.h"
#include "tests/support/random.h"

static void run_until_stage(test_world *place, const char *stage)
{
    for (int second = 0; strcmp(autopilot_stage(place), stage) != 0; second++) {
        REQUIRE(second < 20000, "it never began %s", stage);
        run_for(place, 1);
    }
}

Test(autopilot, it_flies_in_the_air_of_venus_with_a_carrier_and_at_two_ticks_a_second)
{
    const char *const cases[][3] = {
        {"30", "probe", "Venus"}, {"20", "carrier", "Europa"}, {"2", "shuttle", "Moon"}, {"4", "shuttle", "Earth"}};
    for (size_t i = 0; i < EP_COUNT(cases); i++) {
        in_case("a %s at %s", cases[i][1], cases[i][2]);
        test_world *place = open_test_world("'tick_hz': %s", cases[i][0]);
        SPAWN(place, "'name': 'ship', 'class': '%s', 'frame': '%s', 'orbit': {'altitude': 5e5}", cases[i][1],
              cases[i][2]);
        call(place, "entity.set", "'entity': 'ship', 'thrust_scale': %d", i == 1 ? 3 : 1);
        ENGAGE(place, "'mode': 'land', 'surface': {'body': '%s', 'latitude_deg': 1}", cases[i][2]);
        await_arrival(place, 30 * DAY);
        ENGAGE(place, "'mode': 'orbit', 'altitude': 6e5");
        await_arrival(place, DAY);
        EXPECT_EQUAL(count_events(place, "collision"), 0);
    }
}

Test(autopilot, it_lands_on_a_structure_and_flies_between_the_stars)
{
    test_world *place = open_test_world("'classes': [{'name': 'tower', 'kind': 'structure', 'size': [40, 30, 40]}]");
    SPAWN(place, "'name': 'target', 'class': 'tower', 'surface': {'body': 'Earth', 'pad': 'Cape'}");
    SPAWN(place, "'name': 'ship', 'class': 'shuttle', 'surface': {'body': 'Earth', 'latitude_deg': 28.503, "
                 "'longitude_deg': -80.6}");
    ENGAGE(place, "'mode': 'land', 'target': 'target'");
    await_arrival(place, 300);
    EXPECT_TEXT(frame_of(place, "ship"), "i:1");
    ENGAGE(place, "'mode': 'land', 'surface': {'body': 'Earth', 'latitude_deg': 28.497, 'longitude_deg': -80.6}");
    await_arrival(place, 300);

    SPAWN(place, "'name': 'far', 'class': 'station', 'position': [2e16, 0, 0]");
    call(place, "entity.teleport", "'entity': 'ship', 'position': [2e16, 9e4, 0], 'velocity': [200, 0, 0]");
    EXPECT_CONTAINS(frame_of(place, "ship"), "u:");
    ENGAGE(place, "'mode': 'dock', 'target': 'far'");
    await_arrival(place, 5000);
    EXPECT_EQUAL(count_events(place, "collision"), 0);
}

Test(autopilot, it_goes_round_the_hull_from_any_side)
{
    ep_random random = {5};
    for (int i = 0; i < 6; i++) {
        in_case("start %d", i);
        test_world *place =
            open_beside("station", "shuttle", i == 0 ? vec(0, -1.1, -200) : any_vector(&random, 58, 150));
        ENGAGE(place, "'mode': 'dock', 'target': 'target', 'port': 'aft'");
        await_arrival(place, 600);
        EXPECT_TEXT(entity(place, "ship").host_port, "aft");
        EXPECT_EQUAL(count_events(place, "collision"), 0);
    }
}

Test(autopilot, it_takes_a_free_port_and_docks_on_the_axis_of_a_fast_spin)
{
    test_world *place = open_beside("station", "shuttle", vec(0, 0, 200));
    ep_pose pose = pose_in(place, "target", "Earth");
    ENGAGE(place, "'mode': 'dock', 'target': 'target'");
    await_arrival(place, 600);
    call(place, "entity.set", "'entity': 'ship', 'name': 'first'");
    call(place, "entity.teleport", "'entity': 'target', " LOW_ORBIT ", 'angular_velocity': [0, 0, 0.4]");
    SPAWN(place, "'name': 'ship', 'class': 'tug', 'frame': 'Earth', 'position': %s, 'velocity': %s",
          vector_text(ep_add(pose.position, vec(30, 0, 200))), vector_text(pose.velocity));
    EXPECT_CONTAINS(REFUSAL_TO_ENGAGE(place, "'mode': 'dock', 'target': 'target', 'port': 'aft'"), "occupied: port");
    ENGAGE(place, "'mode': 'dock', 'target': 'target'");
    await_arrival(place, 900);
    EXPECT_TEXT(entity(place, "ship").host_port, "fore");
    EXPECT_EQUAL(count_events(place, "collision"), 0);
}

Test(autopilot, it_leaves_a_hangar_over_a_parked_ship_docks_and_comes_back_unless_the_door_is_shut)
{
    test_world *place = open_autopilot_world();
    SPAWN(place, "'name': 'carrier', 'class': 'carrier', " LOW_ORBIT);
    SPAWN(place, "'name': 'station', 'class': 'station', 'frame': 'Earth', 'orbit': {'altitude': 4e5, "
                 "'true_anomaly_deg': 0.01}");
    SPAWN(place, "'class': 'shuttle', 'frame': 'carrier/interior'");
    SPAWN(place, "'class': 'shuttle', 'frame': 'carrier/interior'");
    SPAWN(place, "'name': 'ship', 'class': 'shuttle', 'frame': 'carrier/interior'");
    call(place, "door.set", "'entity': 'carrier', 'door': 'hangar', 'open': false");
    EXPECT_CONTAINS(REFUSAL_TO_ENGAGE(place, "'mode': 'dock', 'target': 'station'"), "no clear way out of the carrier");
    call(place, "door.set", "'entity': 'carrier', 'door': 'hangar', 'open': true");
    ENGAGE(place, "'mode': 'dock', 'target': 'station'");
    await_arrival(place, 2000);

    ENGAGE(place, "'mode': 'land', 'target': 'carrier'");
    await_arrival(place, 2000);
    EXPECT_TEXT(frame_of(place, "ship"), "i:1");

    ENGAGE(place, "'mode': 'approach', 'target': 'station'");
    await_arrival(place, 2000);
    ENGAGE(place, "'mode': 'land', 'target': 'carrier'");
    call(place, "door.set", "'entity': 'carrier', 'door': 'hangar', 'open': false");
    expect_autopilot_failure(place, 2000, "obstructed", "no free place with a clear way in");
    EXPECT_EQUAL(count_events(place, "collision"), 0);
}

Test(autopilot, it_lands_from_orbit_in_a_hangar_on_the_ground_and_goes_back_up)
{
    test_world *place = open_autopilot_world();
    SPAWN(place, "'name': 'target', 'class': 'carrier', 'surface': {'body': 'Moon', 'pad': 'Tranquility'}");
    SPAWN(place, "'name': 'ship', 'class': 'shuttle', 'frame': 'Moon', 'orbit': {'altitude': 1e5}");
    ENGAGE(place, "'mode': 'land', 'target': 'target'");
    await_arrival(place, 2 * DAY);
    EXPECT_TEXT(frame_of(place, "ship"), "i:1");
    ENGAGE(place, "'mode': 'orbit', 'altitude': 5e4");
    await_arrival(place, DAY);
    EXPECT_EQUAL(count_events(place, "collision"), 0);
}

Test(autopilot, it_lands_beside_a_hull_that_stands_on_its_place)
{
    test_world *place = open_autopilot_world();
    SPAWN(place, "'class': 'shuttle', 'surface': {'body': 'Moon', 'pad': 'Tranquility'}");
    SPAWN(place, "'name': 'ship', 'class': 'shuttle', 'frame': 'Moon', 'orbit': {'altitude': 1e5}");
    ENGAGE(place, "'mode': 'land', 'surface': {'body': 'Moon', 'pad': 'Tranquility', 'yaw_deg': 90}");
    await_arrival(place, 2 * DAY);
    EXPECT_BETWEEN(distance_to_place(place, "ship", "Moon", 0.67, 23.47), 22, 60);
    // A surface frame's -X is west.
    EXPECT_VECTOR(ep_rotate(entity(place, "ship").pose.orientation, EP_FORWARD), vec(-1, 0, 0), 0.02);

    call(place, "entity.teleport",
         "'entity': 'ship', 'surface': {'body': 'Moon', 'latitude_deg': 0.7, 'longitude_deg': 23.4}");
    ENGAGE(place, "'mode': 'land', 'surface': {'body': 'Moon', 'latitude_deg': 0.67, 'longitude_deg': 23.47}");
    expect_autopilot_failure(place, 600, "occupied", "another hull stands there");
    EXPECT_EQUAL(count_events(place, "collision"), 0);
}

Test(autopilot, ships_that_are_sent_to_one_station_or_one_pad_together_take_places_of_their_own)
{
    test_world *place = open_beside("station", "shuttle", vec(0, 0, 300));
    ep_pose pose = pose_in(place, "ship", "Earth");
    for (int i = 1; i <= 2; i++) {
        SPAWN(place, "'name': 'ship%d', 'class': 'shuttle', 'frame': 'Earth', 'position': %s, 'velocity': %s", i,
              vector_text(ep_add(pose.position, vec(100 * i, 0, 0))), vector_text(pose.velocity));
    }
    ENGAGE(place, "'mode': 'dock', 'target': 'target'");
    call(place, "autopilot.set", "'entity': 'ship1', 'mode': 'dock', 'target': 'target'");
    EXPECT_CONTAINS(refusal(place, "autopilot.set", "'entity': 'ship2', 'mode': 'dock', 'target': 'target'"),
                    "occupied");
    for (int i = 0; i < 4; i++) {
        SPAWN(place,
              "'name': 'lander%d', 'class': 'shuttle', 'frame': 'Moon', 'orbit': {'altitude': 1e5, 'inclination_deg': "
              "%d, 'true_anomaly_deg': %g}",
              i, i, 0.02 * i);
        call(place, "autopilot.set",
             "'entity': 'lander%d', 'mode': 'land', 'surface': {'body': 'Moon', 'pad': 'Tranquility'}", i);
    }
    for (int i = 0; i < 6; i++) {
        await_arrival(place, DAY);
    }
    EXPECT_EQUAL(count_events(place, "collision"), 0);
}

Test(autopilot, a_landing_can_be_ordered_again_at_any_stage_and_a_fall_can_be_turned_into_an_orbit)
{
    const char *order = "'mode': 'land', 'surface': {'body': 'Mars', 'latitude_deg': 2, 'longitude_deg': 50}";
    test_world *place = open_test_world("'tick_hz': 20");
    SPAWN(place,
          "'name': 'ship', 'class': 'shuttle', 'frame': 'Mars', 'orbit': {'altitude': 3e5, 'inclination_deg': 10}");
    ENGAGE(place, "%s", order);
    const char *const stages[] = {"falling", "braking", "hopping"};
    await_event(place, "burn", 10 * DAY);
    for (size_t i = 0; i < EP_COUNT(stages); i++) {
        in_case("%s", stages[i]);
        run_until_stage(place, stages[i]);
        run_for(place, i < 2 ? 30 : 0);
        test_world *aborted = restored(place);
        ENGAGE(aborted, "'mode': 'orbit', 'altitude': 3e5");
        await_arrival(aborted, DAY);
        ENGAGE(place, "%s", order);
    }
    await_arrival(place, 100);
    EXPECT_BETWEEN(distance_to_place(place, "ship", "Mars", 2, 50), 0, 1);
    EXPECT_BETWEEN(delta_v_since(place, "ship", 10000), 0, 3900);
}

Test(autopilot, it_is_captured_from_a_hyperbola_even_one_that_would_hit)
{
    for (int miss = 0; miss < 2; miss++) {
        test_world *place = open_autopilot_world();
        SPAWN(
            place,
            "'name': 'ship', 'class': 'shuttle', 'frame': 'Moon', 'position': [3e7, 0, %d], 'velocity': [-1200, 0, 0]",
            miss * 9000000);
        ENGAGE(place, "'mode': 'land', 'surface': {'body': 'Moon', 'pad': 'Tranquility'}");
        await_arrival(place, 10 * DAY);
        EXPECT_BETWEEN(distance_to_place(place, "ship", "Moon", 0.67, 23.47), 0, 1);
    }
}

Test(autopilot, ships_with_one_engine_land_by_tilting_or_on_their_tails)
{
    test_world *place = open_test_world("'tick_hz': 30, 'classes': [{'name': 'pogo', 'mass': 5000, 'size': [3, 3, 3], "
                                        "'thrust': [0, 25000, 0], 'torque': [6000, 6000, 6000], 'landing_speed': 3}, "
                                        "{'name': 'pencil', 'mass': 5000, 'size': [2, 2, 12], 'thrust': [0, 0, 30000], "
                                        "'torque': [40000, 40000, 4000], 'landing_speed': 3}]");
    SPAWN(place, "'name': 'ship', 'class': 'pogo', 'surface': {'body': 'Moon', 'latitude_deg': 10}");
    ENGAGE(place, "'mode': 'land', 'surface': {'body': 'Moon', 'latitude_deg': 10.1}");
    await_arrival(place, 600);
    EXPECT_BETWEEN(distance_to_place(place, "ship", "Moon", 10.1, 0), 0, 2);
    call(place, "entity.remove", "'entity': 'ship'");

    SPAWN(place,
          "'name': 'ship', 'class': 'pencil', 'frame': 'Moon', 'orbit': {'altitude': 8e4, 'inclination_deg': 30}");
    ENGAGE(place, "'mode': 'land', 'surface': {'body': 'Moon', 'latitude_deg': 20}");
    await_arrival(place, 10 * DAY);
    EXPECT_BETWEEN(distance_to_place(place, "ship", "Moon", 20, 0), 0, 2);
    EXPECT_EQUAL(count_events(place, "collision"), 0);
}

Test(autopilot, it_keeps_formation_with_a_leader_that_thrusts_and_turns)
{
    test_world *place = open_beside("shuttle", "shuttle", vec(300, 0, 0));
    ENGAGE(place, "'mode': 'approach', 'target': 'target', 'offset': [-40, 0, 20]");
    await_arrival(place, 600);
    call(place, "entity.control", "'entity': 'target', 'thrust': [0, 0, -0.3], 'assist': true, 'torque': [0, 0.05, 0]");
    for (int second = 0; second < 60; second++) {
        run_for(place, 1);
        EXPECT_VECTOR(pose_in(place, "ship", "target/interior").position, vec(-40, 0, 20), second < 5 ? 1.5 : 0.2);
    }
    EXPECT_TEXT(autopilot_stage(place), "keeping");
    EXPECT_EQUAL(count_events(place, "arrived"), 1);
}

Test(autopilot, a_jetpack_brakes_and_comes_home_through_the_door)
{
    test_world *place = open_beside("station", "character", vec(0, 0, -300));
    call(place, "entity.push", "'entity': 'ship', 'impulse': [1200, 0, -2400], 'point': [0, 0.1, 0]");
    const char *order = "'mode': 'approach', 'target': 'target', 'offset': [0, -1.2, 36]";
    EXPECT_CONTAINS(REFUSAL_TO_ENGAGE(place, "%s", order), "obstructed: offset");
    call(place, "door.set", "'entity': 'target', 'door': 'aft', 'open': true");
    ENGAGE(place, "%s", order);
    await_arrival(place, 900);
    EXPECT_TEXT(frame_of(place, "ship"), "i:1");
    EXPECT_TEXT(autopilot_stage(place), "off");
    EXPECT_EQUAL(count_events(place, "collision"), 0);
}

Test(autopilot, a_missile_hits_a_ship_that_crosses_at_300_metres_a_second_and_turns)
{
    ep_random random = {7};
    for (int i = 0; i < 24; i++) {
        in_case("shot %d", i);
        ep_vec3 sight = any_direction(&random);
        test_world *place = open_beside("shuttle", "missile", ep_scale(sight, between(&random, 2000, 12000)));
        ep_vec3 crossing = ep_scale(ep_unit(ep_cross(sight, any_direction(&random))), 300);
        call(place, "entity.push", "'entity': 'target', 'impulse': %s", vector_text(ep_scale(crossing, 30000)));
        call(place, "entity.control", "'entity': 'target', 'thrust': [0, 0, -1], 'assist': true, 'torque': %s",
             vector_text(any_vector(&random, 0.1, 0.6)));
        ENGAGE(place, "'mode': 'ram', 'target': 'target'");
        EXPECT_TEXT(text_at(await_arrival(place, 30), "other"), "1");
        EXPECT_EQUAL(count_events(place, "collision"), 2);
    }
}

Test(autopilot, a_missile_lifts_off_and_hits_what_flies_over_even_after_it_is_teleported)
{
    test_world *place = open_autopilot_world();
    SPAWN(place, "'name': 'target', 'class': 'shuttle', 'surface': {'body': 'Moon', 'pad': 'Tranquility'}");
    call(place, "entity.control", "'entity': 'target', 'assist': true, 'hold': 'surface_up', 'thrust': [0, 0.5, -1]");
    SPAWN(place, "'name': 'ship', 'surface': {'body': 'Moon', 'latitude_deg': 0.75, 'longitude_deg': 23.5}");
    run_for(place, 20);
    ENGAGE(place, "'mode': 'ram', 'target': 'target'");
    run_for(place, 5);
    call(place, "entity.teleport",
         "'entity': 'ship', 'surface': {'body': 'Moon', 'latitude_deg': 0.8, 'longitude_deg': 23.4}");
    await_arrival(place, 120);
}

Test(autopilot, a_missile_finds_its_own_way_from_the_far_side_of_the_planet)
{
    test_world *place = open_autopilot_world();
    SPAWN(place, "'name': 'target', 'class': 'shuttle', 'frame': 'Earth', 'orbit': {'altitude': 9e5, "
                 "'inclination_deg': 40, 'true_anomaly_deg': 170}");
    SPAWN(place, "'name': 'ship', 'class': 'missile', " LOW_ORBIT);
    ENGAGE(place, "'mode': 'ram', 'target': 'target'");
    await_arrival(place, 3 * DAY);
}

Test(autopilot, a_thousand_ships_that_wait_for_their_windows_are_never_looked_at)
{
    enum {
        SHIPS = 1000
    };
    test_world *place = open_autopilot_world();
    SPAWN(place, "'name': 'station', 'class': 'station', 'frame': 'Earth', 'orbit': {'altitude': 4e5, "
                 "'inclination_deg': 60, 'ascending_node_deg': 180}");
    for (int i = 0; i < SHIPS; i++) {
        size_t kept = count_kept();
        const char *where =
            i % 20 == 0
                ? text("'surface': {'body': 'Earth', 'longitude_deg': %g}", i / 100.0)
                : text("'frame': 'Earth', 'orbit': {'altitude': %d, 'inclination_deg': 10, 'true_anomaly_deg': 40}",
                       500000 + 1000 * i);
        const char *order = i % 20 == 0
                                ? "'mode': 'dock', 'target': 'station'"
                                : text("'mode': 'orbit', 'altitude': %d, 'inclination_deg': 20", 500000 + 1000 * i);
        SPAWN(place, "'name': 'ship%d', 'class': 'shuttle', %s", i, where);
        call(place, "autopilot.set", "'entity': 'ship%d', %s", i, order);
        release_kept(kept);
    }
    run_for(place, 1);
    ep_stats before = ep_world_stats(place->world);
    run_for(place, 1500);
    EXPECT_EQUAL(ep_world_stats(place->world).looks - before.looks, 0);
    EXPECT_EQUAL(ep_world_stats(place->world).kepler_solves - before.kepler_solves, 0);
    await_arrival(place, 3000);
}

Test(autopilot, its_flights_are_the_same_stepped_jumped_and_saved)
{
    test_world *place = open_test_world("'tick_hz': 10, " AUTOPILOT_CLASSES);
    SPAWN(place, "'name': 'carrier', 'class': 'carrier', 'frame': 'Moon', 'orbit': {'altitude': 3e4}");
    SPAWN(
        place,
        "'name': 'station', 'class': 'station', 'frame': 'Moon', 'orbit': {'altitude': 3e4, 'true_anomaly_deg': 0.5}");
    SPAWN(place, "'name': 'decoy', 'frame': 'Moon', 'orbit': {'altitude': 5e4}");
    const char *const flights[][2] = {
        {"'class': 'shuttle', 'frame': 'carrier/interior'", "'mode': 'dock', 'target': 'station'"},
        {"'class': 'lander', 'surface': {'body': 'Moon'}", "'mode': 'orbit', 'altitude': 2e4"},
        {"'class': 'lander', 'frame': 'Moon', 'orbit': {'altitude': 6e4}",
         "'mode': 'land', 'surface': {'body': 'Moon', 'longitude_deg': 90}"},
        {"'class': 'missile', 'frame': 'Moon', 'orbit': {'altitude': 4e4}", "'mode': 'ram', 'target': 'decoy'"},
    };
    for (size_t i = 0; i < EP_COUNT(flights); i++) {
        SPAWN(place, "'name': 'ship%zu', %s", i, flights[i][0]);
        call(place, "autopilot.set", "'entity': 'ship%zu', %s", i, flights[i][1]);
    }
    run_every_way(place, 12000);
    EXPECT_EQUAL(count_events(place, "arrived"), 4);
}
