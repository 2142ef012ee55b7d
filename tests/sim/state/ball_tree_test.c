// The trees and grids of moving balls, against trying every ball.
#include "sim/base/hash.h"
#include "sim/state/ball_tree.h"
#include "tests/support/expect.h"
#include "tests/support/random.h"

enum {
    SEEDS = 150,
    LINES = 200
};

static const double SPAN = 1.0 / 64;

static int compare_overlaps(const void *left, const void *right)
{
    return EP_ORDER(((const ep_overlap *)left)->index, ((const ep_overlap *)right)->index);
}

/// A swarm of any density, far from the origin or near it, in which some are giants and some are strays.
static void scatter(ep_balls *balls, ep_random *random)
{
    ep_vec3 centre = any_vector(random, 1, 1e11);
    ep_vec3 velocity = any_vector(random, 1, 3e4);
    double width = scaled_between(random, 10, 1e4);
    double odd_share = scaled_between(random, 1e-3, 0.2);
    size_t count = (size_t)scaled_between(random, 30, 1500);
    for (balls->count = 0; balls->count < count;) {
        ep_ball ball = {.position = ep_add(centre, any_vector(random, width / 10, width)), .index = balls->count};
        ball.velocity = ep_add(velocity, any_vector(random, 0.1, 10));
        ball.radius = scaled_between(random, 0.3, 3);
        double draw = ep_random_between(random, 0, 1);
        if (draw < odd_share) {
            ball.radius = scaled_between(random, 3, 3000);
        } else if (draw < 2 * odd_share) {
            ball.velocity = any_vector(random, 10, 1e4);
        }
        EP_PUSH(balls, ball);
    }
}

/// It passes close to one of the balls, so that many only graze.
static ep_timed_line line_near(const ep_ball *ball, ep_random *random, double length)
{
    ep_timed_line line = {.start_ago = ep_random_between(random, 0, SPAN)};
    line.end_ago = ep_random_between(random, 0, line.start_ago);
    ep_vec3 mark = ep_add(ball->position, any_vector(random, ball->radius / 2, 2 * ball->radius));
    ep_vec3 shift = any_vector(random, length / 3, length);
    double share = ep_random_between(random, 0, 1);
    line.start = ep_add(mark, ep_combine(shift, -share, ball->velocity, -line.start_ago));
    line.end = ep_add(mark, ep_combine(shift, 1 - share, ball->velocity, -line.end_ago));
    return line;
}

static void expect_same(ep_overlaps *found, const ep_overlaps *wanted)
{
    EP_SORT(found, compare_overlaps);
    EXPECT_EQUAL(found->count, wanted->count);
    for (size_t i = 0; i < found->count && i < wanted->count; i++) {
        EXPECT_EQUAL(found->items[i].index, wanted->items[i].index);
    }
}

Test(ball_tree, a_tree_and_a_grid_find_just_the_balls_that_a_line_meets)
{
    ep_balls balls = {0};
    ep_ball_forest forest = {0};
    ep_ball_grid grid = {0};
    ep_overlaps found = {0};
    ep_overlaps wanted = {0};
    size_t met = 0;
    size_t by_grid = 0;
    size_t ruled_out = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        ep_random random = {seed};
        scatter(&balls, &random);
        REQUIRE(balls.count > 0, "there is no ball");
        ep_forest_restart(&forest, SPAN);
        EP_EACH (ball, &balls) {
            EP_PUSH(&forest.balls, *ball);
        }
        size_t root = ep_forest_add_tree(&forest, 0);
        double length = scaled_between(&random, 0.1, 100);
        ep_timed_line sample = line_near(balls.items, &random, length);
        ep_fill_ball_grid(&grid, balls.items, balls.count, SPAN, &sample, 1);
        for (int i = 0; i < LINES; i++) {
            in_case("seed %d, line %d", (int)seed, i);
            const ep_ball *target = &balls.items[ep_random_bits(&random) % balls.count];
            ep_timed_line line = line_near(target, &random, i % 10 == 9 ? 20 * length : length);
            double margin = i % 4 == 3 ? scaled_between(&random, 0.1, 10) : 0;
            wanted.count = found.count = 0;
            EP_EACH (ball, &balls) {
                ep_try_ball(ball, &line, margin, &wanted);
            }
            met += wanted.count > 0;
            ep_forest_search(&forest, root, &line, margin, &found);
            expect_same(&found, &wanted);
            found.count = 0;
            bool has_answered = ep_search_ball_grid(&grid, &line, margin, &found);
            expect_same(&found, has_answered ? &wanted : &(ep_overlaps){0});
            by_grid += has_answered;
            bool may_meet = ep_may_meet_ball(&grid, &line);
            EXPECT(may_meet || margin > 0 || wanted.count == 0);
            line.start = ep_add(line.start, vec(0, 0, 300));
            line.end = ep_add(line.end, vec(0, 0, 300));
            ruled_out += !ep_may_meet_ball(&grid, &line);
        }
    }
    EXPECT_BETWEEN(met, 0.4 * SEEDS * LINES, 0.9 * SEEDS * LINES);
    EXPECT_BETWEEN(by_grid, 0.3 * SEEDS * LINES, 0.95 * SEEDS * LINES);
    EXPECT_BETWEEN(ruled_out, 0.1 * SEEDS * LINES, SEEDS * LINES);
    ep_ball_grid_free(&grid);
    ep_forest_free(&forest);
    free(balls.items);
    free(found.items);
    free(wanted.items);
}
