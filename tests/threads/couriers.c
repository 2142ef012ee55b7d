#include "tests/threads/couriers.h"

#include <pthread.h>
#include <sys/mman.h>

#include "server/core/courier.h"
#include "sim/base/assert.h"
#include "tests/support/chance.h"

enum {
    ENTITIES = 6,
    CLIENTS = 5, ///< On each thread.
    TICKS = 1500
};

typedef struct client {
    ep_flow flow;
    ep_known known[ENTITIES];
    ep_slot slots[ENTITIES][EP_SLOTS];
} client;

typedef struct worker {
    const ep_bulletin *bulletins;
    ep_random random;
    ep_deltas deltas;
    client clients[CLIENTS];
    size_t records, deltas_taken, wrong;
} worker;

/// The client reads the packet, and its report arrives at once.
static void receive(worker *work, client *to, ep_bytes packet)
{
    ep_reader in = {packet.items + 1, packet.count - 1};
    int64_t tick = ep_packet_head_read(&in).tick;
    EP_EACH (cargo, &to->flow.cargo) {
        size_t index = ep_get_below(&in, ENTITIES);
        ep_pose held = ep_slot_record(ep_slot_read(&in, to->slots[index], tick, 64)).pose;
        const ep_pose *truth = &work->bulletins[index].glance.pose;
        work->records++;
        work->deltas_taken += cargo->baseline != 0;
        work->wrong += ep_distance(held.position, truth->position) > sqrt(3) / 2048 ||
                       ep_distance(held.velocity, truth->velocity) > sqrt(3) / 512;
        ep_told_acknowledge(&to->known[index].told, cargo);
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
        ep_courier courier;
        ep_courier_start(&courier, &to->flow, &work->deltas, 0, 64, 0);
        for (size_t index = 0; index < ENTITIES; index++) {
            ep_courier_add(&courier, &to->known[index], index);
        }
        ep_bytes packet = ep_courier_close(&courier, &(ep_packet_head){.tick = work->bulletins[0].tick});
        if (between(&work->random, 0, 1) > 0.2) {
            receive(work, to, packet);
        }
        to->flow.cargo.count = 0;
    }
    return NULL;
}

/// Half of the rings grow as a slow client needs, and half stay too short for one.
static void move_on(ep_bulletin *bulletins, const client *slow, ep_random *random)
{
    for (int i = 0; i < ENTITIES; i++) {
        ep_pose *pose = &bulletins[i].glance.pose;
        pose->velocity = ep_add(pose->velocity, any_vector(random, 1e-3, 1));
        pose->position = ep_add_scaled(pose->position, pose->velocity, 1.0 / 64);
        bulletins[i].tick++;
        bulletins[i].is_in_ring = false;
        ep_bulletin_post(&bulletins[i], i % 2 == 0 ? ep_told_oldest(&slow->known[i].told) : 0);
    }
}

static worker *new_worker(ep_bulletin *bulletins, uint64_t seed)
{
    worker *work = EP_NEW(worker);
    work->bulletins = bulletins;
    work->random.seed = seed;
    for (size_t i = 0; i < (size_t)CLIENTS * ENTITIES; i++) {
        size_t index = i % ENTITIES;
        work->clients[i / ENTITIES].known[index] = (ep_known){index + 1, &bulletins[index], .told.handle = index};
    }
    return work;
}

static void dismiss(worker *work, couriers_tally *tally)
{
    tally->records += work->records;
    tally->deltas_taken += work->deltas_taken;
    tally->wrong += work->wrong;
    for (int i = 0; i < CLIENTS; i++) {
        ep_flow_free(&work->clients[i].flow);
    }
    free(work);
}

/// A write to a bulletin meanwhile ends the program.
static void serve_both(worker *workers[2], ep_bulletin *bulletins, size_t size)
{
    pthread_t other;
    int failure = mprotect(bulletins, size, PROT_READ);
    failure |= pthread_create(&other, NULL, serve, workers[1]);
    assert(!failure);
    serve(workers[0]);
    failure |= pthread_join(other, NULL);
    failure |= mprotect(bulletins, size, PROT_READ | PROT_WRITE);
    assert(!failure);
}

couriers_tally run_couriers(void)
{
    size_t size = ENTITIES * sizeof(ep_bulletin);
    ep_bulletin *bulletins = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (uint32_t i = 0; i < ENTITIES; i++) {
        // Their serials soon wrap.
        bulletins[i] = (ep_bulletin){i + 1, .era = 1, .newest = UINT32_MAX - 200 * i};
    }
    worker *workers[] = {new_worker(bulletins, 1), new_worker(bulletins, 2)};
    ep_random random = {3};
    for (int tick = 0; tick < TICKS; tick++) {
        move_on(bulletins, &workers[0]->clients[3], &random);
        serve_both(workers, bulletins, size);
    }
    couriers_tally tally = {.grown_ring = bulletins[0].capacity, .short_ring = bulletins[1].capacity};
    dismiss(workers[0], &tally);
    dismiss(workers[1], &tally);
    for (int i = 0; i < ENTITIES; i++) {
        free(bulletins[i].ring);
    }
    munmap(bulletins, size);
    return tally;
}
