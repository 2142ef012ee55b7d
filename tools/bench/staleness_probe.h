// One more real client, which notes how fresh its picture of those who walk around it is.
#pragma once

#include <stdbool.h>

typedef struct bench_probe bench_probe;

bench_probe *bench_probe_join(const char *address, const char *token, const char *entity);
void bench_probe_watch(bench_probe *probe, double seconds, bool takes_notes);
/// Prints its notes.
void bench_probe_leave(bench_probe *probe);
