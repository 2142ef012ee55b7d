// Whole ticks of 2,000 shuttles that flight assist holds over the Moon's terrain.
#include "sim/base/hash.h"
#include "sim/math/vector.h"
#include "sim/universe/terrain.h"
#include "tools/bench/bench.h"

enum {
    SHIPS = 2000,
    TICKS = 64,
    TURNS = 9
};

static double our_ticks(void *context)
{
    double start = bench_clock();
    bench_advance(context, TICKS);
    return (bench_clock() - start) / (TICKS * SHIPS);
}

/// Each lifts off from a place of its own, climbs for some seconds, and then flies level at `speed`.
static void measure(const char *what, double climb, double speed)
{
    ep_random random = {5};
    ep_world *world = bench_world(" ");
    for (ep_id id = 1; id <= SHIPS; id++) {
        double latitude_deg = ep_random_between(&random, -60, 60);
        bench_apply(world, "entity.spawn",
                    "'class': 'shuttle', 'surface': {'body': 'Moon', 'latitude_deg': %g, 'longitude_deg': %g}",
                    latitude_deg, ep_random_between(&random, -180, 180));
        bench_apply(world, "entity.control",
                    "'entity': '%d', 'assist': true, 'hold': 'surface_up', 'thrust': [0, %g, 0]", (int)id, climb / 500);
    }
    bench_advance(world, 5 * (int64_t)TICKS);
    for (ep_id id = 1; id <= SHIPS; id++) {
        bench_apply(world, "entity.control", "'entity': '%d', 'thrust': [0, 0, %g]", (int)id, -speed / 100);
    }
    bench_advance(world, 3 * (int64_t)TICKS);
    double seconds = bench_race(TURNS, our_ticks, our_ticks, world).ours;
    for (ep_id id = 1; id <= SHIPS; id++) {
        bench_require(bench_entity(world, id).motion == EP_MOTION_FLYING, "ship %d is not in flight", (int)id);
    }
    bench_figure(what, "%.2f µs", seconds * 1e6);
    ep_world_destroy(world);
}

void bench_hover(void)
{
    measure("a tick of a ship that hovers 5 m up", 5, 0);
    measure("the same, 100 m up at 10 m/s", 100, 10);
}
