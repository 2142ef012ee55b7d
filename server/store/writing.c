// Beginning a transaction that writes, which first brings an older save up to date.
#include "server/store/database.h"

bool ep_db_begin_writing(ep_store *store, ep_error *error)
{
    if (store->is_migrating && !ep_db_end_writing(store, true, error)) {
        return false;
    }
    if (store->version > 0 && store->version < ep_db_latest_version()) {
        return ep_db_modernise(store, EP_STORE_WRITE, error) && ep_db_begin_writing(store, error);
    }
    // The log lets readers work beside the writer. It starts only now, so that a save that fails to load is untouched,
    // and not for a new save, so that a crash leaves either all of that or an empty file.
    if (store->version > 0 && !store->is_logging_ahead) {
        // The read undoes a switch that failed half way, which SQLite would otherwise take for one that was made.
        store->is_logging_ahead = ep_db_run(
            store, "PRAGMA schema_version; PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 67108864", error);
        ep_db_guard_log(store, store->is_logging_ahead);
    }
    return (store->version == 0 || store->is_logging_ahead) && ep_db_run(store, "BEGIN IMMEDIATE", error);
}
