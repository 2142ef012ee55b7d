#include "server/store/walk.h"

#include "proto/json/records.h"
#include "server/core/digests.h"
#include "sim/base/text.h"
#include "sim/world/changes.h"

#include <inttypes.h>
#include <string.h>

/// Looks between drains of the world's events, which would otherwise pile up.
enum {
    STRIDE = 10000
};

static bool diverged(const ep_walk_through *walk, int64_t tick, ep_id entity, const char *how)
{
    char culprit[48] = "";
    if (entity != 0) {
        ep_format(culprit, sizeof culprit, ", in entity %" PRIu64, entity);
    }
    return EP_FAIL(walk->error, EP_DIVERGED, "",
                   "%s: the replay differs from the save at tick %" PRId64 "%s: %s; they last agreed at tick %" PRId64,
                   walk->store->path, tick, culprit, how, walk->agreed.tick);
}

static void warn_of_older_rules(const ep_walk_through *walk)
{
    ep_store_warn_of_older_rules(walk->store, ep_world_time(walk->world));
}

static bool check_event(ep_walk_through *walk, const ep_event *event)
{
    enum {
        JSON = 4
    };
    int status = sqlite3_step(walk->events);
    if (status != SQLITE_ROW && status != SQLITE_DONE) {
        return ep_db_fail(walk->store, walk->error);
    }
    char *json = ep_json_finish(ep_event_json(event, ep_world_tick_hz(walk->world)));
    const char *saved = (const char *)sqlite3_column_text(walk->events, JSON);
    bool is_same = saved != NULL && strcmp(saved, json) == 0;
    char how[96];
    free(json);
    walk->report.events++;
    ep_format(how, sizeof how, "event %" PRIu64 ", a %s, is not as it was saved", event->seq,
              ep_event_name(event->kind));
    return is_same || diverged(walk, event->at.tick, event->entity, how);
}

static bool drain_events(ep_walk_through *walk)
{
    size_t count;
    const ep_event *events = ep_world_take_events(walk->world, &count);
    for (size_t i = 0; walk->events != NULL && i < count; i++) {
        if (!check_event(walk, &events[i])) {
            return false;
        }
    }
    return true;
}

/// A checkpoint is sound if its rows restore, which checks them against its hash, and that hash is the replay's.
static bool check_checkpoint(ep_walk_through *walk, int64_t seq)
{
    ep_saved_checkpoint saved;
    ep_world *restored = ep_find_checkpoint(walk->store, EP_AFTER_ROW, (ep_moment){.seq = seq - 1}, &saved, walk->error)
                             ? ep_restore_checkpoint(walk->store, &saved, walk->error)
                             : NULL;
    bool is_sound =
        restored != NULL && (ep_world_hash(restored) == ep_world_hash(walk->world) ||
                             diverged(walk, ep_world_tick(walk->world), 0, "the checkpoint holds another state"));
    ep_world_destroy(restored);
    walk->report.checkpoints++;
    return is_sound;
}

static bool check_mark(ep_walk_through *walk, const ep_commit *commit, int64_t seq)
{
    if (ep_world_hash(walk->world) != commit->end.hash) {
        if (!walk->is_lenient) {
            return diverged(walk, commit->end.tick, ep_find_stray(walk->world, &commit->digests),
                            "the state's hash is not the one that was saved");
        }
        warn_of_older_rules(walk);
    }
    if (walk->verifies && commit->has_checkpoint && !check_checkpoint(walk, seq)) {
        return false;
    }
    ep_world_take_changes(walk->world, &(size_t){0});
    walk->report.marks++;
    walk->agreed = (ep_moment){commit->end.tick, seq};
    return true;
}

static bool play_commit(ep_walk_through *walk, const ep_commit *commit, int64_t seq)
{
    size_t played = 0;
    ep_play_status status = EP_PLAYING;
    while (status != EP_PLAY_AT_GOAL && status != EP_PLAY_AT_END) {
        status = ep_play_step(walk->world, commit, &played, walk->goal, STRIDE, walk->error);
        if (status == EP_PLAY_FAILED && !walk->is_lenient) {
            return diverged(walk, ep_world_tick(walk->world), 0, walk->error->message);
        }
        if (status == EP_PLAY_FAILED) {
            warn_of_older_rules(walk);
        }
        if (!drain_events(walk)) {
            return false;
        }
    }
    walk->report.commands += played;
    walk->has_arrived = status == EP_PLAY_AT_GOAL || seq > walk->goal.seq;
    return walk->has_arrived || check_mark(walk, commit, seq);
}

static void show_progress(const ep_walk_through *walk)
{
    if (walk->store->show != NULL) {
        int64_t first = walk->verifies ? 0 : walk->start.seq;
        walk->store->show((double)(walk->agreed.seq - first) / (double)(walk->last_seq - first + 1));
    }
}

ep_reading ep_walk_on(ep_walk_through *walk)
{
    ep_reading reading = EP_READ_COMMIT;
    while (reading == EP_READ_COMMIT && !walk->has_arrived) {
        if (walk->agreed.seq == walk->goal.seq && walk->agreed.tick == walk->goal.tick) {
            walk->has_arrived = true;
            break;
        }
        ep_commit commit = {0};
        int64_t seq = walk->agreed.seq;
        reading = ep_read_commit(walk->store, &seq, &commit, walk->error);
        reading = reading != EP_READ_COMMIT || play_commit(walk, &commit, seq) ? reading : EP_READ_FAILED;
        ep_commit_clear(&commit);
        show_progress(walk);
    }
    return reading;
}

bool ep_walk_from(ep_walk_through *walk, const ep_saved_checkpoint *checkpoint)
{
    static const char EVENTS[] = "SELECT " EP_EVENT_ROWS "WHERE seq > ? ORDER BY seq";
    ep_head head;
    ep_world_destroy(walk->world);
    sqlite3_finalize(walk->events);
    walk->events =
        walk->verifies ? EP_DB_QUERY(walk->store, EVENTS, walk->error, (int64_t)checkpoint->state.events_raised) : NULL;
    walk->world = ep_read_head(walk->store, &head, walk->error)
                      ? ep_restore_checkpoint(walk->store, checkpoint, walk->error)
                      : NULL;
    walk->start = *checkpoint;
    walk->is_lenient = ep_walk_is_old(walk) && !walk->verifies;
    walk->agreed = (ep_moment){checkpoint->state.tick, checkpoint->seq};
    walk->last_seq = head.last_seq;
    walk->has_arrived = false;
    walk->report.checkpoints++;
    walk->report.marks++;
    if (walk->world != NULL) {
        ep_world_take_changes(walk->world, &(size_t){0});
    }
    return walk->world != NULL && (!walk->verifies || walk->events != NULL);
}

ep_world *ep_walk_end(ep_walk_through *walk, bool is_well)
{
    sqlite3_finalize(walk->events);
    if (!is_well) {
        ep_world_destroy(walk->world);
    }
    return is_well ? walk->world : NULL;
}
