// Orders, refusals, failures, and what a player may do and learn.
#include "tests/support/autopilot.h"

#include "server/session/job.h"
#include "sim/world/authority.h"

Test(autopilot, params_that_do_not_fit_the_mode_are_refused)
{
    test_world *place = open_beside("station", "shuttle", vec(500, 0, 0));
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
    test_world *place = open_autopilot_world();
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
        test_world *place = open_beside("station", "shuttle", vec(500, 0, 0));
        ENGAGE(place, "'mode': 'dock', 'target': 'target'");
        run_ticks(place, 3);
        ep_vec3 thrust = entity(place, "ship").controls.thrust;
        call(place, "entity.control", "'entity': 'ship', 'thrust': [0, 0, 0], 'torque': [0, 0, 0], 'target': 'Moon'");
        EXPECT(!ep_is_zero(thrust));
        EXPECT_VECTOR(entity(place, "ship").controls.thrust, thrust, 0);
        EXPECT_TEXT(autopilot_stage(place), "closing");

        call(place, inputs[i][0], "'entity': 'ship'%s%s", i < 4 ? ", " : "", i < 4 ? inputs[i][1] : "");
        expect_autopilot_failure(place, 0, "overridden", "a pilot took over");
        EXPECT_VECTOR(entity(place, "ship").controls.thrust, vec(0, 0, i == 0 ? -0.1 : 0), 0);
    }
}

Test(autopilot, its_burns_are_in_the_queue_and_go_when_it_is_switched_off)
{
    test_world *place = open_autopilot_world();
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
    test_world *place = open_autopilot_world();
    SPAWN(place, "'name': 'ship', 'class': 'shuttle', " LOW_ORBIT);
    call(place, "maneuver.add", "'entity': 'ship', 'trigger': {'time': 5000}, 'delta_v': {'normal': 500}");
    ENGAGE(place, "'mode': 'orbit', 'altitude': 4e5");
    run_to(place, 4999);
    EXPECT_TEXT(autopilot_stage(place), "queued");
    await_arrival(place, DAY);
    EXPECT_NEAR(entity(place, "ship").orbit.inclination_deg, ep_degrees(atan(500 / 7672.6)), 0.01);
    EXPECT_BETWEEN(entity(place, "ship").orbit.eccentricity, 0, 2e-5);
}

Test(autopilot, it_plans_again_when_the_ship_is_pushed_or_its_target_burns)
{
    test_world *place = open_autopilot_world();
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

Test(autopilot, a_ship_that_is_pushed_on_every_tick_gives_up_rather_than_plan_on_every_tick)
{
    test_world *place = open_autopilot_world();
    SPAWN(place, "'name': 'ship', 'class': 'shuttle', " LOW_ORBIT);
    ENGAGE(place, "'mode': 'orbit', 'altitude': 9e5");
    for (int i = 0; i <= EP_MAX_HASTY_PLANS; i++) {
        run_ticks(place, 1);
        call(place, "entity.push", "'entity': 'ship', 'impulse': [0, 10, 0]");
    }
    expect_autopilot_failure(place, 0, "no_solution", "upset within a second");
}

static test_world *with_sensors(void)
{
    test_world *place = open_test_world("'players': {'sensor_range': 50000, 'private_plans': true}");
    SPAWN(place,
          "'name': 'target', 'class': 'station', 'frame': 'Earth', 'orbit': {'altitude': 5e5, 'true_anomaly_deg': 20}");
    SPAWN(place, "'name': 'ship', 'class': 'shuttle', 'owner': 'ada', " LOW_ORBIT);
    return place;
}

static const char *verdict_for(test_world *place, const char *account, ep_autopilot_mode mode)
{
    ep_error error;
    ep_command command = {.method = EP_AUTOPILOT_SET,
                          .params.autopilot_set = {.entity = "ship", .mode = mode, .target = "target"}};
    return ep_world_apply_for(place->world, account, &command, NULL, &error) ? "ok" : ep_reason_name(error.reason);
}

Test(autopilot, a_player_aims_it_only_at_what_they_see_and_docks_only_where_they_may)
{
    test_world *place = with_sensors();
    EXPECT_TEXT(verdict_for(place, "ada", EP_AUTOPILOT_RAM), "unknown_entity");
    SPAWN(place, "'owner': 'ada', 'frame': 'Earth', 'orbit': {'altitude': 5.1e5, 'true_anomaly_deg': 20}");
    call(place, "entity.set", "'entity': 'target', 'owner': 'eve'");
    EXPECT_TEXT(verdict_for(place, "ada", EP_AUTOPILOT_DOCK), "forbidden");
    EXPECT_TEXT(verdict_for(place, "ada", EP_AUTOPILOT_LAND), "forbidden");
    EXPECT_TEXT(verdict_for(place, "ada", EP_AUTOPILOT_APPROACH), "ok");
    await_arrival(place, 3 * DAY);

    ep_entity_info ship = entity(place, "ship");
    EXPECT(ep_redacted(place->world, "ada", ship).autopilot.mode == EP_AUTOPILOT_APPROACH);
    EXPECT(ep_redacted(place->world, "eve", ship).autopilot.mode == EP_AUTOPILOT_UNSET);
}

Test(autopilot, what_a_target_does_out_of_sensor_range_does_not_show_in_the_ships_path)
{
    test_world *places[] = {with_sensors(), with_sensors(), with_sensors()};
    for (size_t i = 0; i < EP_COUNT(places); i++) {
        ENGAGE(places[i], "'mode': 'approach', 'target': 'target'");
    }
    call(places[1], "entity.push", "'entity': 'target', 'impulse': [0, 1e8, 2e8]");
    call(places[2], "entity.remove", "'entity': 'target'");
    for (size_t i = 0; i < EP_COUNT(places); i++) {
        await_event(places[i], "burn", 3 * DAY);
        run_for(places[i], 300);
        EXPECT_VECTOR(entity(places[i], "ship").pose.position, entity(places[0], "ship").pose.position, 0);
        EXPECT_TEXT(autopilot_stage(places[i]), "burning");
    }
    await_arrival(places[0], DAY);
    expect_autopilot_failure(places[1], DAY, "unknown_entity", "out of the ship's sensor range");
    expect_autopilot_failure(places[2], DAY, "unknown_entity", "out of the ship's sensor range");
}

Test(autopilot, a_ship_that_loses_its_propellant_stays_in_orbit_and_one_that_is_damaged_climbs_anew)
{
    test_world *place = open_autopilot_world();
    SPAWN(place, "'name': 'ship', 'class': 'shuttle', 'frame': 'Moon', 'orbit': {'altitude': 1e5}");
    ENGAGE(place, "'mode': 'land', 'surface': {'body': 'Moon', 'longitude_deg': 200}");
    call(place, "entity.set", "'entity': 'ship', 'propellant': 100");
    expect_autopilot_failure(place, DAY, "no_propellant", "it needs about");
    EXPECT_EQUAL(count_events(place, "burn"), 0);

    call(place, "entity.teleport", "'entity': 'ship', 'surface': {'body': 'Moon', 'latitude_deg': 20}");
    call(place, "entity.set", "'entity': 'ship', 'propellant': 5000");
    ENGAGE(place, "'mode': 'orbit', 'altitude': 5e4");
    run_for(place, 15);
    call(place, "entity.set", "'entity': 'ship', 'thrust_scale': 0.15");
    await_arrival(place, DAY);
}

Test(autopilot, a_batch_that_fails_leaves_it_as_it_was)
{
    test_world *place = open_beside("station", "shuttle", vec(500, 0, 0));
    ENGAGE(place, "'mode': 'orbit', 'altitude': 9e5");
    test_world *untouched = restored(place);
    EXPECT_CONTAINS(refusal(place, "batch",
                            "'commands': [{'method': 'autopilot.set', 'params': {'entity': 'ship', 'mode': 'dock', "
                            "'target': 'target'}}, "
                            "{'method': 'entity.remove', 'params': {'entity': 'nobody'}}]"),
                    "unknown_entity");
    run_to(place, 9000);
    run_to(untouched, 9000);
    expect_same_history(place, untouched);
    EXPECT_EQUAL(count_events(place, "arrived"), 1);
}

Test(autopilot, it_fails_when_its_target_goes_and_hovers_when_it_fails_near_the_ground)
{
    test_world *place = open_beside("station", "shuttle", vec(500, 0, 0));
    ENGAGE(place, "'mode': 'dock', 'target': 'target'");
    run_for(place, 5);
    call(place, "entity.remove", "'entity': 'target'");
    expect_autopilot_failure(place, 1, "unknown_entity", "the target is gone");

    place = open_autopilot_world();
    SPAWN(place, "'name': 'target', 'class': 'carrier', 'surface': {'body': 'Moon', 'pad': 'Tranquility'}");
    SPAWN(
        place,
        "'name': 'ship', 'class': 'shuttle', 'surface': {'body': 'Moon', 'latitude_deg': 0.7, 'longitude_deg': 23.47}");
    ENGAGE(place, "'mode': 'land', 'target': 'target'");
    run_for(place, 25);
    call(place, "entity.remove", "'entity': 'target'");
    expect_autopilot_failure(place, 1, "unknown_entity", "the target is gone");
    run_for(place, 60);
    EXPECT_BETWEEN(ep_length(pose_in(place, "ship", "Moon/fixed").velocity), 0, 0.01);
    EXPECT_EQUAL(count_events(place, "collision"), 0);
}
