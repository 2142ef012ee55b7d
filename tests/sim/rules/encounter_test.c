#include "sim/base/text.h"
#include "tests/support/random.h"
#include "tests/support/room_fixture.h"

#define ORBIT "'frame': 'Earth', 'orbit': {'altitude': 5e5}"
#define VOID "'frame': 'u:1,2,3'"

Test(encounters, two_hulls_exchange_one_impulse_that_keeps_their_momentum)
{
    test_world *place = open_test_world(POINT_MASS);
    SPAWN(place, VOID);
    SPAWN(place, VOID ", 'position': [-100, 0, 0], 'velocity': [4, 0, 0]");
    run_every_way(place, 60);
    EXPECT_EQUAL(count_events(place, "collision"), 2);
    EXPECT_NEAR(number_at(place->events, "0.time"), 98 / 4.0, 1.0 / 64);
    EXPECT_NEAR(number_at(place->events, "0.speed"), 4, 1e-9);
    EXPECT_TEXT(text_at(place->events, "0.other"), "1");
    EXPECT_VECTOR(entity(place, "1").pose.velocity, vec(4 * 1.3 / 2, 0, 0), 1e-9);
    EXPECT_VECTOR(entity(place, "2").pose.velocity, vec(4 * 0.7 / 2, 0, 0), 1e-9);
}

Test(encounters, a_hit_at_orbital_speed_is_not_skipped_if_one_of_the_two_is_active)
{
    for (int is_active = 0; is_active < 2; is_active++) {
        test_world *place = open_test_world(POINT_MASS);
        SPAWN(place, "'orbit': {'periapsis': 7e6, 'true_anomaly_deg': -20}");
        SPAWN(place, "'orbit': {'periapsis': 7e6, 'true_anomaly_deg': -20, 'inclination_deg': 90}");
        call(place, "entity.control", "'entity': '1', 'target': '%s'", is_active ? "2" : "");
        run_every_way(place, 400);
        EXPECT_EQUAL(count_events(place, "destroyed"), 2 * is_active);
        EXPECT(ep_world_stats(place->world).looks < 100);
    }
}

Test(encounters, a_light_hull_breaks_on_a_heavy_one_and_a_landed_one_does_not_give)
{
    test_world *place = open_test_world(TERRA);
    SPAWN(place, "'class': 'shuttle', 'surface': {'body': 'Luna'}");
    const char *landed = printed(call(place, "entity.get", "'entity': '1'"));
    put_aboard(place, "probe", vec(-40, 1, 0), ", 'velocity': [60, 0, 0]");
    run_every_way(place, 2);
    EXPECT_TEXT(text_at(await_event(place, "destroyed", 0), "entity"), "2");
    EXPECT_TEXT(printed(call(place, "entity.get", "'entity': '1'")), landed);
}

/// More than a frame searches one by one, so the jumped run leans on the index and the stepped one on every look.
Test(encounters, a_seeded_crowd_runs_alike_every_way)
{
    static const char *const CLASSES[] = {"probe", "shuttle", "probe", "crate", "character", "station"};
    test_world *place = open_test_world("'tick_hz': 8");
    SPAWN(place, "'class': 'carrier', " ORBIT);
    ep_random random = {.seed = 1};
    for (int i = 0; i < 60; i++) {
        ep_vec3 position = any_vector(&random, 150, 900);
        ep_vec3 velocity = ep_add_scaled(any_vector(&random, 0.01, 0.5), position, -1 / between(&random, 30, 90));
        const char *id = put_aboard(place, CLASSES[i % 6], position, text(", 'velocity': %s", vector_text(velocity)));
        if (i % 12 == 0) {
            call(place, "entity.control", "'entity': '%s', 'thrust': [0, 0, 0.002]", id);
        } else if (i % 6 < 3) {
            call(place, "maneuver.add", "'entity': '%s', 'trigger': {'time': %g}, 'delta_v': [0.2, 0, 0]", id,
                 between(&random, 1, 100));
        }
    }
    run_every_way(place, 120);
    EXPECT(count_events(place, "collision") > 40 && count_events(place, "destroyed") > 2);
}

Test(encounters, a_character_that_is_adrift_by_a_hull_sleeps_and_so_does_one_that_has_drifted_into_it)
{
    for (int is_closing = 0; is_closing < 2; is_closing++) {
        test_world *place = open_test_world("%s", "");
        SPAWN(place, "'class': 'shuttle', " VOID);
        SPAWN(place, "'class': 'character', " VOID ", 'position': [0, 4.5, 0], 'velocity': [0, %g, 0]",
              is_closing * -0.02);
        run_to(place, 3600);
        // Its feet meet the roof at 3.4 m after 55 s, and it floats off at 3 mm/s.
        EXPECT_NEAR(entity(place, "2").pose.position.y, is_closing ? 3.4 + 0.003 * 3545 : 4.5, 0.01);
        EXPECT_BETWEEN(ep_world_stats(place->world).looks, 0, is_closing ? 4000 : 10);
    }
}

Test(encounters, a_sleeper_by_a_hull_meets_a_ramp_that_has_opened_and_a_hull_that_has_begun_to_turn)
{
    static const char *const CASES[][3] = {
        {"door.set", "'entity': '1', 'door': 'ramp', 'open': true", "[0, -1, 12], 'velocity': [0, -0.001, 0]"},
        {"entity.control", "'entity': '1', 'torque': [0, 0.02, 0]", "[5.5, 0, 8]"},
    };
    for (size_t i = 0; i < EP_COUNT(CASES); i++) {
        in_case("%s", CASES[i][0]);
        test_world *place = open_test_world("'tick_hz': 4");
        SPAWN(place, "'class': 'shuttle', " VOID);
        SPAWN(place, "'class': 'character', " VOID ", 'position': %s", CASES[i][2]);
        run_to(place, 700);
        ep_vec3 before = entity(place, "2").pose.velocity;
        call(place, CASES[i][0], "%s", CASES[i][1]);
        run_every_way(place, i == 0 ? 1300 : 730);
        EXPECT(ep_distance(pose_in(place, "2", "u:1,2,3").velocity, before) > 0.002);
    }
}

Test(encounters, seeded_spacewalkers_by_a_tumbling_hull_run_alike_every_way)
{
    int boarded = 0;
    for (uint64_t seed = 1; seed <= 6; seed++) {
        in_case("seed %d", (int)seed);
        ep_random random = {seed};
        test_world *place = open_test_world("'tick_hz': 16");
        SPAWN(place, "'class': 'shuttle', " ORBIT ", 'angular_velocity': %s",
              vector_text(any_vector(&random, 1e-5, 1e-2)));
        call(place, "door.set", "'entity': '1', 'door': 'ramp', 'open': true");
        for (int i = 0; i < 6; i++) {
            // The first floats in over the ramp.
            ep_vec3 offset = i == 0 ? vec(0, -0.8, 11) : ep_scale(any_direction(&random), 12.5);
            SPAWN(place, "'class': 'character', 'frame': '1/interior', 'position': %s, 'velocity': %s",
                  vector_text(offset), vector_text(ep_scale(offset, -between(&random, 0.004, 0.02))));
        }
        run_every_way(place, 200);
        boarded += ep_text_after(frame_of(place, "2"), "i:") != NULL;
    }
    EXPECT(boarded > 3);
}

Test(encounters, a_train_of_satellites_costs_nothing_and_a_crowd_has_its_limit)
{
    test_world *place = open_bundled("sol");
    for (int i = 0; i < 500; i++) {
        SPAWN(place, "'frame': 'Earth', 'orbit': {'altitude': 9e5, 'true_anomaly_deg': %g}", 0.01 * i);
    }
    for (int i = 0; i < EP_MAX_CROWD; i++) {
        SPAWN(place, ORBIT);
    }
    EXPECT_CONTAINS(refusal(place, "entity.spawn", ORBIT), "too crowded");
    run_to(place, DAY);
    EXPECT_EQUAL(ep_world_stats(place->world).looks, 0);
}

/// The shuttle's airlock is a metre short of the station's aft port, and a little askew.
static test_world *about_to_dock(void)
{
    test_world *place = open_bundled("sol");
    SPAWN(place, "'name': 'station', 'class': 'station', " ORBIT);
    put_aboard(place, "shuttle", vec(0.3, 0.2, 45.4),
               ", 'name': 'shuttle', 'rotation_deg': [0, 93, 2], 'velocity': [0, 0, -0.2]");
    return place;
}

#define DOCK "'entity': 'shuttle', 'target': 'station'"

Test(docking, two_ships_dock_warp_are_saved_and_loaded_and_undock)
{
    test_world *place = about_to_dock();
    ep_vec3 caught = position_of(place, "shuttle");
    call(place, "hull.dock", DOCK);
    EXPECT_VECTOR(pose_in(place, "shuttle", "Earth").position, caught, 1e-8);
    EXPECT_TEXT(text_at(await_event(place, "docked", 0), "part"), "aft");
    run_every_way(place, 10);
    EXPECT_VECTOR(position_of(place, "shuttle"), vec(0, 0, 44), 1e-12);

    call(place, "maneuver.add", "'entity': 'station', 'trigger': {'time': 700}, 'delta_v': {'prograde': 500}");
    run_to(place, YEAR);
    EXPECT(ep_world_stats(place->world).looks < 1000);
    place = restored(place);
    ep_pose before = pose_in(place, "shuttle", "Earth");
    EXPECT_NEAR(ep_distance(before.position, position_of(place, "station")), 44, 1e-6);
    call(place, "hull.undock", "'entity': 'shuttle'");
    EXPECT_EQUAL(entity(place, "shuttle").motion, EP_MOTION_COASTING);
    EXPECT_VECTOR(position_of(place, "shuttle"), before.position, 0);
    EXPECT_VECTOR(entity(place, "shuttle").pose.velocity, before.velocity, 0);
    call(place, "entity.control", "'entity': 'shuttle', 'thrust': [-0.1, 0, 0]");
    run_for(place, 10);
    EXPECT(pose_in(place, "shuttle", "i:1").position.z > 70);
    EXPECT_EQUAL(count_events(place, "collision"), 0);
}

Test(docking, a_to_b_and_b_to_a_in_one_tick_makes_no_cycle)
{
    test_world *place = about_to_dock();
    call(place, "hull.dock", DOCK);
    EXPECT_CONTAINS(refusal(place, "hull.dock", "'entity': 'station', 'target': 'shuttle'"), "one that it holds");
    EXPECT_CONTAINS(refusal(place, "hull.dock", "'entity': 'station', 'target': 'station'"), "to itself");
    EXPECT_TEXT(frame_of(place, "station"), EARTH_FRAME);

    // The other way round, the older is aboard the younger, which a restore has to put up with.
    place = about_to_dock();
    call(place, "hull.dock", "'entity': 'station', 'target': 'shuttle'");
    EXPECT_CONTAINS(refusal(place, "hull.dock", DOCK), "one that it holds");
    run_every_way(place, 10);
    EXPECT_VECTOR(pose_in(place, "shuttle", "i:1").position, vec(0, 0, 44), 1e-9);
}

Test(docking, ports_that_are_too_far_apart_say_by_how_much)
{
    test_world *place = about_to_dock();
    EXPECT_CONTAINS(refusal(place, "hull.dock", DOCK ", 'target_port': 'fore'"),
                    "out_of_reach: target: the ports are 81.");
    EXPECT_CONTAINS(refusal(place, "hull.dock", DOCK ", 'target_port': 'aftt'"), "did you mean \"aft\"?");
    EXPECT_CONTAINS(refusal(place, "hull.undock", "'entity': 'shuttle'"), "is coasting, not docked");
}

Test(docking, people_cross_between_docked_ships_once_both_doors_are_open)
{
    test_world *place = about_to_dock();
    call(place, "hull.dock", DOCK);
    SPAWN(place, "'name': 'ada', 'class': 'character', 'frame': 'shuttle/interior', 'position': [0, -1.4, 0], "
                 "'rotation_deg': [0, -90, 0]");
    run_to(place, 5);
    call(place, "door.set", "'entity': 'shuttle', 'door': 'airlock', 'open': true");
    WALK(place, "ada", "'move': [0, 0, -1]");
    run_to(place, 10);
    EXPECT_TEXT(frame_of(place, "ada"), "i:2");
    call(place, "door.set", "'entity': 'station', 'door': 'aft', 'open': true");
    run_every_way(place, 15);
    EXPECT_TEXT(frame_of(place, "ada"), "i:1");
    EXPECT_VECTOR(position_of(place, "ada"), vec(0, -1.4, 30.4), 0.05);
    WALK(place, "ada", "'move': [0, 0, 1]");
    run_to(place, 22);
    EXPECT_TEXT(frame_of(place, "ada"), "i:2");
    EXPECT_EQUAL(count_events(place, "frame_changed"), 3);
}

Test(docking, a_ship_that_has_just_undocked_cannot_fly_through_its_host_and_leans_with_one_event)
{
    test_world *place = about_to_dock();
    call(place, "hull.dock", DOCK);
    run_to(place, 10);
    call(place, "hull.undock", "'entity': 'shuttle'");
    call(place, "entity.control", "'entity': 'shuttle', 'thrust': [0.1, 0, 0]");
    run_every_way(place, 15);
    EXPECT_NEAR(pose_in(place, "shuttle", "i:1").position.z, 44, 0.1);
    EXPECT_EQUAL(count_events(place, "collision"), 2);
}
