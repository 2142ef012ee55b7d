// Warp must change nothing. Each case runs stepped, in one jump, and in strides that change at every turn.
#include "tests/support/random.h"
#include "tests/support/reference_orbit.h"
#include "tests/support/test_world.h"

/// Spawns a ship that will be at this state of `body`, by the body's parent's gravity alone, at `seconds`.
static void aim_at(test_world *place, const char *body, double seconds, ep_point offset)
{
    cJSON *frame = call(place, "frame.get", "'frame': '%s', 'time': %.17g", body, seconds);
    ep_point end = {ep_add(vector_at(frame, "position"), offset.position),
                    ep_add(vector_at(frame, "velocity"), offset.velocity)};
    ep_point start = reference_orbit(number_at(frame, "chain.-2.gm"), end, ep_world_time(place->world) - seconds);
    SPAWN(place, "'frame': '%s', 'position': %s, 'velocity': %s", text_at(frame, "parent"), vector_text(start.position),
          vector_text(start.velocity));
}

static double luna_sphere(void)
{
    return 3.844e8 * pow(LUNA_GM / EARTH_GM, 0.4);
}

/// A world where Luna is at +X at `seconds`.
static test_world *luna_due_at(double seconds)
{
    return open_test_world("'tick_hz': 1, " TERRA_WITH(
                               "'orbit': {'semi_major_axis': 3.844e8, 'period': 2360591, 'mean_anomaly_deg': %.17g}"),
                           -360 * seconds / 2360591);
}

Test(warp, the_demo_reaches_the_moon_alike)
{
    test_world *place = open_test_world("'tick_hz': 2");
    SPAWN(place, "'frame': 'Earth', 'orbit': {'altitude': 300000, 'inclination_deg': 20.88, 'ascending_node_deg': "
                 "11.92, 'true_anomaly_deg': 93.5}");
    call(place, "maneuver.add", "'entity': '1', 'trigger': {'time': 28.7}, 'delta_v': {'prograde': 3111.3}");
    call(place, "maneuver.add",
         "'entity': '1', 'trigger': {'at': 'periapsis', 'body': 'Moon'}, 'delta_v': {'prograde': -790}");
    run_every_way(place, 6 * DAY);
    EXPECT_EQUAL(count_events(place, "burn"), 2);
    EXPECT_TEXT(frame_of(place, "1"), MOON_FRAME);
    EXPECT(ep_world_stats(place->world).looks < 200);
}

/// An orbit from 2e7 to 6e8 m crosses Luna's at this true anomaly, and this long after its periapsis.
static double crossing_deg(double *seconds)
{
    double e = 5.8e8 / 6.2e8;
    double eccentric = acos((1 - 3.844e8 / 3.1e8) / e);
    *seconds = (eccentric - e * sin(eccentric)) * sqrt(pow(3.1e8, 3) / EARTH_GM);
    return ep_degrees(acos((2e7 * (1 + e) / 3.844e8 - 1) / e));
}

/// The ship meets Luna as it falls back through Luna's orbit.
static test_world *falling_onto_luna(double mean_anomaly_deg, double *meeting)
{
    double rising;
    double anomaly = crossing_deg(&rising);
    double period = EP_TAU * sqrt(pow(3.1e8, 3) / EARTH_GM);
    *meeting = period * (1 - mean_anomaly_deg / 360) - rising;
    test_world *place = luna_due_at(*meeting);
    SPAWN(place,
          "'orbit': {'periapsis': 2e7, 'eccentricity': %.17g, 'periapsis_argument_deg': %.17g, 'mean_anomaly_deg': %g}",
          5.8e8 / 6.2e8, anomaly + 3, mean_anomaly_deg);
    return run_every_way(place, *meeting);
}

Test(warp, one_that_starts_past_apoapsis_still_meets_the_moon)
{
    double meeting;
    test_world *place = falling_onto_luna(185, &meeting);
    EXPECT_TEXT(frame_of(place, "1"), LUNA_FRAME);
    EXPECT_BETWEEN(ep_length(vector_at(place->events, "0.position")), 0.95 * luna_sphere() - 2000,
                   0.95 * luna_sphere());
}

Test(warp, an_encounter_on_the_second_of_two_crossings_is_found)
{
    double meeting;
    test_world *place = falling_onto_luna(0, &meeting);
    EXPECT_EQUAL(count_events(place, "frame_changed"), 1);
    EXPECT_BETWEEN(number_at(place->events, "0.time"), meeting - DAY, meeting);
}

Test(warp, a_graze_enters_once_and_leaves_once_and_a_near_miss_not_at_all)
{
    test_world *place = luna_due_at(5e4);
    for (int side = -1; side <= 1; side += 2) {
        aim_at(place, "Luna", 5e4, (ep_point){{0, side * (0.95 * luna_sphere() + side), 0}, {1500, 0, 0}});
    }
    run_every_way(place, 1.2e5);
    EXPECT_EQUAL(count_at(place->events, ""), 2);
    EXPECT_TEXT(text_at(place->events, "0.to"), LUNA_FRAME);
    EXPECT_TEXT(text_at(place->events, "1.entity"), "1");
    EXPECT_BETWEEN(number_at(place->events, "0.time"), 5e4 - 10, 5e4);
    EXPECT(number_at(place->events, "1.time") > 6e4);
}

Test(warp, phobos_is_not_skipped_at_30_km_a_second)
{
    test_world *place = open_bundled("sol");
    aim_at(place, "Phobos", 5000, (ep_point){{0, 25000, 0}, {0, 300, 30000}});
    run_every_way(place, 6000);
    EXPECT_EQUAL(count_at(place->events, ""), 2);
    EXPECT_TEXT(text_at(place->events, "0.to"), "b:g:milky-way/s:SOL/b:3.0");
    EXPECT_BETWEEN(number_at(place->events, "0.time"), 4999, 5000);
    EXPECT_BETWEEN(number_at(place->events, "1.time"), 5000, 5001);
}

Test(warp, an_impact_course_ends_on_the_same_tick)
{
    test_world *place = open_bundled("sol");
    aim_at(place, "Moon", 3000, (ep_point){{2e5, 0, 0}, {0, 3000, 0}});
    SPAWN(place, "'frame': 'Earth', 'orbit': {'altitude': -1e6, 'eccentricity': 0.2, 'true_anomaly_deg': 180}");
    run_every_way(place, 4000);
    EXPECT_EQUAL(count_events(place, "destroyed"), 2);
    EXPECT_EQUAL(ep_world_stats(place->world).entities, 0);
}

Test(warp, seeded_traffic_among_jupiters_moons_runs_alike)
{
    static const char *const MOONS[] = {"Io", "Europa", "Ganymede", "Callisto"};
    static const char *const TRIGGERS[] = {"'periapsis'", "'sphere_exit'", "'ascending_node'", "{'time': 7000.3}"};
    static const char *const HOLDS[] = {"none", "prograde", "surface_up"};
    test_world *place = open_test_world("'tick_hz': 1");
    ep_random random = {.seed = 2};
    for (int i = 0; i < 24; i++) {
        ep_vec3 offset = any_vector(&random, 2e6, 2e7);
        ep_vec3 velocity = any_vector(&random, 1e3, 1e4);
        aim_at(place, MOONS[i % 4], between(&random, 1e4, 3e4), (ep_point){offset, velocity});
        call(place, "entity.control", "'entity': '%d', 'hold': '%s'", i + 1, HOLDS[i % 3]);
        call(place, "maneuver.add", "'entity': '%d', 'trigger': {'time': 500}, 'delta_v': {'normal': 5}, 'finite': %s",
             i + 1, i % 2 ? "true" : "false");
        call(place, "maneuver.add", "'entity': '%d', 'trigger': %s, 'delta_v': {'prograde': -30}", i + 1,
             TRIGGERS[i / 6]);
    }
    run_every_way(place, 4e4);
    EXPECT(count_events(place, "frame_changed") >= 20 && count_events(place, "burn") >= 30);
}

Test(warp, crossing_sectors_runs_alike)
{
    test_world *place = open_test_world("'tick_hz': 1, " POINT_MASS);
    SPAWN(place, "'position': [1.04e14, 0, 0], 'velocity': [1e8, 7e7, -3e7]");
    SPAWN(place, "'position': [1.06e14, 1e12, 0], 'velocity': [-2e8, 0, 0]");
    run_every_way(place, 6e4);
    EXPECT_CONTAINS(frame_of(place, "1"), "u:");
    EXPECT_TEXT(frame_of(place, "2"), "s:LAB");
}

Test(warp, a_thousand_years_of_coasting_cost_nothing_and_do_not_drift)
{
    test_world *place = open_bundled("sol");
    ep_point start = {{7e6, 0, 0}, {0, 3000, -7000}};
    SPAWN(place, "'frame': 'Earth', 'position': [7e6, 0, 0], 'velocity': [0, 3000, -7000]");
    run_to(place, 1000 * YEAR);
    EXPECT_EQUAL(ep_world_stats(place->world).looks, 0);
    EXPECT_VECTOR(entity(place, "1").pose.position, reference_orbit(398600435507022.7, start, 1000 * YEAR).position,
                  0.5);
}
