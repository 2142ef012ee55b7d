#include "server/store/restore.h"

#include "sim/base/error.h"
#include "sim/base/hash.h"

bool ep_store_fingerprint(ep_store *store, uint64_t *fingerprint, ep_error *error)
{
    int64_t value = 0;
    bool is_read =
        ep_db_read_row(store, ep_db_prepare(store, "SELECT fingerprint FROM world", NULL, 0, error), &value, 1, error);
    *fingerprint = (uint64_t)value;
    return is_read;
}

static bool check_version(const ep_store *store, const char *what, int64_t version, int own, ep_error *error)
{
    return version == own ||
           EP_FAIL(error, EP_BAD_SAVE, "", "%s: the save is %s: its %s version is %d, and this one has %d", store->path,
                   version > own ? "from a newer Epicycle" : "damaged", what, (int)version, own);
}

static bool parse_definition(ep_store *store, sqlite3_stmt *row, ep_world_file *file, ep_error *error)
{
    const void *text = sqlite3_column_text(row, 0);
    size_t size = (size_t)sqlite3_column_bytes(row, 0);
    if (text == NULL || ep_hash_bytes(text, size) != (uint64_t)sqlite3_column_int64(row, 1)) {
        return EP_FAIL(error, EP_BAD_SAVE, "", "%s: the save is damaged: its definition does not match its checksum",
                       store->path);
    }
    return check_version(store, "generator", sqlite3_column_int64(row, 2), EP_GENERATOR_VERSION, error) &&
           ep_world_file_read(file, store->path, text, size, EP_AS_WRITTEN, error);
}

bool ep_read_definition(ep_store *store, ep_world_file *file, ep_error *error)
{
    sqlite3_stmt *row = ep_db_prepare(store, "SELECT definition, checksum, generator FROM world", NULL, 0, error);
    int status = row != NULL ? sqlite3_step(row) : SQLITE_ERROR;
    // With no row the columns read as NULL, which fails the checksum.
    bool is_read =
        row != NULL && (status == SQLITE_ROW || status == SQLITE_DONE ? parse_definition(store, row, file, error)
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

ep_world *ep_restore_checkpoint(ep_store *store, const ep_world_def *definition, int64_t seq, ep_error *error)
{
    static const char HEADER[] =
        "SELECT tick, hash, entities_made, maneuvers_made, events_raised, rules FROM checkpoint WHERE seq = ?";
    // One seek for each living entity, so that loading never scans history.
    static const char ROWS[] = "SELECT e.id, s.frame, s.state FROM entity AS e INDEXED BY entity_by_gone "
                               "CROSS JOIN entity_state AS s ON s.entity = e.id AND s.checkpoint = "
                               "(SELECT max(checkpoint) FROM entity_state WHERE entity = e.id AND checkpoint <= ?1) "
                               "WHERE e.gone > ?1 AND e.born <= ?1 ORDER BY e.id";
    int64_t values[6];
    if (!ep_db_read_row(store, EP_DB_QUERY(store, HEADER, error, seq), values, 6, error) ||
        !check_version(store, "rules", values[5], EP_RULES_VERSION, error)) {
        return NULL;
    }
    ep_checkpoint checkpoint = {values[0], (uint64_t)values[1], (uint64_t)values[2], (uint64_t)values[3],
                                (uint64_t)values[4]};
    sqlite3_stmt *rows = EP_DB_QUERY(store, ROWS, error, seq);
    ep_world *world = rows != NULL ? ep_world_restore(definition, &checkpoint, read_row, rows, error) : NULL;
    if (rows != NULL && world == NULL) {
        ep_error_locate(error, store->path);
    }
    sqlite3_finalize(rows);
    return world;
}
