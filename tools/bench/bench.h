// What the rows of the benchmark share: timing in turns, worlds, and the table that they print.
#pragma once

#include "epicycle/query.h"

#define BENCH_EARTH_GM 398600435507022.7 // That of the bundled Earth.

/// One side of a row. It does the work once, and returns the seconds that one unit of it took.
typedef double bench_side(void *context);

typedef struct bench_times {
    double ours, theirs;
} bench_times;

/// Runs the two sides in turns, after a turn to warm up, and returns their medians.
bench_times bench_race(int turns, bench_side *ours, bench_side *theirs, void *context);

/// Seconds of this thread's processor time, which other work on the machine disturbs less than a wall clock.
double bench_clock(void);
/// Bytes that the process has allocated and not freed.
double bench_heap(void);

/// Prints both times, and how many times faster ours is.
void bench_compare(const char *workload, const char *peer, bench_times times);
/// Prints a figure that has no peer's beside it.
__attribute__((format(printf, 2, 3))) void bench_figure(const char *what, const char *format, ...);

/// Ends the run unless `holds`: a time means nothing if the answers differ.
__attribute__((format(printf, 2, 3))) void bench_require(bool holds, const char *format, ...);

// In these two the format gives the members of a JSON object, without the braces, and ' stands for ".
__attribute__((format(printf, 1, 2))) ep_world *bench_world(const char *format, ...);
/// Returns the id of what the command made, if anything.
__attribute__((format(printf, 3, 4))) ep_id bench_apply(ep_world *world, const char *method, const char *format, ...);

/// From the whole of a world file.
ep_world *bench_read_world(const char *json, size_t size);

ep_entity_info bench_entity(ep_world *world, ep_id id);
void bench_advance(ep_world *world, int64_t ticks);

typedef void bench_row(void);
bench_row bench_ellipses, bench_hyperbolas, bench_flight, bench_hover, bench_autopilot, bench_cabins, bench_walkers,
    bench_decks, bench_views, bench_workers, bench_battle, bench_melee, bench_idlers, bench_year, bench_server,
    bench_crowd, bench_unruly, bench_batches, bench_cluster, bench_shots, bench_events, bench_scripts, bench_transfers;
