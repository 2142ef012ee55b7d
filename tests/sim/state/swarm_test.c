#include "sim/state/swarm.h"
#include "tests/support/chance.h"
#include "tests/support/expect.h"

enum {
    BALLS = 3000,
    HZ = 64
};

static bool mark(void *context, ep_id id)
{
    ((int *)context)[id - 1]++;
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

Test(swarm, bundles_hide_no_ball_that_a_sweep_touches_before_they_expire)
{
    ep_random random = {.seed = 1};
    ep_swarm swarm = {.tick_seconds = 1.0 / HZ, .expiry = HZ};
    ep_chain chain = 0;
    ep_point point = {0};
    int found = 0;
    for (int i = 0; i < BALLS; i++) {
        int64_t now = i * HZ / BALLS;
        point = any_point(&random, point);
        ep_swarm_add(&swarm, &chain, (ep_id)i + 1, now, point, scaled_between(&random, 1, 100));
        int bundled[BALLS] = {0};
        int plain[BALLS] = {0};
        ep_sweep sweep = {now, any_point(&random, point), 5, (double)(HZ - now) / HZ, mark, bundled};
        ep_swarm_sweep(&swarm, &chain, &sweep);
        sweep.context = plain;
        ep_swarm_sweep_all(&swarm, &sweep);
        for (int j = 0; j <= i; j++) {
            REQUIRE(bundled[j] == plain[j], "sweep %d met ball %d %d times, not %d", i, j, bundled[j], plain[j]);
            found += plain[j];
        }
    }
    int heads = 0;
    for (; chain != 0; chain = swarm.balls.items[chain - 1].next) {
        heads++;
    }
    free(swarm.balls.items);
    EXPECT_BETWEEN(found, BALLS, BALLS * BALLS / 10.0);
    // The loose ones, and a tree for each doubling.
    EXPECT_BETWEEN(heads, 1, 32 + 7);
}
