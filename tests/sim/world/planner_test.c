#include <string.h>

#include "tests/support/random.h"
#include "tests/support/reference_orbit.h"
#include "tests/support/test_world.h"

#define PLAN(place, kind, more) adopt_plan(place, call(place, "plan." kind, "'entity': '1'" more))

static void run_plan(test_world *place, const cJSON *plan)
{
    run_to(place, number_at(plan, "arrival_time"));
}

static void expect_rendezvous(test_world *place, const cJSON *plan, double metres)
{
    run_plan(place, plan);
    EXPECT_VECTOR(entity(place, "1").pose.position, entity(place, "2").pose.position, metres);
    EXPECT_VECTOR(entity(place, "1").pose.velocity, entity(place, "2").pose.velocity, 1e-3 * metres);
}

static void expect_pass(test_world *place, const cJSON *plan, const char *body, double altitude)
{
    cJSON *frame = call(place, "frame.get", "'frame': '%s'", body);
    run_plan(place, plan);
    EXPECT_TEXT(frame_of(place, "1"), text_at(frame, "id"));
    EXPECT_NEAR(ep_length(entity(place, "1").pose.position), number_at(frame, "radius") + altitude,
                number_at(plan, "miss") + 1);
    EXPECT(number_at(plan, "miss") < 1e-3 * number_at(frame, "radius"));
}

Test(planner, a_predicted_path_is_exactly_the_one_that_is_flown_and_asking_changes_nothing)
{
    test_world *place = open_traffic();
    uint64_t hash = ep_world_hash(place->world);
    cJSON *segments = json_at(call(place, "path.get", "'entity': 'courier'"), "segments");
    EXPECT(ep_world_hash(place->world) == hash);
    EXPECT_EQUAL(count_at(segments, ""), 4);
    EXPECT_TEXT(text_at(segments, "1.end"), "frame_change");
    EXPECT_TEXT(text_at(segments, "3.end"), "settled");
    run_to(place, 10 * DAY);
    for (int i = 0; i < 3; i++) {
        cJSON *segment = cJSON_GetArrayItem(segments, i + 1);
        cJSON *event = cJSON_GetArrayItem(place->events, i);
        EXPECT_EQUAL(number_at(event, "time"), number_at(segment, "start_time"));
        EXPECT_TEXT(text_at(event, "frame"), text_at(segment, "frame"));
        EXPECT_VECTOR(vector_at(event, "position"), vector_at(segment, "position"), 0);
        EXPECT_VECTOR(vector_at(event, "velocity"), vector_at(segment, "velocity"), 0);
    }
}

Test(planner, a_path_ends_where_it_comes_down_and_a_long_one_stops_at_the_limit)
{
    test_world *place = open_test_world(TERRA);
    SPAWN(place, "'orbit': {'altitude': -1e6, 'eccentricity': 0.5, 'true_anomaly_deg': 180}");
    cJSON *path = call(place, "path.get", "'entity': '1'");
    EXPECT_TEXT(text_at(path, "segments.-1.end"), "descent");
    EXPECT_NEAR(ep_length(vector_at(path, "segments.-1.end_position")), EARTH_RADIUS + 40 + 2 * sqrt(3), 1e-3);

    SPAWN(place, "'frame': 'u:1,2,3', 'velocity': [1e8, 0, 0]");
    path = call(place, "path.get", "'entity': '2', 'duration': 1e12");
    EXPECT_EQUAL(count_at(path, "segments"), EP_MAX_PATH_SEGMENTS);
    EXPECT_TEXT(text_at(path, "segments.-1.end"), "limit");
}

Test(planner, a_query_about_all_of_time_does_bounded_work)
{
    test_world *place = open_bundled("sol");
    SPAWN(place, "'frame': 'Mars', 'orbit': {'periapsis': 5e6, 'eccentricity': 0.7, 'inclination_deg': 60, "
                 "'periapsis_argument_deg': 80}");
    SPAWN(place, "'frame': 'Earth', 'orbit': {'altitude': 4e5}");
    uint64_t before = ep_world_stats(place->world).kepler_solves;
    EXPECT(number_at(call(place, "path.approach", "'entity': '1', 'target': '2', 'duration': 1e13"), "searched_until") <
           1e9);
    EXPECT(ep_world_stats(place->world).kepler_solves - before < 200000);
}

Test(planner, the_closest_approach_agrees_with_a_brute_force_search)
{
    ep_random random = {.seed = 1};
    for (int i = 0; i < 40; i++) {
        test_world *place = open_test_world(POINT_MASS);
        ep_point starts[2];
        for (int ship = 0; ship < 2; ship++) {
            starts[ship].position = any_vector(&random, 7e6, 2e7);
            starts[ship].velocity = any_vector(&random, 4000, 8000);
            SPAWN(place, "'position': %s, 'velocity': %s", vector_text(starts[ship].position),
                  vector_text(starts[ship].velocity));
        }
        cJSON *approach = call(place, "path.approach", "'entity': '1', 'target': '2', 'duration': 20000");
        double nearest = INFINITY;
        for (int second = 0; second <= 20000; second += 2) {
            nearest = fmin(nearest, ep_distance(ep_propagate(EARTH_GM, starts[0], second).position,
                                                ep_propagate(EARTH_GM, starts[1], second).position));
        }
        in_case("pair %d", i);
        EXPECT_BETWEEN(number_at(approach, "distance"), nearest - 500, nearest + 1e-6);
    }
}

Test(planner, a_hohmann_rendezvous_after_244000_s_misses_by_under_a_metre_and_waits_for_nothing)
{
    double chaser = sqrt(EARTH_GM / pow(6.771e6, 3));
    double target = sqrt(EARTH_GM / pow(6.791e6, 3));
    double lead = EP_PI - target * EP_PI * sqrt(pow(6.781e6, 3) / EARTH_GM) + (chaser - target) * 244000;
    test_world *place = open_test_world(TERRA);
    SPAWN(place, "'orbit': {'periapsis': 6.771e6}");
    SPAWN(place, "'orbit': {'periapsis': 6.791e6, 'true_anomaly_deg': %.17g}", ep_degrees(lead));
    cJSON *plan = PLAN(place, "hohmann", ", 'target': '2'");
    EXPECT_NEAR(number_at(plan, "maneuvers.0.trigger.time"), 244000, 1e-4);
    uint64_t solves = ep_world_stats(place->world).kepler_solves;
    while (ep_world_time(place->world) < 243999) {
        run_for(place, 0.5);
    }
    EXPECT_EQUAL(ep_world_stats(place->world).kepler_solves, solves);
    expect_rendezvous(place, plan, 1e-3);
}

Test(planner, a_hohmann_rendezvous_works_from_an_eccentric_orbit)
{
    test_world *place = open_test_world(TERRA);
    SPAWN(place, "'orbit': {'altitude': 1e7, 'eccentricity': 0.2}");
    SPAWN(place, "'orbit': {'altitude': 1.2e7, 'true_anomaly_deg': 77}");
    expect_rendezvous(place, PLAN(place, "hohmann", ", 'target': '2'"), 1e-3);
}

Test(planner, circularising_and_changing_plane_cost_what_the_formulas_say)
{
    test_world *place = open_test_world(POINT_MASS);
    SPAWN(place, "'orbit': {'periapsis': 7e6, 'eccentricity': 0.5, 'inclination_deg': 28.5, 'ascending_node_deg': 50, "
                 "'periapsis_argument_deg': 20}");
    double speed = sqrt(EARTH_GM / 2.1e7);
    EXPECT_NEAR(number_at(PLAN(place, "circularize", ""), "delta_v"), speed * (1 - sqrt(0.5)), 1e-9);
    cJSON *plan = PLAN(place, "plane_change", ", 'inclination_deg': 8.5");
    EXPECT_NEAR(number_at(plan, "delta_v"), 2 * speed * sin(ep_radians(10)), 1e-9);
    run_plan(place, plan);
    EXPECT_NEAR(entity(place, "1").orbit.eccentricity, 0, 1e-12);
    EXPECT_NEAR(entity(place, "1").orbit.inclination_deg, 8.5, 1e-9);
    EXPECT_NEAR(entity(place, "1").orbit.ascending_node_deg, 50, 1e-9);
}

Test(planner, an_intercept_meets_a_ship_on_any_orbit)
{
    ep_random random = {.seed = 2};
    for (int i = 0; i < 30; i++) {
        test_world *place = open_test_world(POINT_MASS);
        for (int ship = 0; ship < 2; ship++) {
            ep_vec3 position = any_vector(&random, 7e6, 3e7);
            SPAWN(place, "'position': %s, 'velocity': %s", vector_text(position),
                  vector_text(any_vector(&random, 3000, 5000)));
        }
        in_case("pair %d", i);
        expect_rendezvous(place, PLAN(place, "intercept", ", 'target': '2', 'flight_time': 9000"), 0.01);
    }
}

Test(planner, matching_velocity_happens_at_the_closest_approach)
{
    test_world *place = open_test_world(POINT_MASS);
    SPAWN(place, "'orbit': {'periapsis': 7e6, 'true_anomaly_deg': -30}");
    SPAWN(place, "'orbit': {'periapsis': 7e6, 'inclination_deg': 5, 'true_anomaly_deg': -30.001}");
    cJSON *plan = PLAN(place, "match_velocity", ", 'target': '2'");
    EXPECT_NEAR(number_at(plan, "delta_v"), 2 * sqrt(EARTH_GM / 7e6) * sin(ep_radians(2.5)), 1e-3);
    EXPECT_NEAR(number_at(plan, "miss"), 7e6 * ep_radians(0.001) * cos(ep_radians(2.5)), 1e-3);
    expect_rendezvous(place, plan, 123);
}

Test(planner, a_pass_by_the_moon_is_at_the_altitude_asked_for_even_from_a_polar_orbit)
{
    test_world *place = open_bundled("sol");
    SPAWN(place, "'frame': 'Earth', 'orbit': {'altitude': 3591000, 'inclination_deg': 93, 'true_anomaly_deg': 317}");
    expect_pass(place, PLAN(place, "intercept", ", 'target': 'Moon', 'altitude': 1e5, 'flight_time': 596000"), "Moon",
                1e5);
}

Test(planner, a_hohmann_transfer_reaches_jupiter_after_a_change_of_plane)
{
    test_world *place = open_bundled("sol");
    SPAWN(place, "'orbit': {'semi_major_axis': 1.5e11}");
    PLAN(place, "plane_change", ", 'target': 'Jupiter'");
    expect_pass(place, PLAN(place, "hohmann", ", 'target': 'Jupiter', 'altitude': 2e6"), "Jupiter", 2e6);
}

Test(planner, a_plan_that_cannot_work_says_why)
{
    test_world *place = open_test_world(TERRA);
    SPAWN(place, "'orbit': {'altitude': 4e5}");
    SPAWN(place, "'orbit': {'altitude': 4e5, 'true_anomaly_deg': 90}");
    SPAWN(place, "'orbit': {'altitude': 4e6, 'inclination_deg': 40, 'ascending_node_deg': 70}");
    SPAWN(place, "'surface': {'body': 'Luna'}");
    EXPECT_CONTAINS(refusal(place, "plan.hohmann", "'entity': '1', 'target': '2'"), "the same period");
    EXPECT_CONTAINS(refusal(place, "plan.hohmann", "'entity': '1', 'target': '3'"), "change plane first");
    EXPECT_CONTAINS(refusal(place, "plan.hohmann", "'entity': '1', 'altitude': -5"),
                    "within the air or the ground of Terra");
    EXPECT_CONTAINS(refusal(place, "plan.circularize", "'entity': '4'"), "on_the_ground");
    EXPECT_CONTAINS(refusal(place, "plan.hohmann", "'entity': '1', 'target': 'Luna', 'altitude': -100"),
                    "to clear the ground of Luna");
    EXPECT_CONTAINS(refusal(place, "plan.match_velocity", "'entity': '1', 'target': 'nobody'"),
                    "no entity or body \"nobody\"");
}

static test_world *open_planet_with_moon(double moon_anomaly_deg)
{
    test_world *place =
        open_test_world("'systems': [{'id': 'LAB', 'gm': 1.2e18, 'radius': 2.6e8, 'bodies': [{'name': 'P', 'gm': 3e11, "
                        "'radius': 3.2e5, "
                        "'orbit': {'semi_major_axis': 2e10}, 'atmosphere': {'density': 0.1, 'scale_height': 4000, "
                        "'ceiling': 5e4}, 'bodies': [{'name': 'M', 'gm': 2e10, 'radius': 1.3e5, 'orbit': "
                        "{'semi_major_axis': 3.2e6, 'mean_anomaly_deg': %g}}]}]}]",
                        moon_anomaly_deg);
    SPAWN(place, "'orbit': {'periapsis': 1.4e10, 'true_anomaly_deg': -41}");
    return place;
}

Test(planner, a_pass_is_refused_if_a_moon_is_in_the_way_and_is_as_promised_if_not)
{
    const char *params = "'entity': '1', 'target': 'P', 'flight_time': 6e6, 'altitude': 6e4, 'trigger': {'time': 0}";
    EXPECT_CONTAINS(refusal(open_planet_with_moon(150), "plan.intercept", "%s", params), "would pass into M");
    test_world *place = open_planet_with_moon(330);
    cJSON *plan = adopt_plan(place, call(place, "plan.intercept", "%s", params));
    EXPECT_EQUAL(count_at(plan, "warnings"), 0);
    expect_pass(place, plan, "P", 6e4);

    plan = call(open_planet_with_moon(330), "plan.intercept",
                "'entity': '1', 'target': 'P', 'flight_time': 6e6, 'altitude': 3e4, 'trigger': {'time': 0}");
    EXPECT_TEXT(text_at(plan, "warnings.0.kind"), "descent");
}

Test(planner, a_transfer_that_goes_in_and_out_of_a_moons_sphere_is_refused)
{
    test_world *place = open_test_world(TERRA_WITH("'orbit': {'semi_major_axis': 3.844e8, 'mean_anomaly_deg': 131}"));
    SPAWN(place, "'orbit': {'altitude': 4e5, 'true_anomaly_deg': -1}");
    EXPECT_CONTAINS(refusal(place, "plan.hohmann", "'entity': '1', 'radius': 9e8"), "would pass into Luna");
}

Test(planner, a_plan_warns_of_what_its_last_orbit_meets)
{
    test_world *place = open_test_world(TERRA);
    SPAWN(place, "'orbit': {'altitude': 4e5}");
    SPAWN(place, "'position': [7e6, 0, 0], 'velocity': [2000, 0, -4000]");
    cJSON *plan = PLAN(place, "match_velocity", ", 'target': '2', 'trigger': {'time': 10}");
    EXPECT_TEXT(text_at(plan, "warnings.0.kind"), "descent");
    run_to(place, number_at(plan, "warnings.0.time") - 1);
    EXPECT_EQUAL(entity(place, "1").motion, EP_MOTION_COASTING);
    run_for(place, 1.02);
    EXPECT(count_events(place, "destroyed") > 0 || entity(place, "1").motion == EP_MOTION_FLYING);

    place = open_test_world(TERRA);
    SPAWN(place, "'orbit': {'altitude': 4e5, 'inclination_deg': 180}");
    plan = PLAN(place, "hohmann", ", 'radius': 3.844e8, 'trigger': {'true_anomaly_deg': 180}");
    EXPECT_CONTAINS(text_at(plan, "warnings.0.message"), "the sphere of Luna");
    EXPECT_EQUAL(number_at(await_event(place, "frame_changed", YEAR), "time"), number_at(plan, "warnings.0.time"));
}

Test(planner, a_rendezvous_stops_at_its_standoff_unharmed_and_warns_without_one)
{
    static const char *const PLANS[][2] = {
        {"plan.hohmann", ""}, {"plan.intercept", ", 'flight_time': 3000"}, {"plan.match_velocity", ""}};
    for (size_t i = 0; i < EP_COUNT(PLANS); i++) {
        in_case("%s", PLANS[i][0]);
        test_world *place = open_test_world(TERRA);
        SPAWN(place, "'class': 'shuttle', 'orbit': {'altitude': 3.2e5}");
        SPAWN(place, "'class': 'station', 'orbit': {'altitude': 4.2e5, 'true_anomaly_deg': 5}");
        if (i == 2) {
            adopt_plan(place, call(place, "plan.hohmann", "'entity': '1', 'target': '2'"));
            call(place, "maneuver.cancel", "'entity': '1', 'id': '2'");
        }
        cJSON *plan = call(place, PLANS[i][0], "'entity': '1', 'target': '2'%s", PLANS[i][1]);
        EXPECT_TEXT(text_at(plan, "warnings.0.kind"), "hull");
        plan =
            adopt_plan(place, call(place, PLANS[i][0], "'entity': '1', 'target': '2', 'standoff': 300%s", PLANS[i][1]));
        EXPECT_EQUAL(count_at(plan, "warnings"), 0);
        EXPECT_NEAR(number_at(plan, "miss"), 0, 1e-3);
        call(place, "entity.control", "'entity': '1', 'target': '2'");
        run_to(place, number_at(plan, "arrival_time") + 0.1);
        EXPECT_NEAR(ep_distance(entity(place, "1").pose.position, entity(place, "2").pose.position), 300, 0.01);
        EXPECT_VECTOR(entity(place, "1").pose.velocity, entity(place, "2").pose.velocity, 1e-3);
        run_for(place, 600);
        EXPECT_EQUAL(count_events(place, "collision"), 0);
        EXPECT_CONTAINS(refusal(place, "plan.match_velocity", "'entity': '1', 'target': '2', 'standoff': 1e5"),
                        "nearer than that");
        EXPECT_CONTAINS(refusal(place, "plan.hohmann", "'entity': '1', 'altitude': 1e6, 'standoff': 1"),
                        "only a meeting");
    }
}

Test(planner, an_ellipse_changes_its_inclination_where_that_is_cheapest)
{
    for (int i = 0; i < 4; i++) {
        double from_deg = (double[]){0, 1e-3, 28.5, 180}[i];
        in_case("from %g degrees", from_deg);
        test_world *place = open_test_world(POINT_MASS);
        SPAWN(place,
              "'orbit': {'periapsis': 7e6, 'eccentricity': 0.7, 'periapsis_argument_deg': 90, 'inclination_deg': %g}",
              from_deg);
        cJSON *plan = PLAN(place, "plane_change", ", 'inclination_deg': 45");
        // At the apoapsis the ship heads due east or west, and the sine of an azimuth is cos i over cos latitude.
        double speed = sqrt(EARTH_GM / 7e6 * 0.3 * 0.3 / 1.7);
        double turn = acos(cos(ep_radians(45)) / cos(ep_radians(from_deg)));
        double at_apoapsis = 2 * speed * sin(turn / 2);
        EXPECT_BETWEEN(number_at(plan, "delta_v"), at_apoapsis * (i == 2 ? 0.8 : 0.9999), at_apoapsis + 1e-3);
        run_to(place, number_at(plan, "arrival_time") + 1);
        EXPECT_NEAR(entity(place, "1").orbit.inclination_deg, 45, 1e-9);
        EXPECT_NEAR(entity(place, "1").orbit.eccentricity, 0.7, 1e-12);
    }
    test_world *place = open_test_world(POINT_MASS);
    SPAWN(place, "'orbit': {'periapsis': 7e6, 'eccentricity': 0.7, 'periapsis_argument_deg': 90}");
    SPAWN(place, "'orbit': {'periapsis': 8e6, 'inclination_deg': 180}");
    EXPECT_NEAR(number_at(call(place, "plan.plane_change", "'entity': '1', 'inclination_deg': 45"), "delta_v"), 1328.9,
                0.05);
    EXPECT_NEAR(number_at(PLAN(place, "plane_change", ", 'target': '2'"), "delta_v"),
                2 * sqrt(EARTH_GM / 7e6 * 0.09 / 1.7), 1e-6);
}

Test(planner, phasing_costs_what_a_phasing_orbit_does_over_any_number_of_revolutions)
{
    double gm = 3.5316e12;
    double period = EP_TAU * sqrt(pow(7e5, 3) / gm);
    for (int i = 0; i < 12; i++) {
        int revolutions = (int[]){1, 2, 7}[i % 3];
        double lead_deg = i % 2 ? -5 : 5;
        double seconds = period * (revolutions - lead_deg / 360);
        double axis = 7e5 * pow(seconds / revolutions / period, 2.0 / 3);
        in_case("case %d", i);
        test_world *place = open_test_world("'systems': [{'id': 'LAB', 'gm': 3.5316e12, 'radius': 6e5}]");
        SPAWN(place, "'orbit': {'periapsis': 7e5}");
        SPAWN(place, "'orbit': {'periapsis': 7e5, 'true_anomaly_deg': %g}", lead_deg);
        cJSON *plan =
            adopt_plan(place, call(place, "plan.intercept", "'entity': '1', 'target': '2', 'flight_time': %.*f",
                                   i < 6 ? 13 : 0, seconds));
        EXPECT_NEAR(number_at(plan, "delta_v"), 2 * fabs(sqrt(gm / 7e5) - sqrt(gm * (2 / 7e5 - 1 / axis))), 0.01);
        EXPECT(i > 0 || fabs(number_at(plan, "delta_v") - 21.09) < 0.005);
        run_to(place, number_at(plan, "arrival_time") + 0.1);
        EXPECT_VECTOR(entity(place, "1").pose.position, entity(place, "2").pose.position, 0.01);
    }
}

Test(planner, the_closest_approach_is_found_after_hundreds_of_orbits_or_says_that_it_gave_up)
{
    test_world *place = open_test_world(TERRA);
    SPAWN(place, "'orbit': {'periapsis': 6.771e6}");
    SPAWN(place, "'orbit': {'periapsis': 6.781e6, 'true_anomaly_deg': 270}");
    SPAWN(place,
          "'orbit': {'periapsis': 6.781e6, 'eccentricity': 0.3, 'inclination_deg': 170, 'true_anomaly_deg': 90}");
    cJSON *approach = call(place, "path.approach", "'entity': '1', 'target': '2', 'duration': 1e9");
    EXPECT_NEAR(number_at(approach, "distance"), 1e4, 1e-3);
    EXPECT_NEAR(number_at(approach, "time"),
                1.5 * EP_PI / (sqrt(EARTH_GM / pow(6.771e6, 3)) - sqrt(EARTH_GM / pow(6.781e6, 3))), 1);
    EXPECT(cJSON_IsTrue(json_at(approach, "complete")));
    EXPECT(cJSON_IsFalse(
        json_at(call(place, "path.approach", "'entity': '1', 'target': '3', 'duration': 1e9"), "complete")));

    PLAN(place, "hohmann", ", 'target': '2'");
    approach = call(place, "path.approach", "'entity': '1', 'target': '2'");
    EXPECT_NEAR(number_at(approach, "distance"), 0, 1e-3);
    EXPECT_NEAR(number_at(approach, "time"), 1882065.7, 0.05);
    EXPECT(cJSON_IsTrue(json_at(approach, "complete")));
}

Test(planner, the_closest_approach_of_orbits_that_are_nearly_alike_agrees_with_a_brute_force_search)
{
    ep_random random = {.seed = 3};
    for (int i = 0; i < 30; i++) {
        test_world *place = open_test_world(POINT_MASS);
        ep_conic conics[2];
        for (int ship = 0; ship < 2; ship++) {
            ep_sincos place_on_orbit = ep_sincos_deg(between(&random, 0, 360));
            ep_point start = {.position = vec(7e6 * place_on_orbit.cos, 0, -7e6 * place_on_orbit.sin)};
            start.velocity = ep_add(vec(-7546 * place_on_orbit.sin, 0, -7546 * place_on_orbit.cos),
                                    any_vector(&random, 1, 30 * (1 + i)));
            conics[ship] = ep_conic_through(EARTH_GM, start);
            SPAWN(place, "'position': %s, 'velocity': %s", vector_text(start.position), vector_text(start.velocity));
        }
        double nearest = INFINITY;
        for (int second = 0; second <= 400000; second += 10) {
            nearest = fmin(nearest, ep_distance(ep_conic_at(&conics[0], second).position,
                                                ep_conic_at(&conics[1], second).position));
        }
        in_case("pair %d", i);
        EXPECT_BETWEEN(
            number_at(call(place, "path.approach", "'entity': '1', 'target': '2', 'duration': 4e5"), "distance"),
            nearest - 1000, nearest + 2e-3);
    }
}

Test(planner, a_docked_ship_is_told_how_to_leave_and_one_beside_a_hull_is_warned)
{
    static const char TO_MOON[] = "'entity': 'ship', 'target': 'Moon', 'altitude': 1e5";
    test_world *place = open_test_world("'seed': 1");
    SPAWN(place, "'name': 'base', 'class': 'station', 'frame': 'Earth', 'orbit': {'altitude': 4.2e5}");
    SPAWN(place, "'name': 'ship', 'class': 'shuttle', 'frame': 'Earth', 'orbit': {'altitude': 4.2e5, 'epoch': 0.1}");
    EXPECT_EQUAL(count_at(call(place, "plan.hohmann", "'entity': 'ship', 'altitude': 1e6"), "warnings"), 0);
    call(place, "autopilot.set", "'entity': 'ship', 'mode': 'dock', 'target': 'base'");
    await_event(place, "arrived", 1e4);
    EXPECT_CONTAINS(refusal(place, "plan.transfer", "%s", TO_MOON), "leave first with autopilot.set, mode \"orbit\"");

    call(place, "hull.undock", "'entity': 'ship'");
    cJSON *plan = call(place, "plan.transfer", "%s", TO_MOON);
    EXPECT_TEXT(text_at(plan, "warnings.0.kind"), "hull");
    EXPECT_CONTAINS(text_at(plan, "warnings.0.message"), "starts within reach of a station");
    EXPECT_TEXT(text_at(call(place, "plan.hohmann", "'entity': 'ship', 'altitude': 1e6"), "warnings.0.kind"), "hull");

    call(place, "autopilot.set", "'entity': 'ship', 'mode': 'orbit', 'altitude': 5e5");
    await_event(place, "arrived", 1e5);
    EXPECT_EQUAL(count_at(call(place, "plan.transfer", "%s", TO_MOON), "warnings"), 0);
}
