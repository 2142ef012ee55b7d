// Worked examples from Vallado's Fundamentals of Astrodynamics and Applications, Curtis's Orbital Mechanics for
// Engineering Students and Der's Astrodynamics 102, each to the digits that it prints. Their vectors are Z-up.
#include "epicycle/conventions.h"
#include "sim/orbit/elements.h"
#include "sim/orbit/lambert.h"
#include "tests/support/test_world.h"

static ep_vec3 z_up(double x, double y, double z)
{
    return ep_vec3_from_z_up(vec(x, y, z));
}

static void expect_parts(ep_vec3 actual, ep_vec3 wanted, ep_vec3 tolerance)
{
    actual = ep_vec3_to_z_up(actual);
    EXPECT_NEAR(actual.x, wanted.x, tolerance.x);
    EXPECT_NEAR(actual.y, wanted.y, tolerance.y);
    EXPECT_NEAR(actual.z, wanted.z, tolerance.z);
}

/// The position at a mean anomaly on the conic with this eccentricity and a semi-major axis of 1 or -1.
static ep_vec3 at_mean_anomaly(double eccentricity, double radians)
{
    ep_conic conic = ep_conic_from_shape(1, fabs(1 - eccentricity), eccentricity, EP_RIGHT, EP_UP);
    return ep_conic_at(&conic, ep_conic_phase_at_mean_anomaly(&conic, ep_degrees(radians))).position;
}

Test(textbook, vallado_2_1_keplers_equation_on_an_ellipse)
{
    ep_vec3 position = at_mean_anomaly(0.4, 4.108505059194652);
    EXPECT_NEAR(EP_TAU + atan2(position.y / sqrt(1 - 0.4 * 0.4), position.x + 0.4), 3.8486617450971683, 1.75e-14);
}

Test(textbook, vallado_2_2_barkers_equation)
{
    ep_conic conic = ep_conic_from_shape(EARTH_GM, 25512000.0 / 2, 1, EP_RIGHT, EP_UP);
    ep_vec3 position = ep_conic_at(&conic, 3227.244).position;
    EXPECT_NEAR(tan(atan2(position.y, position.x) / 2), 0.817751, 1e-6);
}

Test(textbook, vallado_2_3_keplers_equation_on_a_hyperbola)
{
    EXPECT_NEAR(asinh(at_mean_anomaly(2.4, 4.108505059194652).y / sqrt(2.4 * 2.4 - 1)), 1.6013761449, 1e-10);
}

Test(textbook, vallado_2_4_propagation)
{
    ep_point end =
        ep_propagate(EARTH_GM, (ep_point){z_up(1131340, -2282343, 6672423), z_up(-5643.05, 4303.33, 2428.79)}, 2400);
    expect_parts(end.position, vec(-4219752.7, 4363029.2, -3958766.6), vec(0.1, 0.1, 0.1));
    expect_parts(end.velocity, vec(3689.866, -1916.735, -6112.511), vec(1e-3, 1e-3, 1e-3));
}

Test(textbook, vallado_2_5_elements_from_a_state)
{
    ep_point point = {z_up(6524834, 6862875, 6448296), z_up(4901.327, 5533.756, -1976.341)};
    ep_conic conic = ep_conic_through(EARTH_GM, point);
    ep_orbit orbit = ep_elements_of(&conic, point.position);
    EXPECT_NEAR(orbit.periapsis * (1 + orbit.eccentricity), 11067790, 10);
    EXPECT_NEAR(orbit.semi_major_axis, 36127343, 8.07);
    EXPECT_NEAR(orbit.eccentricity, 0.832853, 1e-6);
    EXPECT_NEAR(ep_radians(orbit.inclination_deg), 1.5336208137274174, 1.75e-5);
    EXPECT_NEAR(ep_radians(orbit.ascending_node_deg), 3.977570458710037, 1.75e-5);
    EXPECT_NEAR(ep_radians(orbit.periapsis_argument_deg), 0.9316567547145731, 1.75e-4);
    EXPECT_NEAR(ep_radians(orbit.true_anomaly_deg), 1.6115497648289643, 1.75e-5);
}

Test(textbook, vallado_2_6_a_state_from_elements)
{
    test_world *place = open_test_world(POINT_MASS);
    SPAWN(place,
          "'orbit': {'periapsis': %.17g, 'eccentricity': 0.83285, 'inclination_deg': 87.87, "
          "'ascending_node_deg': 227.89, 'periapsis_argument_deg': 53.38, 'true_anomaly_deg': 92.335}",
          11067790 / 1.83285);
    expect_parts(entity(place, "1").pose.position, vec(6525344, 6861535, 6449125), vec(36.2, 4.75, 9.58));
    expect_parts(entity(place, "1").pose.velocity, vec(4902.276, 5533.124, -1975.709), vec(0.00397, 0.0234, 0.00165));
}

Test(textbook, vallado_6_1_a_hohmann_transfer)
{
    test_world *place = open_test_world(POINT_MASS);
    SPAWN(place, "'orbit': {'periapsis': 6569481.11}");
    cJSON *plan = call(place, "plan.hohmann", "'entity': '1', 'radius': 42159485.57, 'trigger': {'time': 0}");
    EXPECT_NEAR(number_at(plan, "delta_v"), 3935.224, 1e-3);
    EXPECT_NEAR(number_at(plan, "arrival_time"), 18924.1668, 0.0036);
}

/// It is two Hohmann transfers, whose burns at the far point fall together.
Test(textbook, vallado_6_2_a_bi_elliptic_transfer)
{
    test_world *place = open_test_world(POINT_MASS);
    SPAWN(place, "'orbit': {'periapsis': 6569481.11}");
    cJSON *out =
        adopt_plan(place, call(place, "plan.hohmann", "'entity': '1', 'radius': 510251137, 'trigger': {'time': 0}"));
    cJSON *in = call(place, "plan.hohmann", "'entity': '1', 'radius': 382688137, 'trigger': {'time': %.17g}",
                     number_at(out, "arrival_time"));
    ep_vec3 middle = ep_add(vector_at(out, "maneuvers.1.delta_v"), vector_at(in, "maneuvers.0.delta_v"));
    EXPECT_NEAR(ep_length(vector_at(out, "maneuvers.0.delta_v")) + ep_length(middle) +
                    ep_length(vector_at(in, "maneuvers.1.delta_v")),
                3904.057, 1e-3);
    EXPECT_NEAR(number_at(in, "arrival_time"), 2138111.2908, 1.07);
}

static ep_transfer lambert(double gm, ep_vec3 from, ep_vec3 to, double seconds)
{
    ep_transfer transfer;
    EXPECT(ep_solve_lambert(gm, from, to, seconds, EP_UP, &transfer));
    return transfer;
}

Test(textbook, vallado_7_5_lamberts_problem)
{
    ep_transfer transfer = lambert(EARTH_GM, z_up(15945340, 0, 0), z_up(12214838.99, 10249467.31, 0), 4560);
    expect_parts(transfer.departure, vec(2058.913, 2915.965, 0), vec(1e-3, 1e-3, 1e-3));
    expect_parts(transfer.arrival, vec(-3451.565, 910.315, 0), vec(1e-3, 1e-3, 1e-3));
}

Test(textbook, curtis_5_2_lamberts_problem)
{
    ep_transfer transfer = lambert(3.986e14, z_up(5e6, 1e7, 2.1e6), z_up(-1.46e7, 2.5e6, 7e6), 3600);
    expect_parts(transfer.departure, vec(-5992.49, 1925.36, 3245.64), vec(0.01, 0.01, 0.01));
    expect_parts(transfer.arrival, vec(-3312.46, -4196.62, -385.288), vec(0.01, 0.01, 0.001));
}

Test(textbook, ders_lambert_problem_on_a_molniya_orbit)
{
    ep_transfer transfer = lambert(EARTH_GM, z_up(22592145.603, -1599915.239, -19783950.506),
                                   z_up(1922067.697, 4054157.051, -8925727.465), 36000);
    expect_parts(transfer.departure, vec(2000.652697, 387.688615, -2666.94776), vec(1e-6, 1e-6, 1e-6));
    expect_parts(transfer.arrival, vec(-3792.46619, -1777.07641, 6856.814395), vec(1e-5, 1e-5, 1e-6));
}
