#include "tests/support/disk.h"

#include <stdlib.h>

#include "server/store/checksum.h"
#include "tests/support/expect.h"

static disk state;
static sqlite3_vfs *real;
/// The real methods differ between a database and a journal.
static const sqlite3_io_methods *originals[4];
static sqlite3_io_methods wrappers[4];

static const sqlite3_io_methods *methods_of(const sqlite3_file *file)
{
    return originals[file->pMethods - wrappers];
}

static bool fails(void)
{
    state.changes++;
    return state.fails_at != 0 &&
           (state.stays_broken ? state.changes >= state.fails_at : state.changes == state.fails_at);
}

static bool goes_through(bool is_failing)
{
    return !is_failing || (state.is_torn && state.changes == state.fails_at);
}

static int read_bytes(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset)
{
    state.reads++;
    return methods_of(file)->xRead(file, bytes, size, offset);
}

static int write_bytes(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset)
{
    bool is_failing = fails();
    int status = goes_through(is_failing) ? methods_of(file)->xWrite(file, bytes, is_failing ? size / 2 : size, offset)
                                          : SQLITE_OK;
    return is_failing ? SQLITE_FULL : status;
}

/// Nothing here outlives the machine, so a sync need not take its time.
static int sync_file(sqlite3_file *file, int flags)
{
    (void)file, (void)flags;
    return fails() ? SQLITE_IOERR_FSYNC : SQLITE_OK;
}

static int truncate_file(sqlite3_file *file, sqlite3_int64 size)
{
    bool is_failing = fails();
    int status = goes_through(is_failing) ? methods_of(file)->xTruncate(file, size) : SQLITE_OK;
    return is_failing ? SQLITE_IOERR_TRUNCATE : status;
}

static int delete_file(sqlite3_vfs *vfs, const char *name, int syncs)
{
    (void)vfs, (void)syncs;
    bool is_failing = fails();
    int status = goes_through(is_failing) ? real->xDelete(real, name, 0) : SQLITE_OK;
    return is_failing ? SQLITE_IOERR_DELETE : status;
}

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *given)
{
    (void)vfs;
    int status = real->xOpen(real, name, file, flags, given);
    if (status == SQLITE_OK) {
        int kind = 0;
        while (originals[kind] != NULL && originals[kind] != file->pMethods) {
            kind++;
        }
        wrappers[kind] = *(originals[kind] = file->pMethods);
        wrappers[kind].xRead = read_bytes;
        wrappers[kind].xWrite = write_bytes;
        wrappers[kind].xSync = sync_file;
        wrappers[kind].xTruncate = truncate_file;
        file->pMethods = &wrappers[kind];
    }
    return status;
}

disk *use_test_disk(void)
{
    static sqlite3_vfs vfs;
    if (real == NULL) {
        vfs = *(real = sqlite3_vfs_find(NULL));
        vfs.zName = "test";
        vfs.xOpen = open_file;
        vfs.xDelete = delete_file;
        EXPECT(sqlite3_vfs_register(&vfs, true) == SQLITE_OK);
    }
    state = (disk){0};
    return &state;
}

static int take_number(void *number, int count, char **values, char **names)
{
    (void)count, (void)names;
    *(double *)number = values[0] != NULL ? strtod(values[0], NULL) : 0;
    return 0;
}

double run_sql(const char *path, const char *sql)
{
    sqlite3 *db;
    double number = 0;
    REQUIRE(sqlite3_open(path, &db) == SQLITE_OK && ep_add_checksums(db) == SQLITE_OK &&
                sqlite3_exec(db, sql, take_number, &number, NULL) == SQLITE_OK,
            "%s: %s", sql, sqlite3_errmsg(db));
    sqlite3_close(db);
    return number;
}
