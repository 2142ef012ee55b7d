// The server's core with clients that need no sockets: each packet is sealed, and then reported as taken.
#pragma once

#include "server/core/state.h"
#include "server/replication/client_state.h"
#include "tools/bench/bench.h"

typedef struct bench_clients {
    ep_core *core;
    double now;
    size_t clients;
    double payload;       ///< Bytes of all packets so far, without their seals.
    double rounded_bytes; ///< Those of their entries that were not exact.
    double stream;        ///< Bytes of notices.
} bench_clients;

/// Its clock stands still, so the caller advances the world.
bench_clients bench_clients_for(ep_world *world);

/// Adds a client with a binary watch from an entity.
void bench_admit(bench_clients *all, ep_id entity, int limit);

/// Has a client send a request with these members, and lets it be answered.
void bench_request(bench_clients *all, size_t client, const char *members);

/// Lets time pass, and gives every client that is due its round.
void bench_serve(bench_clients *all, double seconds);

/// The farthest that any client's copy of an entity that was due is from the truth.
double bench_greatest_error(const bench_clients *all);

/// Adds those of the last round to `rounded_bytes`.
void bench_count_bytes(bench_clients *all);
