// What a store is inside, and the few ways in which this folder talks to SQLite.
#pragma once

#include "server/store/store.h"

#include <sqlite3.h>

/// "Epic", in the header of every save.
#define EP_APPLICATION_ID 0x45706963

struct ep_store {
    const char *path;
    sqlite3 *db;
    int lock; ///< A descriptor of the file, which holds a writer's lock, or -1.
    bool is_created, is_logging_ahead;
    size_t size;
    int version; ///< Of the schema. 0 is an empty file.
};

/// Sets `error` from SQLite's last, and is false.
bool ep_db_fail(const ep_store *store, ep_error *error);

/// Runs statements that take no parameter and give no row.
bool ep_db_run(ep_store *store, const char *sql, ep_error *error);

/// A statement with integers bound to its first parameters, or NULL.
sqlite3_stmt *ep_db_prepare(ep_store *store, const char *sql, const int64_t *values, size_t count, ep_error *error);
#define EP_DB_QUERY(store, sql, error, ...)                                                                            \
    ep_db_prepare(store, sql, (const int64_t[]){__VA_ARGS__}, EP_COUNT(((const int64_t[]){__VA_ARGS__})), error)

/// Reads the integers of the one row that `statement` gives, and finalises it. No row means a damaged save.
bool ep_db_read_row(ep_store *store, sqlite3_stmt *statement, int64_t *values, int count, ep_error *error);

/// Commits if all is well, and otherwise rolls back. It says whether the transaction held.
bool ep_db_end(ep_store *store, bool is_well, ep_error *error);

/// Brings the schema up to date, inside the caller's transaction.
bool ep_db_migrate(ep_store *store, ep_error *error);
int ep_db_latest_version(void);
