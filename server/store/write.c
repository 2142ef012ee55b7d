// Appending batches to a save.
#include "proto/json/world_file.h"
#include "server/store/database.h"
#include "sim/base/hash.h"

/// Runs a statement whose parameters are bound, and readies it for more.
static bool insert(ep_store *store, sqlite3_stmt *statement, ep_error *error)
{
    bool is_done = sqlite3_step(statement) == SQLITE_DONE || ep_db_fail(store, error);
    sqlite3_reset(statement);
    return is_done;
}

static bool insert_once(ep_store *store, sqlite3_stmt *statement, ep_error *error)
{
    bool is_done = statement != NULL && insert(store, statement, error);
    sqlite3_finalize(statement);
    return is_done;
}

static bool write_commands(ep_store *store, const ep_batch *batch, ep_error *error)
{
    sqlite3_stmt *add =
        ep_db_prepare(store, "INSERT INTO journal (tick, method, params) VALUES (?, ?, ?)", NULL, 0, error);
    bool is_well = add != NULL;
    for (size_t i = 0; is_well && i < batch->commands.count; i++) {
        const ep_journal_command *command = &batch->commands.items[i];
        sqlite3_bind_int64(add, 1, command->tick);
        sqlite3_bind_text(add, 2, command->method, -1, SQLITE_STATIC);
        sqlite3_bind_text(add, 3, command->params, -1, SQLITE_STATIC);
        is_well = insert(store, add, error);
    }
    sqlite3_finalize(add);
    return is_well;
}

static bool write_events(ep_store *store, const ep_batch *batch, ep_error *error)
{
    sqlite3_stmt *add = ep_db_prepare(
        store, "INSERT INTO event (seq, tick, entity, kind, json) VALUES (?, ?, nullif(?, 0), ?, ?)", NULL, 0, error);
    bool is_well = add != NULL;
    for (size_t i = 0; is_well && i < batch->events.count; i++) {
        const ep_journal_event *event = &batch->events.items[i];
        sqlite3_bind_int64(add, 1, (int64_t)event->seq);
        sqlite3_bind_int64(add, 2, event->tick);
        sqlite3_bind_int64(add, 3, (int64_t)event->entity);
        sqlite3_bind_text(add, 4, event->kind, -1, SQLITE_STATIC);
        sqlite3_bind_text(add, 5, event->json, -1, SQLITE_STATIC);
        is_well = insert(store, add, error);
    }
    sqlite3_finalize(add);
    return is_well;
}

typedef struct row_writer {
    sqlite3_stmt *birth, *death, *state;
} row_writer;

static bool write_row(ep_store *store, const row_writer *writer, const ep_row *row, ep_error *error)
{
    sqlite3_stmt *life = row->frame != NULL ? writer->birth : writer->death;
    sqlite3_bind_int64(life, 2, (int64_t)row->id);
    sqlite3_bind_int64(writer->state, 3, (int64_t)row->id);
    sqlite3_bind_text(writer->state, 4, row->frame, -1, SQLITE_STATIC);
    sqlite3_bind_blob64(writer->state, 5, row->state, row->size, SQLITE_STATIC);
    return insert(store, life, error) && (row->frame == NULL || insert(store, writer->state, error));
}

static bool write_rows(ep_store *store, const ep_batch *batch, int64_t seq, ep_error *error)
{
    row_writer writer = {
        EP_DB_QUERY(store, "INSERT OR IGNORE INTO entity (born, id) VALUES (?, ?)", error, seq),
        EP_DB_QUERY(store, "UPDATE entity SET gone = ? WHERE id = ?", error, seq),
        EP_DB_QUERY(store, "INSERT INTO entity_state (checkpoint, tick, entity, frame, state) VALUES (?, ?, ?, ?, ?)",
                    error, seq, batch->end.tick),
    };
    bool is_well = writer.birth != NULL && writer.death != NULL && writer.state != NULL;
    for (size_t i = 0; is_well && i < batch->rows.count; i++) {
        is_well = write_row(store, &writer, &batch->rows.items[i], error);
    }
    sqlite3_finalize(writer.birth);
    sqlite3_finalize(writer.death);
    sqlite3_finalize(writer.state);
    return is_well;
}

static bool write_checkpoint(ep_store *store, const ep_batch *batch, ep_error *error)
{
    const ep_checkpoint *end = &batch->end;
    int64_t seq = sqlite3_last_insert_rowid(store->db);
    sqlite3_stmt *add = EP_DB_QUERY(store, "INSERT INTO checkpoint VALUES (?, ?, ?, ?, ?, ?, ?)", error, seq, end->tick,
                                    (int64_t)end->hash, EP_RULES_VERSION, (int64_t)end->entities_made,
                                    (int64_t)end->maneuvers_made, (int64_t)end->events_raised);
    return insert_once(store, add, error) && write_rows(store, batch, seq, error);
}

static sqlite3_stmt *with_texts(ep_store *store, const char *sql, const char *first, const char *second,
                                ep_error *error)
{
    sqlite3_stmt *statement = ep_db_prepare(store, sql, NULL, 0, error);
    sqlite3_bind_text(statement, 1, first, -1, SQLITE_STATIC);
    sqlite3_bind_text(statement, 2, second, -1, SQLITE_STATIC);
    return statement;
}

static bool write_receipt(ep_store *store, const ep_receipt *receipt, ep_error *error)
{
    static const char THIN[] = "DELETE FROM receipt WHERE account = ?1 AND seq <= "
                               "(SELECT seq FROM receipt WHERE account = ?1 ORDER BY seq DESC LIMIT 1 OFFSET ?2)";
    sqlite3_stmt *add = with_texts(store, "INSERT INTO receipt (account, key, request, created) VALUES (?, ?, ?, ?)",
                                   receipt->account, receipt->key, error);
    sqlite3_bind_int64(add, 3, (int64_t)receipt->request);
    sqlite3_bind_int64(add, 4, (int64_t)receipt->created);
    if (!insert_once(store, add, error)) {
        return false;
    }
    sqlite3_stmt *thin = with_texts(store, THIN, receipt->account, NULL, error);
    sqlite3_bind_int(thin, 2, EP_MAX_RECEIPTS);
    return insert_once(store, thin, error);
}

static bool write_accounts(ep_store *store, const ep_batch *batch, ep_error *error)
{
    bool is_well = true;
    EP_EACH (ban, &batch->bans) {
        const char *sql =
            ban->reason != NULL ? "REPLACE INTO ban VALUES (?, ?)" : "DELETE FROM ban WHERE account = ? AND ? IS NULL";
        is_well = is_well && insert_once(store, with_texts(store, sql, ban->account, ban->reason, error), error);
    }
    EP_EACH (receipt, &batch->receipts) {
        is_well = is_well && write_receipt(store, receipt, error);
    }
    return is_well;
}

static bool write_batch(ep_store *store, const ep_batch *batch, ep_error *error)
{
    static const char MARK[] = "INSERT INTO journal (tick, hash) VALUES (?, ?)";
    return write_accounts(store, batch, error) && write_events(store, batch, error) &&
           write_commands(store, batch, error) &&
           insert_once(store, EP_DB_QUERY(store, MARK, error, batch->end.tick, (int64_t)batch->end.hash), error) &&
           (!batch->has_checkpoint || write_checkpoint(store, batch, error));
}

bool ep_store_write(ep_store *store, const ep_batch *batch, ep_error *error)
{
    // The log lets readers work beside the writer. It starts only now, so that a save that fails to load is untouched.
    store->is_logging_ahead = store->is_logging_ahead || ep_db_run(store, "PRAGMA journal_mode = WAL", error);
    int64_t size = 0;
    bool is_well =
        store->is_logging_ahead && ep_db_run(store, "BEGIN IMMEDIATE", error) &&
        ep_db_end(store,
                  write_batch(store, batch, error) &&
                      ep_db_read_row(
                          store,
                          ep_db_prepare(store, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
                                        NULL, 0, error),
                          &size, 1, error),
                  error);
    store->size = (size_t)size;
    return is_well;
}

static bool write_world(ep_store *store, const ep_world *world, uint64_t fingerprint, ep_error *error)
{
    char *definition = ep_write_definition(ep_world_definition(world));
    sqlite3_stmt *add =
        EP_DB_QUERY(store, "INSERT INTO world (checksum, fingerprint, generator, definition) VALUES (?, ?, ?, ?)",
                    error, (int64_t)ep_hash_text(definition), (int64_t)fingerprint, EP_GENERATOR_VERSION);
    sqlite3_bind_text(add, 4, definition, -1, SQLITE_STATIC);
    bool is_written = insert_once(store, add, error);
    free(definition);
    return is_written;
}

bool ep_store_begin(ep_store *store, const ep_world *world, uint64_t fingerprint, const ep_batch *batch,
                    ep_error *error)
{
    // One transaction, so that a crash leaves either a whole save or an empty file.
    bool is_written = ep_db_run(store, "BEGIN IMMEDIATE", error) &&
                      ep_db_end(store,
                                ep_db_migrate(store, error) && write_world(store, world, fingerprint, error) &&
                                    write_batch(store, batch, error),
                                error);
    store->version = is_written ? ep_db_latest_version() : 0;
    return is_written;
}
