// Whole ticks of 2,000 shuttles that flight assist holds over the Moon's terrain, and the planning of an autopilot's
// order.
#include "sim/base/hash.h"
#include "sim/base/memory.h"
#include "sim/math/vector.h"
#include "sim/universe/terrain.h"
#include "sim/world/work.h"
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

typedef struct order {
    ep_world *world;
    const char *params;
} order;

static double our_order(void *context)
{
    const order *given = context;
    double start = bench_clock();
    bench_apply(given->world, "autopilot.set", "'entity': 'ship', %s", given->params);
    return bench_clock() - start;
}

void bench_autopilot(void)
{
    static const char *const ORDERS[][3] = {
        {"an order to change orbit", "'frame': 'Earth', 'orbit': {'altitude': 3e5}",
         "'mode': 'orbit', 'altitude': 3e7"},
        {"to launch from Earth", "'surface': {'body': 'Earth'}", "'mode': 'orbit', 'altitude': 3e5"},
        {"to launch from the Moon", "'surface': {'body': 'Moon'}", "'mode': 'orbit', 'altitude': 1e5"},
        {"to launch from Venus", "'surface': {'body': 'Venus'}", "'mode': 'orbit', 'altitude': 5e5"},
        {"to dock from another orbit", "'frame': 'Earth', 'orbit': {'altitude': 3e5}",
         "'mode': 'dock', 'target': 'station'"},
        {"to land on the Moon", "'frame': 'Moon', 'orbit': {'altitude': 1e5}",
         "'mode': 'land', 'surface': {'body': 'Moon'}"},
        {"to land on Earth", "'frame': 'Earth', 'orbit': {'altitude': 3e5}",
         "'mode': 'land', 'surface': {'body': 'Earth'}"},
        {"to land on Venus", "'frame': 'Venus', 'orbit': {'altitude': 5e5}",
         "'mode': 'land', 'surface': {'body': 'Venus'}"},
    };
    for (size_t i = 0; i < EP_COUNT(ORDERS); i++) {
        order given = {.world = bench_world(" "), .params = ORDERS[i][2]};
        bench_apply(given.world, "entity.spawn",
                    "'name': 'station', 'class': 'station', 'frame': 'Earth', 'orbit': {'altitude': 4e5, "
                    "'inclination_deg': 5}");
        bench_apply(given.world, "entity.spawn", "'name': 'ship', 'class': 'shuttle', %s", ORDERS[i][1]);
        uint64_t before = ep_world_work_done(given.world).visits;
        our_order(&given);
        uint64_t visits = ep_world_work_done(given.world).visits - before;
        double seconds = bench_race(TURNS, our_order, our_order, &given).ours;
        bench_figure(ORDERS[i][0], "%.3f ms, and %.0f ns for each visit that it is charged", seconds * 1e3,
                     seconds * 1e9 / (double)visits);
        ep_world_destroy(given.world);
    }
}
