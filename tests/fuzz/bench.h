// The server's core around the busy world, with one connection, and a network and a disk that never fail.
#pragma once

#include "proto/wire/datagram.h"
#include "server/core/state.h"
#include "tests/fuzz/target.h"

#define BENCH_SECRET "0123456789abcdef0123456789abcdef"

typedef struct bench {
    ep_world *world;
    ep_core *core;
    double now;
    ep_channel channel; ///< The client's end.
    ep_bytes heard;     ///< The lines that the client was sent, each as a piece.
    size_t results, refusals, datagrams;
    uint64_t challenge;
    bool awaits_directory;
    bool may_be_absurd; ///< The world has been given rows that no run of it wrote, and so need not be sound.
} bench;

/// The connection has said hello as "ada" with this role, unless that is EP_ROLE_COUNT.
void open_bench(bench *test, ep_role role, double warp);
/// The same around a node of a cluster, which it takes, and with an admin.
void open_node_bench(bench *test, ep_world *node);
/// Hangs up and stops the core. The world must be sound.
void close_bench(bench *test);

/// All that the core sends in answer must be readable by a client.
void deliver_to_bench(bench *test, ep_io_event event);
void say_to_bench(bench *test, const char *line);
/// In the params, a single quote stands for a double one.
void put_request(ep_bytes *line, const char *method, const char *params);
void call_on_bench(bench *test, const char *method, const char *params);
void pass_bench_time(bench *test, double seconds);
