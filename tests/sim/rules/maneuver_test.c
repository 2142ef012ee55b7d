#include "tests/support/random.h"
#include "tests/support/reference_orbit.h"
#include "tests/support/test_world.h"

#define ADD(place, ...) call(place, "maneuver.add", "'entity': '1', " __VA_ARGS__)
#define REFUSE(place, ...) refusal(place, "maneuver.add", "'entity': '1', " __VA_ARGS__)

static test_world *in_orbit(double eccentricity, double anomaly_deg)
{
    test_world *place = open_test_world(POINT_MASS);
    SPAWN(place,
          "'orbit': {'periapsis': 7e6, 'eccentricity': %.17g, 'inclination_deg': 30, 'periapsis_argument_deg': 40, "
          "'true_anomaly_deg': %.17g}",
          eccentricity, anomaly_deg);
    return place;
}

/// The textbook's time from the periapsis, on the orbits of `in_orbit`.
static double time_at_anomaly(double e, double degrees)
{
    long double half = tanl(degrees * (EP_PI / 360));
    if (e == 1) {
        return (double)(sqrtl(2 * 7e6L * 7e6L * 7e6L / EARTH_GM) * (half + half * half * half / 3));
    }
    long double axis = fabsl(7e6L / (1 - e));
    long double ratio = sqrtl(fabsl((1.0L - e) / (1.0L + e))) * half;
    long double anomaly = 2 * (e < 1 ? atanl(ratio) : atanhl(ratio));
    return (double)(sqrtl(axis * axis * axis / EARTH_GM) *
                    (e < 1 ? anomaly - e * sinl(anomaly) : e * sinhl(anomaly) - anomaly));
}

static double firing_time(double e, double start_deg, const char *trigger)
{
    test_world *place = in_orbit(e, start_deg);
    in_case("e = %g, %s", e, trigger);
    ADD(place, "'trigger': %s, 'delta_v': {'prograde': 1}", trigger);
    double due = number_at(call(place, "maneuver.list", "'entity': '1'"), "maneuvers.0.due");
    EXPECT_EQUAL(number_at(await_event(place, "burn", 1e9), "time"), due);
    return due + time_at_anomaly(e, start_deg);
}

Test(maneuvers, each_trigger_fires_at_its_textbook_instant_on_every_conic)
{
    static const double ECCENTRICITIES[] = {0.1, 0.7, 0.999, 1, 1.001, 3};
    for (size_t i = 0; i < EP_COUNT(ECCENTRICITIES); i++) {
        double e = ECCENTRICITIES[i];
        double radius = 7e6 * (1 + e) / (1 + e * cos(ep_radians(70)));
        EXPECT_NEAR(firing_time(e, -90, "'periapsis'"), 0, 1e-7);
        EXPECT_NEAR(firing_time(e, -90, "'ascending_node'"), time_at_anomaly(e, -40), 1e-7);
        EXPECT_NEAR(firing_time(e, -90, "{'true_anomaly_deg': 100}"), time_at_anomaly(e, 100), 1e-7);
        EXPECT_NEAR(firing_time(e, -90, text("{'altitude': %.17g}", radius)), time_at_anomaly(e, -70), 1e-7);
        EXPECT_NEAR(firing_time(e, -90, text("{'altitude': %.17g, 'direction': 'rising'}", radius)),
                    time_at_anomaly(e, 70), 1e-7);
        if (e < 1.3) {
            EXPECT_NEAR(firing_time(e, -90, "'descending_node'"), time_at_anomaly(e, 140), 1e-7);
        }
        if (e < 1) {
            double half_period = EP_PI * sqrt(pow(7e6 / (1 - e), 3) / EARTH_GM);
            EXPECT_NEAR(firing_time(e, -90, "'apoapsis'"), half_period, 1e-11 * half_period);
        }
    }
}

Test(maneuvers, a_radial_path_has_an_apoapsis_and_altitudes_but_no_anomaly)
{
    test_world *place = open_test_world(POINT_MASS);
    SPAWN(place, "'position': [7e6, 0, 0], 'velocity': [5000, 0, 0]");
    EXPECT_CONTAINS(REFUSE(place, "'trigger': {'true_anomaly_deg': 10}, 'delta_v': [1, 0, 0]"), "a radial path has no");
    ADD(place, "'trigger': {'altitude': 8e6}, 'delta_v': [0, 0, 0]");
    ADD(place, "'trigger': 'apoapsis', 'delta_v': [0, 0, 0]");
    EXPECT_VECTOR(vector_at(await_event(place, "burn", 1e4), "position"), vec(8e6, 0, 0), 1e-6);
    EXPECT_VECTOR(vector_at(await_event(place, "burn", 1e4), "position"),
                  vec(1 / (1 / 7e6 - 5000.0 * 5000 / (2 * EARTH_GM)), 0, 0), 1e-6);
}

Test(maneuvers, a_burn_at_305_004_s_leaves_the_same_orbit_at_1_60_and_64_hz)
{
    static const int RATES[] = {1, 60, 64};
    ep_point truth = reference_orbit(EARTH_GM, (ep_point){{7e6, 0, 0}, {0, 0, -7546}}, 305.004);
    truth.velocity = ep_add_scaled(truth.velocity, ep_unit(truth.velocity), 100);
    truth = reference_orbit(EARTH_GM, truth, 20000 - 305.004);
    for (size_t i = 0; i < EP_COUNT(RATES); i++) {
        test_world *place = open_test_world(POINT_MASS ", 'tick_hz': %d", RATES[i]);
        SPAWN(place, "'position': [7e6, 0, 0], 'velocity': [0, 0, -7546]");
        ADD(place, "'trigger': {'time': 305.004}, 'delta_v': {'prograde': 100}");
        run_to(place, 20000);
        EXPECT_NEAR(number_at(place->events, "0.time"), 305.004, 1e-12);
        EXPECT_EQUAL(number_at(place->events, "0.tick"), 305 * RATES[i]);
        EXPECT_VECTOR(entity(place, "1").pose.position, truth.position, 1e-6);
        EXPECT_VECTOR(entity(place, "1").pose.velocity, truth.velocity, 1e-9);
    }
}

Test(maneuvers, normal_is_along_r_cross_v_and_radial_is_outward)
{
    test_world *place = open_test_world(POINT_MASS);
    SPAWN(place, "'position': [7e6, 0, 0], 'velocity': [0, 0, -7546]");
    ADD(place, "'trigger': {'time': 0}, 'delta_v': {'prograde': 1, 'normal': 20, 'radial': 300}");
    EXPECT_VECTOR(entity(place, "1").pose.velocity, vec(300, 20, -7547), 1e-12);
}

Test(maneuvers, several_in_one_tick_fire_in_order_of_time)
{
    test_world *place = open_test_world(POINT_MASS ", 'tick_hz': 1");
    ep_point truth = {{7e6, 0, 0}, {0, 0, -7546}};
    SPAWN(place, "'position': [7e6, 0, 0], 'velocity': [0, 0, -7546]");
    for (int i = 3; i > 0; i--) {
        ADD(place, "'trigger': {'time': %g}, 'delta_v': [0, 500, 0]", 0.25 * i);
        truth = reference_orbit(EARTH_GM, truth, 0.25);
        truth.velocity.y += 500;
    }
    run_ticks(place, 1);
    EXPECT_TEXT(text("%s%s%s", text_at(place->events, "0.maneuver"), text_at(place->events, "1.maneuver"),
                     text_at(place->events, "2.maneuver")),
                "321");
    EXPECT_VECTOR(entity(place, "1").pose.position, reference_orbit(EARTH_GM, truth, 0.25).position, 1e-7);
}

Test(maneuvers, a_thousand_at_the_same_point_fire_one_orbit_apart)
{
    test_world *place = in_orbit(0.3, 0);
    double period = entity(place, "1").orbit.period;
    for (int i = 0; i < 1000; i++) {
        ADD(place, "'trigger': 'periapsis', 'delta_v': [0, 0, 0]");
    }
    run_to(place, 1001 * period);
    EXPECT_EQUAL(count_events(place, "burn"), 1000);
    EXPECT_NEAR(number_at(place->events, "0.time"), period, 1e-8);
    EXPECT_NEAR(number_at(place->events, "-1.time"), 1000 * period, 1e-4);
}

Test(maneuvers, sphere_triggers_fire_as_the_frame_changes)
{
    test_world *place = open_test_world(TERRA);
    SPAWN(place, "'frame': 'Luna', 'position': [8e7, 5e6, 0], 'velocity': [-3000, 0, 0]");
    ADD(place, "'trigger': {'at': 'sphere_entry', 'body': 'Luna'}, 'delta_v': {'prograde': 1}");
    ADD(place, "'trigger': 'sphere_exit', 'delta_v': {'prograde': 1}");
    for (int i = 0; i < 2; i++) {
        double crossing = number_at(await_event(place, "frame_changed", DAY), "time");
        cJSON *burn = await_event(place, "burn", 0);
        EXPECT_EQUAL(number_at(burn, "time"), crossing);
        EXPECT_TEXT(text_at(burn, "frame"), i == 0 ? LUNA_FRAME : "s:LAB");
    }
}

Test(maneuvers, the_queue_can_be_listed_edited_and_cancelled)
{
    test_world *place = in_orbit(0.3, 10);
    ADD(place, "'trigger': 'apoapsis', 'delta_v': {'prograde': 10}");
    ADD(place, "'trigger': 'periapsis', 'delta_v': [0, 1, 0]");
    EXPECT(cJSON_IsNull(json_at(call(place, "maneuver.list", "'entity': '1'"), "maneuvers.1.due")));
    call(place, "maneuver.edit", "'entity': '1', 'id': '2', 'trigger': {'true_anomaly_deg': 90}, 'delta_v': [0, 2, 0]");
    call(place, "maneuver.cancel", "'entity': '1', 'id': '1'");
    EXPECT_CONTAINS(refusal(place, "maneuver.edit", "'entity': '1', 'id': '1'"), "unknown_maneuver");
    cJSON *burn = await_event(place, "burn", DAY);
    EXPECT_NEAR(number_at(burn, "time"), time_at_anomaly(0.3, 90) - time_at_anomaly(0.3, 10), 1e-8);
    EXPECT_VECTOR(vector_at(burn, "delta_v"), vec(0, 2, 0), 0);
    ADD(place, "'trigger': 'apoapsis', 'delta_v': {'prograde': 10}");
    call(place, "maneuver.cancel", "'entity': '1'");
    run_for(place, DAY);
    EXPECT_EQUAL(count_events(place, "burn"), 1);
}

Test(maneuvers, one_that_cannot_happen_is_refused_with_the_reason)
{
    test_world *place = in_orbit(2, 10);
    run_to(place, 1);
    EXPECT_CONTAINS(REFUSE(place, "'trigger': {'true_anomaly_deg': 130}, 'delta_v': [1, 0, 0]"),
                    "unreachable: trigger: that point is past the asymptote");
    EXPECT_CONTAINS(REFUSE(place, "'trigger': 'apoapsis', 'delta_v': [1, 0, 0]"), "an escape has no apoapsis");
    EXPECT_CONTAINS(REFUSE(place, "'trigger': 'periapsis', 'delta_v': [1, 0, 0]"), "already passed");
    EXPECT_CONTAINS(REFUSE(place, "'trigger': {'altitude': 1e6}, 'delta_v': [1, 0, 0]"), "never passes an altitude");
    EXPECT_CONTAINS(REFUSE(place, "'trigger': {'time': 0.5}, 'delta_v': [1, 0, 0]"), "time_passed");
    EXPECT_CONTAINS(REFUSE(place, "'trigger': 100, 'delta_v': [1, 0, 0]"), "keys such as \"time\"");
    EXPECT_TEXT(REFUSE(place, "'trigger': {'time': 9}, 'delta_v': {'retrograde': 1}"),
                "invalid_params: delta_v.retrograde: unknown key \"retrograde\"; the keys here are vector, prograde, "
                "normal, radial");
    EXPECT_CONTAINS(REFUSE(in_orbit(0.1, 0), "'trigger': 'sphere_exit', 'delta_v': [1, 0, 0]"), "never leaves");
}

Test(maneuvers, one_that_an_earlier_burn_rules_out_fails_and_the_next_goes_on)
{
    test_world *place = in_orbit(0.1, -10);
    ADD(place, "'trigger': 'periapsis', 'delta_v': {'prograde': 5000}");
    ADD(place, "'trigger': 'apoapsis', 'delta_v': {'prograde': 1}");
    ADD(place, "'trigger': {'altitude': 1e8}, 'delta_v': {'prograde': 1}");
    cJSON *failure = await_event(place, "maneuver_failed", DAY);
    EXPECT_TEXT(text_at(failure, "maneuver"), "2");
    EXPECT_TEXT(text_at(failure, "reason"), "unreachable");
    EXPECT_TEXT(text_at(await_event(place, "burn", DAY), "maneuver"), "3");
}

Test(maneuvers, propellant_follows_the_rocket_equation_and_can_run_short)
{
    test_world *place = open_test_world(
        POINT_MASS ", 'classes': [{'name': 'tug', 'mass': 1000, 'propellant': 3000, 'exhaust_velocity': 3000}]");
    SPAWN(place, "'class': 'tug', 'orbit': {'periapsis': 7e6}");
    EXPECT_CONTAINS(REFUSE(place, "'trigger': {'time': 1}, 'delta_v': [0, 4200, 0]"), "no_propellant: delta_v");
    ADD(place, "'trigger': {'time': 1}, 'delta_v': {'prograde': 3000}");
    ADD(place, "'trigger': {'time': 2}, 'delta_v': {'prograde': 1160}");
    run_to(place, 3);
    EXPECT_NEAR(entity(place, "1").propellant, 4000 / exp(1) - 1000, 1e-9);
    EXPECT_TEXT(text_at(place->events, "1.reason"), "no_propellant");
    ADD(place, "'trigger': {'time': 3}, 'delta_v': {'prograde': %.17g}", 3000 * log(4) - 3000);
    EXPECT_EQUAL(count_events(place, "burn"), 2);
    EXPECT_NEAR(entity(place, "1").propellant, 0, 1e-9);
}

Test(maneuvers, a_finite_burn_is_centred_on_its_trigger_and_ends_near_the_impulse)
{
    test_world *place = open_test_world(POINT_MASS);
    SPAWN(place, "'class': 'shuttle', 'orbit': {'periapsis': 7e6}, 'rotation_deg': [20, 170, 40]");
    test_world *sudden = restored(place);
    ADD(place, "'trigger': {'time': 600}, 'delta_v': {'prograde': 600}, 'finite': true");
    ADD(sudden, "'trigger': {'time': 600}, 'delta_v': {'prograde': 600}");
    run_to(sudden, 700);
    double seconds = 30000 * -expm1(-600 / 1e5) * 1e5 / 9e5;
    EXPECT_NEAR(number_at(await_event(place, "burn_started", 600), "time"), 600 - seconds / 2, 1.0 / 64);
    EXPECT_EQUAL(entity(place, "1").motion, EP_MOTION_FLYING);
    run_to(place, 700);
    EXPECT_NEAR(number_at(place->events, "-1.time"), 600 + seconds / 2, 2.0 / 64);
    EXPECT_EQUAL(entity(place, "1").motion, EP_MOTION_COASTING);
    EXPECT_NEAR(entity(place, "1").propellant, entity(sudden, "1").propellant, 1e-6);
    EXPECT_VECTOR(entity(place, "1").pose.velocity, entity(sudden, "1").pose.velocity, 0.1);
    EXPECT_VECTOR(entity(place, "1").pose.position, entity(sudden, "1").pose.position, 20);
}

Test(maneuvers, a_trigger_is_watched_for_while_the_ship_is_under_thrust)
{
    test_world *place = in_orbit(0.3, 0);
    call(place, "entity.control", "'entity': '1', 'thrust': [0, 0, -0.01]");
    ADD(place, "'trigger': {'altitude': 7.1e6}, 'delta_v': [0, 1, 0]");
    EXPECT_NEAR(ep_length(vector_at(await_event(place, "burn", 1000), "position")), 7.1e6, 1e-3);
}
