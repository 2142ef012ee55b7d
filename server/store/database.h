// What a store is inside, and the few ways in which this folder talks to SQLite.
#pragma once

#include "proto/worlds/bundled.h"
#include "server/store/checksum.h"
#include "server/store/store.h"
#include "sim/base/error.h"

#include <sys/stat.h>

/// "Epic", in the header of every save.
#define EP_APPLICATION_ID 0x45706963

typedef struct ep_kept_statement {
    const char *sql;
    sqlite3_stmt *statement;
} ep_kept_statement;

struct ep_store {
    const char *path;
    sqlite3 *db;
    EP_ARRAY(ep_kept_statement) statements;
    struct ZSTD_CCtx_s *compressor; ///< NULL until it is first needed.
    int lock;                       ///< A descriptor of the file, which holds a writer's lock, or -1.
    ep_store_mode mode;
    bool is_created, is_logging_ahead;
    struct stat log; ///< A writer's write-ahead log as it was first seen. Until then its inode is 0.
    ep_error warning;
    int version;       ///< Of the file's schema. 0 is an empty file.
    bool is_migrating; ///< A transaction is open that has brought the schema up to date.
    char *backup_path;
    bool is_salvaging; ///< Mend what can be mended, rather than refuse it.
    size_t size;
    double keep;
    int64_t failed_at; ///< The journal's last seq before a write that failed, or 0.
    void (*show)(double part);
};

/// Sets `error` from SQLite's last, and is false.
bool ep_db_fail(const ep_store *store, ep_error *error);
/// The same for damage that SQLite cannot see.
bool ep_db_damaged(const ep_store *store, const char *how, ep_error *error);
/// Runs statements that take no parameter and give no row.
bool ep_db_run(ep_store *store, const char *sql, ep_error *error);
/// A statement with integers bound to its first parameters, or NULL.
sqlite3_stmt *ep_db_prepare(ep_store *store, const char *sql, const int64_t *values, size_t count, ep_error *error);
#define EP_DB_QUERY(store, sql, error, ...)                                                                            \
    ep_db_prepare(store, sql, (const int64_t[]){__VA_ARGS__}, EP_COUNT(((const int64_t[]){__VA_ARGS__})), error)

/// The same for SQL that is run at every commit. `sql` is a constant, and its statement is prepared only once, so one
/// use must end before the next starts.
sqlite3_stmt *ep_db_reuse(ep_store *store, const char *sql, const int64_t *values, size_t count, ep_error *error);

/// Ends the use of a statement of either kind, which may be NULL.
void ep_db_release(ep_store *store, sqlite3_stmt *statement);

// Each of these takes a statement, which may be NULL for one that has already failed, and releases it.
/// Reads the integers of its one row. No row means a damaged save.
bool ep_db_read_row(ep_store *store, sqlite3_stmt *statement, int64_t *values, int count, ep_error *error);
/// Runs it to its end, and gives each row to `take` unless that is NULL.
bool ep_db_each(ep_store *store, sqlite3_stmt *statement, void (*take)(void *context, sqlite3_stmt *row), void *context,
                ep_error *error);

static inline bool ep_db_do(ep_store *store, sqlite3_stmt *statement, ep_error *error)
{
    return ep_db_each(store, statement, NULL, NULL, error);
}

/// A copy in the commit's arena, which is empty for NULL.
const char *ep_column_text(ep_commit *commit, sqlite3_stmt *row, int column);

/// Starts a transaction that only reads. It sees one prefix of history, even while a server appends to it.
bool ep_db_begin_reading(ep_store *store, ep_error *error);
void ep_db_end_reading(ep_store *store);
/// Starts one that writes. The first completes a migration.
bool ep_db_begin_writing(ep_store *store, ep_error *error);
/// Commits if all is well, and otherwise rolls back. It says whether the transaction held.
bool ep_db_end_writing(ep_store *store, bool is_well, ep_error *error);
/// Copies every page of one connection's database to another's. Returns SQLite's status.
int ep_db_copy(sqlite3 *to, ep_store *source);

// migrate.c
int ep_db_latest_version(void);

/// The files of migrations/, in order. tools/embed writes this table.
extern const ep_embedded ep_migrations[];
/// Brings the schema up to date, inside the caller's transaction.
bool ep_db_migrate(ep_store *store, ep_error *error);
/// Has an older file seem to be in the latest format, with no change to it yet.
bool ep_db_modernise(ep_store *store, ep_store_mode mode, ep_error *error);

// retention.c
/// Thins a little of the oldest history if the save is too large, inside the caller's transaction.
bool ep_db_thin(ep_store *store, ep_error *error);

// wal.c

/// While this is on no other program can remove the write-ahead log, even if SQLite has lost its own locks.
void ep_db_guard_log(const ep_store *store, bool is_on);

// history.c

/// The journal's last row that is not after the moment.
bool ep_db_row_at(ep_store *store, ep_moment moment, int64_t *seq, ep_error *error);

// recall.c

/// Fills an empty commit with what a server remembered when it had this world, after row `seq` of the journal.
bool ep_db_recall(ep_store *store, const ep_world *world, int64_t seq, ep_commit *commit, ep_error *error);

/// The same from whichever rows are sound, but with the bans of the present, which no damage should lift.
void ep_db_salvage_recall(ep_store *store, const ep_world *world, int64_t seq, ep_commit *commit);
