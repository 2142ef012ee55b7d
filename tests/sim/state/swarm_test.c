#include "sim/state/swarm.h"
#include "tests/support/chance.h"
#include "tests/support/expect.h"

enum {
    BALLS = 1500
};

static bool mark(void *context, const ep_ball *ball, double distance, double radius)
{
    EXPECT(distance <= radius + 5.001);
    ((int *)context)[ball->serial]++;
    return false;
}

/// In a few streams that cross, far from the origin. Every fifth is a twin of the one before.
static ep_point any_point(ep_random *random, ep_point previous)
{
    if (ep_random_bits(random) % 5 == 0) {
        return previous;
    }
    ep_vec3 position = ep_add(vec(1e11, 0, 0), any_vector(random, 10, 3000));
    double stream = (double)(ep_random_bits(random) % 3);
    return (ep_point){position, ep_add(vec(0, 900 * stream, 7000), any_vector(random, 0.01, 100))};
}

static double least_distance(const ep_ball *ball, const ep_sweep *sweep)
{
    ep_vec3 offset = ep_sub(ball->point.position, sweep->point.position);
    ep_vec3 drift = ep_sub(ball->point.velocity, sweep->point.velocity);
    double when = ep_is_zero(drift) ? 0 : -ep_dot(offset, drift) / ep_dot(drift, drift);
    return ep_length(ep_add_scaled(offset, drift, fmin(fmax(when, sweep->from), sweep->until)));
}

Test(swarm, a_sweep_meets_just_the_balls_that_it_touches_and_each_once)
{
    ep_random random = {.seed = 1};
    ep_swarm swarm = {.lead = 0.1, .lifetime = 1};
    ep_ball balls[BALLS];
    ep_point point = {0};
    int found = 0;
    for (int i = 0; i < BALLS; i++) {
        point = any_point(&random, point);
        balls[i] = (ep_ball){point, scaled_between(&random, 1, 100), i % 10};
        ep_swarm_add(&swarm, balls[i]);
        int met[BALLS] = {0};
        double from = 2.0 * i / BALLS - 0.1;
        ep_sweep sweep = {any_point(&random, point), from, from + i % 3, 5, mark, met};
        ep_swarm_sweep(&swarm, &sweep);
        double age = fmax(fabs(sweep.from), sweep.until) + swarm.lead;
        for (int j = 0; j <= i; j++) {
            double gap = least_distance(&balls[j], &sweep) - balls[j].radius - balls[j].pull * age * age / 2 - 5;
            // So far out, a ball is 10 cm larger against rounding.
            REQUIRE(met[j] == (gap <= 0) || (met[j] == 1 && gap < 0.11), "sweep %d met ball %d %d times", i, j, met[j]);
            found += met[j];
        }
    }
    EXPECT_BETWEEN(found, BALLS, BALLS * BALLS / 10.0);
    EXPECT_BETWEEN(swarm.roots.count, 1, 6);
    ep_swarm_free(&swarm);
}
