// A run of movement inputs as one blob. docs/saves.md describes it.
#pragma once

#include "server/journal/commit.h"

/// Appends the blob for entries that are all inputs. Their ticks count from the first's.
void ep_pack_inputs(const ep_entry *entries, size_t count, ep_bytes *blob);
/// Appends the blob's inputs to a commit, each with the `seq` of `row`, and counting from its tick. False if malformed.
bool ep_unpack_inputs(const void *blob, size_t size, ep_entry row, ep_commit *commit);
