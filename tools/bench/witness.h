// One more real client, which notes how fresh its picture of those who walk around it is.
#pragma once

#include <stdbool.h>

typedef struct bench_witness bench_witness;

bench_witness *bench_witness_join(const char *address, const char *token, const char *entity);
void bench_witness_watch(bench_witness *witness, double seconds, bool takes_notes);
/// Prints its notes.
void bench_witness_leave(bench_witness *witness);
