// The saved state that belongs to no entity: game records and counters, with their indexes, hash, undoing and rows.
#pragma once

#include "epicycle/checkpoint.h"
#include "sim/base/sorted_set.h"
#include "sim/state/game_record.h"
#include "sim/state/row_ids.h"
#include "sim/state/undo_log.h"

/// They share one row, in this order. Append only: a new one leaves the hashes of older saves as they were.
typedef enum ep_counter {
    EP_RECORDS_MADE,
    EP_COUNTER_COUNT,
} ep_counter;

/// Empty when zeroed. It points to nothing else of its world, so it outlasts a rebuilding.
typedef struct ep_game_records {
    uint64_t counters[EP_COUNTER_COUNT];
    ep_sorted_set by_id, by_name[EP_RECORD_KIND_COUNT], public_by_name, timers_by_due;
    size_t counts[EP_RECORD_KIND_COUNT];
    size_t bytes;
    uint64_t sum; ///< Of the records' hashes.

    uint64_t saved_counters[EP_COUNTER_COUNT]; ///< As they were at the last checkpoint.
    EP_ARRAY(ep_id) unsaved;                   ///< Records of that checkpoint that have changed or gone since.
    ep_bytes scratch;
} ep_game_records;

void ep_game_records_free(ep_game_records *records);

// A record that these find lasts until the next change. Each is NULL if there is none.
const ep_game_record *ep_find_game_record(const ep_game_records *records, ep_game_record_kind kind, const char *name);
/// The first in an index by name that starts with `prefix` and comes after `after`. Either may be NULL.
const ep_game_record *ep_next_game_record(const ep_sorted_set *index, const char *prefix, const char *after);

/// The timer that is due first. Those of one tick go by name.
static inline const ep_game_record *ep_first_timer(const ep_game_records *records)
{
    return ep_sorted_first(&records->timers_by_due);
}

// In these, `log` is the undo log, or NULL outside a transaction.
/// Stores a copy of `wanted`, in place of any record of its kind and name. It pays no heed to the id.
void ep_put_game_record(ep_game_records *records, ep_undo_log *log, const ep_game_record *wanted);
void ep_remove_game_record(ep_game_records *records, ep_undo_log *log, const ep_game_record *record);
/// Undoes the rows from `first` on that are no entity's, the last first.
void ep_undo_game_records(ep_game_records *records, const ep_undo_log *log, size_t first, int tick_hz);

/// Folds them into the hash of the rest of a world. That stays as it is if they have never been used.
uint64_t ep_game_records_hash(const ep_game_records *records, uint64_t hash);

/// Lends the row with the lowest id above `after`, until the next call. False if there is none.
bool ep_next_record_row(ep_game_records *records, ep_id after, ep_row *row);
/// Writes the rows that have changed or gone since this was last called, or since they were restored.
void ep_save_record_changes(ep_game_records *records, ep_row_writer *write, void *context);
/// Takes a row of a checkpoint at the tick `now`. They must come in order of id. False if it is damaged.
bool ep_restore_record_row(ep_game_records *records, const ep_row *row, int64_t now, int tick_hz);
