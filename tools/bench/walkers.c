// Whole ticks of 1,000 characters who walk, turn and bump into each other. They have no peer.
#include <inttypes.h>

#include "sim/base/memory.h"
#include "sim/math/vector.h"
#include "tools/bench/worlds.h"

enum {
    WALKERS = 1000,
    ABREAST = 32,
    CREW = 10,
    TICKS = 32, ///< Between one turn of each walker and the next.
    TURNS = 41
};

static const double SHARPEST_TURN_DEG = 60;

typedef struct workload {
    ep_world *world;
    ep_random random;
    ep_id walkers[WALKERS];
    double yaws_deg[WALKERS];
} workload;

typedef ep_id spawner(workload *work, int index);

static ep_id on_the_moon(workload *work, int index, double metres_apart)
{
    static const double METRES_IN_DEGREE = 30323;
    int row = index / ABREAST;
    double step = metres_apart / METRES_IN_DEGREE;
    return bench_apply(work->world, "entity.spawn",
                       "'class': 'character', 'surface': {'body': 'Moon', 'latitude_deg': %.9f, 'longitude_deg': %.9f}",
                       12 + step * row, 40 + step * (index % ABREAST));
}

static ep_id in_a_crowd(workload *work, int index)
{
    return on_the_moon(work, index, 3);
}

/// Each is always on ground that nobody has crossed.
static ep_id far_apart(workload *work, int index)
{
    return on_the_moon(work, index, 40);
}

static ep_id in_a_cabin(workload *work, int index)
{
    int place = index % CREW;
    ep_id ship = place == 0 ? bench_scatter(work->world, &work->random, "shuttle", "Earth", 4e5, 2e6)
                            : work->walkers[index - place] - 1;
    return bench_apply(work->world, "entity.spawn",
                       "'class': 'character', 'frame': 'i:%" PRIu64 "', 'position': [%d, -1.4, %d]", ship,
                       place % 2 * 3 - 1, place / 2 * 3 - 6);
}

/// The commands are not timed.
static double walk(void *context)
{
    workload *work = context;
    for (int i = 0; i < WALKERS; i++) {
        work->yaws_deg[i] += ep_random_between(&work->random, -SHARPEST_TURN_DEG, SHARPEST_TURN_DEG);
        bench_apply(work->world, "character.control", "'entity': '%" PRIu64 "', 'move': [0, 0, -1], 'yaw_deg': %f",
                    work->walkers[i], remainder(work->yaws_deg[i], 360));
    }
    double start = bench_clock();
    bench_advance(work->world, TICKS);
    return (bench_clock() - start) / TICKS;
}

static double stand_by(void *context)
{
    (void)context;
    return 0;
}

/// How many are held back by a wall or by each other.
static int count_hindered(const workload *work)
{
    int hindered = 0;
    for (int i = 0; i < WALKERS; i++) {
        ep_entity_info walker = bench_entity(work->world, work->walkers[i]);
        bench_require(walker.motion == EP_MOTION_MOVING && walker.character.is_grounded, "walker %d is not walking", i);
        hindered += ep_length(walker.pose.velocity) < 0.95 * walker.class_def->gait.walk_speed;
    }
    return hindered;
}

static void time_walkers(const char *title, spawner *spawn)
{
    workload *work = EP_NEW(workload);
    work->world = bench_world(" ");
    work->random.seed = 5;
    for (int i = 0; i < WALKERS; i++) {
        work->walkers[i] = spawn(work, i);
        work->yaws_deg[i] = ep_random_between(&work->random, -180, 180);
    }
    double seconds = bench_race(TURNS, walk, stand_by, work).ours;
    bench_figure(title, "%.2f ms a tick, with %d hindered at the end", 1e3 * seconds, count_hindered(work));
    ep_world_destroy(work->world);
    free(work);
}

void bench_walkers(void)
{
    time_walkers("1,000 walkers on the Moon, 3 m apart", in_a_crowd);
    time_walkers("1,000 walkers on the Moon, 40 m apart", far_apart);
    time_walkers("1,000 walkers in 100 cabins", in_a_cabin);
}
