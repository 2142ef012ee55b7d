// A save: one SQLite file with a world's definition, its journal and its checkpoints.
//
// A store belongs to one thread at a time. Its errors start with the file's name.
#pragma once

#include "server/journal/playback_buffer.h"
#include "server/journal/recorder.h"

typedef struct ep_store ep_store;

typedef enum ep_store_mode {
    EP_STORE_READ,   ///< Works beside a writer, and never changes the file.
    EP_STORE_WRITE,  ///< The file is a save, or is missing or empty. Any other writer is refused.
    EP_STORE_CREATE, ///< The same, but the file must not exist.
} ep_store_mode;

/// Whether the file starts like an SQLite database. It must not be one that this process has open as a store.
bool ep_is_database(const char *path);
/// Borrows `path`. A file that is no save, or is from a newer version, is refused and left as it was. One in an older
/// format is migrated by the first write, and until then only seems to be.
ep_store *ep_store_open(const char *path, ep_store_mode mode, ep_error *error);
/// The two halves of opening. Claiming is quick, and connecting takes as long as a migration does. Close the store even
/// if connecting fails.
ep_store *ep_store_claim(const char *path, ep_store_mode mode, ep_error *error);
bool ep_store_connect(ep_store *store, ep_error *error);

/// A second store on a file that this process writes, for another thread to read. Close it before the writer.
ep_store *ep_store_open_reader(const ep_store *writer, ep_error *error);

/// Whether `path` is another name for the store's own file. Ask before opening it: closing any descriptor of a save
/// drops SQLite's locks on it.
bool ep_store_is_at(const ep_store *store, const char *path);

/// Fails if the file or its write-ahead log has been removed or replaced. Nothing more can then be written, and closing
/// the store puts all that was into the file.
bool ep_store_check_files(ep_store *store, ep_error *error);

/// Says that what has been read is not quite what happened, because older rules wrote it. NULL if nothing does.
const char *ep_store_warning(const ep_store *store);
void ep_store_warn_of_older_rules(ep_store *store, double time);

/// Leaves a written save as one file. A file that this store created and never filled is removed.
void ep_store_close(ep_store *store);
bool ep_store_is_empty(const ep_store *store);
/// Bytes, as of the last write. It touches no disk.
size_t ep_store_size(const ep_store *store);
/// Where the file's older form was kept when it was migrated, or NULL.
const char *ep_store_backup_path(const ep_store *store);
/// Has long work call `show` with the part that is done.
void ep_store_show_progress(ep_store *store, void (*show)(double part));

/// Fills an empty store with all that another holds, even while a server writes that.
bool ep_store_copy(ep_store *store, ep_store *source, ep_error *error);
/// Appends a commit, wholly or not at all. When it returns the commit is on disk. After a failure, only the same commit
/// may be tried. An empty store takes only what `ep_recorder_seal_first` gives.
bool ep_store_write(ep_store *store, const ep_commit *commit, ep_error *error);
/// Has later writes thin the oldest history while the save holds more than this. 0 keeps it all.
void ep_store_keep(ep_store *store, double bytes);

/// The fingerprint of the world file that the save answers to.
bool ep_store_fingerprint(ep_store *store, uint64_t *fingerprint, ep_error *error);
/// Fills an empty commit with what a server remembers: the bans, the receipts and the latest events, oldest first.
bool ep_store_recall(ep_store *store, ep_commit *commit, ep_error *error);
/// Appends up to `limit` events after the one with this seq.
bool ep_store_events(ep_store *store, uint64_t after, size_t limit, ep_commit *commit, ep_error *error);

/// A stretch of history without a gap.
typedef struct ep_stretch {
    int64_t first_tick, last_tick, rules;
} ep_stretch;

typedef struct ep_save_summary {
    int tick_hz, format, generator;
    EP_ARRAY(ep_stretch) stretches;
    ep_commit bookmarks; ///< As its entries, by time.
} ep_save_summary;

/// Fills in a zeroed `history`. Free it even if this fails.
bool ep_store_summarize(ep_store *store, ep_save_summary *history, ep_error *error);
void ep_save_summary_free(ep_save_summary *history);
/// Puts a bookmark at a moment that the save has, or removes it if `moment` is NULL.
bool ep_store_bookmark(ep_store *store, const char *name, const ep_moment *moment, ep_error *error);

typedef struct ep_replay_report {
    uint64_t commands, marks, checkpoints, events;
    ep_stretch unreproduced; ///< What older rules wrote, and these do not give. Its `rules` is 0 if there is none.
} ep_replay_report;

/// The world at a moment of the save: the nearest checkpoint, and then the journal.
ep_world *ep_store_load(ep_store *store, ep_moment moment, ep_error *error);
/// The same, and fills an empty commit with what a server remembered at that moment.
ep_world *ep_store_branch(ep_store *store, ep_moment moment, ep_commit *recalled, ep_error *error);

/// The same as loading, but from the first checkpoint, with a check of every row, hash, checkpoint and event on the
/// way.
ep_world *ep_store_verify(ep_store *store, ep_moment moment, ep_replay_report *report, ep_error *error);
/// The world at the end of a save that is to be written. If older rules made it, history starts afresh there.
ep_world *ep_store_resume(ep_store *store, ep_error *error);
/// The world at the last moment that a damaged save still proves. `is_whole` says whether that is its end. `recalled`
/// gets whichever bans are sound, and the sound receipts and events of that moment.
ep_world *ep_store_salvage(ep_store *store, bool *is_whole, ep_commit *recalled, ep_error *error);
/// Answers what a playback buffer asks.
bool ep_store_fetch(ep_store *store, ep_playback_buffer *playback_buffer, ep_error *error);

/// Fills an empty store with a world as it is now. It takes the bans, receipts and events of `recalled`, which may be
/// NULL.
bool ep_start_save(ep_store *store, ep_recorder *recorder, uint64_t fingerprint, const ep_commit *recalled,
                   ep_error *error);
