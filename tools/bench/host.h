// A real server on loopback, with a save, for the rows that play against one.
#pragma once

#include <stdbool.h>

#include "sim/base/hash.h"
#include "tools/bench/child.h"

#define BENCH_WORLD "build/bench/world.json"
#define BENCH_SAVE "build/bench/world.db"

/// The server under test: this build's, or the one that BENCH_SERVER names.
const char *bench_program(void);

/// How long a row runs: BENCH_SECONDS, or else `usual`.
double bench_seconds(double usual);

/// Writes the members of `entity.spawn` that give a player's class and place.
typedef void bench_placer(FILE *file, ep_random *random, int number);

void bench_put_orbit(FILE *file, ep_random *random);

/// The world that `bench_start_host` serves. Each player is named, and owned by, "bot-N". The objects are in low
/// orbits. `members` are more of its keys, each with a comma after it.
void bench_write_world(const char *members, int players, bench_placer *place, int objects);

typedef struct bench_host {
    bench_child child;
    pid_t log_reader;
    char address[64];
    char *admin_token;
} bench_host;

/// Starts it on a new save, and waits until it listens.
bench_host bench_start_host(void);
void bench_stop_host(bench_host *host);

/// The caller frees these two.
char *bench_token(const char *role, const char *account);
char *bench_scrape(const bench_host *host);

/// A value in what `bench_scrape` gave, by its name without the prefix. NAN if the server has no such metric.
double bench_metric(const char *metrics, const char *name);

double bench_resident_bytes(const bench_host *host);
/// Of all of its threads, in the kernel too.
double bench_processor_seconds(const bench_host *host);
/// The same of its first thread, which is the world's, and of its workers together.
double bench_thread_seconds(const bench_host *host, bool are_workers);
