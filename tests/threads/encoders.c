#include "tests/threads/encoders.h"

#include <pthread.h>
#include <sys/mman.h>

#include "server/snapshot/encoder.h"
#include "sim/base/assert.h"
#include "tests/support/random.h"

enum {
    ENTITIES = 6,
    CLIENTS = 5, ///< On each thread.
    TICKS = 1500
};

typedef struct client {
    ep_link_state link;
    ep_ghost ghost[ENTITIES];
    ep_slot slots[ENTITIES][EP_SLOTS];
} client;

typedef struct worker {
    const ep_entity_history *entity_histories;
    ep_random random;
    ep_delta_cache delta_cache;
    client clients[CLIENTS];
    size_t records, deltas_taken, wrong;
} worker;

/// The client reads the packet, and its report arrives at once.
static void receive(worker *work, client *to, ep_bytes packet)
{
    ep_reader in = {packet.items + 1, packet.count - 1};
    int64_t tick = ep_packet_head_read(&in).tick;
    EP_EACH (records, &to->link.records) {
        size_t index = ep_get_below(&in, ENTITIES);
        ep_pose held = ep_slot_record(ep_slot_read(&in, to->slots[index], tick, 64)).pose;
        const ep_pose *truth = &work->entity_histories[index].net_state.pose;
        work->records++;
        work->deltas_taken += records->baseline != 0;
        work->wrong += ep_distance(held.position, truth->position) > sqrt(3) / 2048 ||
                       ep_distance(held.velocity, truth->velocity) > sqrt(3) / 512;
        ep_acknowledge(&to->ghost[index].acks, records);
    }
    work->wrong += !ep_reader_finished(&in);
}

/// The first two are served in every tick, and the others ever more seldom. A fifth of the packets are lost.
static void *serve(void *context)
{
    worker *work = context;
    for (int i = 0; i < CLIENTS; i++) {
        client *to = &work->clients[i];
        if (i > 1 && between(&work->random, 0, pow(6, i - 1)) > 1) {
            continue;
        }
        ep_snapshot_encoder encoder;
        ep_encoder_start(&encoder, &to->link, &work->delta_cache, 0, 64, 0);
        for (size_t index = 0; index < ENTITIES; index++) {
            ep_encoder_add(&encoder, &to->ghost[index], index);
        }
        ep_bytes packet = ep_encoder_close(&encoder, &(ep_packet_head){.tick = work->entity_histories[0].tick});
        if (between(&work->random, 0, 1) > 0.2) {
            receive(work, to, packet);
        }
        to->link.records.count = 0;
    }
    return NULL;
}

/// Half of the rings grow as a slow client needs, and half stay too short for one.
static void move_on(ep_entity_history *entity_histories, const client *slow, ep_random *random)
{
    for (int i = 0; i < ENTITIES; i++) {
        ep_pose *pose = &entity_histories[i].net_state.pose;
        pose->velocity = ep_add(pose->velocity, any_vector(random, 1e-3, 1));
        pose->position = ep_add_scaled(pose->position, pose->velocity, 1.0 / 64);
        entity_histories[i].tick++;
        entity_histories[i].is_in_ring = false;
        ep_history_push(&entity_histories[i], i % 2 == 0 ? ep_oldest_needed(&slow->ghost[i].acks) : 0);
    }
}

static worker *new_worker(ep_entity_history *entity_histories, uint64_t seed)
{
    worker *work = EP_NEW(worker);
    work->entity_histories = entity_histories;
    work->random.seed = seed;
    for (size_t i = 0; i < (size_t)CLIENTS * ENTITIES; i++) {
        size_t index = i % ENTITIES;
        work->clients[i / ENTITIES].ghost[index] =
            (ep_ghost){index + 1, &entity_histories[index], .acks.handle = index};
    }
    return work;
}

static void dismiss(worker *work, encoders_tally *tally)
{
    tally->records += work->records;
    tally->deltas_taken += work->deltas_taken;
    tally->wrong += work->wrong;
    for (int i = 0; i < CLIENTS; i++) {
        ep_link_state_free(&work->clients[i].link);
    }
    free(work);
}

/// A write to a history meanwhile ends the program.
static void serve_both(worker *workers[2], ep_entity_history *entity_histories, size_t size)
{
    pthread_t other;
    int failure = mprotect(entity_histories, size, PROT_READ);
    failure |= pthread_create(&other, NULL, serve, workers[1]);
    assert(!failure);
    serve(workers[0]);
    failure |= pthread_join(other, NULL);
    failure |= mprotect(entity_histories, size, PROT_READ | PROT_WRITE);
    assert(!failure);
}

encoders_tally run_encoders(void)
{
    size_t size = ENTITIES * sizeof(ep_entity_history);
    ep_entity_history *entity_histories = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (uint32_t i = 0; i < ENTITIES; i++) {
        // Their serials soon wrap.
        entity_histories[i] = (ep_entity_history){i + 1, .baseline_generation = 1, .newest = UINT32_MAX - 200 * i};
    }
    worker *workers[] = {new_worker(entity_histories, 1), new_worker(entity_histories, 2)};
    ep_random random = {3};
    for (int tick = 0; tick < TICKS; tick++) {
        move_on(entity_histories, &workers[0]->clients[3], &random);
        serve_both(workers, entity_histories, size);
    }
    encoders_tally tally = {.grown_ring = entity_histories[0].capacity, .short_ring = entity_histories[1].capacity};
    dismiss(workers[0], &tally);
    dismiss(workers[1], &tally);
    for (int i = 0; i < ENTITIES; i++) {
        free(entity_histories[i].ring);
    }
    munmap(entity_histories, size);
    return tally;
}
