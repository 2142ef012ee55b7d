// Reading back what a server remembers besides the world.
#include "server/store/database.h"
#include "server/store/events.h"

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

/// Each takes a row of the journal as ?1.
typedef struct queries {
    const char *bans, *receipts;
    bool skips_damage;
} queries;

#define HELD_AT_ROW "since <= ?1 "
#define PAST_AT_ROW "since <= ?1 AND until > ?1 "

static const queries CHECKED = {
    .bans = "SELECT account, reason FROM ban WHERE " HELD_AT_ROW "AND sound('ban', checksum, " EP_BAN_COLUMNS ") "
            "UNION ALL SELECT account, reason FROM past_ban WHERE " PAST_AT_ROW
            "AND sound('past_ban', checksum, " EP_BAN_COLUMNS ", until)",
    .receipts = "SELECT " EP_RECEIPT_COLUMNS ", seq FROM receipt WHERE " HELD_AT_ROW
                "AND sound('receipt', checksum, " EP_RECEIPT_COLUMNS ") "
                "UNION ALL SELECT " EP_RECEIPT_COLUMNS
                ", seq FROM past_receipt INDEXED BY past_receipt_by_until WHERE " PAST_AT_ROW
                "AND sound('past_receipt', checksum, " EP_RECEIPT_COLUMNS ", until) ORDER BY seq",
};

static const queries WHICHEVER_ARE_SOUND = {
    .bans = "SELECT account, reason FROM ban WHERE checksum = checksum(" EP_BAN_COLUMNS ")",
    .receipts = "SELECT " EP_RECEIPT_COLUMNS ", seq FROM receipt WHERE " HELD_AT_ROW
                "AND checksum = checksum(" EP_RECEIPT_COLUMNS ") "
                "UNION ALL SELECT " EP_RECEIPT_COLUMNS ", seq FROM past_receipt WHERE " PAST_AT_ROW
                "AND checksum = checksum(" EP_RECEIPT_COLUMNS ", until) ORDER BY seq",
    .skips_damage = true,
};

/// Each kind is read even if another fails, since a salvage takes what it can.
static bool recall(ep_store *store, const queries *sql, ep_moment moment, int64_t last_event, ep_commit *commit,
                   ep_error *error)
{
    ep_event_range latest = {.after = last_event - EP_MAX_RECENT_EVENTS,
                             .last = last_event,
                             .last_tick = moment.tick,
                             .limit = EP_MAX_RECENT_EVENTS,
                             .skips_damage = sql->skips_damage};
    bool is_read = ep_db_each(store, EP_DB_QUERY(store, sql->bans, error, moment.seq), take_ban, commit, error);
    is_read &= ep_db_each(store, EP_DB_QUERY(store, sql->receipts, error, moment.seq), take_receipt, commit, error);
    is_read &= ep_read_events(store, latest, commit, error);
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
