// Reading back what a server remembers besides the world.
#include "server/store/database.h"

static void take_ban(void *context, sqlite3_stmt *row)
{
    ep_commit *commit = context;
    EP_PUSH(&commit->bans, (ep_ban){ep_column_text(commit, row, 0), ep_column_text(commit, row, 1)});
}

static void take_receipt(void *context, sqlite3_stmt *row)
{
    ep_commit *commit = context;
    EP_PUSH(&commit->receipts,
            (ep_receipt){ep_column_text(commit, row, 0), ep_column_text(commit, row, 1),
                         (uint64_t)sqlite3_column_int64(row, 2), (ep_id)sqlite3_column_int64(row, 3)});
}

static void take_event(void *context, sqlite3_stmt *row)
{
    ep_commit *commit = context;
    EP_PUSH(&commit->events, (ep_journal_event){(uint64_t)sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                                                .json = ep_column_text(commit, row, 4)});
}

bool ep_store_events(ep_store *store, uint64_t after, size_t limit, ep_commit *commit, ep_error *error)
{
    static const char EVENTS[] = "SELECT " EP_EVENT_ROWS "WHERE seq > ? ORDER BY seq LIMIT ?";
    return ep_db_each(store, EP_DB_QUERY(store, EVENTS, error, (int64_t)after, (int64_t)limit), take_event, commit,
                      error);
}

/// The latest events that have no gap among them.
static bool recall_events(ep_store *store, ep_commit *commit, ep_error *error)
{
    static const char LATEST[] = "SELECT " EP_EVENT_ROWS "WHERE seq > (SELECT max(seq) FROM event) - ? ORDER BY seq";
    if (!ep_db_each(store, EP_DB_QUERY(store, LATEST, error, EP_MAX_RECENT_EVENTS), take_event, commit, error)) {
        return false;
    }
    size_t kept = 0;
    EP_EACH (event, &commit->events) {
        kept = kept > 0 && commit->events.items[kept - 1].seq + 1 == event->seq ? kept : 0;
        commit->events.items[kept++] = *event;
    }
    commit->events.count = kept;
    return true;
}

bool ep_store_recall(ep_store *store, ep_commit *commit, ep_error *error)
{
    // A salvage takes whichever rows are sound.
    const char *bans = store->is_salvaging
                           ? "SELECT account, reason FROM ban WHERE checksum = checksum(account, reason)"
                           : "SELECT " EP_BAN_ROWS;
    const char *receipts = store->is_salvaging ? "SELECT account, key, request, created FROM receipt WHERE checksum = "
                                                 "checksum(account, key, request, created) ORDER BY seq"
                                               : "SELECT " EP_RECEIPT_ROWS "ORDER BY seq";
    return ep_db_each(store, ep_db_prepare(store, bans, NULL, 0, error), take_ban, commit, error) &&
           ep_db_each(store, ep_db_prepare(store, receipts, NULL, 0, error), take_receipt, commit, error) &&
           (store->is_salvaging || recall_events(store, commit, error));
}
