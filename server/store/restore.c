#include "server/store/restore.h"

#include "proto/json/world_file.h"
#include "server/store/inputs.h"
#include "sim/base/text.h"

#include <string.h>

const char *ep_column_text(ep_batch *batch, sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return ep_arena_text(&batch->arena, text != NULL ? text : "");
}

static bool check_version(const ep_store *store, const char *what, int64_t version, int own, ep_error *error)
{
    return version <= own || EP_FAIL(error, EP_BAD_SAVE, "",
                                     "%s: the save is from a newer Epicycle: its %s version is %d, and this one has %d",
                                     store->path, what, (int)version, own);
}

bool ep_read_head(ep_store *store, ep_head *head, ep_error *error)
{
    int64_t values[4] = {0, 0, 1, INT64_MAX};
    // All that a salvage needs is also elsewhere.
    bool is_read =
        ep_db_read_row(store, ep_db_prepare(store, "SELECT " EP_WORLD_ROWS, NULL, 0, error), values, 4, error) ||
        store->is_salvaging;
    *head = (ep_head){(uint64_t)values[1], values[2], values[3]};
    return is_read && check_version(store, "generator", head->generator, EP_GENERATOR_VERSION, error);
}

bool ep_store_fingerprint(ep_store *store, uint64_t *fingerprint, ep_error *error)
{
    ep_head head;
    bool is_read = ep_read_head(store, &head, error);
    *fingerprint = head.fingerprint;
    return is_read;
}

static void take_checkpoint(void *context, sqlite3_stmt *row)
{
    int64_t v[9];
    for (int i = 0; i < 9; i++) {
        v[i] = sqlite3_column_int64(row, i);
    }
    *(ep_saved_checkpoint *)context = (ep_saved_checkpoint){
        v[0], {v[1], (uint64_t)v[2], (uint64_t)v[4], (uint64_t)v[5], (uint64_t)v[6], (uint64_t)v[7]}, v[3], v[8] != 0};
}

bool ep_find_checkpoint(ep_store *store, ep_checkpoint_search search, ep_moment moment, ep_saved_checkpoint *found,
                        ep_error *error)
{
    static const char *const SEARCHES[] = {
        [EP_AT_OR_BEFORE] = "SELECT " EP_CHECKPOINT_ROWS "WHERE seq = (SELECT seq FROM checkpoint WHERE tick <= ?2 AND "
                            "+seq <= ?1 ORDER BY tick DESC, seq DESC LIMIT 1)",
        [EP_AFTER_ROW] = "SELECT " EP_CHECKPOINT_ROWS "WHERE seq > ?1 ORDER BY seq LIMIT 1",
    };
    *found = (ep_saved_checkpoint){0};
    return ep_db_each(store, EP_DB_QUERY(store, SEARCHES[search], error, moment.seq, moment.tick), take_checkpoint,
                      found, error) &&
           check_version(store, "rules", found->rules, EP_RULES_VERSION, error);
}

/// Nothing can be salvaged without the definition, so each bit is tried in turn, unless that would take minutes.
static bool mend_one_bit(char *text, size_t size, int64_t patches, int64_t checksum)
{
    enum {
        LARGEST = 1 << 17
    };
    for (size_t bit = 0; size <= LARGEST && bit < 8 * size; bit++) {
        text[bit / 8] = (char)(text[bit / 8] ^ 1 << bit % 8);
        if (ep_checksum_of(patches, text) == checksum) {
            return true;
        }
        text[bit / 8] = (char)(text[bit / 8] ^ 1 << bit % 8);
    }
    return false;
}

static bool parse_definition(ep_store *store, sqlite3_stmt *row, int64_t patches, ep_world_file *file, ep_error *error)
{
    const void *bytes = sqlite3_column_blob(row, 0);
    size_t size = (size_t)sqlite3_column_bytes(row, 0);
    int64_t checksum = sqlite3_column_int64(row, 1);
    char *text = memcpy(ep_allocate(size + 1), bytes != NULL ? bytes : "", size);
    bool is_sound = (ep_checksum_of(patches, text) == checksum ||
                     (store->is_salvaging && mend_one_bit(text, size, patches, checksum)) ||
                     ep_db_damaged(store, "its definition fails its checksum", error)) &&
                    ep_world_file_read(file, store->path, text, strlen(text), EP_AS_WRITTEN, error);
    free(text);
    // The first format's definitions do not name their generator.
    file->definition.generator = file->definition.generator != 0 ? file->definition.generator : 1;
    return is_sound;
}

static bool read_definition(ep_store *store, int64_t patches, ep_world_file *file, ep_error *error)
{
    sqlite3_stmt *row = EP_DB_QUERY(store, "SELECT json, checksum FROM definition WHERE patches = ?", error, patches);
    int status = row != NULL ? sqlite3_step(row) : SQLITE_ERROR;
    // With no row the columns read as NULL, which fails the checksum.
    bool is_read = row != NULL &&
                   (status == SQLITE_ROW || status == SQLITE_DONE ? parse_definition(store, row, patches, file, error)
                                                                  : ep_db_fail(store, error));
    sqlite3_finalize(row);
    return is_read;
}

/// A failed read ends the rows early, and then they do not match the hash.
static bool read_row(void *context, ep_row *row)
{
    sqlite3_stmt *rows = context;
    if (sqlite3_step(rows) != SQLITE_ROW) {
        return false;
    }
    *row = (ep_row){(ep_id)sqlite3_column_int64(rows, 0), (const char *)sqlite3_column_text(rows, 1),
                    sqlite3_column_blob(rows, 2)};
    row->size = (size_t)sqlite3_column_bytes(rows, 2);
    return true;
}

ep_world *ep_restore_checkpoint(ep_store *store, const ep_saved_checkpoint *checkpoint, ep_error *error)
{
    // One seek for each living entity, so that loading never scans history.
    static const char ROWS[] = "SELECT e.id, s.frame, s.state FROM entity AS e INDEXED BY entity_by_gone "
                               "CROSS JOIN entity_state AS s ON s.entity = e.id AND s.checkpoint = "
                               "(SELECT max(checkpoint) FROM entity_state WHERE entity = e.id AND checkpoint <= ?1) "
                               "WHERE e.gone > ?1 AND e.born <= ?1 ORDER BY e.id";
    ep_world_file file = {0};
    sqlite3_stmt *rows = read_definition(store, (int64_t)checkpoint->state.patches, &file, error)
                             ? EP_DB_QUERY(store, ROWS, error, checkpoint->seq)
                             : NULL;
    ep_world *world =
        rows != NULL ? ep_world_restore(&file.definition, &checkpoint->state, read_row, rows, error) : NULL;
    if (rows != NULL && world == NULL) {
        (void)(sqlite3_errcode(store->db) == SQLITE_IOERR ? ep_db_fail(store, error)
                                                          : ep_db_damaged(store, error->message, error));
    }
    sqlite3_finalize(rows);
    ep_world_file_free(&file);
    return world;
}

enum {
    SEQ,
    TICK,
    METHOD,
    PARAMS,
    INPUTS,
    HASH,
    DIGESTS
};

static bool take_row(sqlite3_stmt *row, ep_batch *batch)
{
    ep_entry entry = {sqlite3_column_int64(row, TICK), .seq = sqlite3_column_int64(row, SEQ)};
    const void *inputs = sqlite3_column_blob(row, INPUTS);
    if (inputs != NULL) {
        return ep_unpack_inputs(inputs, (size_t)sqlite3_column_bytes(row, INPUTS), entry, batch);
    }
    if (sqlite3_column_type(row, HASH) == SQLITE_NULL) {
        entry.method = ep_column_text(batch, row, METHOD);
        entry.params = ep_column_text(batch, row, PARAMS);
        EP_PUSH(&batch->entries, entry);
        return true;
    }
    const void *digests = sqlite3_column_blob(row, DIGESTS);
    batch->end = (ep_checkpoint){entry.tick, (uint64_t)sqlite3_column_int64(row, HASH)};
    batch->digests.count = 0;
    ep_put_bytes(&batch->digests, digests, (size_t)sqlite3_column_bytes(row, DIGESTS));
    return true;
}

/// Whether the journal breaks off after this row by design.
static ep_reading explain_break(ep_store *store, int64_t seq, bool is_at_end, ep_error *error)
{
    ep_saved_checkpoint next;
    ep_head head;
    if (!ep_read_head(store, &head, error) ||
        !ep_find_checkpoint(store, EP_AFTER_ROW, (ep_moment){.seq = seq}, &next, error)) {
        return EP_READ_FAILED;
    }
    if (is_at_end ? seq == head.last_seq : next.is_start) {
        return is_at_end ? EP_READ_END : EP_READ_GAP;
    }
    char how[64];
    ep_format(how, sizeof how, "row %lld of its journal is missing", (long long)seq + 1);
    ep_db_damaged(store, how, error);
    return EP_READ_FAILED;
}

static ep_reading read_rows(ep_store *store, sqlite3_stmt *rows, int64_t *seq, ep_batch *batch, ep_error *error)
{
    enum {
        STARTS = DIGESTS + 2
    };
    for (int64_t last = *seq;; last++) {
        int status = sqlite3_step(rows);
        if (status != SQLITE_ROW && status != SQLITE_DONE) {
            ep_db_fail(store, error);
            return EP_READ_FAILED;
        }
        if (status == SQLITE_DONE || sqlite3_column_int64(rows, SEQ) != last + 1 || sqlite3_column_int(rows, STARTS)) {
            return explain_break(store, last, status == SQLITE_DONE, error);
        }
        if (!take_row(rows, batch)) {
            ep_db_damaged(store, "a run of inputs is malformed", error);
            return EP_READ_FAILED;
        }
        if (sqlite3_column_type(rows, HASH) != SQLITE_NULL) {
            batch->has_checkpoint = sqlite3_column_type(rows, STARTS) != SQLITE_NULL;
            *seq = last + 1;
            return EP_READ_BATCH;
        }
    }
}

ep_reading ep_read_batch(ep_store *store, int64_t *seq, ep_batch *batch, ep_error *error)
{
    static const char ROWS[] =
        "SELECT *, (SELECT is_start FROM checkpoint WHERE seq = j.seq) FROM (SELECT " EP_JOURNAL_ROWS
        ") AS j WHERE seq > ? ORDER BY seq";
    if (store->journal == NULL && (store->journal = ep_db_prepare(store, ROWS, NULL, 0, error)) == NULL) {
        return EP_READ_FAILED;
    }
    sqlite3_bind_int64(store->journal, 1, *seq);
    ep_reading reading = read_rows(store, store->journal, seq, batch, error);
    sqlite3_reset(store->journal);
    return reading;
}
