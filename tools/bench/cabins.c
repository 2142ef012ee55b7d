// Whole ticks of 100 shuttles in orbit, each with ten crates awake in its cabin, against as many worlds of Jolt's.
#include <inttypes.h>

#include "sim/base/memory.h"
#include "sim/math/vector.h"
#include "tools/bench/peers/jolt.h"
#include "tools/bench/worlds.h"

enum {
    CABINS = 100,
    CRATES = 10,
    MOST_WALLS = 32,
    TICKS = 24, ///< Fewer than a still crate takes to fall asleep.
    TURNS = 41,
    TICKS_ASLEEP = 640
};

// In metres.
static const double DECK = -2.3;
static const double CRATE = 0.8;
static const double GAP = 0.01; ///< Near enough that both sides take neighbours in a pyramid to be in contact.
static const double TOLERANCE = 0.03;

typedef ep_vec3 layout(int crate);

typedef struct workload {
    ep_world *world;
    ep_id crates[CABINS][CRATES];
    jolt_cabins *cabins;
} workload;

static ep_vec3 apart(int crate)
{
    int row = crate / 2;
    return (ep_vec3){crate % 2 ? 1.5 : -1.5, DECK + CRATE / 2, 2.0 * row - 4};
}

/// Rows of four, three, two and one.
static ep_vec3 in_pyramid(int crate)
{
    int row = 0;
    for (; crate >= 4 - row; row++) {
        crate -= 4 - row;
    }
    return (ep_vec3){0, DECK + CRATE * (row + 0.5), (CRATE + GAP) * (crate + row / 2.0)};
}

static void wake_crates(workload *work)
{
    for (int i = 0; i < CABINS * CRATES; i++) {
        bench_apply(work->world, "entity.push", "'entity': '%" PRIu64 "', 'impulse': [0, 0, 0]",
                    work->crates[i / CRATES][i % CRATES]);
    }
}

static void require_motion(const workload *work, ep_motion motion)
{
    for (int i = 0; i < CABINS * CRATES; i++) {
        bench_require(bench_entity(work->world, work->crates[i / CRATES][i % CRATES]).motion == motion,
                      "crate %d is not %s", i, motion == EP_MOTION_MOVING ? "awake" : "asleep");
    }
}

static double our_ticks(void *context)
{
    workload *work = context;
    wake_crates(work);
    double start = bench_clock();
    bench_advance(work->world, TICKS);
    double seconds = bench_clock() - start;
    require_motion(work, EP_MOTION_MOVING);
    return seconds / TICKS;
}

static double their_steps(void *context)
{
    workload *work = context;
    double start = bench_clock();
    for (int i = 0; i < TICKS; i++) {
        jolt_cabins_step(work->cabins, 1.0 / ep_world_tick_hz(work->world));
    }
    return (bench_clock() - start) / TICKS;
}

/// Returns the bytes that a cabin takes, with its ship and its crates, once it has been stepped.
static double fill_ours(workload *work, layout *place)
{
    ep_random random = {4};
    double before = bench_heap();
    for (int cabin = 0; cabin < CABINS; cabin++) {
        ep_id ship = bench_scatter(work->world, &random, "shuttle", "Earth", 4e5, 2e6);
        for (int i = 0; i < CRATES; i++) {
            work->crates[cabin][i] = bench_apply(work->world, "entity.spawn",
                                                 "'class': 'crate', 'frame': 'i:%" PRIu64 "', 'position': [%f, %f, %f]",
                                                 ship, place(i).x, place(i).y, place(i).z);
        }
    }
    our_ticks(work);
    return (bench_heap() - before) / CABINS;
}

/// The crates and then the walls, with the doors closed.
static size_t list_boxes(const workload *work, layout *place, jolt_box *boxes)
{
    const ep_class_def *ship = bench_entity(work->world, 1).class_def;
    const ep_class_def *crate = bench_entity(work->world, work->crates[0][0]).class_def;
    const ep_interior_def *interior = ship->interior;
    size_t walls = interior->collider_count + interior->door_count;
    bench_require(walls <= MOST_WALLS, "a shuttle has too many walls");
    for (int i = 0; i < CRATES; i++) {
        boxes[i] = (jolt_box){place(i), crate->size, crate->mass, *crate->friction, crate->restitution};
    }
    for (size_t i = 0; i < walls; i++) {
        const ep_box_def *wall = i < interior->collider_count ? &interior->colliders[i]
                                                              : &interior->doors[i - interior->collider_count].closed;
        boxes[CRATES + i] = (jolt_box){wall->position, wall->size, 0, *ship->friction, ship->restitution};
    }
    return CRATES + walls;
}

static double fill_theirs(workload *work, layout *place)
{
    jolt_box boxes[CRATES + MOST_WALLS];
    size_t count = list_boxes(work, place, boxes);
    double before = bench_heap();
    for (int cabin = 0; cabin < CABINS; cabin++) {
        jolt_cabins_add(work->cabins, boxes, count);
    }
    their_steps(work);
    return (bench_heap() - before) / CABINS;
}

/// Every crate must still be where it was put, on both sides.
static void compare(const workload *work, layout *place)
{
    double sunk[2] = {0};
    double drifted[2] = {0};
    for (int i = 0; i < CABINS * CRATES; i++) {
        ep_vec3 ends[] = {bench_entity(work->world, work->crates[i / CRATES][i % CRATES]).pose.position,
                          jolt_cabins_position(work->cabins, (size_t)i / CRATES, (size_t)i % CRATES)};
        for (int side = 0; side < 2; side++) {
            ep_vec3 moved = ep_sub(ends[side], place(i % CRATES));
            bench_require(ep_length(moved) < TOLERANCE, "crate %d has moved by %g m", i, ep_length(moved));
            sunk[side] = ep_max(sunk[side], fabs(moved.y));
            drifted[side] = ep_max(drifted[side], ep_length(ep_flatten(moved, EP_UP)));
        }
    }
    bench_figure("most that a crate has sunk", "%.2f mm, and Jolt's %.2f mm", 1e3 * sunk[0], 1e3 * sunk[1]);
    bench_figure("most that a crate has drifted", "%.2f mm, and Jolt's %.2f mm", 1e3 * drifted[0], 1e3 * drifted[1]);
}

static void time_sleep(workload *work)
{
    bench_advance(work->world, TICKS_ASLEEP);
    require_motion(work, EP_MOTION_RESTING);
    uint64_t looks = ep_world_stats(work->world).looks;
    double start = bench_clock();
    for (int i = 0; i < TICKS_ASLEEP; i++) {
        bench_advance(work->world, 1);
    }
    double seconds = (bench_clock() - start) / TICKS_ASLEEP;
    bench_figure("a tick with all asleep", "%.0f ns, and %" PRIu64 " looks in all", 1e9 * seconds,
                 ep_world_stats(work->world).looks - looks);
}

static void race(const char *title, layout *place)
{
    workload *work = EP_NEW(workload);
    work->world = bench_world(" ");
    work->cabins = jolt_cabins_create();
    double ours = fill_ours(work, place);
    double theirs = fill_theirs(work, place);
    bench_compare(title, "Jolt", bench_race(TURNS, our_ticks, their_steps, work));
    compare(work, place);
    bench_figure("memory for a cabin", "%.1f KiB, and Jolt's %.1f KiB", ours / 1024, theirs / 1024);
    time_sleep(work);
    jolt_cabins_destroy(work->cabins);
    ep_world_destroy(work->world);
    free(work);
}

void bench_cabins(void)
{
    race("100 cabins of 10 crates, apart", apart);
    race("100 cabins of 10 crates, in pyramids", in_pyramid);
}
