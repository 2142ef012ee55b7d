// A run of inputs, with the shots that were fired among them, as one blob. docs/saves.md describes it.
#pragma once

#include "server/journal/commit.h"

/// How many entries from the first can be one run. It is 0 unless that is an input.
size_t ep_length_of_run(const ep_entry *entries, size_t count);

/// Appends the bytes of a run, before they are compressed. Its ticks count from the first's.
void ep_pack_inputs(const ep_entry *entries, size_t count, ep_bytes *plain);

/// Appends a blob's entries to a commit, each with the `seq` of `row`, and counting from its tick. False if malformed.
bool ep_unpack_inputs(const void *blob, size_t size, ep_entry row, ep_commit *commit);
