// With TRANSFER_PAIRS=all the first test takes every pair of bodies, and TRANSFER_SEEDS lengthens the random one.
// Seed 1377 is the first that is refused: its ship drifts along Laythe's orbit, and each transfer meets Laythe.
#include "proto/json/records.h"
#include "sim/plan/transfer.h"
#include "tests/support/brute_transfer.h"
#include "tests/support/fake_host.h"
#include "tests/support/program.h"
#include "tests/support/random.h"

#include <stdio.h>
#include <string.h>

typedef struct stop {
    const char *body;
    double altitude;
} stop;

// In each, the first is home.
static const stop SOL[] = {
    {"Earth", 4e5},    {"Moon", 1e5},   {"Mars", 4e5},    {"Venus", 4e5},     {"Mercury", 2e5}, {"Jupiter", 3e6},
    {"Phobos", 5e3},   {"Io", 1e5},     {"Titan", 1.2e6}, {"Sun", 1e11},      {"Neptune", 2e6}, {"Deimos", 4e3},
    {"Callisto", 1e5}, {"Saturn", 3e6}, {"Uranus", 2e6},  {"Enceladus", 5e4},
};
static const stop KERBOL[] = {
    {"Kerbin", 1e5}, {"Mun", 2e4},  {"Minmus", 2e4}, {"Duna", 8e4},   {"Eve", 1.2e5}, {"Moho", 3e4},
    {"Jool", 3e5},   {"Ike", 2e4},  {"Laythe", 8e4}, {"Gilly", 1e4},  {"Eeloo", 2e4}, {"Dres", 2e4},
    {"Vall", 2e4},   {"Tylo", 3e4}, {"Bop", 2e4},    {"Sun", 1.6e10}, {"Pol", 1e4},
};

static test_world *open_system(bool is_kerbol)
{
    if (!is_kerbol) {
        return open_bundled("sol");
    }
    const cJSON *file = keep_json(cJSON_Parse(read_file(SOURCE_ROOT "/tests/support/kerbol.json")));
    return open_test_world("'systems': %s", printed(json_at(file, "systems")));
}

static cJSON *plan_to(test_world *place, stop goal, const char *more)
{
    return call(place, "plan.transfer", "'entity': '1', 'target': '%s', 'altitude': %.17g%s", goal.body, goal.altitude,
                more);
}

/// Queues the plan and runs the world through it.
static void expect_arrival(test_world *place, cJSON *plan, stop goal)
{
    cJSON *frame = call(place, "frame.get", "'frame': '%s'", goal.body);
    run_to(place, number_at(adopt_plan(place, plan), "arrival_time") + 1);
    EXPECT_EQUAL(count_events(place, "maneuver_failed") + count_events(place, "destroyed"), 0);
    EXPECT_TEXT(frame_of(place, "1"), text_at(frame, "id"));
    EXPECT_NEAR(entity(place, "1").orbit.eccentricity, 0, 1e-12);
    double miss = fabs(entity(place, "1").orbit.periapsis - number_at(frame, "radius") - goal.altitude);
    EXPECT_NEAR(miss, number_at(plan, "miss"), 1e-3);
    // Decades on and far from the star, times and places are rounded to a centimetre, and a loop magnifies that.
    EXPECT_NEAR(miss, 0, ep_world_time(place->world) < 10 * YEAR ? 1 : 20);
}

static double cost_over_brute_force(bool is_kerbol, stop from, stop to, bool is_plane_free)
{
    in_case("%s to %s", from.body, to.body);
    test_world *place = open_system(is_kerbol);
    SPAWN(place, "'frame': '%s', 'orbit': {'altitude': %.17g}", from.body, from.altitude);
    cJSON *plan = plan_to(place, to, "");
    double ratio =
        number_at(plan, "delta_v") / brute_force_transfer(place, (brute_trip){.from = from.body,
                                                                              .to = to.body,
                                                                              .from_altitude = from.altitude,
                                                                              .to_altitude = to.altitude,
                                                                              .is_plane_free = is_plane_free});
    expect_arrival(place, plan, to);
    if (getenv("TRANSFER_PAIRS") != NULL) {
        printf("%.3f %s to %s%s\n", ratio, from.body, to.body, is_plane_free ? ", from any plane" : "");
    }
    return ratio;
}

Test(transfer, it_arrives_for_at_most_a_tenth_more_than_a_brute_force_search_finds)
{
    for (int is_kerbol = 0; is_kerbol < 2; is_kerbol++) {
        const stop *stops = is_kerbol ? KERBOL : SOL;
        size_t count = is_kerbol ? EP_COUNT(KERBOL) : EP_COUNT(SOL);
        for (size_t i = 1; i < count; i++) {
            EXPECT_BETWEEN(cost_over_brute_force(is_kerbol, stops[0], stops[i], true), 0.5, 1.1);
            EXPECT_BETWEEN(cost_over_brute_force(is_kerbol, stops[i], stops[0], true), 0.5, 1.1);
        }
        for (size_t i = 0; i < count * count && getenv("TRANSFER_PAIRS") != NULL; i++) {
            if (i / count != i % count) {
                EXPECT_BETWEEN(cost_over_brute_force(is_kerbol, stops[i / count], stops[i % count], false), 0, 1.1);
            }
        }
    }
}

Test(transfer, it_arrives_from_any_orbit_at_any_time_with_any_inclination)
{
    const char *asked = getenv("TRANSFER_SEEDS");
    int seeds = asked != NULL ? (int)strtol(asked, NULL, 10) : 40;
    for (int seed = 0; seed < seeds; seed++) {
        ep_random random = {.seed = (uint64_t)seed};
        const stop *stops = seed % 2 ? KERBOL : SOL;
        double count = seed % 2 ? EP_COUNT(KERBOL) : EP_COUNT(SOL);
        stop from = stops[(int)between(&random, 0, count)];
        stop to = stops[(int)between(&random, 0, count)];
        in_case("seed %d, %s to %s", seed, from.body, to.body);
        test_world *place = open_system(seed % 2);
        run_to(place, between(&random, 0, 30 * YEAR));
        // A third of them escape. Only Mars's moons have no room for an ellipse.
        double eccentricity = between(&random, 0, from.altitude < 1e4 ? 0.1 : 0.5);
        eccentricity += seed % 3 == 0 && strcmp(from.body, "Sun") != 0 ? 1 : 0;
        double inclinations[] = {between(&random, 0, 180), between(&random, 0, 180)};
        double angles[] = {between(&random, 0, 360), between(&random, 0, 360), between(&random, -60, 60)};
        SPAWN(place,
              "'frame': '%s', 'orbit': {'altitude': %g, 'eccentricity': %g, 'inclination_deg': %g, "
              "'ascending_node_deg': %g, 'periapsis_argument_deg': %g, 'true_anomaly_deg': %g}",
              from.body, from.altitude, eccentricity, inclinations[0], angles[0], angles[1], angles[2]);
        bool is_inclined = seed % 4 < 2;
        expect_arrival(place,
                       plan_to(place, to, is_inclined ? text(", 'inclination_deg': %.17g", inclinations[1]) : ""), to);
        // Around Deimos, the metres that rounding can cost are a tenth of a degree.
        EXPECT(!is_inclined ||
               fabs(entity(place, "1").orbit.inclination_deg - inclinations[1]) < (to.altitude < 1e4 ? 0.1 : 0.01));
    }
}

Test(transfer, within_one_sphere_it_is_a_hohmann_transfer_that_shares_out_the_change_of_plane)
{
    test_world *place = open_test_world(TERRA);
    SPAWN(place, "'orbit': {'altitude': 3e5, 'inclination_deg': 28.5}");
    double low = EARTH_RADIUS + 3e5;
    double high = EARTH_RADIUS + 3.5786e7;
    double circles[] = {sqrt(EARTH_GM / low), sqrt(EARTH_GM / high)};
    double ellipse[] = {circles[0] * sqrt(2 * high / (low + high)), circles[1] * sqrt(2 * low / (low + high))};
    stop goal = {"Terra", 3.5786e7};
    cJSON *plan = plan_to(place, goal, "");
    EXPECT_EQUAL(count_at(plan, "maneuvers"), 2);
    EXPECT_NEAR(number_at(plan, "delta_v"), ellipse[0] - circles[0] + circles[1] - ellipse[1], 2);

    double least = INFINITY;
    for (int tenths = 0; tenths <= 285; tenths++) {
        double first = ep_radians(tenths / 10.0);
        double second = ep_radians(28.5) - first;
        least = fmin(least, hypot(ellipse[0] * cos(first) - circles[0], ellipse[0] * sin(first)) +
                                hypot(circles[1] * cos(second) - ellipse[1], circles[1] * sin(second)));
    }
    plan = plan_to(place, goal, ", 'inclination_deg': 0");
    EXPECT_NEAR(number_at(plan, "delta_v"), least, 4);
    expect_arrival(place, plan, goal);
    EXPECT_NEAR(entity(place, "1").orbit.inclination_deg, 0, 1e-6);
    EXPECT_NEAR(number_at(plan_to(place, goal, ""), "delta_v"), 0, 0.1);
}

Test(transfer, plans_chain_there_and_back_and_asking_changes_nothing)
{
    test_world *place = open_bundled("sol");
    SPAWN(place, "'class': 'shuttle', 'frame': 'Earth', 'orbit': {'altitude': 4.2e5, 'inclination_deg': 51.6}");
    uint64_t hash = ep_world_hash(place->world);
    cJSON *out = plan_to(place, SOL[2], "");
    EXPECT(ep_world_hash(place->world) == hash);
    EXPECT_BETWEEN(number_at(out, "delta_v"), 5500, 5900);
    EXPECT_EQUAL(count_at(out, "warnings"), 0);
    adopt_plan(place, out);
    cJSON *back = plan_to(place, SOL[0], "");
    EXPECT(number_at(back, "maneuvers.0.trigger.time") > number_at(out, "arrival_time"));
    expect_arrival(place, back, SOL[0]);
}

Test(transfer, a_ship_that_is_falling_parks_first_and_one_on_its_way_is_only_captured)
{
    test_world *place = open_bundled("sol");
    SPAWN(place, "'frame': 'Earth', 'orbit': {'altitude': -2e6, 'eccentricity': 0.22, 'true_anomaly_deg': 165}");
    expect_arrival(place, plan_to(place, SOL[3], ""), SOL[3]);

    place = open_bundled("sol");
    SPAWN(place, "'frame': 'Mars', 'orbit': {'altitude': 4e5, 'eccentricity': 1.6, 'true_anomaly_deg': -127}");
    double radius = 3389500 + 4e5;
    cJSON *plan = plan_to(place, SOL[2], "");
    EXPECT_NEAR(number_at(plan, "delta_v"), sqrt(4.282837e13 / radius) * (sqrt(2.6) - 1), 20);
    expect_arrival(place, plan, SOL[2]);
}

Test(transfer, it_goes_round_a_moon_wherever_that_is_and_warns_of_one_that_will_come)
{
    for (int degrees = 0; degrees < 360; degrees += 15) {
        in_case("%d degrees", degrees);
        test_world *place = open_system(true);
        SPAWN(place, "'frame': 'Duna', 'orbit': {'altitude': 8e4, 'true_anomaly_deg': %d}", degrees);
        stop beyond_ike = {"Duna", 1e7};
        expect_arrival(place, plan_to(place, beyond_ike, ""), beyond_ike);
        EXPECT_EQUAL(count_events(place, "frame_changed"), 0);

        place = open_system(true);
        SPAWN(place, "'frame': 'Kerbin', 'orbit': {'altitude': 1e5}");
        double after = 4.9e6 + 200 * degrees;
        cJSON *plan = plan_to(place, KERBOL[3], text(", 'after': %.17g, 'before': %.17g", after, after + 1e5));
        EXPECT_BETWEEN(number_at(plan, "delta_v"), 1600, 1750);
        expect_arrival(place, plan, KERBOL[3]);
        EXPECT_EQUAL(count_events(place, "frame_changed"), 2);
    }
    test_world *place = open_system(true);
    SPAWN(place, "'frame': 'Duna', 'orbit': {'altitude': 8e4}");
    EXPECT_CONTAINS(text_at(plan_to(place, (stop){"Duna", 2.8e6}, ", 'inclination_deg': 180"), "warnings.0.message"),
                    "the sphere of Ike");
}

Test(transfer, an_orbit_beside_the_home_planets_costs_little_more_than_escaping)
{
    test_world *place = open_bundled("sol");
    SPAWN(place, "'frame': 'Earth', 'orbit': {'altitude': 4e5}");
    for (int i = 0; i < 5; i++) {
        in_case("orbit %d", i);
        EXPECT_BETWEEN(number_at(plan_to(place, (stop){"Sun", 1.45e11 + i * 2e9}, ""), "delta_v"), 3130, 3600);
    }
}

Test(transfer, a_cell_of_the_porkchop_table_is_what_its_plan_costs)
{
    test_world *place = open_system(true);
    SPAWN(place, "'frame': 'Kerbin', 'orbit': {'altitude': 1e5}");
    cJSON *table = call(place, "plan.porkchop",
                        "'entity': '1', 'target': 'Duna', 'altitude': 8e4, 'after': 4e6, 'before': 6e6, 'departures': "
                        "5, 'min_flight_time': 4e6, 'max_flight_time': 5e6, 'flight_times': 2");
    EXPECT_TEXT(printed(json_at(table, "departure_times")), "[4000000,4500000,5000000,5500000,6000000]");
    EXPECT_TEXT(printed(json_at(table, "flight_times")), "[4000000,5000000]");
    for (int i = 0; i < 10; i++) {
        in_case("cell %d", i);
        double departure = number_at(table, text("departure_times.%d", i / 2));
        double flight_time = number_at(table, text("flight_times.%d", i % 2));
        cJSON *plan = plan_to(
            place, KERBOL[3],
            text(", 'after': %.17g, 'before': %.17g, 'flight_time': %.17g", departure, departure + 1e5, flight_time));
        double leaves = number_at(plan, "maneuvers.0.trigger.time");
        EXPECT_BETWEEN(leaves, departure, departure + 1e5);
        EXPECT_NEAR(number_at(plan, "arrival_time") - leaves, flight_time, 1);
        EXPECT_NEAR(number_at(plan, "delta_v") / number_at(table, text("delta_v.%d.%d", i / 2, i % 2)), 1, 0.05);
    }
    EXPECT_NEAR(number_at(plan_to(place, KERBOL[3], ", 'after': 5000000.123, 'before': 5000000.123"),
                          "maneuvers.0.trigger.time"),
                5000000.123, 1e-6);
    table = call(place, "plan.porkchop", "'entity': '1', 'target': 'Kerbin', 'altitude': 1e6");
    EXPECT_EQUAL(count_at(table, "delta_v") * count_at(table, "delta_v.39"), 1600);
}

Test(transfer, a_request_that_cannot_be_met_says_why)
{
    static const char *const CASES[][2] = {
        {"'target': 'Duna', 'altitude': 1e4", "altitude: to clear the air and the ground of Duna"},
        {"'target': 'Mun', 'altitude': 3e6", "altitude: to clear the air and the ground of Mun"},
        {"'target': 'Mun'", "\"altitude\" is missing"},
        {"'target': '2', 'altitude': 1e5", "plan an intercept"},
        {"'target': 'Mun', 'altitude': 1e5, 'after': 500, 'before': 400", "earlier than \"after\""},
        {"'target': 'Mun', 'altitude': 1e5, 'before': 50", "time_passed: before"},
        {"'target': 'Mun', 'altitude': 1e5, 'after': 1e13", "no_solution"},
        {"'target': 'Mun', 'altitude': 1e5, 'flight_time': 1e9", "no_solution"},
    };
    test_world *place = open_system(true);
    SPAWN(place, "'frame': 'Kerbin', 'orbit': {'altitude': 1e5}");
    SPAWN(place, "'frame': 'Kerbin', 'orbit': {'altitude': 2e5}");
    run_to(place, 100);
    for (size_t i = 0; i < EP_COUNT(CASES); i++) {
        EXPECT_CONTAINS(refusal(place, "plan.transfer", "'entity': '1', %s", CASES[i][0]), CASES[i][1]);
    }
    EXPECT_CONTAINS(
        refusal(place, "plan.porkchop",
                "'entity': '1', 'target': 'Mun', 'altitude': 1e5, 'min_flight_time': 9, 'max_flight_time': 8"),
        "max_flight_time");

    place = open_test_world("'systems': ['SOL', {'id': 'FAR', 'gm': 1e20, 'position': [1e17, 0, 0]}]");
    SPAWN(place, "'frame': 'Earth', 'orbit': {'altitude': 4e5}");
    EXPECT_CONTAINS(refusal(place, "plan.transfer", "'entity': '1', 'target': 'FAR', 'altitude': 1e9"), "one system");
}

Test(transfer, a_search_yields_to_the_tick_is_charged_and_outlasts_its_ship)
{
    fake_host *test = open_fake_host(open_test_world("'tick_hz': 240"));
    SPAWN(test->place, "'owner': 'ada', 'frame': 'Earth', 'orbit': {'altitude': 4e5}");
    join(test, 1, EP_ROLE_PLAYER);
    greet(test, 2, EP_ROLE_ADMIN, "root");
    cJSON_DeleteItemFromArray(test->inboxes[1], 0);
    test->is_slow = true;
    EXPECT(request(test, 1, "plan.transfer", "'entity': '1', 'target': 'Phobos', 'altitude': 5e3") == NULL);
    int64_t tick = ep_world_tick(test->place->world);
    say(test, 2, "{'jsonrpc': '2.0', 'id': 1, 'method': 'entity.remove', 'params': {'entity': '1'}}\n");
    while (count_at(test->inboxes[1], "") == 0) {
        pass_time(test, 0.002);
    }
    EXPECT(number_at(test->inboxes[1], "0.result.delta_v") < 6000);
    EXPECT(!ep_world_find_entity(test->place->world, "1", &(ep_id){0}, &(ep_error){0}));
    EXPECT(ep_world_tick(test->place->world) > tick);

    // A share is a tenth of the time, and nine searches take more than it can save up.
    SPAWN(test->place, "'owner': 'ada', 'frame': 'Titan', 'orbit': {'altitude': 2e6}");
    double start = test->now;
    for (int i = 0; i < 9; i++) {
        say(test, 1,
            "{'jsonrpc': '2.0', 'id': 2, 'method': 'plan.porkchop', 'params': {'entity': '2', 'target': 'Saturn', "
            "'altitude': 3e6, 'departures': 64}}\n");
    }
    while (count_at(test->inboxes[1], "") < 10) {
        pass_time(test, 0.05);
    }
    EXPECT_BETWEEN(test->now - start, 2, 10);
}

Test(transfer, under_warp_the_first_burn_is_still_ahead_when_the_search_ends)
{
    test_world *place = open_test_world(TERRA);
    SPAWN(place, "'orbit': {'altitude': 4e5}");
    ep_plan_request request = {.kind = EP_PLAN_TRANSFER, .entity = "1", .target = "Terra", .altitude = &(double){1e7}};
    ep_transfer_planner *planner = keep(EP_NEW(ep_transfer_planner), free);
    ep_error error;
    EXPECT(ep_begin_transfer(place->world, &request, planner, &error));
    ep_planning_status status = EP_PLANNING_GOING_ON;
    while (status == EP_PLANNING_GOING_ON) {
        run_for(place, 1000);
        status = ep_continue_transfer(place->world, planner, &error);
    }
    EXPECT_EQUAL(status, EP_PLANNING_DONE);
    expect_arrival(place, keep_json(ep_plan_json(&planner->plan, 1)), (stop){"Terra", 1e7});
}
