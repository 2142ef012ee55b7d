#include <float.h>

#include "sim/base/instant.h"
#include "tests/support/random.h"
#include "tests/support/test_world.h"

static const char *const FRAMES[] = {"Sun",          "Earth",        "Earth/fixed",
                                     "Moon",         "Moon/fixed",   "Venus/fixed",
                                     "Uranus/fixed", "Phobos/fixed", "sf:g:milky-way/s:SOL/b:2@1.350000,-1.100000"};

static ep_pose reframed(test_world *place, ep_pose pose, const char *from, const char *to, ep_instant at)
{
    ep_error error;
    REQUIRE(ep_world_reframe(place->world, &pose, from, to, at, &error), "%s", error.message);
    return pose;
}

static ep_pose at_rest(ep_vec3 position)
{
    return (ep_pose){.position = position, .orientation = EP_IDENTITY};
}

static ep_pose any_pose(ep_random *random)
{
    ep_pose pose = {.position = any_vector(random, 1, 1e7)};
    pose.velocity = any_vector(random, 1, 1e4);
    pose.orientation = any_rotation(random);
    pose.angular_velocity = any_vector(random, 1e-3, 1);
    return pose;
}

static ep_instant any_instant(ep_random *random)
{
    int64_t tick = (int64_t)scaled_between(random, 1, 1e10);
    return (ep_instant){tick, between(random, 0, 1)};
}

static const char *any_frame(ep_random *random)
{
    return FRAMES[ep_random_bits(random) % EP_COUNT(FRAMES)];
}

static double angle_between(ep_quat a, ep_quat b)
{
    return ep_length(ep_rotation_vector(ep_compose(a, ep_inverse(b))));
}

Test(frames, reframing_there_and_back_keeps_the_state_to_rounding)
{
    test_world *place = open_bundled("sol");
    ep_random random = {.seed = 1};
    for (int i = 0; i < 20000; i++) {
        const char *from = any_frame(&random);
        const char *to = any_frame(&random);
        ep_instant at = any_instant(&random);
        ep_pose start = any_pose(&random);
        in_case("%s to %s", from, to);
        ep_pose there = reframed(place, start, from, to, at);
        ep_pose back = reframed(place, there, to, from, at);
        // Between planets the path goes through the Sun's frame, where the numbers may be larger than at either end.
        double span = ep_length(there.position) < 1e9 ? 4e8 : 3e12;
        EXPECT_VECTOR(back.position, start.position, 16 * DBL_EPSILON * span);
        EXPECT_VECTOR(back.velocity, start.velocity, 16 * DBL_EPSILON * span * 2.3e-4);
        EXPECT_NEAR(angle_between(back.orientation, start.orientation), 0, 16 * DBL_EPSILON);
        EXPECT_VECTOR(back.angular_velocity, start.angular_velocity, 32 * DBL_EPSILON);
    }
}

/// Five points, so that a step long enough to drown the rounding still leaves no visible truncation.
static ep_vec3 finite_velocity(test_world *place, ep_pose local, const char *from, const char *to, ep_instant at)
{
    static const double WEIGHTS[] = {1, -8, 0, 8, -1};
    enum {
        STEP = 8
    };
    ep_vec3 origin = reframed(place, local, from, to, at).position;
    ep_vec3 sum = EP_ZERO;
    for (int64_t i = -2; i <= 2; i++) {
        ep_pose moved = at_rest(ep_add_scaled(local.position, local.velocity, (double)(i * STEP)));
        ep_vec3 position =
            reframed(place, moved, from, to, (ep_instant){at.tick + i * STEP * 64, at.fraction}).position;
        sum = ep_add_scaled(sum, ep_sub(position, origin), WEIGHTS[i + 2] / (12 * STEP));
    }
    return sum;
}

Test(frames, a_velocity_is_the_finite_difference_of_the_position)
{
    test_world *place = open_bundled("sol");
    ep_random random = {.seed = 2};
    for (int i = 0; i < 3000; i++) {
        const char *from = any_frame(&random);
        const char *to = any_frame(&random);
        ep_instant at = any_instant(&random);
        ep_pose local = any_pose(&random);
        in_case("%s to %s", from, to);
        ep_pose seen = reframed(place, local, from, to, at);
        ep_vec3 rate = finite_velocity(place, local, from, to, at);
        EXPECT_VECTOR(seen.velocity, rate, 1e-3 + 1e-10 * ep_length(rate));
    }
}

Test(frames, an_angular_velocity_is_the_finite_difference_of_the_orientation)
{
    test_world *place = open_bundled("sol");
    for (size_t i = 0; i < EP_COUNT(FRAMES); i++) {
        in_case("%s", FRAMES[i]);
        ep_pose before = reframed(place, at_rest(EP_ZERO), FRAMES[i], "Sun", (ep_instant){1000, 0.25});
        ep_pose after = reframed(place, at_rest(EP_ZERO), FRAMES[i], "Sun", (ep_instant){1064, 0.25});
        EXPECT_VECTOR(before.angular_velocity,
                      ep_rotation_vector(ep_compose(after.orientation, ep_inverse(before.orientation))), 1e-14);
    }
}

Test(frames, two_points_an_inch_apart_at_sol_keep_that_distance_through_the_root)
{
    test_world *place = open_bundled("sol");
    ep_vec3 sol = vector_at(call(place, "frame.get", "'frame': 'Sun'"), "position");
    const char *sector = text("u:%.0f,%.0f,%.0f", sol.x / 0x1p40 + 1, sol.y / 0x1p40, sol.z / 0x1p40 - 1);
    ep_random random = {.seed = 3};
    EXPECT_NEAR(ep_length(sol) / 3.0857e16, 8178, 1);
    for (int i = 0; i < 2000; i++) {
        ep_vec3 first = any_vector(&random, 1, 1e9);
        ep_vec3 second = ep_add_scaled(first, any_direction(&random), 0.0254);
        ep_instant at = any_instant(&random);
        ep_pose out[] = {reframed(place, at_rest(first), "Earth/fixed", sector, at),
                         reframed(place, at_rest(second), "Earth/fixed", sector, at)};
        EXPECT_NEAR(ep_distance(out[0].position, out[1].position), 0.0254, 1e-3);
        EXPECT_VECTOR(reframed(place, out[0], sector, "Earth/fixed", at).position, first, 1e-3);
    }
}

static double worst_round_trip(test_world *place, const char *far_frame)
{
    ep_random random = {.seed = 4};
    double worst = 0;
    for (int i = 0; i < 200; i++) {
        ep_vec3 start = any_vector(&random, 1e3, 1e6);
        ep_pose there = reframed(place, at_rest(start), "Sun", far_frame, ep_at_tick(0));
        worst = fmax(worst, ep_distance(reframed(place, there, far_frame, "Sun", ep_at_tick(0)).position, start));
    }
    return worst;
}

Test(frames, a_far_frame_is_as_coarse_as_a_double_is_there_and_no_coarser)
{
    test_world *place = open_bundled("sol");
    EXPECT_BETWEEN(worst_round_trip(place, "Neptune"), 2e-4, 3e-3);
    EXPECT_BETWEEN(worst_round_trip(place, "Alpha Centauri A"), 1, 8);
    EXPECT_BETWEEN(worst_round_trip(place, "universe"), 4e3, 3.3e4);
}

Test(frames, a_chain_runs_from_the_root_to_the_frame)
{
    static const char *const CHAIN[] = {"universe", "s:SOL", "b:g:milky-way/s:SOL/b:2", "bf:g:milky-way/s:SOL/b:2",
                                        "sf:g:milky-way/s:SOL/b:2@0.350000,-1.100000"};
    test_world *place = open_bundled("sol");
    cJSON *frame = call(place, "frame.get", "'frame': '%s'", CHAIN[4]);
    EXPECT_EQUAL(count_at(frame, "chain"), 5);
    for (int i = 0; i < 5; i++) {
        EXPECT_TEXT(text_at(frame, text("chain.%d.id", i)), CHAIN[i]);
    }
    EXPECT_TEXT(text_at(call(place, "frame.get", "'frame': 'moon'"), "parent"), EARTH_FRAME);
    EXPECT_CONTAINS(refusal(place, "frame.get", "'frame': 'Eart'"), "no frame \"Eart\"; did you mean \"Earth\"?");
}

/// At J2000 the almanac has the Sun at a right ascension of 281.29 degrees and a declination of -23.03, 0.98333 au
/// away, and 3.3 minutes short of the Greenwich meridian. The Moon is at 222.45 and -10.90, 402,400 km away.
Test(frames, the_sun_and_the_moon_stand_where_they_did_at_j2000)
{
    test_world *place = open_bundled("sol");
    ep_vec3 sun = reframed(place, at_rest(EP_ZERO), "Sun", "Earth/fixed", ep_at_tick(0)).position;
    EXPECT_NEAR(ep_length(sun) / 149597870700, 0.98333, 1e-4);
    EXPECT_NEAR(ep_degrees(asin(ep_unit(sun).y)), -23.03, 0.02);
    EXPECT_NEAR(ep_degrees(atan2(-sun.z, sun.x)), 0.83, 0.4);
    ep_vec3 moon = reframed(place, at_rest(EP_ZERO), "Moon", "Earth/fixed", ep_at_tick(0)).position;
    EXPECT_NEAR(ep_length(moon), 4.024e8, 4e6);
    EXPECT_NEAR(ep_degrees(asin(ep_unit(moon).y)), -10.90, 1);
    EXPECT_NEAR(ep_degrees(atan2(-moon.z, moon.x)), 222.45 - 280.46, 2);
}
