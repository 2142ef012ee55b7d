// Opening and closing a save's file. Nothing may touch a file before it is known to be ours.
#include "server/store/compression.h"
#include "server/store/database.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char MAGIC[16] = "SQLite format 3";
enum {
    HEADER_BYTES = 100,
    APPLICATION_ID_AT = 68,
    BUSY_TIMEOUT_MS = 2000
};

bool ep_is_database(const char *path)
{
    // Only a regular file is opened, since reading from a pipe would use up its bytes.
    struct stat status;
    char start[sizeof MAGIC] = {0};
    int file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) {
        return false;
    }
    bool is_read = read(file, start, sizeof start) == sizeof start;
    close(file);
    return is_read && memcmp(start, MAGIC, sizeof MAGIC) == 0;
}

static bool check_header(const ep_store *store, int file, bool may_be_empty, ep_error *error)
{
    uint8_t header[HEADER_BYTES] = {0};
    ssize_t size = pread(file, header, sizeof header, 0);
    if (size < 0) {
        return EP_FAIL(error, EP_IO_ERROR, "", "%s: %s", store->path, strerror(errno));
    }
    if (size == 0) {
        return may_be_empty || EP_FAIL(error, EP_BAD_SAVE, "", "%s: this is no save: the file is empty", store->path);
    }
    if (memcmp(header, MAGIC, sizeof MAGIC) != 0) {
        return EP_FAIL(error, EP_BAD_SAVE, "", "%s: this is no save: it is not an SQLite database", store->path);
    }
    return memcmp(header + APPLICATION_ID_AT, "Epic", 4) == 0 ||
           EP_FAIL(error, EP_BAD_SAVE, "", "%s: this is no save: it is some other program's SQLite database",
                   store->path);
}

static int open_file(ep_store *store, ep_store_mode mode)
{
    if (mode == EP_STORE_READ) {
        return open(store->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    }
    int file = open(store->path, O_RDWR | O_CLOEXEC | O_CREAT | O_EXCL, 0666);
    store->is_created = file >= 0;
    return file >= 0 || errno != EEXIST || mode == EP_STORE_CREATE ? file : open(store->path, O_RDWR | O_CLOEXEC);
}

static bool claim_file(ep_store *store, ep_store_mode mode, ep_error *error)
{
    int file = open_file(store, mode);
    if (file < 0) {
        return EP_FAIL(error, EP_IO_ERROR, "", "%s: %s", store->path,
                       errno == EEXIST ? "the file exists, and a save never overwrites one" : strerror(errno));
    }
    // Closing any descriptor of a file drops SQLite's own locks on it, so this one stays until SQLite is done.
    store->lock = file;
    if (mode != EP_STORE_READ && flock(file, LOCK_EX | LOCK_NB) != 0) {
        store->is_created = false;
        return EP_FAIL(error, EP_IO_ERROR, "", "%s: %s", store->path,
                       errno == EWOULDBLOCK ? "the save is in use by another server" : strerror(errno));
    }
    return check_header(store, file, mode != EP_STORE_READ, error);
}

static bool read_version(ep_store *store, ep_store_mode mode, ep_error *error)
{
    int64_t version = 0;
    if (!ep_db_read_row(store, ep_db_prepare(store, "PRAGMA user_version", NULL, 0, error), &version, 1, error)) {
        return false;
    }
    if (version > ep_db_latest_version()) {
        return EP_FAIL(error, EP_BAD_SAVE, "",
                       "%s: the save is from a newer Epicycle: its format is %d, and this one reads up to %d",
                       store->path, (int)version, ep_db_latest_version());
    }
    store->version = (int)version;
    return version > 0 || (version == 0 && mode != EP_STORE_READ) ||
           EP_FAIL(error, EP_BAD_SAVE, "", "%s: the save is damaged: it has no schema version", store->path);
}

/// A crash in a migration, or in a change of journal mode, leaves a rollback journal that only a writer can undo.
static bool undo_half_write(const ep_store *store, const char *path, ep_error *error)
{
    static const char PROBE[] = "PRAGMA schema_version";
    if (sqlite3_exec(store->db, PROBE, NULL, NULL, NULL) == SQLITE_OK ||
        sqlite3_extended_errcode(store->db) != SQLITE_READONLY_ROLLBACK) {
        return true;
    }
    sqlite3 *writer = NULL;
    bool is_undone = sqlite3_open_v2(path, &writer, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK &&
                     sqlite3_exec(writer, PROBE, NULL, NULL, NULL) == SQLITE_OK;
    sqlite3_close(writer);
    return is_undone ||
           EP_FAIL(error, EP_IO_ERROR, "",
                   "%s: a crash left a write half done; copy it and its -journal file to where they can be written",
                   store->path);
}

static bool connect_database(ep_store *store, ep_store_mode mode, ep_error *error)
{
    // SQLite gives a meaning of its own to names such as ":memory:" and "file:x", but not to a path.
    char path[PATH_MAX + 2];
    ep_format(path, sizeof path, "%s%s", store->path[0] == '/' ? "" : "./", store->path);
    if (sqlite3_open_v2(path, &store->db, mode == EP_STORE_READ ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE, NULL) !=
        SQLITE_OK) {
        return ep_db_fail(store, error);
    }
    ep_add_checksums(store->db);
    sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    return undo_half_write(store, path, error) && read_version(store, mode, error) &&
           ep_db_run(store, "PRAGMA synchronous = FULL; PRAGMA cell_size_check = ON", error) &&
           (store->version == 0 || store->version == ep_db_latest_version() || ep_db_modernise(store, mode, error));
}

ep_store *ep_store_claim(const char *path, ep_store_mode mode, ep_error *error)
{
    ep_store *store = EP_NEW(ep_store);
    *store = (ep_store){.path = path, .lock = -1, .mode = mode};
    if (!claim_file(store, mode, error)) {
        ep_store_close(store);
        return NULL;
    }
    return store;
}

bool ep_store_connect(ep_store *store, ep_error *error)
{
    return connect_database(store, store->mode, error) && ep_store_check_files(store, error);
}

ep_store *ep_store_open(const char *path, ep_store_mode mode, ep_error *error)
{
    ep_store *store = ep_store_claim(path, mode, error);
    if (store != NULL && !ep_store_connect(store, error)) {
        ep_store_close(store);
        return NULL;
    }
    return store;
}

ep_store *ep_store_open_reader(const ep_store *writer, ep_error *error)
{
    // It has no descriptor of its own, since closing that would drop the writer's locks.
    ep_store *store = EP_NEW(ep_store);
    *store = (ep_store){.path = writer->path, .lock = -1, .mode = EP_STORE_READ};
    if (!connect_database(store, EP_STORE_READ, error)) {
        ep_store_close(store);
        return NULL;
    }
    return store;
}

bool ep_store_is_empty(const ep_store *store)
{
    return store->version == 0;
}

size_t ep_store_size(const ep_store *store)
{
    return store->size;
}

const char *ep_store_backup_path(const ep_store *store)
{
    return store->backup_path;
}

void ep_store_show_progress(ep_store *store, void (*show)(double part))
{
    store->show = show;
}

void ep_store_close(ep_store *store)
{
    if (store == NULL) {
        return;
    }
    EP_EACH (kept, &store->statements) {
        sqlite3_finalize(kept->statement);
    }
    free(store->statements.items);
    ep_free_compressor(store);
    if (store->is_logging_ahead) {
        ep_db_guard_log(store, false);
        // A log that has lost its name is still open here, and this is the last chance to bring it into the file.
        sqlite3_wal_checkpoint_v2(store->db, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
        // If a reader is in the way, the log stays beside the file, which is just as safe.
        sqlite3_exec(store->db, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
    }
    bool is_unmigrated = store->backup_path != NULL && store->is_migrating;
    sqlite3_close(store->db);
    if (is_unmigrated) {
        unlink(store->backup_path);
    }
    free(store->backup_path);
    if (store->is_created && ep_store_is_empty(store)) {
        unlink(store->path);
    }
    if (store->lock >= 0) {
        close(store->lock);
    }
    free(store);
}

bool ep_store_copy(ep_store *store, ep_store *source, ep_error *error)
{
    int status = ep_db_copy(store->db, source);
    // The copy may have had a log of its own for a moment.
    store->log = (struct stat){0};
    if (status != SQLITE_OK) {
        return EP_FAIL(error, EP_IO_ERROR, "", "%s: cannot copy %s: %s", store->path, source->path,
                       sqlite3_errstr(status));
    }
    store->version = ep_db_latest_version();
    return true;
}
