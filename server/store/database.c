#include "server/store/database.h"

#include "proto/worlds/bundled.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

/// The files of migrations/, in order. tools/embed writes this table.
extern const ep_embedded ep_migrations[];

bool ep_db_fail(const ep_store *store, ep_error *error)
{
    int code = sqlite3_errcode(store->db);
    int cause = code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(store->db) : 0;
    bool is_damage = code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR;
    return EP_FAIL(error, is_damage ? EP_BAD_SAVE : EP_IO_ERROR, "", "%s: %s%s%s%s", store->path,
                   is_damage ? "the save is damaged: " : "", sqlite3_errmsg(store->db), cause != 0 ? ": " : "",
                   cause != 0 ? strerror(cause) : "");
}

bool ep_db_run(ep_store *store, const char *sql, ep_error *error)
{
    return sqlite3_exec(store->db, sql, NULL, NULL, NULL) == SQLITE_OK || ep_db_fail(store, error);
}

sqlite3_stmt *ep_db_prepare(ep_store *store, const char *sql, const int64_t *values, size_t count, ep_error *error)
{
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL) != SQLITE_OK) {
        ep_db_fail(store, error);
    }
    for (size_t i = 0; statement != NULL && i < count; i++) {
        sqlite3_bind_int64(statement, (int)i + 1, values[i]);
    }
    return statement;
}

bool ep_db_read_row(ep_store *store, sqlite3_stmt *statement, int64_t *values, int count, ep_error *error)
{
    if (statement == NULL) {
        return false;
    }
    int status = sqlite3_step(statement);
    for (int i = 0; i < count && status == SQLITE_ROW; i++) {
        values[i] = sqlite3_column_int64(statement, i);
    }
    if (status == SQLITE_DONE) {
        ep_error_set(error, EP_BAD_SAVE, "", "%s: the save is damaged: a row that it must have is missing",
                     store->path);
    } else if (status != SQLITE_ROW) {
        ep_db_fail(store, error);
    }
    sqlite3_finalize(statement);
    return status == SQLITE_ROW;
}

bool ep_db_end(ep_store *store, bool is_well, ep_error *error)
{
    if (is_well && ep_db_run(store, "COMMIT", error)) {
        return true;
    }
    // Some failures have rolled back already, so this one's own is of no interest.
    sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    return false;
}

int ep_db_latest_version(void)
{
    int count = 0;
    while (ep_migrations[count].name != NULL) {
        count++;
    }
    return count;
}

bool ep_db_migrate(ep_store *store, ep_error *error)
{
    for (int version = store->version; version < ep_db_latest_version(); version++) {
        if (!ep_db_run(store, ep_migrations[version].text, error)) {
            return false;
        }
    }
    char stamp[96];
    ep_format(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d", EP_APPLICATION_ID,
              ep_db_latest_version());
    return ep_db_run(store, stamp, error);
}
