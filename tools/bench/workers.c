// Batches for 4,000 scripted clients, of whom half walk in one frame and half fly: two workers against one.
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/base/hash.h"
#include "tools/bench/fake_clients.h"

enum {
    CLIENTS = 4000,
    VIEW = 1024,
    RATE = 20,
    BUDGET = 128000,
    SETTLING_ROUNDS = 12 * RATE,
    ROUNDS = RATE, ///< In a turn.
    TURNS = 5
};

typedef struct workload {
    ep_world *world;
    bench_clients audience;
    int round;
    double preparing, rounds; ///< The processor time of the world's thread, and the rounds that it is for.
} workload;

/// Odd ids walk on the Moon, 5 m apart. Even ids fly over Earth, within 20 km of each other.
static void populate(ep_world *world)
{
    ep_random random = {.seed = 4};
    for (int i = 0; i < CLIENTS / 2; i++) {
        bench_apply(world, "entity.spawn",
                    "'class': 'character', 'surface': {'body': 'Moon', 'latitude_deg': %.6f, 'longitude_deg': %.6f}",
                    1.65e-4 * (i % 45), 1.65e-4 * floor(i / 45.0));
        double x = ep_random_between(&random, 0, 11000);
        double y = ep_random_between(&random, 0, 11000);
        bench_apply(world, "entity.spawn",
                    "'class': 'shuttle', 'frame': 'Earth', 'position': [%f, %f, %f], 'velocity': [0, 0, -7650]",
                    6800000 + x, y, ep_random_between(&random, 0, 11000));
    }
}

static void play_round(workload *work)
{
    for (ep_id id = 1; id <= CLIENTS; id++) {
        bench_steer(work->world, id);
    }
    bench_advance(work->world, ++work->round * ep_world_tick_hz(work->world) / RATE - ep_world_tick(work->world));
    // A save's hashes are no part of a round.
    (void)ep_world_hash(work->world);
    double start = bench_clock();
    bench_serve(&work->audience, 1.0001 / RATE);
    work->preparing += bench_clock() - start;
    work->rounds++;
}

static double turn_with(workload *work, size_t threads)
{
    work->audience.threads = threads;
    work->audience.batch_seconds = 0;
    for (int round = 0; round < ROUNDS; round++) {
        play_round(work);
    }
    return work->audience.batch_seconds / ROUNDS;
}

static double turn_with_one(void *context)
{
    return turn_with(context, 1);
}

static double turn_with_two(void *context)
{
    return turn_with(context, 2);
}

static bool are_all_told(const ep_context *context)
{
    bool are_told = true;
    EP_EACH (session, &context->sessions) {
        are_told &= (*session)->client_state->recipient.held >= VIEW;
    }
    return are_told;
}

static void set_budgets(const ep_context *context, double bits)
{
    EP_EACH (session, &context->sessions) {
        (*session)->watches.items[0].budget = bits / 8;
    }
}

/// With ten times the budget, and while the world stands still.
static void admit_all(workload *work)
{
    ep_context *context = &work->audience.core->context;
    for (ep_id id = 1; id <= CLIENTS; id++) {
        bench_admit(&work->audience, id, VIEW);
    }
    set_budgets(context, 10 * BUDGET);
    while (!are_all_told(context)) {
        bench_serve(&work->audience, 1.0001 / RATE);
    }
    set_budgets(context, BUDGET);
}

/// A copy of the process plays the same second with one worker as this does with two.
static void require_same_packets(workload *work)
{
    int pipe_ends[2];
    bench_require(pipe(pipe_ends) == 0, "cannot make a pipe");
    pid_t copy = fork();
    turn_with(work, copy == 0 ? 1 : 2);
    uint64_t hash = work->audience.hash;
    if (copy == 0) {
        _exit(write(pipe_ends[1], &hash, sizeof hash) != sizeof hash);
    }
    bench_require(copy > 0 && read(pipe_ends[0], &hash, sizeof hash) == sizeof hash && hash == work->audience.hash,
                  "two workers send other packets than one");
    waitpid(copy, NULL, 0);
    close(pipe_ends[0]);
    close(pipe_ends[1]);
}

void bench_workers(void)
{
    workload work = {.world = bench_world(" ")};
    populate(work.world);
    double heap = bench_heap();
    work.audience = bench_clients_for(work.world);
    work.audience.core->context.settings.workers = work.audience.threads = 2;
    admit_all(&work);
    for (int round = 0; round < SETTLING_ROUNDS; round++) {
        play_round(&work);
    }
    bench_require(work.audience.core->replicator.lone_count < CLIENTS / 10, "%zu clients search alone",
                  work.audience.core->replicator.lone_count);
    require_same_packets(&work);
    bench_compare("a batch for 4,000 clients, with two workers", "one",
                  bench_race(TURNS, turn_with_two, turn_with_one, &work));

    work.preparing = work.rounds = work.audience.batch_work = work.audience.payload = work.audience.packets = 0;
    for (int turn = 0; turn < TURNS; turn++) {
        turn_with_one(&work);
    }
    double passes = work.rounds * CLIENTS;
    bench_figure("a client's pass, on the world's thread", "%.2f us", 1e6 * work.preparing / passes);
    bench_figure("on its worker", "%.2f us", 1e6 * work.audience.batch_work / passes);
    bench_figure("payload", "%.0f bytes in %.2f packets", work.audience.payload / passes,
                 work.audience.packets / passes);
    bench_figure("memory for each, with its part of what all share", "%.1f KiB",
                 (bench_heap() - heap) / CLIENTS / 1024);
    bench_clients_free(&work.audience);
    ep_world_destroy(work.world);
}
