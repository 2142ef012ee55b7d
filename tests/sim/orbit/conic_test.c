#include <float.h>
#include <string.h>

#include "epicycle/conventions.h"
#include "sim/base/memory.h"
#include "sim/orbit/batch.h"
#include "sim/orbit/elements.h"
#include "sim/orbit/lambert.h"
#include "tests/support/random.h"
#include "tests/support/reference_orbit.h"
#include "tests/support/test_world.h"

static ep_point radial_start(ep_random *random, double gm, double radius)
{
    static const ep_vec3 AXES[] = {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}};
    uint64_t pick = ep_random_bits(random) % 6;
    ep_vec3 outward = pick < 3 ? AXES[pick] : any_direction(random);
    double speed = pick == 0 ? 0 : between(random, -3, 3) * sqrt(gm / radius);
    return (ep_point){ep_scale(outward, radius), ep_scale(outward, speed)};
}

/// A state on a conic, from the textbook's formulas. One case in eight is radial.
static ep_point any_start(ep_random *random, double gm, int index)
{
    double periapsis = scaled_between(random, 1e3, 1e12);
    if (index % 8 == 7) {
        return radial_start(random, gm, periapsis);
    }
    const double eccentricities[] = {0,
                                     1 - 1e-12,
                                     1,
                                     1 + 1e-12,
                                     1000,
                                     0.999 * ep_hash_fraction(ep_hash_mix(1, (uint64_t)index)),
                                     1 + scaled_between(random, 1e-9, 10)};
    double e = eccentricities[index % 8];
    double anomaly = between(random, -0.98, 0.98) * (e > 1 ? acos(-1 / e) : EP_PI);
    double p = periapsis * (1 + e);
    ep_quat plane = index % 3 == 0 ? EP_IDENTITY : index % 3 == 1 ? (ep_quat){0, 1, 0, 0} : any_rotation(random);
    ep_vec3 position = ep_scale(vec(cos(anomaly), 0, -sin(anomaly)), p / (1 + e * cos(anomaly)));
    ep_vec3 velocity = ep_scale(vec(-sin(anomaly), 0, -e - cos(anomaly)), sqrt(gm / p));
    return (ep_point){ep_rotate(plane, position), ep_rotate(plane, velocity)};
}

/// No method in doubles can beat the effect of rounding its own input, so the bound is a few times that effect: a
/// second reference starts with its speed changed by one part in 2^52.
static void expect_near_reference(double gm, ep_point start, double seconds)
{
    enum {
        ULPS = 64
    };
    ep_point actual = ep_propagate(gm, start, seconds);
    ep_point truth = reference_orbit(gm, start, seconds);
    ep_point nudged = reference_orbit(
        gm, (ep_point){ep_scale(start.position, 1 + 2 * DBL_EPSILON), ep_scale(start.velocity, 1 + 2 * DBL_EPSILON)},
        seconds);
    double radius = ep_length(truth.position);
    double speed = ep_length(truth.velocity);
    double blur =
        DBL_EPSILON * (fabs(seconds) + ep_length(start.position) /
                                           fmax(ep_length(start.velocity), sqrt(gm / ep_length(start.position))));
    EXPECT_VECTOR(actual.position, truth.position,
                  ULPS * (DBL_EPSILON * radius + blur * speed + ep_distance(nudged.position, truth.position) / 2));
    EXPECT_VECTOR(actual.velocity, truth.velocity,
                  ULPS * (DBL_EPSILON * speed + blur * gm / (radius * radius) +
                          ep_distance(nudged.velocity, truth.velocity) / 2));
}

// Nearly all the time goes to MPFR, which ASan slows and has nothing to say about.
#ifdef __SANITIZE_ADDRESS__
static const int REFERENCE_CASES = 10000;
#else
static const int REFERENCE_CASES = 100000;
#endif

Test(conic, a_hundred_thousand_of_every_kind_agree_with_a_256_bit_reference)
{
    ep_random random = {.seed = 1};
    for (int i = 0; i < REFERENCE_CASES; i++) {
        double gm = scaled_between(&random, 1e6, 1e21);
        ep_point start = any_start(&random, gm, i);
        double radius = ep_length(start.position);
        double seconds = radius * sqrt(radius / gm) * scaled_between(&random, 1e-6, 1e3) * (i % 5 < 2 ? -1 : 1);
        in_case("conic %d", i);
        expect_near_reference(gm, start, seconds);
    }
}

Test(conic, no_time_at_all_returns_any_state_unchanged)
{
    ep_random random = {.seed = 2};
    for (int i = 0; i < 1000; i++) {
        ep_point start = any_start(&random, EARTH_GM, i);
        EXPECT_VECTOR(ep_propagate(EARTH_GM, start, 0).position, start.position, 0);
        EXPECT_VECTOR(ep_propagate(EARTH_GM, start, 0).velocity, start.velocity, 0);
    }
}

Test(conic, elements_lead_back_to_their_state)
{
    ep_random random = {.seed = 3};
    for (int i = 0; i < 20000; i += i % 8 == 6 ? 2 : 1) {
        in_case("conic %d", i);
        ep_point start = any_start(&random, EARTH_GM, i);
        ep_conic conic = ep_conic_through(EARTH_GM, start);
        ep_orbit orbit = ep_elements_of(&conic, start.position);
        ep_conic rebuilt = ep_conic_from_elements(EARTH_GM, &orbit);
        ep_point back;
        EXPECT(ep_conic_point_at_anomaly(&rebuilt, orbit.true_anomaly_deg, &back));
        EXPECT_VECTOR(back.position, start.position, 1e-11 * ep_length(start.position));
        EXPECT_VECTOR(back.velocity, start.velocity, 1e-11 * ep_length(start.velocity));
    }
}

Test(conic, a_near_miss_of_the_centre_comes_out_right)
{
    test_world *place = open_test_world(POINT_MASS);
    SPAWN(place, "'position': [8e6, 0, -1e6], 'velocity': [-500, 0, 500]");
    run_to(place, 3600);
    EXPECT_VECTOR(ep_vec3_to_z_up(entity(place, "1").pose.position), vec(3212322.852, 69526.975, 0), 1e-3);
}

Test(conic, a_fall_from_rest_is_radial_and_lacks_angles)
{
    test_world *place = open_test_world(POINT_MASS);
    SPAWN(place, "'position': [7e6, 0, 0]");
    run_to(place, 600);
    cJSON *record = call(place, "entity.get", "'entity': '1'");
    EXPECT_VECTOR(vector_at(record, "position"), vec(5413956.346, 0, 0), 1e-3);
    EXPECT_NEAR(number_at(record, "orbit.semi_major_axis"), 3.5e6, 1e-6);
    EXPECT(cJSON_IsNull(json_at(record, "orbit.inclination_deg")));
}

Test(conic, an_equatorial_periapsis_counts_from_x)
{
    test_world *place = open_test_world(POINT_MASS);
    SPAWN(place, "'position': %s, 'velocity': [16703.9010129, 0, 0]",
          vector_text(ep_vec3_from_z_up(vec(0, -2.5e6, 0))));
    EXPECT_NEAR(entity(place, "1").orbit.periapsis_argument_deg, 270, 1e-9);
    EXPECT_EQUAL(entity(place, "1").orbit.inclination_deg, 0);
}

Test(conic, a_lambert_transfer_arrives_and_turns_the_way_that_was_asked)
{
    ep_random random = {.seed = 4};
    for (int i = 0; i < 5000; i++) {
        in_case("transfer %d", i);
        ep_vec3 from = any_vector(&random, 7e6, 1e8);
        ep_vec3 to = i % 10 == 0 ? ep_scale(from, -2) : any_vector(&random, 7e6, 1e8);
        double seconds = scaled_between(&random, 1e3, 1e6);
        ep_transfer transfer;
        EXPECT(ep_solve_lambert(EARTH_GM, from, to, seconds, EP_UP, &transfer));
        ep_point end = reference_orbit(EARTH_GM, (ep_point){from, transfer.departure}, seconds);
        EXPECT_VECTOR(end.position, to, 0.01);
        EXPECT_VECTOR(end.velocity, transfer.arrival, 1e-5);
        EXPECT(ep_cross(from, transfer.departure).y >= 0);
    }
}

Test(conic, one_branch_of_lambert_recovers_any_ellipse_that_is_flown_for_several_revolutions)
{
    ep_random random = {.seed = 5};
    for (int i = 0; i < 3000; i++) {
        in_case("ellipse %d", i);
        ep_point start = {.position = any_vector(&random, 7e6, 2e7), .velocity = any_vector(&random, 2000, 6000)};
        ep_conic conic = ep_conic_through(EARTH_GM, start);
        ep_lambert_branch branch = {.pole = ep_conic_normal(&conic), .revolutions = 1 + i % 40};
        double seconds = conic.period * (branch.revolutions + between(&random, 0.01, 0.99));
        ep_vec3 to = reference_orbit(EARTH_GM, start, seconds).position;
        ep_transfer left;
        ep_transfer right;
        EXPECT(ep_solve_lambert_branch(EARTH_GM, start.position, to, seconds, branch, &left));
        branch.is_right = true;
        EXPECT(ep_solve_lambert_branch(EARTH_GM, start.position, to, seconds, branch, &right));
        EXPECT_NEAR(fmin(ep_distance(left.departure, start.velocity), ep_distance(right.departure, start.velocity)), 0,
                    1e-4);
        EXPECT_VECTOR(reference_orbit(EARTH_GM, (ep_point){start.position, left.departure}, seconds).position, to, 0.1);
        EXPECT_VECTOR(reference_orbit(EARTH_GM, (ep_point){start.position, right.departure}, seconds).position, to,
                      0.1);
        EXPECT(!ep_solve_lambert_branch(EARTH_GM, start.position, to, 1000, branch, &right));

        ep_rendezvous coast = {.gm = EARTH_GM, .from = start, .to = ep_conic_at(&conic, seconds), .seconds = seconds};
        EXPECT_NEAR(ep_find_cheapest_transfer(&coast).delta_v, 0, 1e-3);
    }
}

Test(conic, a_batch_of_any_width_and_size_gives_the_bits_of_one_at_a_time)
{
    enum {
        COUNT = 20003
    };
    static ep_conic conics[COUNT];
    static const ep_conic *pointers[COUNT];
    static double seconds[COUNT];
    static ep_point alone[COUNT];
    static ep_point together[COUNT];
    ep_random random = {.seed = 9};
    for (int i = 0; i < COUNT; i++) {
        double gm = scaled_between(&random, 1e6, 1e21);
        conics[i] = ep_conic_through(gm, any_start(&random, gm, i));
        pointers[i] = &conics[i];
        seconds[i] = scaled_between(&random, 1e-9, 1e13) * (i % 7 - 2);
        alone[i] = ep_conic_at(&conics[i], seconds[i]);
    }
    ep_conic_batch *const batches[] = {ep_conics_at, ep_conics_with_lanes(2), ep_conics_with_lanes(4),
                                       ep_conics_with_lanes(8)};
    for (size_t i = 0; i < EP_COUNT(batches); i++) {
        in_case("batch %zu", i);
        memset(together, 0, sizeof together);
        for (size_t first = 0, size = 0; first < COUNT; first += size++) {
            size_t count = size < COUNT - first ? size : COUNT - first;
            (batches[i] != NULL ? batches[i] : ep_conics_at)(pointers + first, seconds + first, together + first,
                                                             count);
        }
        EXPECT(ep_hash_bytes(together, sizeof together) == ep_hash_bytes(alone, sizeof alone));
    }
}
