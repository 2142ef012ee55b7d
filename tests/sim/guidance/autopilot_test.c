#include "tests/support/autopilot.h"

#include <string.h>

#include "tests/support/random.h"

#define LOW_ORBIT "'frame': 'Earth', 'orbit': {'altitude': 4e5}"

static test_world *open_world(void)
{
    return open_test_world(AUTOPILOT_CLASSES);
}

/// A target in low orbit, and a ship at rest at a place in its axes.
static test_world *beside(const char *target, const char *class, ep_vec3 offset)
{
    test_world *place = open_world();
    SPAWN(place, "'name': 'target', 'class': '%s', " LOW_ORBIT, target);
    ep_pose pose = pose_in(place, "target", "Earth");
    SPAWN(place, "'name': 'ship', 'class': '%s', 'frame': 'Earth', 'position': %s, 'velocity': %s", class,
          vector_text(ep_add(pose.position, offset)), vector_text(pose.velocity));
    return place;
}

static const char *stage_of(test_world *place)
{
    cJSON *ship = call(place, "entity.get", "'entity': 'ship'");
    return json_at(ship, "autopilot") != NULL ? text_at(ship, "autopilot.stage") : "off";
}

static void run_until_stage(test_world *place, const char *stage)
{
    for (int second = 0; strcmp(stage_of(place), stage) != 0; second++) {
        REQUIRE(second < 20000, "it never began %s", stage);
        run_for(place, 1);
    }
}

static void expect_failure(test_world *place, double seconds, const char *reason, const char *words)
{
    cJSON *event = await_outcome(place, seconds);
    REQUIRE(event != NULL, "it did not end within %g s", seconds);
    EXPECT_TEXT(text_at(event, "event"), "autopilot_failed");
    EXPECT_TEXT(text_at(event, "reason"), reason);
    EXPECT_CONTAINS(text_at(event, "message"), words);
    EXPECT_TEXT(stage_of(place), "off");
}

Test(autopilot, params_that_do_not_fit_the_mode_are_refused)
{
    test_world *place = beside("station", "shuttle", vec(500, 0, 0));
    const char *const cases[][2] = {
        {"'mode': 'orbit'", "altitude: the mode \"orbit\" needs it"},
        {"'mode': 'ram'", "target: the mode \"ram\" needs it"},
        {"'mode': 'ram', 'target': 'target', 'offset': [0, 0, 1]", "offset: the mode \"ram\" has no use for it"},
        {"'mode': 'land'", "exactly one of"},
        {"'mode': 'dock', 'target': 'ship'", "its own target"},
        {"'mode': 'dock', 'target': 'target', 'port': 'for'", "no port \"for\""},
        {"'mode': 'land', 'surface': {'body': 'Earth', 'pad': 'Cap'}", "no pad \"Cap\""},
        {"'mode': 'land', 'surface': {'body': 'Jupiter'}", "surface.body"},
    };
    for (size_t i = 0; i < EP_COUNT(cases); i++) {
        EXPECT_CONTAINS(REFUSAL_TO_ENGAGE(place, "%s", cases[i][0]), cases[i][1]);
    }
}

Test(autopilot, what_cannot_be_done_is_refused_at_once_with_its_reason)
{
    const char *const cases[][3] = {
        {"'class': 'shuttle', " LOW_ORBIT, "'mode': 'orbit', 'altitude': 5e4",
         "unreachable: altitude: an orbit of Earth lasts only from"},
        {"'class': 'shuttle', " LOW_ORBIT, "'mode': 'orbit', 'altitude': 1e10", "unreachable: altitude"},
        {"'class': 'shuttle', " LOW_ORBIT, "'mode': 'land', 'surface': {'body': 'Mars'}", "has to be in that of Mars"},
        {"'class': 'shuttle', 'propellant': 1000, 'surface': {'body': 'Earth'}", "'mode': 'orbit', 'altitude': 3e5",
         "no_propellant: it needs about"},
        {"'class': 'shuttle', 'propellant': 50, " LOW_ORBIT, "'mode': 'land', 'surface': {'body': 'Earth'}",
         "no_propellant"},
        {"'class': 'lander', 'surface': {'body': 'Earth'}", "'mode': 'orbit', 'altitude': 3e5",
         "no_engine: entity: to lift off from Earth"},
        {"'class': 'tug', " LOW_ORBIT, "'mode': 'land', 'surface': {'body': 'Earth'}",
         "no_engine: entity: to land on Earth"},
        {"'class': 'station', " LOW_ORBIT, "'mode': 'orbit', 'altitude': 3e7",
         "no_engine: entity: its engine would take"},
        {"'class': 'ring', " LOW_ORBIT, "'mode': 'orbit', 'altitude': 5e5", "lacks the thrust or the torque"},
        {"'class': 'probe', " LOW_ORBIT, "'mode': 'dock', 'target': 'station'", "a probe has no port"},
        {"'class': 'missile', " LOW_ORBIT, "'mode': 'approach', 'target': 'station'", "all three axes"},
        {"'class': 'character', " LOW_ORBIT, "'mode': 'orbit', 'altitude': 5e5", "a character cannot \"orbit\""},
        {"'class': 'shuttle', " LOW_ORBIT, "'mode': 'land', 'target': 'station'",
         "obstructed: target: the station has no free place"},
        {"'class': 'shuttle', " LOW_ORBIT, "'mode': 'dock', 'target': 'top'", "spins so fast"},
        {"'class': 'shuttle', " LOW_ORBIT, "'mode': 'dock', 'target': 'far'", "not in the sphere of Earth"},
        {"'class': 'shuttle', " LOW_ORBIT, "'mode': 'approach', 'target': 'station', 'offset': [10, 0, 0]",
         "obstructed: offset"},
    };
    test_world *place = open_world();
    SPAWN(place, "'name': 'station', 'class': 'station', 'frame': 'Earth', 'orbit': {'altitude': 5e5}");
    SPAWN(place, "'name': 'top', 'class': 'station', 'frame': 'Earth', 'orbit': {'altitude': 6e5}, 'angular_velocity': "
                 "[0, 0.5, 0]");
    SPAWN(place, "'name': 'far', 'class': 'station', 'frame': 'Moon', 'orbit': {'altitude': 5e5}");
    for (size_t i = 0; i < EP_COUNT(cases); i++) {
        in_case("%s: %s", cases[i][0], cases[i][1]);
        SPAWN(place, "'name': 'ship', %s", cases[i][0]);
        EXPECT_CONTAINS(REFUSAL_TO_ENGAGE(place, "%s", cases[i][1]), cases[i][2]);
        call(place, "entity.remove", "'entity': 'ship'");
    }
}

Test(autopilot, the_least_propellant_that_it_accepts_is_enough_and_is_nearly_all_used)
{
    const char *const cases[][2] = {
        {"'surface': {'body': 'Earth'}", "'mode': 'orbit', 'altitude': 3e5"},
        {"'surface': {'body': 'Moon', 'latitude_deg': 40}", "'mode': 'orbit', 'altitude': 1e5"},
        {"'frame': 'Moon', 'orbit': {'altitude': 1e5}",
         "'mode': 'land', 'surface': {'body': 'Moon', 'longitude_deg': 70}"},
        {LOW_ORBIT, "'mode': 'land', 'surface': {'body': 'Earth', 'pad': 'Equator'}"},
        {"'surface': {'body': 'Mars'}", "'mode': 'land', 'surface': {'body': 'Mars', 'longitude_deg': 0.1}"},
    };
    for (size_t i = 0; i < EP_COUNT(cases); i++) {
        in_case("%s", cases[i][1]);
        test_world *place = open_test_world("'tick_hz': 20");
        SPAWN(place, "'name': 'ship', 'class': 'shuttle', %s", cases[i][0]);
        double refused = 0;
        double accepted = 4000;
        while (accepted - refused > 0.01 * accepted) {
            double trial = (refused + accepted) / 2;
            call(place, "entity.set", "'entity': 'ship', 'propellant': %.17g", trial);
            bool is_accepted =
                try_call(place, "autopilot.set", json_text("'entity': 'ship', %s", cases[i][1]), &(ep_error){0});
            *(is_accepted ? &accepted : &refused) = trial;
            ENGAGE(place, "'mode': 'none'");
        }
        call(place, "entity.set", "'entity': 'ship', 'propellant': %.17g", accepted);
        ENGAGE(place, "%s", cases[i][1]);
        await_arrival(place, 10 * DAY);
        EXPECT_EQUAL(count_events(place, "collision"), 0);
        EXPECT_BETWEEN(entity(place, "ship").propellant, 0, 0.2 * accepted);
    }
}

Test(autopilot, a_pilots_input_takes_over_but_sticks_at_rest_do_not)
{
    const char *const inputs[][2] = {
        {"entity.control", "'thrust': [0, 0, -0.1]"},
        {"entity.control", "'torque': [0.1, 0, 0]"},
        {"entity.control", "'hold': 'prograde'"},
        {"maneuver.add", "'trigger': {'time': 1e6}, 'delta_v': {'prograde': 1}"},
        {"maneuver.cancel", "'id': '0'"},
    };
    for (size_t i = 0; i < EP_COUNT(inputs); i++) {
        in_case("%s", inputs[i][1]);
        test_world *place = beside("station", "shuttle", vec(500, 0, 0));
        ENGAGE(place, "'mode': 'dock', 'target': 'target'");
        run_ticks(place, 3);
        ep_vec3 thrust = entity(place, "ship").controls.thrust;
        call(place, "entity.control", "'entity': 'ship', 'thrust': [0, 0, 0], 'torque': [0, 0, 0], 'target': 'Moon'");
        EXPECT(!ep_is_zero(thrust));
        EXPECT_VECTOR(entity(place, "ship").controls.thrust, thrust, 0);
        EXPECT_TEXT(stage_of(place), "closing");

        call(place, inputs[i][0], "'entity': 'ship'%s%s", i < 4 ? ", " : "", i < 4 ? inputs[i][1] : "");
        expect_failure(place, 0, "overridden", "a pilot took over");
        EXPECT_VECTOR(entity(place, "ship").controls.thrust, vec(0, 0, i == 0 ? -0.1 : 0), 0);
    }
}

Test(autopilot, its_burns_are_in_the_queue_and_go_when_it_is_switched_off)
{
    test_world *place = open_world();
    SPAWN(place, "'name': 'ship', 'class': 'shuttle', " LOW_ORBIT);
    ENGAGE(place, "'mode': 'orbit', 'altitude': 1e6");
    cJSON *burn = json_at(call(place, "maneuver.list", "'entity': 'ship'"), "maneuvers.0");
    EXPECT(cJSON_IsTrue(json_at(burn, "finite")));
    // The first half of a Hohmann transfer.
    EXPECT_NEAR(ep_length(vector_at(burn, "delta_v")), 161.06, 0.05);
    ENGAGE(place, "'mode': 'none'");
    EXPECT_EQUAL(count_at(call(place, "maneuver.list", "'entity': 'ship'"), "maneuvers"), 0);
    EXPECT(await_outcome(place, DAY) == NULL);
}

Test(autopilot, it_starts_after_the_maneuvers_that_were_queued_before_it)
{
    test_world *place = open_world();
    SPAWN(place, "'name': 'ship', 'class': 'shuttle', " LOW_ORBIT);
    call(place, "maneuver.add", "'entity': 'ship', 'trigger': {'time': 5000}, 'delta_v': {'normal': 500}");
    ENGAGE(place, "'mode': 'orbit', 'altitude': 4e5");
    run_to(place, 4999);
    EXPECT_TEXT(stage_of(place), "queued");
    await_arrival(place, DAY);
    EXPECT_NEAR(entity(place, "ship").orbit.inclination_deg, ep_degrees(atan(500 / 7672.6)), 0.01);
    EXPECT_BETWEEN(entity(place, "ship").orbit.eccentricity, 0, 2e-5);
}

Test(autopilot, it_plans_again_when_the_ship_is_pushed_or_its_target_burns)
{
    test_world *place = open_world();
    SPAWN(place,
          "'name': 'target', 'class': 'station', 'frame': 'Earth', 'orbit': {'altitude': 9e5, 'true_anomaly_deg': 90}");
    SPAWN(place, "'name': 'ship', 'class': 'shuttle', " LOW_ORBIT);
    ENGAGE(place, "'mode': 'dock', 'target': 'target'");
    run_for(place, 200);
    call(place, "entity.push", "'entity': 'ship', 'impulse': [0, 1e6, 0]");
    await_event(place, "burn", 3 * DAY);
    call(place, "maneuver.add", "'entity': 'target', 'trigger': {'time': %g}, 'delta_v': {'prograde': 20}",
         ep_world_time(place->world) + 900);
    await_arrival(place, 10 * DAY);
    EXPECT(entity(place, "ship").motion == EP_MOTION_DOCKED);
}

Test(autopilot, it_fails_when_its_target_goes_and_hovers_when_it_fails_near_the_ground)
{
    test_world *place = beside("station", "shuttle", vec(500, 0, 0));
    ENGAGE(place, "'mode': 'dock', 'target': 'target'");
    run_for(place, 5);
    call(place, "entity.remove", "'entity': 'target'");
    expect_failure(place, 1, "unknown_entity", "the target is gone");

    place = open_world();
    SPAWN(place, "'name': 'target', 'class': 'carrier', 'surface': {'body': 'Moon', 'pad': 'Tranquility'}");
    SPAWN(
        place,
        "'name': 'ship', 'class': 'shuttle', 'surface': {'body': 'Moon', 'latitude_deg': 0.7, 'longitude_deg': 23.47}");
    ENGAGE(place, "'mode': 'land', 'target': 'target'");
    run_for(place, 25);
    call(place, "entity.remove", "'entity': 'target'");
    expect_failure(place, 1, "unknown_entity", "the target is gone");
    run_for(place, 60);
    EXPECT_BETWEEN(ep_length(pose_in(place, "ship", "Moon/fixed").velocity), 0, 0.01);
    EXPECT_EQUAL(count_events(place, "collision"), 0);
}

Test(autopilot, it_goes_round_the_hull_from_any_side)
{
    ep_random random = {5};
    for (int i = 0; i < 6; i++) {
        in_case("start %d", i);
        test_world *place = beside("station", "shuttle", i == 0 ? vec(0, -1.1, -200) : any_vector(&random, 58, 150));
        ENGAGE(place, "'mode': 'dock', 'target': 'target', 'port': 'aft'");
        await_arrival(place, 600);
        EXPECT_TEXT(entity(place, "ship").host_port, "aft");
        EXPECT_EQUAL(count_events(place, "collision"), 0);
    }
}

Test(autopilot, it_takes_a_free_port_and_docks_on_the_axis_of_a_fast_spin)
{
    test_world *place = beside("station", "shuttle", vec(0, 0, 200));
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
    test_world *place = open_world();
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
    expect_failure(place, 2000, "obstructed", "no free place with a clear way in");
    EXPECT_EQUAL(count_events(place, "collision"), 0);
}

Test(autopilot, it_lands_from_orbit_in_a_hangar_on_the_ground_and_goes_back_up)
{
    test_world *place = open_world();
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
    test_world *place = open_world();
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
    expect_failure(place, 600, "occupied", "another hull stands there");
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
        test_world *place = open_world();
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
    test_world *place = beside("shuttle", "shuttle", vec(300, 0, 0));
    ENGAGE(place, "'mode': 'approach', 'target': 'target', 'offset': [-40, 0, 20]");
    await_arrival(place, 600);
    call(place, "entity.control", "'entity': 'target', 'thrust': [0, 0, -0.3], 'assist': true, 'torque': [0, 0.05, 0]");
    for (int second = 0; second < 60; second++) {
        run_for(place, 1);
        EXPECT_VECTOR(pose_in(place, "ship", "target/interior").position, vec(-40, 0, 20), second < 5 ? 1.5 : 0.2);
    }
    EXPECT_TEXT(stage_of(place), "keeping");
    EXPECT_EQUAL(count_events(place, "arrived"), 1);
}

Test(autopilot, a_jetpack_brakes_and_comes_home_through_the_door)
{
    test_world *place = beside("station", "character", vec(0, 0, -300));
    call(place, "entity.push", "'entity': 'ship', 'impulse': [1200, 0, -2400], 'point': [0, 0.1, 0]");
    const char *order = "'mode': 'approach', 'target': 'target', 'offset': [0, -1.2, 36]";
    EXPECT_CONTAINS(REFUSAL_TO_ENGAGE(place, "%s", order), "obstructed: offset");
    call(place, "door.set", "'entity': 'target', 'door': 'aft', 'open': true");
    ENGAGE(place, "%s", order);
    await_arrival(place, 900);
    EXPECT_TEXT(frame_of(place, "ship"), "i:1");
    EXPECT_TEXT(stage_of(place), "off");
    EXPECT_EQUAL(count_events(place, "collision"), 0);
}

Test(autopilot, a_missile_hits_a_ship_that_crosses_at_300_metres_a_second_and_turns)
{
    ep_random random = {7};
    for (int i = 0; i < 24; i++) {
        in_case("shot %d", i);
        ep_vec3 sight = any_direction(&random);
        test_world *place = beside("shuttle", "missile", ep_scale(sight, between(&random, 2000, 12000)));
        ep_vec3 crossing = ep_scale(ep_unit(ep_cross(sight, any_direction(&random))), 300);
        call(place, "entity.push", "'entity': 'target', 'impulse': %s", vector_text(ep_scale(crossing, 30000)));
        call(place, "entity.control", "'entity': 'target', 'thrust': [0, 0, -1], 'assist': true, 'torque': %s",
             vector_text(any_vector(&random, 0.1, 0.6)));
        ENGAGE(place, "'mode': 'ram', 'target': 'target'");
        EXPECT_TEXT(text_at(await_arrival(place, 30), "other"), "1");
        EXPECT_EQUAL(count_events(place, "collision"), 2);
    }
}

Test(autopilot, a_missile_finds_its_own_way_from_the_far_side_of_the_planet)
{
    test_world *place = open_world();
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
    test_world *place = open_world();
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
