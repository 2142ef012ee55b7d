// Appending commits to a save.
#include "server/store/compression.h"
#include "server/store/database.h"
#include "server/store/events.h"
#include "server/store/inputs.h"
#include "sim/state/row_ids.h"
#include "sim/world/commands.h"

#include <string.h>

typedef struct writer {
    ep_store *store;
    const ep_commit *commit;
    int64_t seq; ///< The journal's last.
    ep_error *error;
} writer;

static sqlite3_stmt *prepare(const writer *job, const char *sql)
{
    return ep_db_prepare(job->store, sql, NULL, 0, job->error);
}

static sqlite3_stmt *reuse(const writer *job, const char *sql)
{
    return ep_db_reuse(job->store, sql, NULL, 0, job->error);
}

/// Runs a statement whose parameters are bound, and readies it for more.
static bool insert(const writer *job, sqlite3_stmt *statement)
{
    bool is_done = sqlite3_step(statement) == SQLITE_DONE || ep_db_fail(job->store, job->error);
    sqlite3_reset(statement);
    return is_done;
}

static sqlite3_stmt *with_texts(const writer *job, const char *sql, const char *first, const char *second)
{
    sqlite3_stmt *statement = prepare(job, sql);
    sqlite3_bind_text(statement, 1, first, -1, SQLITE_STATIC);
    sqlite3_bind_text(statement, 2, second, -1, SQLITE_STATIC);
    return statement;
}

enum {
    SEQ = 1,
    TICK,
    METHOD,
    PARAMS,
    INPUTS,
    HASH,
    DIGESTS
};

static bool append(writer *job, sqlite3_stmt *add, int64_t tick)
{
    sqlite3_bind_int64(add, SEQ, ++job->seq);
    sqlite3_bind_int64(add, TICK, tick);
    bool is_done = insert(job, add);
    sqlite3_clear_bindings(add);
    return is_done;
}

static bool write_bookmark(const writer *job, const ep_entry *entry)
{
    sqlite3_stmt *change =
        with_texts(job,
                   entry->is_removal ? "DELETE FROM bookmark WHERE name = ?1"
                                     : "REPLACE INTO bookmark VALUES (?1, ?2, ?3, checksum(?1, ?2, ?3))",
                   entry->bookmark, NULL);
    sqlite3_bind_int64(change, 2, job->seq);
    sqlite3_bind_int64(change, 3, entry->tick);
    return ep_db_do(job->store, change, job->error);
}

/// Keeps the list of players who are in the world, whom the next start logs out if this server cannot.
static bool write_presence(const writer *job, const ep_entry *entry)
{
    const char *change = NULL;
    if (strcmp(entry->method, ep_command_types[EP_PLAYER_JOIN].name) == 0) {
        change = "INSERT OR IGNORE INTO player VALUES (json_extract(?1, '$.account'))";
    } else if (strcmp(entry->method, ep_command_types[EP_PLAYER_LEAVE].name) == 0) {
        change = "DELETE FROM player WHERE account = json_extract(?1, '$.account')";
    }
    return change == NULL || ep_db_do(job->store, with_texts(job, change, entry->params, NULL), job->error);
}

/// Writes the entry at `*next`, or the run of inputs that starts there and stops before `end`, and moves past that.
static bool write_entries(writer *job, sqlite3_stmt *add, size_t *next, size_t end)
{
    const ep_entry *first = &job->commit->entries.items[*next];
    size_t run = ep_length_of_run(first, end > *next ? end - *next : 1);
    *next += run > 0 ? run : 1;
    if (first->bookmark != NULL) {
        return write_bookmark(job, first);
    }
    if (run == 0) {
        sqlite3_bind_text(add, METHOD, first->method, -1, SQLITE_STATIC);
        sqlite3_bind_text(add, PARAMS, first->params, -1, SQLITE_STATIC);
        return append(job, add, first->tick) && write_presence(job, first);
    }
    ep_bytes plain = {0};
    ep_pack_inputs(first, run, &plain);
    ep_bind_compressed(job->store, add, INPUTS, &plain);
    free(plain.items);
    return append(job, add, first->tick);
}

/// It holds from the journal's last row. If its account has too many, the oldest holds no longer.
static bool write_receipt(const writer *job, const ep_idempotency_record *receipt)
{
#define OLDEST                                                                                                         \
    "WHERE account = ?1 AND seq <= (SELECT seq FROM receipt WHERE account = ?1 ORDER BY seq DESC LIMIT 1 OFFSET ?6)"
    static const char *const STEPS[] = {
        "INSERT INTO receipt (" EP_RECEIPT_COLUMNS
        ", checksum) VALUES (?1, ?2, ?3, ?4, ?5, ?7, checksum(?1, ?2, ?3, ?4, ?5, ?7))",
        "INSERT INTO past_receipt SELECT seq, " EP_RECEIPT_COLUMNS ", ?5, checksum(" EP_RECEIPT_COLUMNS
        ", ?5) FROM receipt " OLDEST " AND sound('receipt', checksum, " EP_RECEIPT_COLUMNS ")",
        ("DELETE FROM receipt " OLDEST),
    };
    bool is_well = true;
    for (size_t i = 0; is_well && i < EP_COUNT(STEPS); i++) {
        sqlite3_stmt *step = with_texts(job, STEPS[i], receipt->account, receipt->key);
        sqlite3_bind_int64(step, 3, (int64_t)receipt->request);
        sqlite3_bind_int64(step, 4, (int64_t)receipt->created);
        sqlite3_bind_int64(step, 5, job->seq);
        sqlite3_bind_int(step, 6, EP_MAX_RECEIPTS);
        sqlite3_bind_text(step, 7, receipt->ids != NULL ? receipt->ids : "", -1, SQLITE_STATIC);
        is_well = ep_db_do(job->store, step, job->error);
    }
    return is_well;
}

/// Writes the receipts from `*next` on whose commands are among the first so many entries, and moves past them.
static bool write_receipts(const writer *job, size_t entries, size_t *next)
{
    const ep_commit *commit = job->commit;
    for (; *next < commit->receipts.count && commit->receipts.items[*next].entries <= entries; ++*next) {
        if (!write_receipt(job, &commit->receipts.items[*next])) {
            return false;
        }
    }
    return true;
}

/// A ban, or the lifting of one, holds from its commit's mark.
static bool write_ban(const writer *job, const ep_ban *ban)
{
    static const char *const STEPS[] = {
        "INSERT INTO past_ban SELECT " EP_BAN_COLUMNS ", ?3, checksum(" EP_BAN_COLUMNS
        ", ?3) FROM ban WHERE account = ?1 "
        "AND sound('ban', checksum, " EP_BAN_COLUMNS ")",
        "DELETE FROM ban WHERE account = ?1",
        "INSERT INTO ban (" EP_BAN_COLUMNS ", checksum) SELECT ?1, ?2, ?3, checksum(?1, ?2, ?3) WHERE ?2 NOT NULL",
    };
    bool is_well = true;
    for (size_t i = 0; is_well && i < EP_COUNT(STEPS); i++) {
        sqlite3_stmt *step = with_texts(job, STEPS[i], ban->account, ban->reason);
        sqlite3_bind_int64(step, 3, job->seq);
        is_well = ep_db_do(job->store, step, job->error);
    }
    return is_well;
}

static bool write_bans(const writer *job)
{
    EP_EACH (ban, &job->commit->bans) {
        if (!write_ban(job, ban)) {
            return false;
        }
    }
    return true;
}

static bool write_journal(writer *job)
{
    const ep_commit *commit = job->commit;
    sqlite3_stmt *add =
        reuse(job, "INSERT INTO journal VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, checksum(?1, ?2, ?3, ?4, ?5, ?6, ?7))");
    size_t next_receipt = 0;
    bool is_well = add != NULL && write_receipts(job, 0, &next_receipt);
    for (size_t next = 0; is_well && next < commit->entries.count;) {
        // A shot that has a receipt needs a row of its own for that to hold from.
        size_t end = next_receipt < commit->receipts.count ? commit->receipts.items[next_receipt].entries - 1
                                                           : commit->entries.count;
        is_well = write_entries(job, add, &next, end) && write_receipts(job, next, &next_receipt);
    }
    sqlite3_bind_int64(add, HASH, (int64_t)commit->end.hash);
    sqlite3_bind_blob64(add, DIGESTS, commit->digests.items, commit->digests.count, SQLITE_STATIC);
    is_well = is_well && append(job, add, commit->end.tick);
    ep_db_release(job->store, add);
    return is_well;
}

/// An entity can come back to a node of a cluster. A state with no frame then marks where it was gone.
static bool write_returns(const writer *job)
{
    sqlite3_stmt *steps[] = {
        EP_DB_QUERY(job->store,
                    "REPLACE INTO entity_state SELECT id, gone, ?1, '', x'' FROM entity WHERE id = ?3 AND gone < ?2",
                    job->error, job->commit->end.tick, INT64_MAX),
        EP_DB_QUERY(job->store, "UPDATE entity SET gone = ?2 WHERE id = ?3 AND gone < ?2", job->error, 0, INT64_MAX),
    };
    bool is_well = steps[0] != NULL && steps[1] != NULL;
    EP_EACH (row, &job->commit->rows) {
        for (size_t i = 0; is_well && i < EP_COUNT(steps) && row->frame != NULL && ep_is_entity_row(row->id); i++) {
            sqlite3_bind_int64(steps[i], 3, (int64_t)row->id);
            is_well = insert(job, steps[i]);
        }
    }
    sqlite3_finalize(steps[0]);
    sqlite3_finalize(steps[1]);
    return is_well;
}

static bool write_rows(const writer *job)
{
    ep_store *store = job->store;
    sqlite3_stmt *birth =
        EP_DB_QUERY(store, "INSERT OR IGNORE INTO entity (born, id) VALUES (?, ?)", job->error, job->seq);
    sqlite3_stmt *death =
        EP_DB_QUERY(store, "UPDATE entity SET gone = ?1 WHERE id = ?2 AND gone > ?1", job->error, job->seq);
    sqlite3_stmt *state =
        EP_DB_QUERY(store, "INSERT INTO entity_state (checkpoint, tick, entity, frame, state) VALUES (?, ?, ?, ?, ?)",
                    job->error, job->seq, job->commit->end.tick);
    bool is_well = birth != NULL && death != NULL && state != NULL;
    for (size_t i = 0; is_well && i < job->commit->rows.count; i++) {
        const ep_row *row = &job->commit->rows.items[i];
        sqlite3_stmt *life = row->frame != NULL ? birth : death;
        sqlite3_bind_int64(life, 2, (int64_t)row->id);
        sqlite3_bind_int64(state, 3, (int64_t)row->id);
        sqlite3_bind_text(state, 4, row->frame, -1, SQLITE_STATIC);
        sqlite3_bind_blob64(state, 5, row->state, row->size, SQLITE_STATIC);
        is_well = insert(job, life) && (row->frame == NULL || insert(job, state));
    }
    sqlite3_finalize(birth);
    sqlite3_finalize(death);
    sqlite3_finalize(state);
    return is_well;
}

static bool write_checkpoint(const writer *job)
{
    static const char ADD[] = "INSERT INTO checkpoint VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, checksum(?1, ?2, ?3, "
                              "?4, ?5, ?6, ?7, ?8, ?9))";
    const ep_checkpoint *end = &job->commit->end;
    if (job->commit->definition != NULL) {
        sqlite3_stmt *add =
            with_texts(job, "INSERT INTO definition VALUES (?2, ?1, checksum(?2, ?1))", job->commit->definition, NULL);
        sqlite3_bind_int64(add, 2, (int64_t)end->patches);
        if (!ep_db_do(job->store, add, job->error)) {
            return false;
        }
    }
    sqlite3_stmt *add = EP_DB_QUERY(job->store, ADD, job->error, job->seq, end->tick, (int64_t)end->hash,
                                    EP_RULES_VERSION, (int64_t)end->entities_made, (int64_t)end->maneuvers_made,
                                    (int64_t)end->events_raised, (int64_t)end->patches, job->commit->is_start);
    return ep_db_do(job->store, add, job->error) && (end->entities_made < EP_ID_BLOCK || write_returns(job)) &&
           write_rows(job);
}

static bool write_commit(writer *job)
{
    static const char HEAD[] = "REPLACE INTO world VALUES (1, ?1, ?2, ?3, checksum(1, ?1, ?2, ?3))";
    enum {
        FINGERPRINT = 1,
        GENERATOR,
        LAST_SEQ,
        COLUMNS
    };
    ep_store *store = job->store;
    const ep_commit *commit = job->commit;
    int64_t head[COLUMNS] = {[GENERATOR] = EP_GENERATOR_VERSION};
    if (!(ep_store_is_empty(store)
              ? ep_db_migrate(store, job->error)
              : ep_db_read_row(store, reuse(job, "SELECT " EP_WORLD_ROWS), head, COLUMNS, job->error))) {
        return false;
    }
    // A commit can be reported as failed and yet have held, and then it must not be made twice.
    if (store->failed_at != 0 && store->failed_at != head[LAST_SEQ]) {
        return true;
    }
    job->seq = store->failed_at = head[LAST_SEQ];
    if (!ep_write_events(store, commit, job->error) || !write_journal(job) || !write_bans(job) ||
        (commit->has_checkpoint && !write_checkpoint(job))) {
        return false;
    }
    const int64_t values[] = {commit->fingerprint != 0 ? (int64_t)commit->fingerprint : head[FINGERPRINT],
                              head[GENERATOR], job->seq};
    return ep_db_do(store, ep_db_reuse(store, HEAD, values, EP_COUNT(values), job->error), job->error);
}

bool ep_store_write(ep_store *store, const ep_commit *commit, ep_error *error)
{
    static const char SIZE[] = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    writer job = {.store = store, .commit = commit, .error = error};
    int64_t size = 0;
    if (!ep_db_begin_writing(store, error) ||
        !ep_db_end_writing(store,
                           write_commit(&job) && ep_db_thin(store, error) &&
                               ep_db_read_row(store, reuse(&job, SIZE), &size, 1, error),
                           error)) {
        return false;
    }
    if (!ep_store_check_files(store, error)) {
        return false;
    }
    store->size = (size_t)size;
    store->failed_at = 0;
    return true;
}
