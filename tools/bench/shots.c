// Whole ticks with 10,000 shots in flight among 1,000 ships, and the cost of lag compensation. They have no peer.
#include "sim/base/memory.h"
#include "sim/base/text.h"
#include "sim/math/quaternion.h"
#include "sim/math/vector.h"
#include "sim/query/armament.h"
#include "sim/query/rewind.h"
#include "tools/bench/worlds.h"

enum {
    SHIPS = 1000,
    WALKERS = 1000,
    ABREAST = 10,
    TICKS = 64,
    SHOTS_A_TICK = 33,
    FLIGHT_SECONDS = 5,
    TURNS = 11
};

static const double ORBIT_RADIUS = 6771000;
/// Metres between neighbours.
static const double SPACING = 400;

typedef struct workload {
    ep_world *world;
    ep_random random;
    bool is_firing;
    size_t fired, hits;
    double firing_seconds;
} workload;

static ep_vec3 any_vector(ep_random *random, double size)
{
    ep_vec3 vector;
    vector.x = ep_random_between(random, -size, size);
    vector.y = ep_random_between(random, -size, size);
    vector.z = ep_random_between(random, -size, size);
    return vector;
}

/// At another ship, give or take 150 m.
static void fire(workload *work, ep_id shooter)
{
    ep_pose own = bench_entity(work->world, shooter).pose;
    ep_id target = 1 + (shooter + (ep_id)ep_random_between(&work->random, 0, SHIPS - 1)) % SHIPS;
    ep_vec3 mark = ep_add(bench_entity(work->world, target).pose.position, any_vector(&work->random, 150));
    ep_vec3 direction = ep_unrotate(own.orientation, ep_sub(mark, own.position));
    ep_id_text id = ep_id_as_text(shooter);
    ep_command command = {.method = EP_WEAPON_FIRE,
                          .params.weapon_fire = {.entity = id.text, .weapon = "gun", .direction = &direction}};
    ep_error error;
    double start = bench_clock();
    bench_require(ep_world_apply(work->world, &command, NULL, &error), "%s", error.message);
    work->firing_seconds += bench_clock() - start;
    work->fired++;
}

/// Each ship fires a little over twice a second, which keeps up the number in flight. That is timed too.
static double fight(void *context)
{
    workload *work = context;
    double seconds = 0;
    work->firing_seconds = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        for (size_t i = 0; work->is_firing && i < SHOTS_A_TICK; i++) {
            fire(work, 1 + work->fired % SHIPS);
        }
        size_t count;
        double start = bench_clock();
        ep_world_advance(work->world, ep_world_tick(work->world) + 1, SIZE_MAX);
        const ep_event *events = ep_world_take_events(work->world, &count);
        seconds += bench_clock() - start;
        for (size_t i = 0; i < count; i++) {
            work->hits += events[i].kind == EP_EVENT_HIT;
        }
    }
    return (seconds + work->firing_seconds) / TICKS;
}

static double stand_by(void *context)
{
    (void)context;
    return 0;
}

static ep_world *make_fleet(ep_random *random, bool is_under_way)
{
    ep_world *world =
        bench_world("'classes': [{'name': 'fighter', 'mass': 2e4, 'size': [16, 6, 20], 'thrust': [2e4, 2e4, "
                    "2e4], 'torque': [1e6, 1e6, 1e6], 'weapons': [{'name': 'gun', 'position': [0, 0, -10], "
                    "'speed': 1000, 'range': %d}]}]",
                    1000 * FLIGHT_SECONDS);
    for (int i = 0; i < SHIPS; i++) {
        int row = i / ABREAST % ABREAST;
        int layer = i / (ABREAST * ABREAST);
        ep_vec3 at = ep_add_scaled(any_vector(random, 100), (ep_vec3){i % ABREAST, row, layer}, SPACING);
        ep_vec3 drift = any_vector(random, 2);
        ep_vec3 spin = any_vector(random, 0.2);
        ep_id id =
            bench_apply(world, "entity.spawn",
                        "'class': 'fighter', 'frame': 'Earth', 'position': [%f, %f, %f], 'velocity': [%f, %f, %f], "
                        "'angular_velocity': [%f, %f, %f]",
                        ORBIT_RADIUS + at.x, at.y, at.z, drift.x, drift.y,
                        drift.z - sqrt(BENCH_EARTH_GM / ORBIT_RADIUS), spin.x, spin.y, spin.z);
        if (is_under_way) {
            bench_apply(world, "entity.control", "'entity': '%s', 'thrust': [0, 0, -0.3], 'torque': [0.01, 0, 0]",
                        ep_id_as_text(id).text);
        }
    }
    return world;
}

static double time_fleet(workload *work, bool is_under_way, bool is_firing)
{
    *work = (workload){.random = {7}, .is_firing = is_firing};
    work->world = make_fleet(&work->random, is_under_way);
    for (int second = 0; second < FLIGHT_SECONDS; second++) {
        fight(work);
    }
    return bench_race(TURNS, fight, stand_by, work).ours;
}

static void time_fight(const char *title, bool is_under_way)
{
    workload work;
    double idle = time_fleet(&work, is_under_way, false);
    ep_world_destroy(work.world);
    double seconds = time_fleet(&work, is_under_way, true);
    size_t flying = ep_world_shots_in_flight(work.world);
    bench_require(flying >= 10000 && work.hits > 100, "%zu shots are in flight, and %zu have hit", flying, work.hits);
    bench_figure(title, "%.2f ms a tick with %zu in flight, and %.2f with none; %zu of %zu hit", 1e3 * seconds, flying,
                 1e3 * idle, work.hits, work.fired);
    ep_world_destroy(work.world);
}

typedef struct platoon {
    ep_world *world;
    ep_pose_history history;
    size_t fired;
} platoon;

/// Only the recording is timed.
static double record(void *context)
{
    platoon *work = context;
    double seconds = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        bench_advance(work->world, 1);
        double start = bench_clock();
        bench_require(ep_begin_recording(&work->history, work->world), "no record was due");
        for (ep_id id = 1; id <= WALKERS; id++) {
            ep_record_around(&work->history, work->world, ep_id_as_text(id).text);
        }
        bench_require(ep_end_recording(&work->history, work->world), "the record did not fit");
        seconds += bench_clock() - start;
    }
    return seconds / TICKS;
}

/// Each walker fires level, a fifth of a second in the past.
static double judge(void *context)
{
    platoon *work = context;
    double seen_at = ep_world_time(work->world) - 0.2;
    double start = bench_clock();
    for (ep_id id = 1; id <= WALKERS; id++) {
        ep_id_text shooter = ep_id_as_text(id);
        ep_weapon_fire shot = {.entity = shooter.text, .weapon = "rifle", .seen_at = &seen_at};
        bench_require(ep_judge_beam(&work->history, work->world, &shot, false, &(ep_verdict){0}), "it was not rewound");
    }
    return (bench_clock() - start) / WALKERS;
}

/// Each walker fires twice a second, a little above the horizon.
static double skirmish(void *context)
{
    platoon *work = context;
    double start = bench_clock();
    for (int tick = 0; tick < TICKS; tick++) {
        for (size_t i = 0; i < SHOTS_A_TICK; i++) {
            ep_id_text shooter = ep_id_as_text(1 + work->fired++ % WALKERS);
            ep_command command = {
                .method = EP_WEAPON_FIRE,
                .params.weapon_fire = {.entity = shooter.text, .weapon = "gun", .direction = &(ep_vec3){0, 0.1, -1}}};
            ep_error error;
            bench_require(ep_world_apply(work->world, &command, NULL, &error), "%s", error.message);
        }
        bench_advance(work->world, 1);
    }
    return (bench_clock() - start) / TICKS;
}

static void time_platoon(void)
{
    static const double DEGREES_APART = 3e-4;
    platoon work = {.world = bench_world("'classes': [{'name': 'soldier', 'kind': 'character', 'mass': 80, 'weapons': "
                                         "[{'name': 'rifle', 'position': [0, 0.7, 0], 'range': 300}, "
                                         "{'name': 'gun', 'position': [0, 0.7, 0], 'speed': 800, 'range': 4000}]}]")};
    for (int i = 0; i < WALKERS; i++) {
        int row = i / 32;
        bench_apply(work.world, "entity.spawn",
                    "'class': 'soldier', 'owner': '%d', 'surface': {'body': 'Moon', 'latitude_deg': %.9f, "
                    "'longitude_deg': %.9f, 'yaw_deg': %d}",
                    i + 1, 12 + DEGREES_APART * row, 40 + DEGREES_APART * (i % 32), 37 * i % 360);
        bench_apply(work.world, "character.control", "'entity': '%d', 'move': [0, 0, -1]", i + 1);
    }
    bench_times times = bench_race(TURNS, record, judge, &work);
    bench_figure("Past poses around 1,000 armed walkers", "%.2f ms a tick, and %.0f µs to judge a beam",
                 1e3 * times.ours, 1e6 * times.theirs);
    for (int second = 0; second < FLIGHT_SECONDS; second++) {
        skirmish(&work);
    }
    double seconds = bench_race(TURNS, skirmish, stand_by, &work).ours;
    bench_figure("Shots low over the Moon, from those walkers", "%.2f ms a tick with %zu in flight, walking included",
                 1e3 * seconds, ep_world_shots_in_flight(work.world));
    ep_pose_history_free(&work.history);
    ep_world_destroy(work.world);
}

void bench_shots(void)
{
    time_fight("10,000 shots among 1,000 ships that coast", false);
    time_fight("10,000 shots among 1,000 ships under thrust", true);
    time_platoon();
}
