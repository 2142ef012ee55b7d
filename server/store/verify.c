// Checking all of a save against a replay of it.
#include "server/store/load.h"
#include "sim/base/instant.h"

#include <inttypes.h>

static bool check_structure(ep_store *store, ep_error *error)
{
    static const char *const TABLES[] = {"SELECT " EP_BAN_ROWS,        "SELECT " EP_RECEIPT_ROWS,
                                         "SELECT " EP_BOOKMARK_ROWS,   "SELECT " EP_EVENT_ROWS,
                                         "SELECT " EP_CHECKPOINT_ROWS, "SELECT " EP_JOURNAL_ROWS,
                                         "SELECT " EP_PAST_BAN_ROWS,   "SELECT " EP_PAST_RECEIPT_ROWS};
    static const char CHECK[] = "SELECT integrity_check = 'ok' FROM pragma_integrity_check LIMIT 1";
    int64_t is_whole = 0;
    bool is_sound = ep_db_read_row(store, ep_db_prepare(store, CHECK, NULL, 0, error), &is_whole, 1, error) &&
                    (is_whole || ep_db_damaged(store, "it fails SQLite's integrity check", error));
    for (size_t i = 0; is_sound && i < EP_COUNT(TABLES); i++) {
        is_sound = ep_db_do(store, ep_db_prepare(store, TABLES[i], NULL, 0, error), error);
    }
    return is_sound;
}

/// Older rules always come before newer ones, so all that cannot be reproduced lies within one stretch.
static void note_unreproduced(ep_replay_through *replay, int64_t until)
{
    ep_stretch *stretch = &replay->report.unreproduced;
    *stretch = (ep_stretch){.first_tick = stretch->rules != 0 ? stretch->first_tick : replay->agreed.tick,
                            .last_tick = until,
                            .rules = replay->start.rules + (replay->start.rules == 0)};
}

static bool check_last_events(ep_replay_through *replay)
{
    const ep_journal_event *extra;
    if (!ep_replay_next_event(replay, &extra)) {
        return false;
    }
    return extra == NULL || EP_FAIL(replay->error, EP_DIVERGED, "",
                                    "%s: the replay differs from the save at tick %" PRId64
                                    ": the save holds more events than it raised",
                                    replay->store->path, replay->agreed.tick);
}

static bool verify(ep_replay_through *replay)
{
    ep_saved_checkpoint next;
    if (!check_structure(replay->store, replay->error) ||
        !ep_find_checkpoint(replay->store, EP_AFTER_ROW, (ep_moment){0}, &next, replay->error)) {
        return false;
    }
    while (next.seq != 0 && next.state.tick <= replay->goal.tick && next.seq <= replay->goal.seq) {
        ep_reading reading = ep_replay_from(replay, &next) ? ep_replay_on(replay) : EP_READ_FAILED;
        bool is_excused = reading == EP_READ_FAILED && replay->error->reason == EP_DIVERGED && ep_replay_is_old(replay);
        if (reading != EP_READ_GAP && !is_excused) {
            return ep_replay_check_arrival(replay, reading) && (replay->has_arrived || check_last_events(replay));
        }
        if (!ep_find_checkpoint(replay->store, EP_AFTER_ROW, replay->agreed, &next, replay->error)) {
            return false;
        }
        if (is_excused) {
            note_unreproduced(replay, next.seq != 0 ? next.state.tick : EP_NEVER);
        }
    }
    replay->verifies = false;
    return ep_replay_to_goal(replay);
}

ep_world *ep_store_verify(ep_store *store, ep_moment moment, ep_replay_report *report, ep_error *error)
{
    ep_replay_through replay = {.store = store, .goal = moment, .verifies = true, .error = error};
    ep_world *world = ep_take_replay(&replay, verify);
    *report = replay.report;
    return world;
}
