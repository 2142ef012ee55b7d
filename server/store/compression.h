// The zstd frames that a save's blobs are in.
#pragma once

#include "server/store/database.h"

/// Binds a parameter of a statement to the frame of some bytes.
void ep_bind_compressed(ep_store *store, sqlite3_stmt *statement, int parameter, const ep_bytes *plain);
void ep_free_compressor(ep_store *store);

/// Fills empty bytes, which the caller frees either way. False if the frame is malformed, or far too large.
bool ep_decompress(const void *frame, size_t size, ep_bytes *plain);
