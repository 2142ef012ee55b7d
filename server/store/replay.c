// Replaying a save. Loading, seeking and verifying are one walk along the journal, from different checkpoints.
#include "proto/json/codec.h"
#include "proto/json/records.h"
#include "server/store/restore.h"
#include "sim/base/error.h"
#include "sim/base/instant.h"
#include "sim/world/commands.h"

#include <inttypes.h>
#include <string.h>

/// Looks between drains of the world's events, which would otherwise pile up.
enum {
    STRIDE = 10000
};

typedef struct replay {
    ep_store *store;
    ep_world_file file;
    ep_world *world;
    sqlite3_stmt *events; ///< Those of the save, in step with the world's, when verifying.
    ep_replay_report report;
    ep_error *error;
} replay;

static bool diverged(replay *run, int64_t tick, const char *how)
{
    return EP_FAIL(run->error, EP_DIVERGED, "", "%s: the replay differs from the save at tick %" PRId64 ": %s",
                   run->store->path, tick, how);
}

static bool check_event(replay *run, const ep_event *event)
{
    char *json = ep_json_finish(ep_event_json(event, ep_world_tick_hz(run->world)));
    const char *saved =
        sqlite3_step(run->events) == SQLITE_ROW ? (const char *)sqlite3_column_text(run->events, 0) : NULL;
    bool is_same = saved != NULL && strcmp(saved, json) == 0;
    free(json);
    run->report.events++;
    if (!is_same) {
        ep_error_set(run->error, EP_DIVERGED, "",
                     "event %" PRIu64 ", a %s of entity %" PRIu64 ", is not as it was saved", event->seq,
                     ep_event_name(event->kind), event->entity);
    }
    return is_same || diverged(run, event->at.tick, run->error->message);
}

static bool drain_events(replay *run)
{
    size_t count;
    const ep_event *events = ep_world_take_events(run->world, &count);
    for (size_t i = 0; run->events != NULL && i < count; i++) {
        if (!check_event(run, &events[i])) {
            return false;
        }
    }
    return true;
}

static bool advance_to(replay *run, int64_t tick)
{
    if (tick < ep_world_tick(run->world) || tick > ep_last_tick(ep_world_tick_hz(run->world))) {
        return diverged(run, ep_world_tick(run->world), "the journal's ticks are out of order");
    }
    for (bool has_arrived = false; !has_arrived;) {
        has_arrived = ep_world_advance(run->world, tick, STRIDE);
        if (!drain_events(run)) {
            return false;
        }
    }
    return true;
}

static bool apply_command(replay *run, const char *method, const char *params)
{
    ep_command command = {0};
    ep_arena arena = {0};
    cJSON *json = ep_json_parse(params, strlen(params), run->error);
    bool is_applied =
        json != NULL &&
        (ep_method_named(method, &command.method) || EP_INVALID(run->error, "", "there is no such command")) &&
        ep_decode_params(json, &command, &arena, run->error) && ep_world_apply(run->world, &command, NULL, run->error);
    cJSON_Delete(json);
    ep_arena_free(&arena);
    run->report.commands++;
    if (!is_applied) {
        ep_error_locate(run->error, method);
    }
    return is_applied ? drain_events(run) : diverged(run, ep_world_tick(run->world), run->error->message);
}

/// A checkpoint is sound if its rows restore, which checks them against its hash, and that hash is the replay's.
static bool check_checkpoint(replay *run, int64_t seq)
{
    ep_world *restored = ep_restore_checkpoint(run->store, &run->file.definition, seq, run->error);
    bool is_sound =
        restored != NULL && (ep_world_hash(restored) == ep_world_hash(run->world) ||
                             diverged(run, ep_world_tick(run->world), "the checkpoint holds another state"));
    ep_world_destroy(restored);
    run->report.checkpoints++;
    return is_sound;
}

enum {
    SEQ,
    TICK,
    METHOD,
    PARAMS,
    HASH,
    HAS_CHECKPOINT
};

static bool follow_entry(replay *run, sqlite3_stmt *entry)
{
    const char *method = (const char *)sqlite3_column_text(entry, METHOD);
    const char *params = (const char *)sqlite3_column_text(entry, PARAMS);
    if (!advance_to(run, sqlite3_column_int64(entry, TICK))) {
        return false;
    }
    if (method != NULL) {
        return apply_command(run, method, params != NULL ? params : "");
    }
    run->report.marks++;
    if (ep_world_hash(run->world) != (uint64_t)sqlite3_column_int64(entry, HASH)) {
        return diverged(run, ep_world_tick(run->world), "the state's hash is not the one that was saved");
    }
    return run->events == NULL || !sqlite3_column_int(entry, HAS_CHECKPOINT) ||
           check_checkpoint(run, sqlite3_column_int64(entry, SEQ));
}

static bool follow_journal(replay *run, int64_t after_seq, int64_t last_tick)
{
    sqlite3_stmt *entries =
        EP_DB_QUERY(run->store,
                    "SELECT j.seq, j.tick, method, params, j.hash, c.seq IS NOT NULL FROM journal AS j "
                    "LEFT JOIN checkpoint AS c USING (seq) WHERE j.seq > ? ORDER BY j.seq",
                    run->error, after_seq);
    bool is_well = entries != NULL;
    int status = SQLITE_DONE;
    while (is_well && (status = sqlite3_step(entries)) == SQLITE_ROW &&
           sqlite3_column_int64(entries, TICK) <= last_tick) {
        is_well = follow_entry(run, entries);
    }
    is_well = is_well && (status == SQLITE_ROW || status == SQLITE_DONE || ep_db_fail(run->store, run->error));
    sqlite3_finalize(entries);
    return is_well;
}

/// The tick at which to stop, which is never if the journal is to be followed to its end.
static bool find_goal(replay *run, const double *time, int64_t *goal)
{
    int hz = run->file.definition.tick_hz;
    int64_t end = 0;
    *goal = time != NULL ? ep_instant_ceiling(ep_instant_from_seconds(*time, hz)) : EP_NEVER;
    sqlite3_stmt *last =
        ep_db_prepare(run->store, "SELECT tick FROM journal ORDER BY seq DESC LIMIT 1", NULL, 0, run->error);
    return ep_db_read_row(run->store, last, &end, 1, run->error) &&
           (time == NULL || *goal <= end ||
            EP_INVALID(run->error, "", "%s: the save ends at %.15g s, before %.15g s; `epicycle run` can go on from it",
                       run->store->path, ep_instant_seconds(ep_at_tick(end), hz), *time));
}

static bool check_structure(replay *run)
{
    int64_t is_sound = 0;
    static const char CHECK[] = "SELECT integrity_check = 'ok' FROM pragma_integrity_check(1)";
    return ep_db_read_row(run->store, ep_db_prepare(run->store, CHECK, NULL, 0, run->error), &is_sound, 1,
                          run->error) &&
           (is_sound || EP_FAIL(run->error, EP_BAD_SAVE, "",
                                "%s: the save is damaged: it fails SQLite's integrity check", run->store->path));
}

static bool start_verifying(replay *run, int64_t seq)
{
    static const char EVENTS[] =
        "SELECT json FROM event WHERE seq > (SELECT events_raised FROM checkpoint WHERE seq = ?) ORDER BY seq";
    run->events = EP_DB_QUERY(run->store, EVENTS, run->error, seq);
    run->report.checkpoints = run->report.marks = 1;
    return run->events != NULL;
}

static bool walk(replay *run, ep_replay_options options)
{
    static const char FIRST[] = "SELECT seq FROM checkpoint WHERE tick <= ? ORDER BY seq LIMIT 1";
    static const char NEAREST[] = "SELECT seq FROM checkpoint WHERE tick <= ? ORDER BY tick DESC, seq DESC LIMIT 1";
    ep_store *store = run->store;
    int64_t goal;
    int64_t seq;
    if ((options.verifies && !check_structure(run)) || !ep_read_definition(store, &run->file, run->error) ||
        !find_goal(run, options.time, &goal) ||
        !ep_db_read_row(store, EP_DB_QUERY(store, options.verifies ? FIRST : NEAREST, run->error, goal), &seq, 1,
                        run->error)) {
        return false;
    }
    run->world = ep_restore_checkpoint(store, &run->file.definition, seq, run->error);
    if (run->world == NULL || (options.verifies && !start_verifying(run, seq)) || !follow_journal(run, seq, goal)) {
        return false;
    }
    if (goal != EP_NEVER) {
        return advance_to(run, goal);
    }
    return run->events == NULL || sqlite3_step(run->events) == SQLITE_DONE ||
           diverged(run, ep_world_tick(run->world), "the save holds more events than the replay raised");
}

ep_world *ep_store_load(ep_store *store, ep_replay_options options, ep_replay_report *report, ep_error *error)
{
    // One transaction sees one prefix of history, even while a server appends to it.
    if (!ep_db_run(store, "BEGIN", error)) {
        return NULL;
    }
    replay run = {.store = store, .error = error};
    bool is_loaded = walk(&run, options);
    sqlite3_finalize(run.events);
    ep_world_file_free(&run.file);
    if (!ep_db_end(store, is_loaded, error)) {
        ep_world_destroy(run.world);
        return NULL;
    }
    if (report != NULL) {
        *report = run.report;
    }
    return run.world;
}
