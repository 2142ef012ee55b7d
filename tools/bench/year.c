// A year of a world of 100,000 ships, against one pass of REBOUND's solver over them.
#include <inttypes.h>

#include "sim/base/memory.h"
#include "tools/bench/peers/rebound.h"
#include "tools/bench/worlds.h"

enum {
    SHIPS = 100000,
    LANDED = 1000,
    CABINS = 100,
    TURNS = 3
};

static const double YEAR = 365.25 * 86400;

typedef struct workload {
    ep_point starts[SHIPS], ends[SHIPS];
    double seconds[SHIPS];
    ep_vec3 before_burns[SHIPS]; ///< Where we have each ship after a day, which is before any burn.
    size_t burns, crossings;
} workload;

static void add_ship(ep_world *world, ep_random *random, bool crosses_moon)
{
    ep_id ship = 0;
    if (crosses_moon) {
        double tilt = ep_random_between(random, 0, 40);
        double node = ep_random_between(random, 0, 360);
        ship = bench_apply(world, "entity.spawn",
                           "'class': 'shuttle', 'frame': 'Earth', 'orbit': {'periapsis': 5e7, 'eccentricity': 0.8, "
                           "'inclination_deg': %f, 'ascending_node_deg': %f}",
                           tilt, node);
    } else {
        ship = bench_scatter(world, random, "shuttle", "Earth", 5e5, 4e7);
    }
    for (int burn = 0; burn < 2; burn++) {
        double time = ep_random_between(random, 2 * 86400, YEAR);
        bench_apply(world, "maneuver.add",
                    "'entity': '%" PRIu64 "', 'trigger': {'time': %f}, 'delta_v': {'prograde': %f}", ship, time,
                    ep_random_between(random, 1, 30));
    }
}

static ep_world *populate(void)
{
    ep_random random = {7};
    ep_world *world = bench_world(" ");
    for (int i = 0; i < SHIPS; i++) {
        add_ship(world, &random, i % 100 == 0);
    }
    for (int i = 0; i < LANDED; i++) {
        bench_apply(world, "entity.spawn",
                    "'class': 'shuttle', 'surface': {'body': 'Mars', 'latitude_deg': %d, 'longitude_deg': %d}",
                    i % 100 - 50, i / 100 * 30);
    }
    for (int i = 0; i < CABINS; i++) {
        ep_id hull = bench_scatter(world, &random, "shuttle", "Earth", 5e5, 4e7);
        bench_apply(world, "entity.spawn", "'class': 'character', 'frame': 'i:%" PRIu64 "', 'position': [0, -1.4, 0]",
                    hull);
    }
    return world;
}

/// It is run in days, as a program would that wants the events.
static double our_year(void *context)
{
    workload *work = context;
    ep_world *world = populate();
    for (ep_id id = 1; id <= SHIPS; id++) {
        ep_pose pose = bench_entity(world, id).pose;
        work->starts[id - 1] = (ep_point){pose.position, pose.velocity};
    }
    double spent = 0;
    work->burns = work->crossings = 0;
    for (int day = 1; day <= 366; day++) {
        double start = bench_clock();
        ep_world_advance(world, (int64_t)fmin(day * 86400, YEAR) * ep_world_tick_hz(world), SIZE_MAX);
        spent += bench_clock() - start;
        size_t count;
        const ep_event *events = ep_world_take_events(world, &count);
        for (size_t i = 0; i < count; i++) {
            work->burns += events[i].kind == EP_EVENT_BURN;
            work->crossings += events[i].kind == EP_EVENT_FRAME_CHANGED;
        }
        for (ep_id id = 1; day == 1 && id <= SHIPS; id++) {
            work->before_burns[id - 1] = bench_entity(world, id).pose.position;
        }
    }
    ep_world_destroy(world);
    return spent;
}

static double pass_of(workload *work, double seconds)
{
    for (size_t i = 0; i < SHIPS; i++) {
        work->seconds[i] = seconds;
    }
    double start = bench_clock();
    rebound_propagate(BENCH_EARTH_GM, work->starts, work->seconds, work->ends, SHIPS);
    return bench_clock() - start;
}

static double their_pass(void *context)
{
    return pass_of(context, YEAR);
}

void bench_year(void)
{
    workload *work = EP_NEW(workload);
    bench_times times = bench_race(TURNS, our_year, their_pass, work);
    bench_compare("a year of 100,000 ships", "a pass of REBOUND's", times);
    bench_figure("passes", "%.1f", times.ours / times.theirs);
    bench_figure("burns, and changes of sphere", "%zu, %zu", work->burns, work->crossings);
    pass_of(work, 86400);
    for (size_t i = 0; i < SHIPS; i++) {
        double gap = ep_distance(work->before_burns[i], work->ends[i].position);
        bench_require(gap < 0.01, "after a day ship %zu is %g m from REBOUND's", i + 1, gap);
    }
    free(work);
}
