// One more real client, which notes how fresh its picture of those who walk around it is.
#pragma once

#include "epicycle/client.h"
#include <stdbool.h>

typedef struct bench_probe bench_probe;

bench_probe *bench_probe_join(const char *address, const char *token, const char *entity);
void bench_probe_watch(bench_probe *probe, double seconds, bool takes_notes);
/// Prints its notes.
void bench_probe_leave(bench_probe *probe);

// For several probes in one loop.
ep_client *bench_probe_client(const bench_probe *probe);
/// Takes all that has come, without waiting.
void bench_probe_poll(bench_probe *probe, bool takes_notes);

typedef struct bench_notes {
    double snapshots;
    double near, fresh; ///< Sightings of its nearest 20, and those in which they were in the snapshot.
    double oldest;      ///< Seconds, of the newest record of any in its frame.
    double farthest;    ///< Metres, to any in its frame, at the last.
} bench_notes;

bench_notes bench_probe_notes(const bench_probe *probe);
void bench_probe_close(bench_probe *probe);
