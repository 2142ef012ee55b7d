#include "server/store/database.h"
#include "proto/worlds/bundled.h"

#include <string.h>

bool ep_db_damaged(const ep_store *store, const char *how, ep_error *error)
{
    return EP_FAIL(error, EP_BAD_SAVE, "", "%s: the save is damaged: %s%s", store->path, how,
                   store->is_salvaging ? "" : "; `epicycle recover` copies out the last sound state");
}

const char *ep_store_warning(const ep_store *store)
{
    return store->warning.reason != EP_OK ? store->warning.message : NULL;
}

void ep_store_warn_of_older_rules(ep_store *store, double time)
{
    if (store->warning.reason == EP_OK) {
        ep_error_set(&store->warning, EP_DIVERGED, "",
                     "%s: older rules wrote this history, and by %.15g s version %d plays it otherwise; from there to "
                     "the next checkpoint it may not be just what happened",
                     store->path, time, EP_RULES_VERSION);
    }
}

bool ep_db_fail(const ep_store *store, ep_error *error)
{
    int code = sqlite3_errcode(store->db);
    int cause = code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(store->db) : 0;
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR) {
        return ep_db_damaged(store, sqlite3_errmsg(store->db), error);
    }
    return EP_FAIL(error, EP_IO_ERROR, "", "%s: %s%s%s", store->path, sqlite3_errmsg(store->db), cause != 0 ? ": " : "",
                   cause != 0 ? strerror(cause) : "");
}

bool ep_db_run(ep_store *store, const char *sql, ep_error *error)
{
    return sqlite3_exec(store->db, sql, NULL, NULL, NULL) == SQLITE_OK || ep_db_fail(store, error);
}

static sqlite3_stmt *with_values(sqlite3_stmt *statement, const int64_t *values, size_t count)
{
    for (size_t i = 0; statement != NULL && i < count; i++) {
        sqlite3_bind_int64(statement, (int)i + 1, values[i]);
    }
    return statement;
}

sqlite3_stmt *ep_db_prepare(ep_store *store, const char *sql, const int64_t *values, size_t count, ep_error *error)
{
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL) != SQLITE_OK) {
        ep_db_fail(store, error);
    }
    return with_values(statement, values, count);
}

sqlite3_stmt *ep_db_reuse(ep_store *store, const char *sql, const int64_t *values, size_t count, ep_error *error)
{
    EP_EACH (kept, &store->statements) {
        if (kept->sql == sql) {
            return with_values(kept->statement, values, count);
        }
    }
    sqlite3_stmt *statement = ep_db_prepare(store, sql, values, count, error);
    if (statement != NULL) {
        EP_PUSH(&store->statements, (ep_kept_statement){.sql = sql, .statement = statement});
    }
    return statement;
}

void ep_db_release(ep_store *store, sqlite3_stmt *statement)
{
    EP_EACH (kept, &store->statements) {
        if (kept->statement == statement) {
            sqlite3_reset(statement);
            sqlite3_clear_bindings(statement);
            return;
        }
    }
    sqlite3_finalize(statement);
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
        ep_db_damaged(store, "a row that it must have is missing", error);
    } else if (status != SQLITE_ROW) {
        ep_db_fail(store, error);
    }
    ep_db_release(store, statement);
    return status == SQLITE_ROW;
}

bool ep_db_each(ep_store *store, sqlite3_stmt *statement, void (*take)(void *context, sqlite3_stmt *row), void *context,
                ep_error *error)
{
    int status = SQLITE_ERROR;
    while (statement != NULL && (status = sqlite3_step(statement)) == SQLITE_ROW) {
        if (take != NULL) {
            take(context, statement);
        }
    }
    bool is_done = statement != NULL && (status == SQLITE_DONE || ep_db_fail(store, error));
    ep_db_release(store, statement);
    return is_done;
}

int ep_db_latest_version(void)
{
    int count = 0;
    while (ep_migrations[count].name != NULL) {
        count++;
    }
    return count;
}

bool ep_db_begin_reading(ep_store *store, ep_error *error)
{
    return ep_db_run(store, "SAVEPOINT reading", error);
}

void ep_db_end_reading(ep_store *store)
{
    sqlite3_exec(store->db, "RELEASE reading", NULL, NULL, NULL);
}

bool ep_db_end_writing(ep_store *store, bool is_well, ep_error *error)
{
    store->is_migrating = false;
    if (is_well && ep_db_run(store, "COMMIT", error)) {
        store->version = ep_db_latest_version();
        return true;
    }
    // Some failures have rolled back already, so this one's own is of no interest.
    sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    return false;
}

int ep_db_copy(sqlite3 *to, ep_store *source)
{
    enum {
        PAGES_A_STEP = 4096
    };
    // While the source is being read it shows one moment, so that a writer cannot make the copy start again.
    int status = sqlite3_exec(source->db, "SAVEPOINT reading; PRAGMA schema_version", NULL, NULL, NULL);
    sqlite3_backup *backup = status == SQLITE_OK ? sqlite3_backup_init(to, "main", source->db, "main") : NULL;
    while (backup != NULL && (status = sqlite3_backup_step(backup, PAGES_A_STEP)) == SQLITE_OK) {
        if (source->show != NULL) {
            source->show(1 - (double)sqlite3_backup_remaining(backup) / sqlite3_backup_pagecount(backup));
        }
    }
    sqlite3_backup_finish(backup);
    ep_db_end_reading(source);
    if (status != SQLITE_DONE) {
        return status != SQLITE_OK ? status : SQLITE_ERROR;
    }
    return sqlite3_exec(to, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
}

const char *ep_column_text(ep_commit *commit, sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return ep_arena_text(&commit->arena, text != NULL ? text : "");
}
