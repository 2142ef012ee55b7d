// Rounds of snapshots for 1,000 clients that each see 50 of 2,000 moving entities, against Colyseus schema.
#include <inttypes.h>
#include <string.h>

#include "sim/base/hash.h"
#include "sim/base/text.h"
#include "sim/math/vector.h"
#include "sim/query/view.h"
#include "tools/bench/child.h"
#include "tools/bench/fake_clients.h"

enum {
    ENTITIES = 2000,
    CLIENTS = 1000,
    VIEW = 50,
    ROUNDS = 20, ///< In a turn, which is a second.
    TURNS = 7,
    NUMBERS = 10
};

typedef struct workload {
    ep_world *world;
    bench_clients audience;
    bench_child peer;
    int round;
    double poses[ROUNDS][ENTITIES][NUMBERS];
    double their_bytes, their_error, our_error;
} workload;

/// Odd ids walk on the Moon, 6 m apart. Even ids fly over Earth, 30 m apart.
static void populate(ep_world *world)
{
    for (int i = 0; i < ENTITIES / 2; i++) {
        bench_apply(world, "entity.spawn",
                    "'class': 'character', 'surface': {'body': 'Moon', 'latitude_deg': %.6f, 'longitude_deg': %.6f}",
                    2e-4 * (i % 32), 2e-4 * floor(i / 32.0));
        ep_id ship =
            bench_apply(world, "entity.spawn", "'frame': 'Earth', 'position': [%d, %d, %d], 'velocity': [0, 0, -7650]",
                        6800000 + 30 * (i % 10), 30 * (i / 10 % 10), 30 * (i / 100));
        bench_apply(world, "entity.control", "'entity': '%" PRIu64 "', 'assist': true", ship);
    }
}

static void move_on(workload *work, double poses[ENTITIES][NUMBERS])
{
    for (ep_id id = 1; id <= ENTITIES; id++) {
        bench_steer(work->world, id);
    }
    bench_advance(work->world, ++work->round * ep_world_tick_hz(work->world) / ROUNDS - ep_world_tick(work->world));
    for (ep_id id = 1; id <= ENTITIES; id++) {
        ep_pose pose = bench_entity(work->world, id).pose;
        memcpy(poses[id - 1], &pose, sizeof poses[0]);
    }
}

static double our_rounds(void *context)
{
    workload *work = context;
    double spent = 0;
    work->audience.payload = work->audience.packets = work->audience.stream = work->our_error = 0;
    for (int round = 0; round < ROUNDS; round++) {
        move_on(work, work->poses[round]);
        // A save's hashes are no part of a round.
        (void)ep_world_hash(work->world);
        double start = bench_clock();
        bench_serve(&work->audience, 1.0001 / ROUNDS);
        spent += bench_clock() - start;
        work->our_error = fmax(work->our_error, bench_greatest_error(&work->audience));
    }
    return spent / ROUNDS;
}

static double their_rounds(void *context)
{
    workload *work = context;
    double spent = 0;
    work->their_bytes = 0;
    for (int round = 0; round < ROUNDS; round++) {
        bench_require(fwrite(work->poses[round], sizeof work->poses[0], 1, work->peer.input) == 1 &&
                          fflush(work->peer.input) == 0,
                      "the peer has gone");
        char *rest = strchr(bench_await(work->peer, "round "), ' ');
        spent += strtod(rest, &rest);
        work->their_bytes += strtod(rest, &rest);
        work->their_error = strtod(rest, NULL);
    }
    return spent / ROUNDS;
}

/// The peer's clients keep the views that ours start with.
static void admit(workload *work, ep_id entity)
{
    ep_seen seen[VIEW];
    bench_admit(&work->audience, entity, VIEW);
    ep_world_nearest_in_view(work->world, &(ep_view){entity}, INFINITY, seen, VIEW);
    for (size_t i = 0; i < VIEW; i++) {
        double index = (double)(seen[i].id - 1);
        bench_require(fwrite(&index, sizeof index, 1, work->peer.input) == 1, "the peer has gone");
    }
}

void bench_views(void)
{
    workload *work = EP_NEW(workload);
    work->world = bench_world(" ");
    populate(work->world);
    work->audience = bench_clients_for(work->world);
    work->audience.decodes = true;
    work->peer =
        bench_start((const char *[]){"node", "tools/bench/peers/colyseus/rounds.js", "2000", "1000", "50", NULL});
    for (ep_id client = 0; client < CLIENTS; client++) {
        admit(work, 1 + client / 2 * 4 + client % 2);
    }
    bench_compare("a round for 1,000 clients", "Colyseus schema", bench_race(TURNS, our_rounds, their_rounds, work));
    double pairs = ROUNDS * CLIENTS * VIEW;
    // Half of the clients watch from a hull, which they are sent exactly.
    enum {
        HEAD = 17,
        EXACT_ENTRY = 4 + 13 * 8
    };
    double exact = ROUNDS * CLIENTS / 2.0;
    bench_figure("bytes for each rounded entity in view", "%.1f",
                 (work->audience.payload - HEAD * work->audience.packets - EXACT_ENTRY * exact) / (pairs - exact));
    bench_figure("with heads, exact hulls and notices", "%.1f, against %.1f",
                 (work->audience.payload + work->audience.stream) / pairs, work->their_bytes / pairs);
    bench_figure("greatest error", "%.1f mm, against %.1f mm on an axis", 1000 * work->our_error,
                 1000 * work->their_error);
    bench_require(work->our_error <= 0.002 && work->their_error <= 0.002, "a copy is more than 2 mm out");
    bench_finish(work->peer);
    bench_clients_free(&work->audience);
    ep_world_destroy(work->world);
    free(work);
}
