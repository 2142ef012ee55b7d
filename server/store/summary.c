// What a save holds: its stretches of history, and its bookmarks.
#include "server/store/restore.h"

void ep_save_summary_free(ep_save_summary *history)
{
    free(history->stretches.items);
    ep_commit_clear(&history->bookmarks);
}

static void take_stretch(void *context, sqlite3_stmt *row)
{
    ep_save_summary *history = context;
    EP_PUSH(&history->stretches, (ep_stretch){.first_tick = sqlite3_column_int64(row, 0),
                                              .last_tick = sqlite3_column_int64(row, 1),
                                              .rules = sqlite3_column_int64(row, 2)});
}

static void take_bookmark(void *context, sqlite3_stmt *row)
{
    ep_commit *commit = context;
    EP_PUSH(&commit->entries, (ep_entry){.tick = sqlite3_column_int64(row, 2),
                                         .bookmark = ep_column_text(commit, row, 0),
                                         .seq = sqlite3_column_int64(row, 1)});
}

bool ep_store_summarize(ep_store *store, ep_save_summary *history, ep_error *error)
{
    static const char RATE[] = "SELECT json_extract(json, '$.tick_hz'), sound('definition', checksum, patches, json) "
                               "FROM definition ORDER BY patches DESC LIMIT 1";
    static const char STRETCHES[] =
        "SELECT tick, (SELECT tick FROM journal WHERE seq < coalesce((SELECT min(seq) FROM checkpoint WHERE is_start "
        "AND seq > c.seq), 9223372036854775807) "
        "ORDER BY seq DESC LIMIT 1), rules FROM checkpoint AS c WHERE is_start ORDER BY seq";
    ep_head head = {0};
    int64_t tick_hz = 0;
    if (!ep_db_begin_reading(store, error)) {
        return false;
    }
    bool is_read =
        ep_read_head(store, &head, error) &&
        ep_db_read_row(store, ep_db_prepare(store, RATE, NULL, 0, error), &tick_hz, 1, error) &&
        ep_db_each(store, ep_db_prepare(store, STRETCHES, NULL, 0, error), take_stretch, history, error) &&
        ep_db_each(store, ep_db_prepare(store, "SELECT " EP_BOOKMARK_ROWS "ORDER BY tick, seq, name", NULL, 0, error),
                   take_bookmark, &history->bookmarks, error);
    ep_db_end_reading(store);
    history->tick_hz = (int)tick_hz;
    history->format = store->version;
    history->generator = (int)head.generator;
    return is_read &&
           ((history->stretches.count > 0 && tick_hz > 0) || ep_db_damaged(store, "it has no checkpoint", error));
}

#define ROW_AT                                                                                                         \
    "FROM journal WHERE tick <= ?2 AND seq <= min(?3, coalesce((SELECT seq FROM checkpoint WHERE tick > ?2 ORDER BY "  \
    "tick LIMIT 1), ?3)) ORDER BY seq DESC LIMIT 1"

bool ep_db_row_at(ep_store *store, ep_moment moment, int64_t *seq, ep_error *error)
{
    return ep_db_read_row(store, EP_DB_QUERY(store, "SELECT seq " ROW_AT, error, 0, moment.tick, moment.seq), seq, 1,
                          error);
}

static bool change_bookmark(ep_store *store, const char *name, const ep_moment *moment, ep_error *error)
{
    static const char ADD[] = "REPLACE INTO bookmark SELECT ?1, seq, ?2, checksum(?1, seq, ?2) " ROW_AT;
    ep_moment at = moment != NULL ? *moment : (ep_moment){0};
    sqlite3_stmt *change =
        EP_DB_QUERY(store, moment != NULL ? ADD : "DELETE FROM bookmark WHERE name = ?1", error, 0, at.tick, at.seq);
    sqlite3_bind_text(change, 1, name, -1, SQLITE_STATIC);
    return ep_db_do(store, change, error) &&
           (sqlite3_changes(store->db) > 0 || EP_INVALID(error, "", "%s: no bookmark \"%s\"", store->path, name));
}

bool ep_store_bookmark(ep_store *store, const char *name, const ep_moment *moment, ep_error *error)
{
    return ep_db_begin_writing(store, error) &&
           ep_db_end_writing(store, change_bookmark(store, name, moment, error), error);
}
