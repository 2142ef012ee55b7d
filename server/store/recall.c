// Reading back what a server remembers besides the world.
#include "server/store/database.h"

static void take_ban(void *context, sqlite3_stmt *row)
{
    ep_commit *commit = context;
    EP_PUSH(&commit->bans,
            (ep_ban){.account = ep_column_text(commit, row, 0), .reason = ep_column_text(commit, row, 1)});
}

static void take_receipt(void *context, sqlite3_stmt *row)
{
    ep_commit *commit = context;
    EP_PUSH(&commit->receipts, (ep_idempotency_record){.account = ep_column_text(commit, row, 0),
                                                       .key = ep_column_text(commit, row, 1),
                                                       .request = (uint64_t)sqlite3_column_int64(row, 2),
                                                       .created = (ep_id)sqlite3_column_int64(row, 3),
                                                       .ids = ep_column_text(commit, row, 5)});
}

static void take_player(void *context, sqlite3_stmt *row)
{
    ep_commit *commit = context;
    EP_PUSH(&commit->players, ep_column_text(commit, row, 0));
}

static void take_event(void *context, sqlite3_stmt *row)
{
    ep_commit *commit = context;
    EP_PUSH(&commit->events, (ep_journal_event){.seq = (uint64_t)sqlite3_column_int64(row, 0),
                                                .tick = sqlite3_column_int64(row, 1),
                                                .kind = ep_column_text(commit, row, 2),
                                                .entity = (ep_id)sqlite3_column_int64(row, 3),
                                                .json = ep_column_text(commit, row, 4)});
}

bool ep_store_events(ep_store *store, uint64_t after, size_t limit, ep_commit *commit, ep_error *error)
{
    static const char EVENTS[] = "SELECT " EP_EVENT_ROWS "WHERE seq > ? ORDER BY seq LIMIT ?";
    return ep_db_each(store, EP_DB_QUERY(store, EVENTS, error, (int64_t)after, (int64_t)limit), take_event, commit,
                      error);
}

/// Keeps the latest events that have no gap among them.
static void drop_before_gap(ep_commit *commit)
{
    size_t kept = 0;
    EP_EACH (event, &commit->events) {
        if (kept > 0 && commit->events.items[kept - 1].seq + 1 != event->seq) {
            kept = 0;
        }
        commit->events.items[kept++] = *event;
    }
    commit->events.count = kept;
}

/// Each takes a row of the journal as ?1, the last event as ?2, how many events as ?3, and a tick as ?4.
typedef struct queries {
    const char *bans, *receipts, *events;
} queries;

#define HELD_AT_ROW "since <= ?1 "
#define PAST_AT_ROW "since <= ?1 AND until > ?1 "
#define LATEST_EVENTS "seq > ?2 - ?3 AND seq <= ?2 AND tick <= ?4 ORDER BY seq"

static const queries CHECKED = {
    .bans = "SELECT account, reason FROM ban WHERE " HELD_AT_ROW "AND sound('ban', checksum, " EP_BAN_COLUMNS ") "
            "UNION ALL SELECT account, reason FROM past_ban WHERE " PAST_AT_ROW
            "AND sound('past_ban', checksum, " EP_BAN_COLUMNS ", until)",
    .receipts = "SELECT " EP_RECEIPT_COLUMNS ", seq FROM receipt WHERE " HELD_AT_ROW
                "AND sound('receipt', checksum, " EP_RECEIPT_COLUMNS ") "
                "UNION ALL SELECT " EP_RECEIPT_COLUMNS
                ", seq FROM past_receipt INDEXED BY past_receipt_by_until WHERE " PAST_AT_ROW
                "AND sound('past_receipt', checksum, " EP_RECEIPT_COLUMNS ", until) ORDER BY seq",
    .events = "SELECT " EP_EVENT_ROWS "WHERE " LATEST_EVENTS,
};

static const queries WHICHEVER_ARE_SOUND = {
    .bans = "SELECT account, reason FROM ban WHERE checksum = checksum(" EP_BAN_COLUMNS ")",
    .receipts = "SELECT " EP_RECEIPT_COLUMNS ", seq FROM receipt WHERE " HELD_AT_ROW
                "AND checksum = checksum(" EP_RECEIPT_COLUMNS ") "
                "UNION ALL SELECT " EP_RECEIPT_COLUMNS ", seq FROM past_receipt WHERE " PAST_AT_ROW
                "AND checksum = checksum(" EP_RECEIPT_COLUMNS ", until) ORDER BY seq",
    .events =
        "SELECT seq, tick, kind, entity, json FROM event WHERE checksum = checksum(seq, tick, kind, entity, json) "
        "AND " LATEST_EVENTS,
};

/// Each kind is read even if another fails, since a salvage takes what it can.
static bool recall(ep_store *store, const queries *sql, ep_moment moment, int64_t last_event, ep_commit *commit,
                   ep_error *error)
{
    const int64_t values[] = {moment.seq, last_event, EP_MAX_RECENT_EVENTS, moment.tick};
    bool is_read = ep_db_each(store, ep_db_prepare(store, sql->bans, values, 1, error), take_ban, commit, error);
    is_read &= ep_db_each(store, ep_db_prepare(store, sql->receipts, values, 1, error), take_receipt, commit, error);
    is_read &= ep_db_each(store, ep_db_prepare(store, sql->events, values, EP_COUNT(values), error), take_event, commit,
                          error);
    drop_before_gap(commit);
    return is_read;
}

bool ep_store_recall(ep_store *store, ep_commit *commit, ep_error *error)
{
    int64_t last_event = 0;
    return ep_db_read_row(store, ep_db_prepare(store, "SELECT max(seq) FROM event", NULL, 0, error), &last_event, 1,
                          error) &&
           recall(store, &CHECKED, EP_THE_END, last_event, commit, error) &&
           ep_db_each(store, ep_db_prepare(store, "SELECT account FROM player ORDER BY account", NULL, 0, error),
                      take_player, commit, error);
}

bool ep_db_recall(ep_store *store, const ep_world *world, int64_t seq, ep_commit *commit, ep_error *error)
{
    ep_moment moment = {.tick = ep_world_tick(world), .seq = seq};
    return recall(store, &CHECKED, moment, (int64_t)ep_world_stats(world).events, commit, error);
}

void ep_db_salvage_recall(ep_store *store, const ep_world *world, int64_t seq, ep_commit *commit)
{
    ep_moment moment = {.tick = ep_world_tick(world), .seq = seq};
    recall(store, &WHICHEVER_ARE_SOUND, moment, (int64_t)ep_world_stats(world).events, commit, &(ep_error){0});
}
