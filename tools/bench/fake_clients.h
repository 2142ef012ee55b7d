// The server's core with clients that need no sockets: each packet is sealed, and then reported as taken.
#pragma once

#include "proto/client/inbox.h"
#include "server/core/state.h"
#include "server/replication/client_state.h"
#include "tools/bench/bench.h"

/// One client in so many has a real replica, which decodes outside the time that is measured.
#define BENCH_SAMPLED 51
#define BENCH_MOST_THREADS 8

typedef struct bench_replica {
    ep_inbox inbox;
    ep_channel channel;
    ep_bytes lines;
    EP_ARRAY(ep_datagram) datagrams;
    EP_ARRAY(ep_id) lingering; ///< What was out of view after the last round, though the client still held it.
} bench_replica;

typedef struct bench_clients {
    ep_core *core;
    double now;
    size_t clients;
    bool decodes;   ///< Whoever sets it must call `bench_greatest_error` after each round.
    double payload; ///< Bytes of all packets so far, without their seals.
    double packets;
    double stream; ///< Bytes of notices.
    EP_ARRAY(bench_replica) replicas;
    size_t threads;                   ///< That work on a batch, if the core's settings give it workers.
    double batch_seconds, batch_work; ///< The wall time of all batches so far, and their processor time.
    uint64_t hash;                    ///< Of all their datagrams, in no order.
} bench_clients;

/// Its clock stands still, so the caller advances the world.
bench_clients bench_clients_for(ep_world *world);

/// Adds a client with a binary watch from an entity.
void bench_admit(bench_clients *all, ep_id entity, int limit);

/// Has a client send a request with these members, and lets it be answered.
void bench_request(bench_clients *all, size_t client, const char *members);

/// Lets time pass, and gives every client that is due its round.
void bench_serve(bench_clients *all, double seconds);

/// Has the replicas take what they were sent. Returns the farthest that any has an entity that was due from the truth.
double bench_greatest_error(bench_clients *all);

void bench_clients_free(bench_clients *all);

/// Gives a new input to a walker, which has an odd id, or a ship. Each one's controls swing about at its own pace.
void bench_steer(ep_world *world, ep_id id);
