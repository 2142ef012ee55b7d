#include <string.h>

#include "tests/support/random.h"
#include "tests/support/test_world.h"

#define CONTROL(place, ...) call(place, "entity.control", "'entity': '1', " __VA_ARGS__)
#define SMOOTH_LUNA TERRA_WITH("'orbit': {'semi_major_axis': 3.844e8}, 'rotation_period': 5e4")

/// A probe, upright over Luna's pole, with its feet at `height`.
static test_world *dropped(double height)
{
    test_world *place = open_test_world(SMOOTH_LUNA);
    SPAWN(place, "'frame': 'Luna/fixed', 'position': [0, %.17g, 0]", LUNA_RADIUS + 1 + height);
    return place;
}

static double height_for(double speed)
{
    return speed * speed * LUNA_RADIUS * LUNA_RADIUS / (2 * LUNA_GM);
}

static double height_over_ground(test_world *place, const char *body, ep_vec3 position)
{
    ep_ground ground;
    ep_error error;
    EXPECT(ep_world_get_ground(place->world, body, &position, &ground, 1, &error));
    return ep_length(position) - ground.radius - ground.height;
}

Test(landing, a_landed_ship_is_still_on_the_ground_and_moves_with_the_earth)
{
    test_world *place = open_bundled("sol");
    SPAWN(place, "'class': 'shuttle', 'surface': {'body': 'Earth', 'pad': 'Equator'}");
    run_to(place, 1234.5);
    EXPECT_EQUAL(entity(place, "1").motion, EP_MOTION_LANDED);
    EXPECT_VECTOR(entity(place, "1").pose.velocity, EP_ZERO, 0);
    EXPECT_NEAR(ep_length(pose_in(place, "1", "Earth").velocity), 465, 0.5);
    EXPECT_NEAR(ep_length(pose_in(place, "1", "Sun").velocity), 30000, 800);
}

Test(landing, a_year_of_warp_leaves_a_landed_ship_bit_for_bit_and_costs_nothing)
{
    test_world *place = dropped(1);
    await_event(place, "landed", 10);
    CONTROL(place, "'hold': 'prograde', 'assist': true");
    const char *record = printed(call(place, "entity.get", "'entity': '1'"));
    ep_stats before = ep_world_stats(place->world);
    run_for(place, YEAR);
    EXPECT_EQUAL(ep_world_stats(place->world).looks, before.looks);
    EXPECT_EQUAL(ep_world_stats(place->world).kepler_solves, before.kepler_solves);
    EXPECT_TEXT(printed(call(place, "entity.get", "'entity': '1'")), record);
}

Test(landing, a_soft_touchdown_lands_a_hard_one_collides_and_a_harder_one_destroys)
{
    test_world *soft = dropped(height_for(4));
    EXPECT_NEAR(number_at(await_event(soft, "landed", 60), "speed"), 4, 0.03);
    EXPECT_EQUAL(count_events(soft, "collision"), 0);

    test_world *hard = dropped(height_for(15));
    EXPECT_NEAR(number_at(await_event(hard, "collision", 60), "speed"), 15, 0.03);
    EXPECT_EQUAL(entity(hard, "1").motion, EP_MOTION_LANDED);

    test_world *fatal = dropped(height_for(21));
    EXPECT_NEAR(number_at(await_event(fatal, "collision", 60), "speed"), 21, 0.03);
    await_event(fatal, "destroyed", 0);
    EXPECT_CONTAINS(refusal(fatal, "entity.get", "'entity': '1'"), "unknown_entity");
}

Test(landing, touchdown_speed_is_measured_against_the_turning_ground)
{
    test_world *place = open_test_world(SMOOTH_LUNA);
    SPAWN(place, "'frame': 'Luna/fixed', 'position': [%.17g, 0, 0]", LUNA_RADIUS + 3);
    SPAWN(place, "'frame': 'Luna', 'position': [%.17g, 0, 0]", -LUNA_RADIUS - 3);
    run_to(place, 5);
    EXPECT_EQUAL(entity(place, "1").motion, EP_MOTION_LANDED);
    EXPECT_NEAR(number_at(await_event(place, "destroyed", 0), "speed"), EP_TAU * LUNA_RADIUS / 5e4, 0.1);
}

Test(landing, a_ship_rests_on_the_slope_with_no_foot_underground)
{
    test_world *place = open_bundled("sol");
    ep_random random = {.seed = 1};
    double steepest = 0;
    for (int i = 1; i <= 60; i++) {
        ep_vec3 up = any_direction(&random);
        double ground = 1 - height_over_ground(place, "Moon", up);
        SPAWN(place, "'class': 'shuttle', 'frame': 'Moon/fixed', 'position': %s",
              vector_text(ep_scale(up, ground + 14)));
        await_event(place, "landed", 10);
        ep_pose pose = pose_in(place, text("%d", i), "Moon/fixed");
        double lowest = INFINITY;
        for (int foot = 0; foot < 4; foot++) {
            ep_vec3 arm = ep_rotate(pose.orientation, vec(foot & 1 ? 3.5 : -3.5, -3.5, foot & 2 ? 7 : -7));
            double height = height_over_ground(place, "Moon", ep_add(pose.position, arm));
            EXPECT_BETWEEN(height, -1e-3, 1);
            lowest = fmin(lowest, height);
        }
        EXPECT_NEAR(lowest, 0, 1e-3);
        steepest = fmax(steepest, ep_distance(ep_rotate(pose.orientation, EP_UP), up));
    }
    EXPECT(steepest > 0.15);
}

Test(landing, nothing_tunnels_through_a_body_even_within_one_tick)
{
    test_world *place = open_test_world("'tick_hz': 1");
    SPAWN(place, "'frame': 'Moon', 'position': [5e6, 1e6, 0], 'velocity': [-1e7, 0, 0]");
    SPAWN(place, "'frame': 'Sun', 'position': [1e9, 0, 0], 'velocity': [-1e6, 0, 0]");
    SPAWN(place, "'frame': 'Jupiter', 'position': [7.1e7, 0, 0]");
    EXPECT_NEAR(ep_length(vector_at(await_event(place, "destroyed", 1), "position")), LUNA_RADIUS, 8000);
    EXPECT_NEAR(ep_length(vector_at(await_event(place, "destroyed", 400), "position")), 695700000, 100);
    EXPECT_NEAR(ep_length(vector_at(await_event(place, "destroyed", 4000), "position")), 69911000, 1);
}

Test(landing, neighbours_share_a_surface_frame_which_goes_when_it_is_empty)
{
    test_world *place = open_test_world(SMOOTH_LUNA);
    size_t frames = ep_world_stats(place->world).frames;
    for (int i = 0; i < 3; i++) {
        SPAWN(place, "'surface': {'body': 'Luna', 'latitude_deg': %.17g}", ep_degrees(i * 1500 / LUNA_RADIUS));
    }
    run_ticks(place, 1);
    EXPECT_TEXT(frame_of(place, "2"), frame_of(place, "1"));
    EXPECT_NEAR(entity(place, "2").pose.position.z, -1500, 0.01);
    EXPECT(strcmp(frame_of(place, "3"), frame_of(place, "1")) != 0);
    for (int i = 1; i <= 3; i++) {
        EXPECT_EQUAL(ep_world_stats(place->world).frames, frames + (i < 3 ? 2 : 1));
        call(place, "entity.remove", "'entity': '%d'", i);
        run_ticks(place, 1);
    }
    EXPECT_EQUAL(ep_world_stats(place->world).frames, frames);
}

Test(landing, lift_off_needs_more_thrust_than_weight_and_then_only_reframes)
{
    test_world *place = open_bundled("sol");
    SPAWN(place, "'surface': {'body': 'Earth', 'pad': 'Equator'}");
    const char *pad = frame_of(place, "1");
    ep_vec3 start = entity(place, "1").pose.position;
    CONTROL(place, "'thrust': [0, 0.48, 0]");
    run_to(place, 100);
    EXPECT_EQUAL(entity(place, "1").motion, EP_MOTION_LANDED);

    CONTROL(place, "'thrust': [0, 0.5, 0]");
    await_event(place, "lifted_off", 1);
    EXPECT_TEXT(frame_of(place, "1"), EARTH_FRAME);
    EXPECT_VECTOR(pose_in(place, "1", pad).position, start, 1e-8);
    EXPECT_VECTOR(pose_in(place, "1", pad).velocity, EP_ZERO, 1e-10);
    double radius = ep_length(entity(place, "1").pose.position);
    double lift = 10 - 398600435507022.7 / (radius * radius) + pow(EP_TAU / 86164.096228, 2) * radius;
    run_for(place, 2);
    EXPECT_VECTOR(pose_in(place, "1", pad).position, ep_add(start, vec(0, 2 * lift, 0)), 1e-3);
    EXPECT_EQUAL(count_events(place, "landed"), 0);
}

Test(landing, a_lift_off_from_any_slope_does_not_land_again)
{
    test_world *place = open_bundled("sol");
    ep_random random = {.seed = 2};
    for (int i = 1; i <= 200; i++) {
        double latitude = between(&random, -90, 90);
        SPAWN(place, "'class': 'shuttle', 'surface': {'body': 'Mars', 'latitude_deg': %g, 'longitude_deg': %g}",
              latitude, between(&random, -180, 180));
        call(place, "entity.control", "'entity': '%d', 'thrust': [0, 0.25, 0], 'hold': 'surface_up'", i);
    }
    run_to(place, 3);
    EXPECT_EQUAL(count_events(place, "lifted_off"), 200);
    EXPECT_EQUAL(count_events(place, "landed"), 0);
}
