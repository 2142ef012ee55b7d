// Keeping a writer's write-ahead log in place. Commits that went to a log with no name would be lost in a crash.
#include "server/store/database.h"

#include <fcntl.h>

/// The bytes that each connection of SQLite's holds a shared lock on. A log is removed only under an exclusive one.
enum {
    SHARED_FIRST = 0x40000002,
    SHARED_SIZE = 510
};

void ep_db_guard_log(const ep_store *store, bool is_on)
{
    // This kind of lock belongs to the descriptor. SQLite's belong to the process, and go when it closes any other.
    struct flock range = {.l_type = is_on ? F_RDLCK : F_UNLCK, .l_start = SHARED_FIRST, .l_len = SHARED_SIZE};
    fcntl(store->lock, F_OFD_SETLK, &range);
}

static bool is_at(const struct stat *file, const char *path)
{
    struct stat named;
    return stat(path, &named) == 0 && named.st_dev == file->st_dev && named.st_ino == file->st_ino;
}

bool ep_store_is_at(const ep_store *store, const char *path)
{
    struct stat own;
    return fstat(store->lock, &own) == 0 && is_at(&own, path);
}

bool ep_store_check_files(ep_store *store, ep_error *error)
{
    if (store->mode == EP_STORE_READ) {
        return true;
    }
    if (!ep_store_is_at(store, store->path)) {
        return EP_FAIL(error, EP_IO_ERROR, "", "%s: the file was moved, removed or replaced while it was in use",
                       store->path);
    }
    const char *log = sqlite3_filename_wal(sqlite3_db_filename(store->db, "main"));
    if (store->log.st_ino == 0) {
        bool exists = stat(log, &store->log) == 0;
        if (exists || !store->is_logging_ahead) {
            return true;
        }
    }
    return is_at(&store->log, log) ||
           EP_FAIL(error, EP_IO_ERROR, "", "%s: its write-ahead log, %s, was removed or replaced while it was in use",
                   store->path, log);
}
