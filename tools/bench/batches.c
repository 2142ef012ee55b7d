// Commands, batches and patches among 100,000 entities: from a request's bytes to its reply's, with no disk.
#include <stdio.h>

#include "sim/base/hash.h"
#include "tools/bench/fake_clients.h"

enum {
    ENTITIES = 100000,
    REQUESTS = 2000,
    TURNS = 9
};

#define SET "\"method\": \"entity.set\", \"params\": {\"entity\": \"77\", \"data\": {\"score\": 12}}"
#define BATCH_OF(commands) "\"method\": \"batch\", \"params\": {\"commands\": [" commands "]}"

static double time_of(bench_clients *admin, const char *request)
{
    double start = bench_clock();
    for (int i = 0; i < REQUESTS; i++) {
        bench_request(admin, 0, request);
    }
    return (bench_clock() - start) / REQUESTS;
}

static double time_batch(void *admin)
{
    return time_of(admin, BATCH_OF("{" SET "}"));
}

static double time_command(void *admin)
{
    return time_of(admin, SET);
}

void bench_batches(void)
{
    ep_world *world = bench_world(" ");
    ep_random random = {.seed = 1};
    for (int i = 0; i < ENTITIES; i++) {
        bench_apply(world, "entity.spawn", "'frame': 'Earth', 'orbit': {'altitude': %.0f, 'true_anomaly_deg': %f}",
                    ep_random_between(&random, 4e5, 2e6), ep_random_between(&random, 0, 360));
    }
    bench_clients admin = bench_clients_for(world);
    bench_admit(&admin, 1, 1);
    bench_request(&admin, 0, "\"method\": \"unwatch\"");
    bench_request(&admin, 0, "\"method\": \"save.checkpoint\"");
    puts("requests among 100,000 entities");
    bench_compare("a batch of one command", "the command alone", bench_race(TURNS, time_batch, time_command, &admin));
    bench_require(bench_entity(world, 77).game.data != NULL, "the command was refused");
    bench_figure(
        "a batch that spawns, fails, and is rolled back", "%.1f us",
        1e6 * time_of(&admin, BATCH_OF("{\"method\": \"entity.spawn\", \"params\": {\"position\": [1e11, 0, 0]}}, "
                                       "{\"method\": \"entity.remove\", \"params\": {\"entity\": \"made:7\"}}")));
    bench_figure("a patch that retunes a class with no entities", "%.0f us",
                 1e6 * time_of(&admin, "\"method\": \"class.set\", \"params\": {\"class\": {\"name\": \"buoy\"}}"));
    bench_require(ep_world_stats(world).patches == REQUESTS && ep_world_stats(world).entities == ENTITIES,
                  "the world is not as it should be");
}
