// The walks that there are: to load, to resume, to verify, to salvage, and to fill a reel.
#include "server/core/recorder.h"
#include "server/store/walk.h"
#include "sim/base/instant.h"

#include <inttypes.h>

static bool is_old(const ep_walk_through *walk)
{
    return walk->start.rules < EP_RULES_VERSION;
}

static double seconds_at(const ep_walk_through *walk, int64_t tick)
{
    return ep_instant_seconds(ep_at_tick(tick), ep_world_tick_hz(walk->world));
}

/// Says why a walk that has stopped did not come to its goal.
static bool check_arrival(ep_walk_through *walk, ep_reading reading)
{
    const char *path = walk->store->path;
    if (reading == EP_READ_FAILED) {
        return walk->error->reason == EP_DIVERGED && is_old(walk) &&
               EP_FAIL(walk->error, EP_DIVERGED, "",
                       "%s: version %d of the rules wrote that moment, and version %d does not reproduce it; the "
                       "checkpoint before it is at %.15g s",
                       path, (int)walk->start.rules, EP_RULES_VERSION, seconds_at(walk, walk->start.state.tick));
    }
    if (walk->has_arrived || walk->agreed.tick == walk->goal.tick ||
        (reading == EP_READ_END && walk->goal.tick == EP_NEVER)) {
        return true;
    }
    double wanted = seconds_at(walk, walk->goal.tick);
    return reading == EP_READ_END
               ? EP_INVALID(walk->error, "",
                            "%s: the save ends at %.15g s, before %.15g s; `epicycle run` can go on from it", path,
                            seconds_at(walk, walk->agreed.tick), wanted)
               : EP_INVALID(walk->error, "",
                            "%s: its history at %.15g s has been thinned; `epicycle info` lists what is kept", path,
                            wanted);
}

static bool start_near_goal(ep_walk_through *walk)
{
    ep_saved_checkpoint nearest;
    if (!ep_find_checkpoint(walk->store, EP_AT_OR_BEFORE, walk->goal, &nearest, walk->error)) {
        return false;
    }
    if (nearest.seq == 0) {
        return walk->goal.tick == EP_NEVER
                   ? ep_db_damaged(walk->store, "it has no checkpoint", walk->error)
                   : EP_INVALID(walk->error, "",
                                "%s: its history starts after that; `epicycle info` lists what is kept",
                                walk->store->path);
    }
    return ep_walk_from(walk, &nearest);
}

/// Older rules may have left a tail that these play otherwise. The world goes on from whatever they make of it.
static bool load(ep_walk_through *walk)
{
    if (!start_near_goal(walk)) {
        return false;
    }
    walk->is_lenient = is_old(walk) && walk->goal.tick == EP_NEVER;
    ep_saved_checkpoint start = walk->start;
    if (check_arrival(walk, ep_walk_on(walk))) {
        return true;
    }
    // A checkpoint can always be viewed, even if what came after it in the same tick cannot.
    return walk->error->reason == EP_DIVERGED && is_old(walk) && start.state.tick == walk->goal.tick &&
           ep_walk_from(walk, &start);
}

static ep_world *take_walk(ep_walk_through *walk, bool (*go)(ep_walk_through *walk))
{
    if (!ep_db_begin_reading(walk->store, walk->error)) {
        return NULL;
    }
    ep_world *world = ep_walk_end(walk, go(walk));
    ep_db_end_reading(walk->store);
    return world;
}

ep_world *ep_store_load(ep_store *store, ep_moment moment, ep_error *error)
{
    return take_walk(&(ep_walk_through){store, moment, .error = error}, load);
}

static bool start_afresh(ep_store *store, ep_world *world, ep_error *error)
{
    int64_t last_event = 0;
    if (!ep_db_read_row(store, ep_db_prepare(store, "SELECT max(seq) FROM event", NULL, 0, error), &last_event, 1,
                        error)) {
        return false;
    }
    ep_world_skip_events(world, (uint64_t)last_event);
    ep_recorder recorder = ep_recorder_start(world);
    ep_batch batch = ep_recorder_seal(&recorder, true);
    batch.is_start = true;
    bool is_written = ep_store_write(store, &batch, error);
    ep_batch_clear(&batch);
    return is_written;
}

ep_world *ep_store_resume(ep_store *store, ep_error *error)
{
    ep_walk_through walk = {store, EP_THE_END, .error = error};
    ep_world *world = take_walk(&walk, load);
    if (world != NULL && !(is_old(&walk) ? start_afresh(store, world, error)
                                         : !store->is_migrating || ep_db_end_writing(store, true, error))) {
        ep_world_destroy(world);
        return NULL;
    }
    return world;
}

static bool check_structure(ep_store *store, ep_error *error)
{
    static const char *const TABLES[] = {"SELECT " EP_BAN_ROWS,        "SELECT " EP_RECEIPT_ROWS,
                                         "SELECT " EP_BOOKMARK_ROWS,   "SELECT " EP_EVENT_ROWS,
                                         "SELECT " EP_CHECKPOINT_ROWS, "SELECT " EP_JOURNAL_ROWS};
    static const char CHECK[] = "SELECT integrity_check = 'ok' FROM pragma_integrity_check(1)";
    int64_t is_whole = 0;
    bool is_sound = ep_db_read_row(store, ep_db_prepare(store, CHECK, NULL, 0, error), &is_whole, 1, error) &&
                    (is_whole || ep_db_damaged(store, "it fails SQLite's integrity check", error));
    for (size_t i = 0; is_sound && i < EP_COUNT(TABLES); i++) {
        is_sound = ep_db_do(store, ep_db_prepare(store, TABLES[i], NULL, 0, error), error);
    }
    return is_sound;
}

/// Older rules always come before newer ones, so all that cannot be reproduced lies within one stretch.
static void note_unreproduced(ep_walk_through *walk, int64_t until)
{
    ep_stretch *stretch = &walk->report.unreproduced;
    *stretch = (ep_stretch){stretch->rules != 0 ? stretch->first_tick : walk->agreed.tick, until,
                            walk->start.rules + (walk->start.rules == 0)};
}

static bool check_last_events(ep_walk_through *walk)
{
    return sqlite3_step(walk->events) == SQLITE_DONE || EP_FAIL(walk->error, EP_DIVERGED, "",
                                                                "%s: the replay differs from the save at tick %" PRId64
                                                                ": the save holds more events than it raised",
                                                                walk->store->path, walk->agreed.tick);
}

static bool verify(ep_walk_through *walk)
{
    ep_saved_checkpoint next;
    if (!check_structure(walk->store, walk->error) ||
        !ep_find_checkpoint(walk->store, EP_AFTER_ROW, (ep_moment){0}, &next, walk->error)) {
        return false;
    }
    while (next.seq != 0 && next.state.tick <= walk->goal.tick && next.seq <= walk->goal.seq) {
        ep_reading reading = ep_walk_from(walk, &next) ? ep_walk_on(walk) : EP_READ_FAILED;
        bool is_excused = reading == EP_READ_FAILED && walk->error->reason == EP_DIVERGED && is_old(walk);
        if (reading != EP_READ_GAP && !is_excused) {
            return check_arrival(walk, reading) && (walk->has_arrived || check_last_events(walk));
        }
        if (!ep_find_checkpoint(walk->store, EP_AFTER_ROW, walk->agreed, &next, walk->error)) {
            return false;
        }
        if (is_excused) {
            note_unreproduced(walk, next.seq != 0 ? next.state.tick : EP_NEVER);
        }
    }
    walk->verifies = false;
    return load(walk);
}

ep_world *ep_store_verify(ep_store *store, ep_moment moment, ep_replay_report *report, ep_error *error)
{
    ep_walk_through walk = {store, moment, .verifies = true, .error = error};
    ep_world *world = take_walk(&walk, verify);
    *report = walk.report;
    return world;
}

/// From the newest checkpoint that restores, as far as the journal then holds.
static bool salvage(ep_walk_through *walk)
{
    static const char EARLIER[] = "SELECT max(seq) FROM checkpoint WHERE seq < ?";
    ep_saved_checkpoint start = {INT64_MAX};
    ep_error cause = {0};
    for (int64_t seq = INT64_MAX; walk->world == NULL;) {
        if (!ep_db_read_row(walk->store, EP_DB_QUERY(walk->store, EARLIER, walk->error, seq), &seq, 1, walk->error) ||
            seq == 0) {
            *walk->error = cause.reason != EP_OK ? cause : *walk->error;
            return cause.reason == EP_OK && seq == 0 && ep_db_damaged(walk->store, "it has no checkpoint", walk->error);
        }
        if (!ep_find_checkpoint(walk->store, EP_AFTER_ROW, (ep_moment){.seq = seq - 1}, &start, &cause) ||
            !ep_walk_from(walk, &start)) {
            cause = cause.reason != EP_OK ? cause : *walk->error;
        }
    }
    if (ep_walk_on(walk) == EP_READ_END) {
        return true;
    }
    walk->goal = walk->agreed;
    return ep_walk_from(walk, &start) && ep_walk_on(walk) != EP_READ_FAILED;
}

ep_world *ep_store_salvage(ep_store *store, bool *is_whole, ep_error *error)
{
    ep_walk_through walk = {store, EP_THE_END, .error = error};
    store->is_salvaging = true;
    ep_world *world = take_walk(&walk, salvage);
    *is_whole = walk.goal.seq == INT64_MAX || walk.goal.seq == walk.last_seq;
    return world;
}

static bool jump_to_next_checkpoint(ep_walk_through *walk, ep_reel *reel)
{
    ep_saved_checkpoint next;
    return ep_find_checkpoint(walk->store, EP_AFTER_ROW, (ep_moment){.seq = reel->seq}, &next, walk->error) &&
           (next.seq == 0 || ep_walk_from(walk, &next));
}

/// A moment that is thinned, or that the rules no longer reproduce, gives way to a checkpoint near it.
static bool seek(ep_walk_through *walk, ep_reel *reel)
{
    walk->goal.tick = reel->tick < reel->first_tick  ? reel->first_tick
                      : reel->tick < reel->last_tick ? reel->tick
                                                     : reel->last_tick;
    if (load(walk)) {
        return true;
    }
    ep_saved_checkpoint start = walk->start;
    reel->seq = walk->agreed.seq;
    if (walk->world == NULL || walk->error->reason == EP_BAD_SAVE) {
        return false;
    }
    return walk->error->reason == EP_DIVERGED ? ep_walk_from(walk, &start) : jump_to_next_checkpoint(walk, reel);
}

/// Joins batches, so that fast playback needs few fetches.
static ep_reading read_ahead(ep_store *store, ep_reel *reel, ep_error *error)
{
    enum {
        MOST_BATCHES = 256,
        MOST_ENTRIES = 20000
    };
    ep_reading reading = EP_READ_BATCH;
    for (int i = 0; reading == EP_READ_BATCH && i < MOST_BATCHES && reel->batch.entries.count < MOST_ENTRIES; i++) {
        reading = ep_read_batch(store, &reel->seq, &reel->batch, error);
        reel->has_batch |= reading == EP_READ_BATCH;
    }
    return reading;
}

static bool fill(ep_walk_through *walk, ep_reel *reel)
{
    static const char SPAN[] = "SELECT (SELECT min(tick) FROM checkpoint), tick FROM journal ORDER BY seq DESC LIMIT 1";
    int64_t span[2];
    if (!ep_db_read_row(walk->store, ep_db_prepare(walk->store, SPAN, NULL, 0, walk->error), span, 2, walk->error)) {
        return false;
    }
    reel->first_tick = span[0];
    reel->last_tick = span[1];
    ep_reading reading = reel->ask == EP_READ_ON ? read_ahead(walk->store, reel, walk->error) : EP_READ_GAP;
    if (reading != EP_READ_GAP || reel->has_batch) {
        return reading != EP_READ_FAILED;
    }
    if (!(reel->ask == EP_SEEK ? seek(walk, reel) : jump_to_next_checkpoint(walk, reel))) {
        return false;
    }
    if (walk->world == NULL) {
        return true;
    }
    reel->seq = walk->agreed.seq;
    reading = read_ahead(walk->store, reel, walk->error);
    // A seek that ends within a batch has played the first part of it.
    while (walk->has_arrived && reel->played < reel->batch.entries.count &&
           reel->batch.entries.items[reel->played].tick <= walk->goal.tick) {
        reel->played++;
    }
    return reading != EP_READ_FAILED;
}

bool ep_store_fetch(ep_store *store, ep_reel *reel, ep_error *error)
{
    ep_walk_through walk = {store, EP_THE_END, .error = error};
    ep_batch_clear(&reel->batch);
    reel->has_batch = false;
    reel->played = 0;
    bool is_well = ep_db_begin_reading(store, error) && fill(&walk, reel);
    reel->world = ep_walk_end(&walk, is_well);
    reel->has_batch &= is_well;
    ep_db_end_reading(store);
    return is_well;
}
