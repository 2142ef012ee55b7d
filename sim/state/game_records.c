#include "sim/state/game_records.h"

#include "sim/base/assert.h"
#include "sim/base/hash.h"
#include "sim/base/text.h"

static const char COUNTERS[] = "counters";

static int by_id(const void *item, const void *other)
{
    return EP_ORDER(((const ep_game_record *)item)->id, ((const ep_game_record *)other)->id);
}

static int by_name(const void *item, const void *other)
{
    return strcmp(((const ep_game_record *)item)->name, ((const ep_game_record *)other)->name);
}

static int by_due(const void *item, const void *other)
{
    int order = EP_ORDER(((const ep_game_record *)item)->due, ((const ep_game_record *)other)->due);
    return order != 0 ? order : by_name(item, other);
}

void ep_game_records_free(ep_game_records *records)
{
    for (size_t kind = 0; kind < EP_RECORD_KIND_COUNT; kind++) {
        ep_sorted_free(&records->by_name[kind], NULL);
    }
    ep_sorted_free(&records->public_by_name, NULL);
    ep_sorted_free(&records->timers_by_due, NULL);
    ep_sorted_free(&records->by_id, free);
    free(records->unsaved.items);
    free(records->scratch.items);
}

const ep_game_record *ep_find_game_record(const ep_game_records *records, ep_game_record_kind kind, const char *name)
{
    const ep_game_record *found = ep_sorted_from(&records->by_name[kind], &(ep_game_record){.name = name}, by_name);
    return found != NULL && strcmp(found->name, name) == 0 ? found : NULL;
}

static const ep_game_record *record_with_id(const ep_game_records *records, ep_id id)
{
    const ep_game_record *found = ep_sorted_from(&records->by_id, &(ep_game_record){.id = id}, by_id);
    return found != NULL && found->id == id ? found : NULL;
}

const ep_game_record *ep_next_game_record(const ep_sorted_set *index, const char *prefix, const char *after)
{
    const char *start = prefix != NULL ? prefix : "";
    const ep_game_record *found = after != NULL && strcmp(after, start) >= 0
                                      ? ep_sorted_after(index, &(ep_game_record){.name = after}, by_name)
                                      : ep_sorted_from(index, &(ep_game_record){.name = start}, by_name);
    return found != NULL && ep_text_after(found->name, start) != NULL ? found : NULL;
}

/// It lasts until the next.
static ep_row row_of(ep_game_records *records, const ep_game_record *record)
{
    records->scratch.count = 0;
    ep_game_record_write(record, &records->scratch);
    return (ep_row){.id = record->id,
                    .frame = ep_record_kind_names[record->kind],
                    .state = records->scratch.items,
                    .size = records->scratch.count};
}

/// Those at the end that are 0 are left out.
static size_t counters_in_use(const ep_game_records *records)
{
    size_t count = EP_COUNTER_COUNT;
    while (count > 0 && records->counters[count - 1] == 0) {
        count--;
    }
    return count;
}

/// There is always a byte, so that the row is never an empty blob.
static ep_row row_of_counters(ep_game_records *records)
{
    records->scratch.count = 0;
    for (size_t i = 0; i == 0 || i < counters_in_use(records); i++) {
        ep_put_varint(&records->scratch, records->counters[i]);
    }
    return (ep_row){
        .id = EP_COUNTERS_ROW, .frame = COUNTERS, .state = records->scratch.items, .size = records->scratch.count};
}

static bool read_counters(ep_game_records *records, ep_reader in)
{
    for (size_t i = 0; i < EP_COUNTER_COUNT; i++) {
        records->counters[i] = in.left > 0 ? ep_get_below(&in, EP_LAST_ENTITY_ROW) : 0;
    }
    return ep_reader_finished(&in);
}

/// A node's ledger takes none of the game's room.
static size_t room_taken_by(const ep_game_record *record)
{
    return record->kind != EP_CLUSTER_RECORD ? ep_game_record_size(record) : 0;
}

/// Takes ownership.
static void add(ep_game_records *records, ep_game_record *record)
{
    ep_row row = row_of(records, record);
    record->hash = ep_hash_mix(ep_hash_mix(ep_hash_bytes(row.state, row.size), record->kind), record->id);
    records->sum += record->hash;
    records->bytes += room_taken_by(record);
    records->counts[record->kind]++;
    ep_sorted_add(&records->by_id, record, by_id);
    ep_sorted_add(&records->by_name[record->kind], record, by_name);
    if (record->is_public) {
        ep_sorted_add(&records->public_by_name, record, by_name);
    }
    if (record->kind == EP_TIMER_RECORD) {
        ep_sorted_add(&records->timers_by_due, record, by_due);
    }
}

static void discard(ep_game_records *records, const ep_game_record *record)
{
    records->sum -= record->hash;
    records->bytes -= room_taken_by(record);
    records->counts[record->kind]--;
    ep_sorted_remove(&records->by_id, record, by_id);
    ep_sorted_remove(&records->by_name[record->kind], record, by_name);
    if (record->is_public) {
        ep_sorted_remove(&records->public_by_name, record, by_name);
    }
    if (record->kind == EP_TIMER_RECORD) {
        ep_sorted_remove(&records->timers_by_due, record, by_due);
    }
    free((void *)record);
}

static void set_counter(ep_game_records *records, ep_undo_log *log, ep_counter counter, uint64_t value)
{
    if (log != NULL) {
        ep_row before = row_of_counters(records);
        ep_undo_log_add_row(log, &before);
    }
    records->counters[counter] = value;
}

void ep_remove_game_record(ep_game_records *records, ep_undo_log *log, const ep_game_record *record)
{
    if (log != NULL) {
        ep_row before = row_of(records, record);
        ep_undo_log_add_row(log, &before);
    }
    if (!record->is_unsaved) {
        EP_PUSH(&records->unsaved, record->id);
    }
    discard(records, record);
}

void ep_put_game_record(ep_game_records *records, ep_undo_log *log, const ep_game_record *wanted)
{
    const ep_game_record *present = ep_find_game_record(records, wanted->kind, wanted->name);
    ep_game_record *record = ep_game_record_copy(wanted);
    record->is_unsaved = true;
    if (present != NULL) {
        record->id = present->id;
        ep_remove_game_record(records, log, present);
    } else {
        record->id = EP_FIRST_RECORD_ROW + records->counters[EP_RECORDS_MADE];
        set_counter(records, log, EP_RECORDS_MADE, records->counters[EP_RECORDS_MADE] + 1);
        if (log != NULL) {
            ep_undo_log_add_row(log, &(ep_row){.id = record->id});
        }
    }
    add(records, record);
}

static void undo_record(ep_game_records *records, const ep_undo_row *row, ep_reader in, int tick_hz)
{
    const ep_game_record *present = record_with_id(records, row->id);
    if (present != NULL) {
        discard(records, present);
    }
    if (row->frame[0] != '\0') {
        ep_game_record *record = ep_game_record_read(in, row->id, row->frame, tick_hz);
        assert(record != NULL);
        // The change that is undone has listed it, if it needed to be.
        record->is_unsaved = true;
        add(records, record);
    }
}

void ep_undo_game_records(ep_game_records *records, const ep_undo_log *log, size_t first, int tick_hz)
{
    for (size_t i = log->rows.count; i > first; i--) {
        const ep_undo_row *row = &log->rows.items[i - 1];
        ep_reader in = {.next = row->size > 0 ? log->bytes.items + row->start : NULL, .left = row->size};
        if (row->id == EP_COUNTERS_ROW) {
            read_counters(records, in);
        } else if (row->id >= EP_FIRST_RECORD_ROW) {
            undo_record(records, row, in, tick_hz);
        }
    }
}

uint64_t ep_game_records_hash(const ep_game_records *records, uint64_t hash)
{
    size_t count = counters_in_use(records);
    for (size_t i = 0; i < count; i++) {
        hash = ep_hash_mix(hash, records->counters[i]);
    }
    return count > 0 ? ep_hash_mix(hash, records->sum) : hash;
}

bool ep_next_record_row(ep_game_records *records, ep_id after, ep_row *row)
{
    if (after < EP_COUNTERS_ROW && counters_in_use(records) > 0) {
        *row = row_of_counters(records);
        return true;
    }
    const ep_game_record *next = ep_sorted_after(&records->by_id, &(ep_game_record){.id = after}, by_id);
    if (next != NULL) {
        *row = row_of(records, next);
    }
    return next != NULL;
}

static void save(ep_game_records *records, ep_game_record *record, ep_row_writer *write, void *context)
{
    ep_row row = row_of(records, record);
    record->is_unsaved = false;
    write(context, &row);
}

void ep_save_record_changes(ep_game_records *records, ep_row_writer *write, void *context)
{
    if (memcmp(records->saved_counters, records->counters, sizeof records->counters) != 0) {
        ep_row row = row_of_counters(records);
        write(context, &row);
    }
    EP_EACH (id, &records->unsaved) {
        const ep_game_record *record = record_with_id(records, *id);
        if (record != NULL) {
            save(records, (ep_game_record *)record, write, context);
        } else {
            write(context, &(ep_row){.id = *id});
        }
    }
    // The new ones have the highest ids and need no list, so one that came and went leaves no trace.
    ep_game_record oldest = {.id = EP_FIRST_RECORD_ROW + records->saved_counters[EP_RECORDS_MADE]};
    for (ep_game_record *record = ep_sorted_from(&records->by_id, &oldest, by_id); record != NULL;
         record = ep_sorted_after(&records->by_id, record, by_id)) {
        save(records, record, write, context);
    }
    records->unsaved.count = 0;
    memcpy(records->saved_counters, records->counters, sizeof records->counters);
}

bool ep_restore_record_row(ep_game_records *records, const ep_row *row, int64_t now, int tick_hz)
{
    ep_reader in = {.next = row->state, .left = row->size};
    if (row->frame == NULL) {
        return false;
    }
    if (row->id == EP_COUNTERS_ROW) {
        bool is_sound = strcmp(row->frame, COUNTERS) == 0 && read_counters(records, in);
        memcpy(records->saved_counters, records->counters, sizeof records->counters);
        return is_sound;
    }
    bool was_made =
        row->id >= EP_FIRST_RECORD_ROW && row->id - EP_FIRST_RECORD_ROW < records->counters[EP_RECORDS_MADE];
    ep_game_record *record = was_made ? ep_game_record_read(in, row->id, row->frame, tick_hz) : NULL;
    if (record == NULL || (record->kind == EP_TIMER_RECORD && record->due <= now) ||
        ep_find_game_record(records, record->kind, record->name) != NULL) {
        free(record);
        return false;
    }
    add(records, record);
    return true;
}
