// Whole ticks of 10,000 thrusting, turning ships, against REBOUND's steps of as many particles.
#include "sim/base/memory.h"
#include "tools/bench/peers/rebound.h"
#include "tools/bench/worlds.h"

enum {
    SHIPS = 10000,
    TICKS = 32,
    TURNS = 15
};

typedef struct workload {
    ep_world *world;
    rebound_fleet *fleet;
    ep_point starts[SHIPS];
} workload;

static double our_ticks(void *context)
{
    double start = bench_clock();
    bench_advance(((workload *)context)->world, TICKS);
    return (bench_clock() - start) / (TICKS * SHIPS);
}

static double their_steps(void *context)
{
    double start = bench_clock();
    rebound_fleet_step(((workload *)context)->fleet, TICKS);
    return (bench_clock() - start) / (TICKS * SHIPS);
}

/// REBOUND's particles have no engines, so each ship must be as far from its particle as its engines could take it.
static void compare(const workload *work)
{
    double seconds = ep_world_time(work->world);
    for (ep_id id = 1; id <= SHIPS; id++) {
        ep_entity_info ship = bench_entity(work->world, id);
        double push = fabs(ship.controls.thrust.z) * ship.class_def->thrust.z / ship.class_def->mass;
        double gap = ep_distance(ship.pose.position, rebound_fleet_point(work->fleet, id - 1).position);
        double most = push * seconds * seconds / 2;
        bench_require(ship.motion == EP_MOTION_FLYING && !ep_is_zero(ship.pose.angular_velocity), "a ship is idle");
        bench_require(gap > most / 2 && gap < 1.001 * most, "a ship is %g m from its particle, not about %g m", gap,
                      most);
    }
}

void bench_flight(void)
{
    workload *work = EP_NEW(workload);
    ep_random random = {3};
    work->world = bench_world(" ");
    for (size_t i = 0; i < SHIPS; i++) {
        ep_pose pose = bench_entity(work->world, bench_launch(work->world, &random)).pose;
        work->starts[i] = (ep_point){pose.position, pose.velocity};
    }
    work->fleet = rebound_fleet_create(BENCH_EARTH_GM, work->starts, SHIPS, 1.0 / ep_world_tick_hz(work->world));
    bench_compare("a tick of a thrusting, turning ship", "REBOUND's step",
                  bench_race(TURNS, our_ticks, their_steps, work));
    compare(work);
    rebound_fleet_destroy(work->fleet);
    ep_world_destroy(work->world);
    free(work);
}
