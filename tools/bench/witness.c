#include "tools/bench/witness.h"

#include <string.h>

#include "epicycle/client.h"
#include "proto/client/mirror.h"
#include "proto/client/platform.h"
#include "sim/base/ranking.h"
#include "sim/base/text.h"
#include "sim/math/vector.h"
#include "tools/bench/bench.h"

enum {
    NEAREST = 20
};

struct bench_witness {
    ep_client *client;
    ep_ranking walkers;
    double near, fresh;         ///< Sightings of its nearest, and those in which they were in the snapshot.
    double near_now, fresh_now; ///< The same for the snapshot of `tick`, which may have more packets to come.
    int64_t tick;
    int64_t oldest; ///< The greatest age of any walker's newest record, in ticks.
};

bench_witness *bench_witness_join(const char *address, const char *token, const char *entity)
{
    bench_witness *witness = EP_NEW(bench_witness);
    ep_error error;
    char params[128];
    ep_format(params, sizeof params,
              "{\"entity\": \"%s\", \"encoding\": \"binary\", \"budget\": 128000, \"limit\": 1024}", entity);
    witness->client = ep_client_connect(&(ep_client_options){address, token, true}, &error);
    bench_require(witness->client != NULL && ep_client_call(witness->client, "watch", params, &error) != NULL, "%s",
                  error.message);
    return witness;
}

static const ep_record *newest_of(const ep_mirror_entity *entity)
{
    return entity->sample_count > 0 ? &entity->samples[entity->sample_count - 1] : NULL;
}

/// The client's own entity was the first that it was told of.
static void take_notes(bench_witness *witness, const ep_replica *replica)
{
    const ep_record *own = newest_of(replica->entities.items[0]);
    witness->walkers.count = 0;
    for (size_t i = 1; own != NULL && i < replica->entities.count; i++) {
        const ep_record *other = newest_of(replica->entities.items[i]);
        if (other != NULL && other->frame == own->frame) {
            int64_t age = replica->head.tick - other->tick;
            EP_PUSH(&witness->walkers,
                    (ep_ranked){ep_distance(own->pose.position, other->pose.position), (uint64_t)age});
            witness->oldest = age > witness->oldest ? age : witness->oldest;
        }
    }
    ep_ranking_sort(&witness->walkers);
    if (witness->tick != replica->head.tick) {
        witness->near += witness->near_now;
        witness->fresh += witness->fresh_now;
    }
    witness->tick = replica->head.tick;
    witness->near_now = witness->fresh_now = 0;
    for (size_t i = 0; i < NEAREST && i < witness->walkers.count; i++) {
        witness->near_now++;
        witness->fresh_now += witness->walkers.items[i].id == 0;
    }
}

void bench_witness_watch(bench_witness *witness, double seconds, bool takes_notes)
{
    for (int64_t end = ep_milliseconds() + (int64_t)(1000 * seconds); ep_milliseconds() < end;) {
        const ep_message *message = ep_client_poll(witness->client, 100);
        bench_require(message->kind != EP_MESSAGE_CLOSED, "the witness was dropped: %s", message->error.message);
        if (message->kind == EP_MESSAGE_BINARY_SNAPSHOT && takes_notes) {
            take_notes(witness, ep_client_replica(witness->client));
        }
    }
}

void bench_witness_leave(bench_witness *witness)
{
    bench_figure("walkers in one client's frame", "%zu", witness->walkers.count);
    bench_figure("of its nearest 20, those in each snapshot", "%.1f%%", 100 * witness->fresh / witness->near);
    bench_figure("longest wait for any of them", "%.2f s", (double)witness->oldest / 64);
    ep_client_close(witness->client);
    ep_ranking_free(&witness->walkers);
    free(witness);
}
