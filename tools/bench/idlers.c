// What a million entities that coast around other bodies cost a busy corner of the world.
#include "sim/math/vector.h"
#include "tools/bench/fake_clients.h"
#include "tools/bench/worlds.h"

enum {
    SHIPS = 100,
    TICKS = 640,
    TURNS = 15
};

typedef struct workload {
    bench_clients few, many;
    double bytes;
} workload;

static bench_clients populated(workload *work, int idlers)
{
    static const char *const BODIES[] = {"Mercury", "Venus", "Moon", "Mars", "Jupiter", "Saturn", "Uranus", "Neptune"};
    ep_random random = {5};
    ep_world *world = bench_world(" ");
    for (int i = 0; i < SHIPS; i++) {
        bench_launch(world, &random);
    }
    double before = bench_heap();
    for (int i = 0; i < idlers; i++) {
        bench_scatter(world, &random, "probe", BODIES[(size_t)i % EP_COUNT(BODIES)], 2e6, 5e6);
    }
    bench_clients made = bench_clients_for(world);
    bench_admit(&made, 1, 1024);
    // By then a server has saved them, and their coast indices are out of date.
    for (int minute = 0; minute < 3; minute++) {
        bench_advance(world, (int64_t)60 * ep_world_tick_hz(world));
        bench_serve(&made, 60);
    }
    work->bytes = (bench_heap() - before) / idlers;
    return made;
}

static double tick_of(bench_clients *all)
{
    double start = bench_clock();
    for (int i = 0; i < TICKS; i++) {
        bench_advance(all->core->context.world, 1);
        bench_serve(all, 1.0 / 64);
    }
    return (bench_clock() - start) / TICKS;
}

static double among_many(void *context)
{
    return tick_of(&((workload *)context)->many);
}

static double among_few(void *context)
{
    return tick_of(&((workload *)context)->few);
}

void bench_idlers(void)
{
    workload work;
    work.few = populated(&work, 1000);
    work.many = populated(&work, 1000000);
    bench_compare("a tick beside 1,000,000 coasting entities", "beside 1,000",
                  bench_race(TURNS, among_many, among_few, &work));
    bench_figure("bytes an entity", "%.0f", work.bytes);
    ep_world *worlds[] = {work.few.core->context.world, work.many.core->context.world};
    for (ep_id id = 1; id <= SHIPS; id++) {
        ep_entity_info ship = bench_entity(worlds[0], id);
        bench_require(ship.motion == EP_MOTION_FLYING &&
                          ep_distance(ship.pose.position, bench_entity(worlds[1], id).pose.position) == 0,
                      "a ship is idle, or flew differently");
    }
    ep_core_destroy(work.few.core);
    ep_core_destroy(work.many.core);
    ep_world_destroy(worlds[0]);
    ep_world_destroy(worlds[1]);
}
