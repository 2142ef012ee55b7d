// A save: one SQLite file with a world's definition, its journal and its checkpoints.
//
// A store belongs to one thread at a time. Its errors start with the file's name.
#pragma once

#include "server/core/batch.h"

typedef struct ep_store ep_store;

typedef enum ep_store_mode {
    EP_STORE_READ,   ///< Works beside a writer, and never changes the file.
    EP_STORE_WRITE,  ///< The file is a save, or is missing or empty. Any other writer is refused.
    EP_STORE_CREATE, ///< The same, but the file must not exist.
} ep_store_mode;

/// Whether the file starts like an SQLite database.
bool ep_is_database(const char *path);

/// Borrows `path`. A file that is no save, or is from a newer version, is refused and left as it was.
ep_store *ep_store_open(const char *path, ep_store_mode mode, ep_error *error);
/// Leaves a written save as one file. A file that this store created and never filled is removed.
void ep_store_close(ep_store *store);

bool ep_store_is_empty(const ep_store *store);
/// Bytes, as of the last write. It touches no disk.
size_t ep_store_size(const ep_store *store);

/// Fills an empty store with a world as it is now, and the batch that has led to it.
bool ep_store_begin(ep_store *store, const ep_world *world, uint64_t fingerprint, const ep_batch *batch,
                    ep_error *error);
/// Fills an empty store with all that another holds.
bool ep_store_copy(ep_store *store, ep_store *source, ep_error *error);

/// Appends a batch, wholly or not at all. When it returns the batch is on disk.
bool ep_store_write(ep_store *store, const ep_batch *batch, ep_error *error);

/// The fingerprint of the world file that the save began from.
bool ep_store_fingerprint(ep_store *store, uint64_t *fingerprint, ep_error *error);

/// Fills an empty batch with what a server remembers: the bans, the receipts and the latest events, oldest first.
bool ep_store_recall(ep_store *store, ep_batch *batch, ep_error *error);

typedef struct ep_replay_options {
    const double *time; ///< Stop at the first tick that is not before this. NULL is the end of the save.
    bool verifies;      ///< Start from the first checkpoint, and check every hash, checkpoint and event on the way.
} ep_replay_options;

typedef struct ep_replay_report {
    uint64_t commands, marks, checkpoints, events;
} ep_replay_report;

/// The world at a moment of the save: the nearest checkpoint, then the journal. `report` may be NULL.
ep_world *ep_store_load(ep_store *store, ep_replay_options options, ep_replay_report *report, ep_error *error);
