#include "tools/bench/fake_clients.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <sodium.h>
#include <string.h>
#include <time.h>

#include "server/rpc/inputs.h"
#include "server/session/output.h"
#include "sim/base/hash.h"
#include "sim/base/text.h"
#include "sim/math/vector.h"

static const ep_signer SIGNER = {"0123456789abcdef0123456789abcdef"};

bench_clients bench_clients_for(ep_world *world)
{
    bench_require(sodium_init() >= 0, "libsodium does not start");
    return (bench_clients){ep_core_create(world, &(ep_core_settings){.signer = &SIGNER}, 0)};
}

static void overhear(bench_clients *all, const ep_effect *effect)
{
    size_t number = effect->kind == EP_SEND
                        ? effect->connection
                        : ep_number_of_connection(ep_datagram_connection(effect->bytes, effect->size));
    if (number % BENCH_SAMPLED != 0 || number / BENCH_SAMPLED >= all->replicas.count) {
        return;
    }
    bench_replica *replica = &all->replicas.items[number / BENCH_SAMPLED];
    if (effect->kind == EP_SEND) {
        ep_put_bytes(&replica->lines, effect->bytes, effect->size);
    } else {
        EP_PUSH(&replica->datagrams, (ep_datagram){effect->size});
        memcpy(replica->datagrams.items[replica->datagrams.count - 1].bytes, effect->bytes, effect->size);
    }
}

typedef struct shift {
    ep_snapshot_batch *batch;
    ep_snapshot_worker *worker;
    uint64_t hash;
    double bytes, packets, seconds;
} shift;

static void *work_shift(void *context)
{
    shift own = *(shift *)context;
    double start = bench_clock();
    while (ep_snapshot_batch_work(own.batch, own.worker) > 0) {
        EP_EACH (next, &own.worker->outbox) {
            // The tag stands for the whole datagram.
            own.hash += ep_hash_bytes(next->datagram.bytes + next->datagram.size - 16, 16);
            own.bytes += (double)(next->datagram.size - EP_SEAL_BYTES);
            own.packets++;
        }
        own.worker->outbox.count = 0;
    }
    shift *result = context;
    result->hash = own.hash;
    result->bytes = own.bytes;
    result->packets = own.packets;
    result->seconds = bench_clock() - start;
    return NULL;
}

static double wall_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void encode(bench_clients *all, ep_snapshot_batch *batch)
{
    shift shifts[BENCH_MOST_THREADS];
    pthread_t threads[BENCH_MOST_THREADS];
    double start = wall_clock();
    for (size_t i = 0; i < all->threads; i++) {
        shifts[i] = (shift){batch, &batch->workers[i]};
        bench_require(pthread_create(&threads[i], NULL, work_shift, &shifts[i]) == 0, "cannot start a thread");
    }
    for (size_t i = 0; i < all->threads; i++) {
        pthread_join(threads[i], NULL);
        all->hash += shifts[i].hash;
        all->payload += shifts[i].bytes;
        all->packets += shifts[i].packets;
        all->batch_work += shifts[i].seconds;
    }
    all->batch_seconds += wall_clock() - start;
}

/// Tells the core, and then lets the disk finish what it was asked.
static void deliver(bench_clients *all, ep_io_event event)
{
    event.now = all->now;
    ep_core_output output = ep_core_handle(all->core, &event);
    bool is_storing = false;
    ep_snapshot_batch *batch = NULL;
    for (const ep_effect *effect = output.effects; effect < output.effects + output.count; effect++) {
        is_storing |= effect->kind == EP_PERSIST;
        batch = effect->kind == EP_ENCODE ? effect->batch : batch;
        all->packets += effect->kind == EP_SEND_DATAGRAM;
        if (effect->kind == EP_SEND || effect->kind == EP_SEND_DATAGRAM) {
            overhear(all, effect);
        }
        all->payload += effect->kind == EP_SEND_DATAGRAM ? (double)(effect->size - EP_SEAL_BYTES) : 0;
        if (effect->kind == EP_SEND) {
            all->stream += (double)effect->size;
            ep_note_drained(&all->core->context, all->core->context.sessions.items[effect->connection], effect->size);
        }
    }
    if (batch != NULL) {
        encode(all, batch);
        deliver(all, (ep_io_event){EP_ENCODED});
    }
    if (is_storing) {
        deliver(all, (ep_io_event){EP_STORED});
    }
    if (all->core->turns.due <= all->now) {
        deliver(all, (ep_io_event){EP_TIMER});
    }
}

void bench_request(bench_clients *all, size_t client, const char *members)
{
    char line[1024];
    ep_format(line, sizeof line, "{\"jsonrpc\": \"2.0\", \"id\": 1, %s}\n", members);
    deliver(all, (ep_io_event){
                     .kind = EP_RECEIVED, .connection = client, .bytes = (const uint8_t *)line, .size = strlen(line)});
}

void bench_admit(bench_clients *all, ep_id entity, int limit)
{
    char lines[1024];
    char *token = ep_token_make(SIGNER, &(ep_claims){EP_ROLE_ADMIN, "bench", .expiry = 1e9});
    ep_format(
        lines, sizeof lines,
        "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"hello\", \"params\": {\"protocol\": 1, \"token\": \"%s\"}}\n"
        "{\"jsonrpc\": \"2.0\", \"id\": 2, \"method\": \"watch\", \"params\": {\"entity\": \"%" PRIu64
        "\", \"encoding\": \"binary\", \"limit\": %d}}\n",
        token, entity, limit);
    free(token);
    size_t number = all->clients++;
    if (all->decodes && number % BENCH_SAMPLED == 0) {
        EP_PUSH(&all->replicas,
                (bench_replica){.inbox.replica = ep_replica_create(ep_world_tick_hz(all->core->context.world), 0)});
    }
    deliver(all, (ep_io_event){EP_OPENED, .connection = number});
    deliver(all,
            (ep_io_event){EP_RECEIVED, .connection = number, .bytes = (const uint8_t *)lines, .size = strlen(lines)});
    bench_require(all->core->context.sessions.items[number]->client_state != NULL, "the watch was refused");
    all->core->context.sessions.items[number]->udp.heard = INFINITY;
}

static void report(bench_clients *all, ep_session *session)
{
    // It is mostly room for inputs, and to clear that would be the client's time.
    static ep_client_report arrivals = {.received = UINT32_MAX};
    uint8_t bytes[64];
    ep_bytes out = {bytes, .capacity = sizeof bytes};
    arrivals.newest = (uint16_t)session->client_state->recipient.link.sent;
    ep_report_write(&out, &arrivals);
    ep_receive_report(&all->core->context, session, (ep_reader){bytes + 1, out.count - 1});
}

void bench_serve(bench_clients *all, double seconds)
{
    all->now += seconds;
    do {
        deliver(all, (ep_io_event){EP_TIMER});
    } while (all->core->context.session_work.first <= all->now || all->core->replicator.is_busy);
    EP_EACH (session, &all->core->context.sessions) {
        report(all, *session);
    }
}

static void decode(bench_replica *replica, const ep_session *session)
{
    const char *lines = (const char *)replica->lines.items;
    for (size_t start = 0, end = 0; end < replica->lines.count; end++) {
        if (lines[end] == '\n') {
            ep_inbox_add_line(&replica->inbox, lines + start, end - start);
            start = end + 1;
        }
    }
    memcpy(replica->channel.receive_key, session->udp.channel.send_key, EP_KEY_BYTES);
    EP_EACH (datagram, &replica->datagrams) {
        ep_datagram payload;
        bench_require(ep_channel_open(&replica->channel, datagram->bytes, datagram->size, &payload),
                      "a seal is broken");
        ep_inbox_add_snapshot(&replica->inbox, payload.bytes, payload.size, true);
    }
    while (ep_inbox_take(&replica->inbox, 0) != NULL) {
    }
    replica->lines.count = replica->datagrams.count = 0;
}

static double error_of(ep_world *world, const ep_replica *replica, ep_id id)
{
    const ep_replica_entity *held = ep_replica_find_entity(replica, id);
    if (held == NULL || held->sample_count == 0) {
        return INFINITY;
    }
    const ep_record *record = &held->samples[held->sample_count - 1];
    double seconds = (double)(ep_world_tick(world) - record->tick) / ep_world_tick_hz(world);
    return ep_distance(ep_record_pose(record, replica->frames.items[record->frame]->gm, seconds).position,
                       bench_entity(world, id).pose.position);
}

static bool was_lingering(const bench_replica *replica, ep_id id)
{
    EP_EACH (other, &replica->lingering) {
        if (*other == id) {
            return true;
        }
    }
    return false;
}

/// A client's search follows its pass, so what that finds to be in view again is sent from the next round on.
static double greatest_error_in(ep_world *world, bench_replica *replica, const ep_subscriptions *all)
{
    double greatest = 0;
    EP_EACH (subscription, all) {
        ep_members due = all->periods[subscription - all->items] == 1 ? subscription->held : subscription->near;
        EP_EACH_PLACE (place, due & (ep_members)~subscription->leaving) {
            ep_id id = subscription->group->members[place]->id;
            greatest = ep_max(greatest, was_lingering(replica, id) ? 0 : error_of(world, replica->inbox.replica, id));
        }
    }
    replica->lingering.count = 0;
    EP_EACH (subscription, all) {
        EP_EACH_PLACE (place, subscription->leaving) {
            EP_PUSH(&replica->lingering, subscription->group->members[place]->id);
        }
    }
    return greatest;
}

double bench_greatest_error(bench_clients *all)
{
    double greatest = 0;
    for (size_t i = 0; i < all->replicas.count; i++) {
        const ep_session *session = all->core->context.sessions.items[i * BENCH_SAMPLED];
        decode(&all->replicas.items[i], session);
        greatest = ep_max(greatest, greatest_error_in(all->core->context.world, &all->replicas.items[i],
                                                      &session->client_state->recipient.subscriptions));
    }
    return greatest;
}

void bench_clients_free(bench_clients *all)
{
    EP_EACH (replica, &all->replicas) {
        ep_inbox_free(&replica->inbox);
        free(replica->lines.items);
        free(replica->datagrams.items);
        free(replica->lingering.items);
    }
    free(all->replicas.items);
    ep_core_destroy(all->core);
}

void bench_steer(ep_world *world, ep_id id)
{
    double phase = ep_world_time(world) * (1 + ep_hash_fraction(ep_hash_mix(1, id))) + (double)id;
    ep_input input = {id, id % 2 == 1, {0, 0, -1}, .turns = true, .yaw_deg = 60 * sin(phase) + (double)id};
    if (!input.walks) {
        input =
            (ep_input){id, .move = {0, 0, 0.1 * sin(phase) + 0.01}, .torque = {0.1 * cos(phase), 0.2 * sin(phase), 0}};
    }
    ep_id_text text;
    ep_error error;
    ep_command command = ep_input_command(&input, &text);
    bench_require(ep_world_apply(world, &command, NULL, &error), "%s", error.message);
}
