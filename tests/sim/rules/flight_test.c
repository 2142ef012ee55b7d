#include "tests/support/random.h"
#include "tests/support/test_world.h"

#define CONTROL(place, ...) call(place, "entity.control", "'entity': '1', " __VA_ARGS__)

/// Where nothing pulls.
#define VOID "'frame': 'u:1,2,3'"

#define AIRY_LUNA(more) TERRA_WITH("'orbit': {'semi_major_axis': 3.844e8}, " more)

static ep_vec3 axis_of(test_world *place, ep_vec3 axis)
{
    return ep_rotate(entity(place, "1").pose.orientation, axis);
}

Test(flight, thrust_acts_along_each_of_the_hulls_axes)
{
    test_world *place = open_test_world(POINT_MASS);
    SPAWN(place, VOID ", 'rotation_deg': [0, 90, 0]");
    CONTROL(place, "'thrust': [0.25, 0.5, -1]");
    run_to(place, 10);
    EXPECT_VECTOR(entity(place, "1").pose.velocity, vec(-200, 100, -50), 1e-9);
    EXPECT_VECTOR(entity(place, "1").pose.position, vec(-1000, 500, -250), 1e-9);
}

Test(flight, a_ship_that_burns_dry_gains_what_the_rocket_equation_says_and_coasts)
{
    test_world *place = open_test_world(POINT_MASS ", 'classes': [{'name': 'tug', 'mass': 1000, 'propellant': 3000, "
                                                   "'exhaust_velocity': 3000, 'thrust': [0, 0, 7e4]}]");
    SPAWN(place, VOID ", 'class': 'tug'");
    CONTROL(place, "'thrust': [0, 0, -1]");
    run_to(place, 200);
    EXPECT_VECTOR(entity(place, "1").pose.velocity, vec(0, 0, -3000 * log(4)), 1e-7);
    EXPECT_EQUAL(entity(place, "1").propellant, 0);
    EXPECT_EQUAL(entity(place, "1").motion, EP_MOTION_COASTING);
}

Test(flight, torque_spins_the_hull_like_a_box_and_leaves_its_orbit_alone)
{
    test_world *place = open_test_world(POINT_MASS);
    SPAWN(place, "'orbit': {'periapsis': 7e6}");
    SPAWN(place, "'orbit': {'periapsis': 7e6}");
    CONTROL(place, "'torque': [0, 0.1, 0]");
    run_to(place, 2);
    EXPECT_VECTOR(entity(place, "1").pose.angular_velocity, vec(0, 2 * 200 / (1000 * 8 / 12.0), 0), 1e-12);
    EXPECT_VECTOR(axis_of(place, EP_FORWARD), vec(-sin(0.6), 0, -cos(0.6)), 0.01);
    EXPECT_VECTOR(entity(place, "1").pose.position, entity(place, "2").pose.position, 0);
    CONTROL(place, "'torque': [0, 0, 0], 'assist': true");
    run_for(place, 1);
    EXPECT_VECTOR(entity(place, "1").pose.angular_velocity, EP_ZERO, 0);
}

Test(flight, negligible_thrust_stays_within_a_tenth_of_a_metre_of_a_coasting_twin)
{
    test_world *place = open_bundled("sol");
    for (int i = 0; i < 2; i++) {
        SPAWN(place, "'frame': 'Earth', 'orbit': {'altitude': 4e5, 'inclination_deg': 51.6}");
    }
    CONTROL(place, "'thrust': [0, 0, -1e-12]");
    for (int minute = 0; minute < 93; minute++) {
        run_for(place, 60);
        EXPECT_EQUAL(entity(place, "1").motion, EP_MOTION_FLYING);
        EXPECT_VECTOR(entity(place, "1").pose.position, entity(place, "2").pose.position, 0.1);
    }
}

Test(flight, starting_and_stopping_the_engine_makes_no_jump)
{
    test_world *place = open_test_world(POINT_MASS);
    SPAWN(place, "'orbit': {'periapsis': 7e6, 'eccentricity': 0.4}, 'angular_velocity': [0.1, 0.2, 0.3]");
    for (int i = 1; i <= 4; i++) {
        run_for(place, 77.7);
        ep_pose before = entity(place, "1").pose;
        CONTROL(place, "'thrust': [0, 0, %d]", i % 2);
        EXPECT_EQUAL(entity(place, "1").motion, i % 2 ? EP_MOTION_FLYING : EP_MOTION_COASTING);
        EXPECT_VECTOR(entity(place, "1").pose.position, before.position, 0);
        EXPECT_VECTOR(entity(place, "1").pose.velocity, before.velocity, 0);
        EXPECT_VECTOR(axis_of(place, EP_UP), ep_rotate(before.orientation, EP_UP), 0);
    }
}

Test(flight, each_hold_points_its_way_and_then_coasts_for_nothing)
{
    static const char *const HOLDS[] = {"prograde",   "retrograde", "normal",    "antinormal",
                                        "radial_out", "radial_in",  "surface_up"};
    for (size_t i = 0; i < EP_COUNT(HOLDS); i++) {
        in_case("%s", HOLDS[i]);
        test_world *place = open_test_world(POINT_MASS);
        SPAWN(place, "'class': 'shuttle', 'orbit': {'periapsis': 7e6, 'eccentricity': 0.3, 'inclination_deg': 70}, "
                     "'angular_velocity': [1, 0, 0.5]");
        test_world *unsteered = restored(place);
        CONTROL(place, "'hold': '%s'", HOLDS[i]);
        run_to(place, YEAR);
        run_to(unsteered, YEAR);
        ep_pose twin = entity(unsteered, "1").pose;
        ep_vec3 prograde = ep_unit(twin.velocity);
        ep_vec3 normal = ep_unit(ep_cross(twin.position, twin.velocity));
        ep_vec3 ways[] = {prograde, normal, ep_cross(prograde, normal), ep_unit(twin.position)};
        EXPECT_VECTOR(axis_of(place, i < 6 ? EP_FORWARD : EP_UP), ep_scale(ways[i / 2], i % 2 ? -1 : 1), 1e-12);
        EXPECT_VECTOR(entity(place, "1").pose.position, twin.position, 0);
        EXPECT(ep_world_stats(place->world).looks < 2000);
    }
}

Test(flight, a_target_hold_follows_its_target_and_ends_with_it)
{
    test_world *place = open_test_world(POINT_MASS);
    SPAWN(place, "'orbit': {'periapsis': 7e6}");
    SPAWN(place, "'orbit': {'periapsis': 7.01e6, 'inclination_deg': 1, 'true_anomaly_deg': 0.1}");
    EXPECT_CONTAINS(refusal(place, "entity.control", "'entity': '1', 'hold': 'target'"), "give a \"target\"");
    CONTROL(place, "'hold': 'target', 'target': '2'");
    run_to(place, 100);
    EXPECT_VECTOR(axis_of(place, EP_FORWARD),
                  ep_unit(ep_sub(entity(place, "2").pose.position, entity(place, "1").pose.position)), 1e-6);
    call(place, "entity.remove", "'entity': '2'");
    run_ticks(place, 1);
    EXPECT_EQUAL(entity(place, "1").controls.hold, EP_HOLD_NONE);
}

Test(flight, assist_hovers_over_turning_ground_and_flies_at_the_speed_asked_for)
{
    test_world *place = open_bundled("sol");
    SPAWN(place, "'class': 'shuttle', 'surface': {'body': 'Earth', 'pad': 'Cape'}");
    const char *pad = frame_of(place, "1");
    CONTROL(place, "'assist': true, 'hold': 'surface_up', 'thrust': [0, 0.1, 0]");
    run_to(place, 20);
    EXPECT_VECTOR(pose_in(place, "1", pad).velocity, vec(0, 10, 0), 0.05);
    CONTROL(place, "'thrust': [0, 0, 0]");
    run_to(place, 30);
    ep_vec3 position = pose_in(place, "1", pad).position;
    run_to(place, 90);
    EXPECT_VECTOR(pose_in(place, "1", pad).position, position, 0.05);
}

Test(flight, terminal_velocity_matches_its_formula_in_air_that_turns)
{
    test_world *place = open_test_world(
        AIRY_LUNA("'rotation_period': 1e5, 'atmosphere': {'density': 5, 'scale_height': 1e12, 'ceiling': 1e5}"));
    SPAWN(place, "'frame': 'Luna', 'position': [%g, 0, 0]", LUNA_RADIUS + 5e4);
    run_to(place, 3000);
    ep_pose pose = pose_in(place, "1", "Luna/fixed");
    double radius = ep_length(pose.position);
    double gravity = LUNA_GM / (radius * radius) - pow(EP_TAU / 1e5, 2) * radius;
    EXPECT_NEAR(ep_dot(pose.velocity, ep_unit(pose.position)), -sqrt(2 * 1000 * gravity / (5 * 4)), 2e-3);
    EXPECT_NEAR(ep_length(ep_flatten(pose.velocity, ep_unit(pose.position))), 0, 0.02);
}

/// King-Hele's formula: a pass takes rho v (CdA / m) sqrt(pi r H (1 + e) / (2 e)), with all at the periapsis.
Test(flight, aerobraking_takes_the_speed_that_theory_gives_and_the_ship_coasts_on)
{
    test_world *place =
        open_test_world(AIRY_LUNA("'atmosphere': {'density': 1, 'scale_height': 5000, 'ceiling': 1.2e5}"));
    SPAWN(place, "'frame': 'Luna', 'orbit': {'altitude': 6e4, 'eccentricity': 0.6, 'true_anomaly_deg': -90}");
    ep_orbit before = entity(place, "1").orbit;
    run_to(place, before.period / 2);
    ep_orbit after = entity(place, "1").orbit;
    double speed = sqrt(LUNA_GM * 1.6 / before.periapsis);
    double loss = exp(-12) * speed * 0.004 * sqrt(EP_PI * before.periapsis * 5000 * 1.6 / 1.2);
    EXPECT_EQUAL(entity(place, "1").motion, EP_MOTION_COASTING);
    EXPECT_NEAR(speed - sqrt(LUNA_GM * (1 + after.eccentricity) / after.periapsis), loss, 0.02 * loss);
}

Test(flight, there_is_no_drag_above_the_ceiling)
{
    test_world *place = open_test_world(AIRY_LUNA("'atmosphere': {'density': 1, 'scale_height': 5e4, 'ceiling': 1e5}"));
    SPAWN(place, "'frame': 'Luna', 'orbit': {'altitude': 100100}");
    CONTROL(place, "'thrust': [0, 1e-12, 0]");
    run_to(place, 500);
    EXPECT_NEAR(entity(place, "1").orbit.periapsis, LUNA_RADIUS + 100100, 0.01);
}

/// The change of velocity in each tick, as Terra sees it, may differ from the last only by the change of gravity.
Test(flight, thrusting_across_a_sphere_while_the_eccentricity_passes_1_is_smooth)
{
    test_world *place = open_test_world(TERRA);
    double edge = 1.05 * 3.844e8 * pow(LUNA_GM / EARTH_GM, 0.4);
    double escape = sqrt(2 * LUNA_GM / edge);
    SPAWN(place, "'frame': 'Luna', 'position': [0, 6e7, 0], 'velocity': [20, %.17g, 0]", sqrt(2 * LUNA_GM / 6e7) - 20);
    while (ep_length(entity(place, "1").pose.position) < edge - escape) {
        run_for(place, fmax((edge - escape - ep_length(entity(place, "1").pose.position)) / 500, 0.01));
    }
    EXPECT(entity_in(place, "1", "Luna").orbit.eccentricity < 1);
    CONTROL(place, "'thrust': [0, 1, 0]");
    for (int tick = 0; tick < 3 * 64; tick++) {
        ep_pose before = pose_in(place, "1", "Terra");
        run_ticks(place, 1);
        ep_pose after = pose_in(place, "1", "Terra");
        EXPECT_VECTOR(ep_scale(ep_sub(after.velocity, before.velocity), 64), vec(0, 20, 0), 5e-3);
        EXPECT_VECTOR(ep_sub(after.position, before.position),
                      ep_scale(ep_add(before.velocity, after.velocity), 1.0 / 128), 1e-6);
        EXPECT(isfinite(entity(place, "1").orbit.periapsis));
    }
    EXPECT(entity_in(place, "1", "Luna").orbit.eccentricity > 1);
    EXPECT_EQUAL(count_events(place, "frame_changed"), 1);
}
