// The states of 100,000 conics, against REBOUND's Kepler solver.
#include "sim/base/hash.h"
#include "sim/base/memory.h"
#include "sim/base/text.h"
#include "sim/math/quaternion.h"
#include "sim/orbit/batch.h"
#include "tools/bench/bench.h"
#include "tools/bench/peers/rebound.h"

enum {
    COUNT = 100000,
    TURNS = 15
};

typedef struct workload {
    ep_point starts[COUNT], ours[COUNT], theirs[COUNT];
    ep_conic conics[COUNT];
    double seconds[COUNT];
    const ep_conic *pointers[COUNT];
    ep_point batched[COUNT];
    ep_conic_batch *batch;
} workload;

static ep_vec3 any_direction(ep_random *random)
{
    double y = ep_random_between(random, -1, 1);
    ep_sincos around = ep_sincos_of(ep_random_between(random, 0, EP_TAU));
    return (ep_vec3){sqrt(1 - y * y) * around.cos, y, sqrt(1 - y * y) * around.sin};
}

/// Both sides start from the same position and velocity, somewhere along a conic of this eccentricity.
static void draw(workload *work, size_t index, ep_random *random, double eccentricity)
{
    ep_vec3 major = any_direction(random);
    ep_vec3 minor = ep_unit(ep_cross(major, any_direction(random)));
    ep_conic shape =
        ep_conic_from_shape(BENCH_EARTH_GM, ep_random_between(random, 6.7e6, 4.2e7), eccentricity, major, minor);
    bool is_bound = eccentricity < 1;
    work->starts[index] = ep_conic_at(&shape, ep_random_between(random, -0.5, 0.5) * (is_bound ? shape.period : 2e4));
    work->conics[index] = ep_conic_through(BENCH_EARTH_GM, work->starts[index]);
    work->pointers[index] = &work->conics[index];
    work->seconds[index] = ep_random_between(random, 0, 10) * (is_bound ? shape.period : 86400);
}

static double one_at_a_time(void *context)
{
    workload *work = context;
    double start = bench_clock();
    for (size_t i = 0; i < COUNT; i++) {
        work->ours[i] = ep_conic_at(&work->conics[i], work->seconds[i]);
    }
    return (bench_clock() - start) / COUNT;
}

static double in_a_batch(void *context)
{
    workload *work = context;
    double start = bench_clock();
    work->batch(work->pointers, work->seconds, work->batched, COUNT);
    return (bench_clock() - start) / COUNT;
}

static double by_rebound(void *context)
{
    workload *work = context;
    double start = bench_clock();
    rebound_propagate(BENCH_EARTH_GM, work->starts, work->seconds, work->theirs, COUNT);
    return (bench_clock() - start) / COUNT;
}

static void race(workload *work, const char *kind)
{
    char title[64];
    ep_format(title, sizeof title, "%s, one at a time", kind);
    bench_compare(title, "REBOUND", bench_race(TURNS, one_at_a_time, by_rebound, work));
    for (int lanes = 2; lanes <= 8; lanes *= 2) {
        work->batch = ep_conics_with_lanes(lanes);
        if (work->batch != NULL) {
            ep_format(title, sizeof title, "%s, %s", kind, lanes == 2 ? "baseline" : lanes == 4 ? "AVX2" : "AVX-512");
            bench_compare(title, "REBOUND", bench_race(TURNS, in_a_batch, by_rebound, work));
            bench_require(ep_hash_bytes(work->ours, sizeof work->ours) ==
                              ep_hash_bytes(work->batched, sizeof work->batched),
                          "the batch gave other bits");
        }
    }
    double worst = 0;
    for (size_t i = 0; i < COUNT; i++) {
        ep_point ours = work->ours[i];
        double gap = ep_max(ep_distance(ours.position, work->theirs[i].position) / ep_length(ours.position),
                            ep_distance(ours.velocity, work->theirs[i].velocity) / ep_length(ours.velocity));
        bench_require(gap < 1e-8, "conic %zu differs from REBOUND's by %g of itself", i, gap);
        worst = ep_max(worst, gap);
    }
    bench_figure("greatest relative difference", "%.1e", worst);
    free(work);
}

void bench_ellipses(void)
{
    workload *work = EP_NEW(workload);
    ep_random random = {1};
    for (size_t i = 0; i < COUNT; i++) {
        double kind = ep_random_between(&random, 0, 1);
        double part = ep_random_between(&random, 0, 1);
        draw(work, i, &random, kind < 0.7 ? 0.02 * part : kind < 0.9 ? 0.5 + 0.25 * part : 0.9 + 0.08 * part);
    }
    race(work, "ellipses");
}

void bench_hyperbolas(void)
{
    workload *work = EP_NEW(workload);
    ep_random random = {2};
    for (size_t i = 0; i < COUNT; i++) {
        draw(work, i, &random, ep_random_between(&random, 1.01, 3));
    }
    race(work, "hyperbolas");
}
