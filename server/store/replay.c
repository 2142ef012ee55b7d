#include "server/store/replay.h"

#include "proto/json/records.h"
#include "server/journal/digests.h"
#include "sim/base/text.h"
#include "sim/world/changes.h"

#include <inttypes.h>
#include <string.h>

/// Looks between drains of the world's events, which would otherwise pile up.
enum {
    STRIDE = 10000
};

static bool diverged(const ep_replay_through *replay, int64_t tick, ep_id entity, const char *how)
{
    char culprit[48] = "";
    if (entity != 0) {
        ep_format(culprit, sizeof culprit, ", in entity %" PRIu64, entity);
    }
    return EP_FAIL(replay->error, EP_DIVERGED, "",
                   "%s: the replay differs from the save at tick %" PRId64 "%s: %s; they last agreed at tick %" PRId64,
                   replay->store->path, tick, culprit, how, replay->hashed_tick);
}

static void warn_of_older_rules(const ep_replay_through *replay)
{
    ep_store_warn_of_older_rules(replay->store, ep_world_time(replay->world));
}

bool ep_replay_next_event(ep_replay_through *replay, const ep_journal_event **event)
{
    enum {
        PAGE = 1000
    };
    ep_commit *page = &replay->events;
    if (replay->events_checked == page->events.count) {
        ep_commit_clear(page);
        replay->events_checked = 0;
        if (!ep_store_events(replay->store, replay->last_event, PAGE, page, replay->error)) {
            return false;
        }
    }
    *event = replay->events_checked < page->events.count ? &page->events.items[replay->events_checked++] : NULL;
    replay->last_event = *event != NULL ? (*event)->seq : replay->last_event;
    return true;
}

static bool check_event(ep_replay_through *replay, const ep_event *event)
{
    const ep_journal_event *saved;
    if (!ep_replay_next_event(replay, &saved)) {
        return false;
    }
    char *json = ep_json_finish(ep_event_json(event, ep_world_tick_hz(replay->world)));
    bool is_same = saved != NULL && strcmp(saved->json, json) == 0;
    char how[96];
    free(json);
    replay->report.events++;
    ep_format(how, sizeof how, "event %" PRIu64 ", a %s, is not as it was saved", event->seq,
              ep_event_name(event->kind));
    return is_same || diverged(replay, event->at.tick, event->entity, how);
}

static bool drain_events(ep_replay_through *replay)
{
    size_t count;
    const ep_event *events = ep_world_take_events(replay->world, &count);
    for (size_t i = 0; replay->verifies && i < count; i++) {
        if (!check_event(replay, &events[i])) {
            return false;
        }
    }
    return true;
}

/// A checkpoint is sound if its rows restore, which checks them against its hash, and that hash is the replay's.
static bool check_checkpoint(ep_replay_through *replay, int64_t seq)
{
    ep_saved_checkpoint saved;
    ep_world *restored =
        ep_find_checkpoint(replay->store, EP_AFTER_ROW, (ep_moment){.seq = seq - 1}, &saved, replay->error)
            ? ep_restore_checkpoint(replay->store, &saved, replay->error)
            : NULL;
    bool is_sound =
        restored != NULL && (ep_world_hash(restored) == ep_world_hash(replay->world) ||
                             diverged(replay, ep_world_tick(replay->world), 0, "the checkpoint holds another state"));
    ep_world_destroy(restored);
    replay->report.checkpoints++;
    return is_sound;
}

static bool check_mark(ep_replay_through *replay, const ep_commit *commit, int64_t seq)
{
    if (ep_differs_from_commit(replay->world, commit)) {
        if (!replay->is_lenient) {
            return diverged(replay, commit->end.tick, ep_find_stray(replay->world, &commit->digests),
                            "the state's hash is not the one that was saved");
        }
        warn_of_older_rules(replay);
    }
    if (replay->verifies && commit->has_checkpoint && !check_checkpoint(replay, seq)) {
        return false;
    }
    if (commit->end.hash != EP_NO_HASH) {
        ep_world_take_changes(replay->world, &(size_t){0});
        replay->hashed_tick = commit->end.tick;
        replay->report.marks++;
    }
    replay->agreed = (ep_moment){.tick = commit->end.tick, .seq = seq};
    return true;
}

static bool play_commit(ep_replay_through *replay, const ep_commit *commit, int64_t seq)
{
    size_t played = 0;
    ep_play_status status = EP_PLAYING;
    while (status != EP_PLAY_AT_GOAL && status != EP_PLAY_AT_END) {
        status = ep_play_step(replay->world, commit, &played, replay->goal, STRIDE, replay->error);
        if (status == EP_PLAY_FAILED && !replay->is_lenient) {
            return diverged(replay, ep_world_tick(replay->world), 0, replay->error->message);
        }
        if (status == EP_PLAY_FAILED) {
            warn_of_older_rules(replay);
        }
        if (!drain_events(replay)) {
            return false;
        }
    }
    replay->report.commands += played;
    replay->has_arrived = status == EP_PLAY_AT_GOAL || seq > replay->goal.seq;
    return replay->has_arrived || check_mark(replay, commit, seq);
}

static void show_progress(const ep_replay_through *replay)
{
    if (replay->store->show != NULL) {
        int64_t first = replay->verifies ? 0 : replay->start.seq;
        replay->store->show((double)(replay->agreed.seq - first) / (double)(replay->last_seq - first + 1));
    }
}

ep_reading ep_replay_on(ep_replay_through *replay)
{
    ep_reading reading = EP_READ_COMMIT;
    while (reading == EP_READ_COMMIT && !replay->has_arrived) {
        if (replay->agreed.seq == replay->goal.seq && replay->agreed.tick == replay->goal.tick) {
            replay->has_arrived = true;
            break;
        }
        ep_commit commit = {0};
        int64_t seq = replay->agreed.seq;
        reading = ep_read_commit(replay->store, &seq, &commit, replay->error);
        reading = reading != EP_READ_COMMIT || play_commit(replay, &commit, seq) ? reading : EP_READ_FAILED;
        ep_commit_clear(&commit);
        show_progress(replay);
    }
    return reading;
}

bool ep_replay_from(ep_replay_through *replay, const ep_saved_checkpoint *checkpoint)
{
    ep_head head;
    ep_world_destroy(replay->world);
    ep_commit_clear(&replay->events);
    replay->events_checked = 0;
    replay->last_event = checkpoint->state.events_raised;
    replay->world = ep_read_head(replay->store, &head, replay->error)
                        ? ep_restore_checkpoint(replay->store, checkpoint, replay->error)
                        : NULL;
    replay->start = *checkpoint;
    replay->is_lenient = ep_replay_is_old(replay) && !replay->verifies;
    replay->agreed = (ep_moment){.tick = checkpoint->state.tick, .seq = checkpoint->seq};
    replay->hashed_tick = checkpoint->state.tick;
    replay->last_seq = head.last_seq;
    replay->has_arrived = false;
    replay->report.checkpoints++;
    replay->report.marks++;
    if (replay->world != NULL) {
        ep_world_take_changes(replay->world, &(size_t){0});
    }
    return replay->world != NULL;
}

ep_world *ep_replay_end(ep_replay_through *replay, bool is_well)
{
    ep_commit_clear(&replay->events);
    if (!is_well) {
        ep_world_destroy(replay->world);
    }
    return is_well ? replay->world : NULL;
}
