#include "sim/universe/heightmap.h"
#include "tests/support/expect.h"
#include "tests/support/random.h"

static const double SEA_LEVEL = 0;

static ep_plot plot_at(const ep_terrain *terrain, ep_vec3 direction, uint64_t key)
{
    double distance = terrain->def->radius + ep_terrain_height(terrain, direction);
    return (ep_plot){terrain, ep_turn_between(EP_UP, direction), {0, -distance, 0}, key};
}

/// Returns the most by which a height was off.
static double worst_around(ep_heightmap *heightmap, const ep_plot *plot, ep_random *random)
{
    double worst = 0;
    for (int i = 0; i < 200; i++) {
        ep_vec3 point = any_vector(random, 1, 30);
        ep_vec3 normal;
        ep_vec3 true_normal;
        double miss =
            ep_heightmap_height(heightmap, plot, point, &normal) - ep_heightmap_height(NULL, plot, point, &true_normal);
        EXPECT_VECTOR(normal, true_normal, 0.05);
        worst = fmax(worst, fabs(miss));
    }
    return worst;
}

static ep_vec3 any_shore(const ep_terrain *terrain, ep_random *random)
{
    ep_vec3 ends[2] = {0};
    while (ep_is_zero(ends[0]) || ep_is_zero(ends[1])) {
        ep_vec3 direction = any_direction(random);
        ends[ep_terrain_height(terrain, direction) > SEA_LEVEL] = direction;
    }
    for (int i = 0; i < 30; i++) {
        ep_vec3 middle = ep_unit(ep_add(ends[0], ends[1]));
        ends[ep_terrain_height(terrain, middle) > SEA_LEVEL] = middle;
    }
    return ends[0];
}

Test(heightmap, it_is_within_a_millimetre_or_so_of_the_terrain_even_at_a_shore)
{
    static const ep_body_def BODIES[] = {{.radius = 6.4e6, .relief = 8192, .sea_level = &SEA_LEVEL},
                                         {.radius = 6270, .relief = 500, .sea_level = &SEA_LEVEL},
                                         {.radius = 200, .relief = 20, .sea_level = &SEA_LEVEL}};
    ep_random random = {.seed = 1};
    ep_heightmap heightmap = {0};
    double worst = 0;
    for (uint64_t i = 0; i < 120; i++) {
        in_case("plot %d", (int)i);
        ep_terrain terrain = {&BODIES[i % 3], i};
        ep_plot plot = plot_at(&terrain, i % 2 ? any_shore(&terrain, &random) : any_direction(&random), i);
        worst = fmax(worst, worst_around(&heightmap, &plot, &random));
    }
    EXPECT_BETWEEN(worst, 1e-6, 1.5e-3);
    ep_heightmap_free(&heightmap);
}

Test(heightmap, what_it_has_cached_changes_no_bit)
{
    static const ep_body_def MOON = {.radius = 1.7e6, .relief = 8000};
    ep_random random = {.seed = 2};
    ep_terrain terrain = {&MOON, 1};
    ep_plot plots[] = {plot_at(&terrain, EP_RIGHT, 1), plot_at(&terrain, EP_FORWARD, 2)};
    ep_heightmap used = {0};
    for (int i = 0; i < 4000; i++) {
        ep_plot *plot = &plots[i % 2];
        plot->tick = i / 50;
        ep_vec3 point = any_vector(&random, 1, 200);
        ep_heightmap fresh = {0};
        EXPECT_NEAR(ep_heightmap_height(&used, plot, point, NULL), ep_heightmap_height(&fresh, plot, point, NULL), 0);
        ep_heightmap_free(&fresh);
    }
    ep_heightmap_free(&used);
}

Test(heightmap, many_points_at_once_get_the_bits_of_each_alone)
{
    enum {
        QUERIES = 12005 ///< In more tiles than the cache can hold, so that it grows and then evicts some in use.
    };
    static const ep_body_def SMALL = {.radius = 6270, .relief = 100, .sea_level = &SEA_LEVEL};
    static ep_height_query queries[QUERIES];
    ep_random random = {.seed = 3};
    ep_terrain terrain = {&SMALL, 1};
    ep_plot plot = plot_at(&terrain, any_shore(&terrain, &random), 1);
    for (int i = 0; i < QUERIES; i++) {
        queries[i].point = any_vector(&random, 500, 9000);
    }
    ep_heightmap together = {0};
    ep_heightmap_answer(&together, &plot, queries, QUERIES);
    for (int i = 0; i < QUERIES; i++) {
        ep_heightmap alone = {0};
        ep_vec3 normal;
        EXPECT_NEAR(queries[i].height, ep_heightmap_height(&alone, &plot, queries[i].point, &normal), 0);
        EXPECT_VECTOR(queries[i].normal, normal, 0);
        ep_heightmap_free(&alone);
    }
    ep_heightmap_free(&together);
}

Test(heightmap, the_last_cells_of_noise_change_no_bit)
{
    static const ep_body_def MOON = {.radius = 1.7e6, .relief = 8000};
    ep_random random = {.seed = 4};
    ep_terrain_cache cache = {0};
    ep_vec3 direction = EP_UP;
    for (uint64_t i = 0; i < 5000; i++) {
        ep_terrain terrain = {&MOON, i / 7 % 2};
        direction = ep_unit(ep_add(direction, any_vector(&random, 1e-8, 1e-2)));
        EXPECT_NEAR(ep_terrain_height_with(&cache, &terrain, direction), ep_terrain_height(&terrain, direction), 0);
    }
}

Test(heightmap, so_do_points_that_move_a_little_at_a_time_and_share_their_numbers_between_plots)
{
    enum {
        QUERIES = 100
    };
    static const ep_body_def SMALL = {.radius = 6270, .relief = 100, .sea_level = &SEA_LEVEL};
    ep_random random = {.seed = 5};
    ep_terrain terrains[] = {{&SMALL, 1}, {&SMALL, 2}};
    ep_plot plots[] = {plot_at(&terrains[0], any_shore(&terrains[0], &random), 1),
                       plot_at(&terrains[1], any_shore(&terrains[1], &random), 1025)};
    ep_height_query queries[QUERIES];
    for (size_t i = 0; i < QUERIES; i++) {
        queries[i] = (ep_height_query){any_vector(&random, 1, 200), .asker = i};
    }
    ep_heightmap together = {0};
    ep_heightmap alone = {0};
    ep_heightmap_expect(&together, QUERIES);
    for (int tick = 0; tick < 100; tick++) {
        ep_plot *plot = &plots[tick / 10 % 2];
        plot->tick = tick;
        ep_heightmap_answer(&together, plot, queries, QUERIES);
        for (ep_height_query *query = queries; query < queries + QUERIES; query++) {
            ep_vec3 normal;
            EXPECT_NEAR(query->height, ep_heightmap_height(&alone, plot, query->point, &normal), 0);
            EXPECT_VECTOR(query->normal, normal, 0);
            query->point = ep_add(query->point, any_vector(&random, 0.01, 0.5));
        }
    }
    ep_heightmap_free(&alone);
    ep_heightmap_free(&together);
}
