#include "tools/bench/staleness_probe.h"

#include <string.h>

#include "epicycle/client.h"
#include "proto/client/platform.h"
#include "proto/client/replica_internal.h"
#include "sim/base/keyed_sort.h"
#include "sim/base/text.h"
#include "sim/math/vector.h"
#include "tools/bench/bench.h"

enum {
    NEAREST = 20
};

struct bench_probe {
    ep_client *client;
    ep_keyed_list walkers;
    double near, fresh;         ///< Sightings of its nearest, and those in which they were in the snapshot.
    double near_now, fresh_now; ///< The same for the snapshot of `tick`, which may have more packets to come.
    int64_t tick;
    int64_t oldest; ///< The greatest age of any walker's newest record, in ticks.
};

bench_probe *bench_probe_join(const char *address, const char *token, const char *entity)
{
    bench_probe *probe = EP_NEW(bench_probe);
    ep_error error;
    char params[128];
    ep_format(params, sizeof params,
              "{\"entity\": \"%s\", \"encoding\": \"binary\", \"budget\": 128000, \"limit\": 1024}", entity);
    probe->client = ep_client_connect(&(ep_client_options){address, token, true}, &error);
    bench_require(probe->client != NULL && ep_client_call(probe->client, "watch", params, &error) != NULL, "%s",
                  error.message);
    return probe;
}

static const ep_record *newest_of(const ep_replica_entity *entity)
{
    return entity->sample_count > 0 ? &entity->samples[entity->sample_count - 1] : NULL;
}

/// The client's own entity was the first that it was told of.
static void take_notes(bench_probe *probe, const ep_replica *replica)
{
    const ep_record *own = newest_of(replica->entities.items[0]);
    probe->walkers.count = 0;
    for (size_t i = 1; own != NULL && i < replica->entities.count; i++) {
        const ep_record *other = newest_of(replica->entities.items[i]);
        if (other != NULL && other->frame == own->frame) {
            int64_t age = replica->head.tick - other->tick;
            EP_PUSH(&probe->walkers,
                    (ep_keyed_id){ep_distance(own->pose.position, other->pose.position), (uint64_t)age});
            probe->oldest = age > probe->oldest ? age : probe->oldest;
        }
    }
    ep_keyed_sort(&probe->walkers);
    if (probe->tick != replica->head.tick) {
        probe->near += probe->near_now;
        probe->fresh += probe->fresh_now;
    }
    probe->tick = replica->head.tick;
    probe->near_now = probe->fresh_now = 0;
    for (size_t i = 0; i < NEAREST && i < probe->walkers.count; i++) {
        probe->near_now++;
        probe->fresh_now += probe->walkers.items[i].id == 0;
    }
}

void bench_probe_watch(bench_probe *probe, double seconds, bool takes_notes)
{
    for (int64_t end = ep_milliseconds() + (int64_t)(1000 * seconds); ep_milliseconds() < end;) {
        const ep_message *message = ep_client_poll(probe->client, 100);
        bench_require(message->kind != EP_MESSAGE_CLOSED, "the witness was dropped: %s", message->error.message);
        if (message->kind == EP_MESSAGE_BINARY_SNAPSHOT && takes_notes) {
            take_notes(probe, ep_client_replica(probe->client));
        }
    }
}

void bench_probe_leave(bench_probe *probe)
{
    bench_figure("walkers in one client's frame", "%zu", probe->walkers.count);
    bench_figure("of its nearest 20, those in each snapshot", "%.1f%%", 100 * probe->fresh / probe->near);
    bench_figure("longest wait for any of them", "%.2f s", (double)probe->oldest / 64);
    ep_client_close(probe->client);
    ep_keyed_list_free(&probe->walkers);
    free(probe);
}
