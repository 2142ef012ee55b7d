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
    double snapshots;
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

/// Over the few seconds that a record can be old, a straight line is good enough to rank by.
static ep_vec3 position_now(const ep_replica *replica, const ep_record *record)
{
    double seconds = (double)(replica->head.tick - record->tick) / replica->tick_hz;
    return ep_add_scaled(record->pose.position, record->pose.velocity, seconds);
}

/// The client's own entity was the first that it was told of.
static void take_notes(bench_probe *probe, const ep_replica *replica)
{
    const ep_record *own = replica->entities.count > 0 ? newest_of(replica->entities.items[0]) : NULL;
    probe->walkers.count = 0;
    for (size_t i = 1; own != NULL && i < replica->entities.count; i++) {
        const ep_replica_entity *entity = replica->entities.items[i];
        const ep_record *other = newest_of(entity);
        // What coasts or rests is sent only once.
        if (other != NULL && other->frame == own->frame &&
            (other->motion == EP_MOTION_MOVING || other->motion == EP_MOTION_FLYING)) {
            int64_t age = replica->head.tick - other->tick;
            EP_PUSH(&probe->walkers,
                    (ep_keyed_id){ep_distance(position_now(replica, own), position_now(replica, other)), entity->id});
            probe->oldest = age > probe->oldest ? age : probe->oldest;
        }
    }
    ep_keyed_sort(&probe->walkers);
    if (probe->tick != replica->head.tick) {
        probe->near += probe->near_now;
        probe->fresh += probe->fresh_now;
        probe->snapshots++;
    }
    probe->tick = replica->head.tick;
    probe->near_now = probe->fresh_now = 0;
    for (size_t i = 0; i < NEAREST && i < probe->walkers.count; i++) {
        probe->near_now++;
        probe->fresh_now += newest_of(ep_replica_find_entity(replica, probe->walkers.items[i].id))->tick == probe->tick;
    }
}

/// False if the time ran out.
static bool take_message(bench_probe *probe, int timeout_ms, bool takes_notes)
{
    const ep_message *message = ep_client_poll(probe->client, timeout_ms);
    bench_require(message->kind != EP_MESSAGE_CLOSED, "a probe was dropped: %s", message->error.message);
    if (message->kind == EP_MESSAGE_BINARY_SNAPSHOT && takes_notes) {
        take_notes(probe, ep_client_replica(probe->client));
    }
    return message->kind != EP_MESSAGE_NONE;
}

void bench_probe_watch(bench_probe *probe, double seconds, bool takes_notes)
{
    for (int64_t end = ep_milliseconds() + (int64_t)(1000 * seconds); ep_milliseconds() < end;) {
        take_message(probe, 100, takes_notes);
    }
}

void bench_probe_poll(bench_probe *probe, bool takes_notes)
{
    while (take_message(probe, 0, takes_notes)) {
    }
}

ep_client *bench_probe_client(const bench_probe *probe)
{
    return probe->client;
}

bench_notes bench_probe_notes(const bench_probe *probe)
{
    const ep_keyed_list *walkers = &probe->walkers;
    return (bench_notes){probe->snapshots, probe->near, probe->fresh, (double)probe->oldest / 64,
                         walkers->count > 0 ? walkers->items[walkers->count - 1].key : 0};
}

void bench_probe_close(bench_probe *probe)
{
    ep_client_close(probe->client);
    ep_keyed_list_free(&probe->walkers);
    free(probe);
}

void bench_probe_leave(bench_probe *probe)
{
    bench_figure("walkers in one client's frame", "%zu", probe->walkers.count);
    bench_figure("of its nearest 20, those in each snapshot", "%.1f%%", 100 * probe->fresh / probe->near);
    bench_figure("longest wait for any of them", "%.2f s", (double)probe->oldest / 64);
    bench_probe_close(probe);
}
