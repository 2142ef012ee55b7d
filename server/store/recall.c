// Reading back what a server remembers besides the world.
#include "server/store/database.h"

static const char *text_of(ep_batch *batch, sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return ep_arena_text(&batch->arena, text != NULL ? text : "");
}

static void take_ban(ep_batch *batch, sqlite3_stmt *row)
{
    EP_PUSH(&batch->bans, (ep_ban){text_of(batch, row, 0), text_of(batch, row, 1)});
}

static void take_receipt(ep_batch *batch, sqlite3_stmt *row)
{
    EP_PUSH(&batch->receipts,
            (ep_receipt){text_of(batch, row, 0), text_of(batch, row, 1), (uint64_t)sqlite3_column_int64(row, 2),
                         (ep_id)sqlite3_column_int64(row, 3)});
}

static void take_event(ep_batch *batch, sqlite3_stmt *row)
{
    EP_PUSH(&batch->events,
            (ep_journal_event){.seq = (uint64_t)sqlite3_column_int64(row, 0), .json = text_of(batch, row, 1)});
}

static bool take_rows(ep_store *store, sqlite3_stmt *rows, void (*take)(ep_batch *, sqlite3_stmt *), ep_batch *batch,
                      ep_error *error)
{
    int status = SQLITE_ERROR;
    while (rows != NULL && (status = sqlite3_step(rows)) == SQLITE_ROW) {
        take(batch, rows);
    }
    bool is_read = rows != NULL && (status == SQLITE_DONE || ep_db_fail(store, error));
    sqlite3_finalize(rows);
    return is_read;
}

bool ep_store_recall(ep_store *store, ep_batch *batch, ep_error *error)
{
    static const char BANS[] = "SELECT account, reason FROM ban";
    static const char RECEIPTS[] = "SELECT account, key, request, created FROM receipt ORDER BY seq";
    static const char EVENTS[] =
        "SELECT seq, json FROM event WHERE seq > (SELECT max(seq) FROM event) - ? ORDER BY seq";
    return take_rows(store, ep_db_prepare(store, BANS, NULL, 0, error), take_ban, batch, error) &&
           take_rows(store, ep_db_prepare(store, RECEIPTS, NULL, 0, error), take_receipt, batch, error) &&
           take_rows(store, EP_DB_QUERY(store, EVENTS, error, EP_MAX_RECENT_EVENTS), take_event, batch, error);
}
