// Bringing a save's schema up to date.
#include "proto/worlds/bundled.h"
#include "server/store/database.h"
#include "sim/base/text.h"

#include <stdio.h>
#include <unistd.h>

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

/// A name that no file has yet, such as world.db.format-1.
static char *backup_name(const ep_store *store)
{
    size_t size = strlen(store->path) + 48;
    char *name = ep_allocate(size);
    ep_format(name, size, "%s.format-%d", store->path, store->version);
    for (int copy = 2; access(name, F_OK) == 0; copy++) {
        ep_format(name, size, "%s.format-%d.%d", store->path, store->version, copy);
    }
    return name;
}

/// It gets its name only once it is whole.
static bool back_up(ep_store *store, ep_error *error)
{
    size_t size = strlen(store->path) + 16;
    char *draft = ep_allocate(size);
    ep_format(draft, size, "%s%s.partial", store->path[0] == '/' ? "" : "./", store->path);
    unlink(draft);
    sqlite3 *copy = NULL;
    int status = sqlite3_open(draft, &copy);
    if (status == SQLITE_OK) {
        status = sqlite3_exec(copy, "PRAGMA journal_mode = OFF", NULL, NULL, NULL);
    }
    if (status == SQLITE_OK) {
        status = ep_db_copy(copy, store);
    }
    sqlite3_close(copy);
    char *name = backup_name(store);
    if (status == SQLITE_OK && rename(draft, name) == 0) {
        store->backup_path = name;
    } else {
        ep_error_set(error, EP_IO_ERROR, "", "%s: cannot back it up before migrating it: %s", store->path,
                     sqlite3_errstr(status != SQLITE_OK ? status : SQLITE_IOERR));
        unlink(draft);
        free(name);
    }
    free(draft);
    return store->backup_path != NULL;
}

/// From here on the store reads a private, temporary copy.
static bool read_from_copy(ep_store *store, ep_error *error)
{
    sqlite3 *copy = NULL;
    int status = sqlite3_open("", &copy);
    if (status == SQLITE_OK) {
        status = ep_add_checksums(copy);
    }
    if (status == SQLITE_OK) {
        status = sqlite3_db_config(copy, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    }
    if (status == SQLITE_OK) {
        status = ep_db_copy(copy, store);
    }
    sqlite3_close(store->db);
    store->db = copy;
    return status == SQLITE_OK || EP_FAIL(error, EP_IO_ERROR, "", "%s: cannot make a copy in the latest format: %s",
                                          store->path, sqlite3_errstr(status));
}

bool ep_db_modernise(ep_store *store, ep_store_mode mode, ep_error *error)
{
    if (mode == EP_STORE_READ) {
        return read_from_copy(store, error) && ep_db_migrate(store, error);
    }
    if ((store->backup_path == NULL && !back_up(store, error)) || !ep_db_run(store, "BEGIN IMMEDIATE", error)) {
        return false;
    }
    store->is_migrating = true;
    return ep_db_migrate(store, error) || ep_db_end_writing(store, false, error);
}
