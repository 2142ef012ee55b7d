#include "tests/support/random.h"
#include "tests/support/test_world.h"

static ep_ground ground_of(test_world *place, const char *body, ep_vec3 direction)
{
    ep_ground ground;
    ep_error error;
    REQUIRE(ep_world_get_ground(place->world, body, &direction, &ground, 1, &error), "%s", error.message);
    return ground;
}

static ep_vec3 point_on(test_world *place, const char *body, ep_vec3 direction)
{
    ep_ground ground = ground_of(place, body, direction);
    return ep_scale(ep_unit(direction), ground.radius + ground.height);
}

Test(terrain, there_are_seas_and_mountains_and_all_stays_within_the_relief)
{
    test_world *place = open_bundled("sol");
    ep_random random = {.seed = 1};
    int wet = 0;
    double highest = 0;
    for (int i = 0; i < 5000; i++) {
        ep_ground ground = ground_of(place, "Earth", any_direction(&random));
        EXPECT_BETWEEN(ground.height, 0, 8000);
        EXPECT_BETWEEN(ground.depth, 0, ground.height > 0 ? 0 : 8000);
        wet += ground.depth > 0;
        highest = fmax(highest, ground.height);
    }
    EXPECT_BETWEEN(wet, 1000, 4000);
    EXPECT(highest > 4000);
}

Test(terrain, a_normal_stands_at_right_angles_to_the_ground)
{
    test_world *place = open_bundled("sol");
    ep_random random = {.seed = 2};
    double steepest = 0;
    for (int i = 0; i < 1000; i++) {
        ep_vec3 up = any_direction(&random);
        ep_vec3 step = ep_scale(ep_unit(ep_flatten(any_direction(&random), up)), 0.05 / LUNA_RADIUS);
        ep_vec3 chord = ep_sub(point_on(place, "Moon", ep_add(up, step)), point_on(place, "Moon", ep_sub(up, step)));
        ep_vec3 normal = ground_of(place, "Moon", up).normal;
        EXPECT_NEAR(ep_dot(normal, ep_unit(chord)), 0, 2e-3);
        steepest = fmax(steepest, ep_distance(normal, up));
    }
    EXPECT_BETWEEN(steepest, 0.2, 1);
}

Test(terrain, the_seed_decides_the_ground_and_time_does_not)
{
    test_world *place = open_test_world("'seed': 'one'");
    double height = ground_of(place, "Mars", vec(1, 2, 3)).height;
    run_to(place, 1e4);
    EXPECT_EQUAL(ground_of(place, "Mars", vec(1, 2, 3)).height, height);
    EXPECT(ground_of(open_test_world("'seed': 'two'"), "Mars", vec(1, 2, 3)).height != height);
}

Test(terrain, a_pad_is_level_at_the_height_that_the_file_gives)
{
    test_world *place = open_test_world(
        TERRA_WITH("'orbit': {'semi_major_axis': 3.844e8}, 'relief': 5000, "
                   "'pads': [{'latitude_deg': 60, 'longitude_deg': -170, 'radius': 300, 'height': 123}]"));
    cJSON *patch = call(place, "terrain.patch",
                        "'body': 'Luna', 'latitude_deg': 60, 'longitude_deg': -170, 'spacing': 100, 'side': 5");
    EXPECT_EQUAL(count_at(patch, "heights"), 25);
    for (int i = 0; i < 25; i++) {
        EXPECT_EQUAL(number_at(patch, text("heights.%d", i)), 123);
        EXPECT_VECTOR(vector_at(patch, text("normals.%d", i)), ep_unit(vector_at(patch, text("positions.%d", i))),
                      1e-12);
    }
    EXPECT(number_at(call(place, "terrain.get", "'body': 'Luna', 'latitude_deg': 60.1, 'longitude_deg': -170"),
                     "height") != 123);
}

Test(terrain, a_patch_runs_from_north_west_to_south_east_and_agrees_with_single_queries)
{
    test_world *place = open_bundled("sol");
    cJSON *patch = call(place, "terrain.patch",
                        "'body': 'Mars', 'latitude_deg': 40, 'longitude_deg': 25, 'spacing': 5000, 'side': 3");
    for (int i = 0; i < 9; i++) {
        ep_vec3 up = ep_unit(vector_at(patch, text("positions.%d", i)));
        double latitude = ep_degrees(asin(up.y));
        double longitude = ep_degrees(atan2(-up.z, up.x));
        int row = i / 3;
        EXPECT_NEAR(latitude, 40 + (1 - row) * ep_degrees(5000 / 3389500.0), 1e-3);
        EXPECT_NEAR(longitude, 25 + (i % 3 - 1) * ep_degrees(5000 / 3389500.0) / cos(ep_radians(40)), 1e-3);
        cJSON *single = call(place, "terrain.get", "'body': 'Mars', 'latitude_deg': %.17g, 'longitude_deg': %.17g",
                             latitude, longitude);
        EXPECT_NEAR(number_at(single, "height"), number_at(patch, text("heights.%d", i)), 1e-6);
    }
    cJSON *brief =
        call(place, "terrain.patch",
             "'body': 'Mars', 'latitude_deg': 40, 'longitude_deg': 25, 'spacing': 5000, 'side': 3, 'brief': true");
    EXPECT_EQUAL(number_at(brief, "heights.8"), number_at(patch, "heights.8"));
    EXPECT_EQUAL(cJSON_GetArraySize(brief), 2);
    EXPECT_CONTAINS(refusal(place, "terrain.get", "'body': 'Jupiter'"), "Jupiter is a giant, and has no ground");
}
