#include "sim/state/moving_bvh.h"
#include "tests/support/expect.h"
#include "tests/support/random.h"

enum {
    PROXIES = 1500
};

static bool mark(void *context, const ep_proxy_sphere *proxy, double distance, double radius)
{
    EXPECT(distance <= radius + 5.001);
    ((int *)context)[proxy->serial]++;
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

static double least_distance(const ep_proxy_sphere *proxy, const ep_sweep *sweep)
{
    ep_vec3 offset = ep_sub(proxy->point.position, sweep->point.position);
    ep_vec3 drift = ep_sub(proxy->point.velocity, sweep->point.velocity);
    double when = ep_is_zero(drift) ? 0 : -ep_dot(offset, drift) / ep_dot(drift, drift);
    return ep_length(ep_add_scaled(offset, drift, fmin(fmax(when, sweep->from), sweep->until)));
}

Test(bvh, a_sweep_meets_just_the_balls_that_it_touches_and_each_once)
{
    ep_random random = {.seed = 1};
    ep_moving_bvh bvh = {.lead = 0.1, .lifetime = 1};
    ep_proxy_sphere proxies[PROXIES];
    ep_point point = {0};
    int found = 0;
    for (int i = 0; i < PROXIES; i++) {
        point = any_point(&random, point);
        proxies[i] = (ep_proxy_sphere){point, scaled_between(&random, 1, 100), i % 10};
        ep_bvh_add(&bvh, proxies[i]);
        int met[PROXIES] = {0};
        double from = 2.0 * i / PROXIES - 0.1;
        ep_sweep sweep = {any_point(&random, point), from, from + i % 3, 5, mark, met};
        ep_bvh_sweep(&bvh, &sweep);
        double age = fmax(fabs(sweep.from), sweep.until) + bvh.lead;
        for (int j = 0; j <= i; j++) {
            double gap = least_distance(&proxies[j], &sweep) - proxies[j].radius - proxies[j].pull * age * age / 2 - 5;
            // So far out, a proxy is 10 cm larger against rounding.
            REQUIRE(met[j] == (gap <= 0) || (met[j] == 1 && gap < 0.11), "sweep %d met ball %d %d times", i, j, met[j]);
            found += met[j];
        }
    }
    EXPECT_BETWEEN(found, PROXIES, PROXIES * PROXIES / 10.0);
    EXPECT_BETWEEN(bvh.roots.count, 1, 6);
    ep_bvh_free(&bvh);
}
