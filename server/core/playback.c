#include "server/core/playback.h"

#include "server/replication/event_ring.h"
#include "server/replication/replication.h"
#include "server/session/output.h"
#include "server/session/warp.h"
#include "sim/base/error.h"
#include "sim/base/instant.h"

#include <math.h>

/// Seconds between looks at a save that has run out, which a server may still be writing.
static const double POLL_INTERVAL = 0.25;

static bool has_history(const ep_core *core)
{
    const ep_playback *playback = &core->context.playback;
    return !playback->is_with_store && !playback->has_ended && core->context.settings.playback_buffer->has_commit;
}

static int64_t last_to_play(const ep_core *core)
{
    return ep_viewpoint_of(&core->context) != 0 ? core->context.playback.last_tick : EP_NEVER;
}

/// The tick of its next entry, or else of its end.
static int64_t next_in_commit(const ep_playback_buffer *playback_buffer)
{
    const ep_commit *commit = &playback_buffer->commit;
    return playback_buffer->played < commit->entries.count ? commit->entries.items[playback_buffer->played].tick
                                                           : commit->end.tick;
}

int64_t ep_next_to_play(const ep_core *core)
{
    const ep_playback_buffer *playback_buffer = core->context.settings.playback_buffer;
    if (!has_history(core)) {
        return EP_NEVER;
    }
    int64_t entry = next_in_commit(playback_buffer);
    int64_t next = entry < ep_world_next_tick(core->context.world) ? entry : ep_world_next_tick(core->context.world);
    return next < last_to_play(core) ? next : last_to_play(core);
}

static void end_commit(ep_core *core)
{
    ep_playback_buffer *playback_buffer = core->context.settings.playback_buffer;
    playback_buffer->has_commit = false;
    if (!ep_differs_from_commit(core->context.world, &playback_buffer->commit) ||
        core->context.playback.wanted != EP_READ_ON) {
        return;
    }
    core->context.playback.wanted = ep_fetch_after_difference(playback_buffer);
    if (core->context.playback.wanted == EP_SKIP) {
        ep_log_line(&core->context, "the replay differs from the save by %.15g s%s, and skips to the next checkpoint",
                    ep_world_time(core->context.world),
                    playback_buffer->has_older_rules ? ", since older rules wrote it" : "");
    }
}

bool ep_play_to(ep_core *core, int64_t tick, size_t budget)
{
    ep_playback_buffer *playback_buffer = core->context.settings.playback_buffer;
    ep_moment goal = {.tick = tick < last_to_play(core) ? tick : last_to_play(core), .seq = INT64_MAX};
    for (size_t spent = 0; has_history(core); spent++) {
        if (spent >= budget) {
            return false;
        }
        uint64_t looks = ep_world_stats(core->context.world).looks;
        // An entry that fails shows in the hash at the commit's end.
        ep_play_status status = ep_play_step(core->context.world, &playback_buffer->commit, &playback_buffer->played,
                                             goal, budget - spent, &(ep_error){0});
        spent += ep_world_stats(core->context.world).looks - looks;
        if (status == EP_PLAY_AT_GOAL) {
            break;
        }
        if (status == EP_PLAY_AT_END) {
            end_commit(core);
        }
    }
    return true;
}

static void announce(ep_context *context, const char *method)
{
    for (size_t number = 0; number < context->sessions.count; number++) {
        ep_session *session = ep_session_at(context, number);
        if (session != NULL && session->is_authenticated && session->private_replay == NULL) {
            cJSON *notice = cJSON_CreateObject();
            ep_json_set_number(notice, "tick", (double)ep_world_tick(context->world));
            ep_json_set_number(notice, "time", ep_world_time(context->world));
            ep_send_now(context, session, ep_notification(method, notice));
        }
    }
}

/// The last tick's commands may be in the next commit.
static bool has_played_all(const ep_core *core)
{
    const ep_playback_buffer *playback_buffer = core->context.settings.playback_buffer;
    if (ep_world_tick(core->context.world) < last_to_play(core)) {
        return false;
    }
    return playback_buffer->has_commit ? next_in_commit(playback_buffer) > last_to_play(core)
                                       : core->context.playback.is_stalled;
}

/// A kill-cam stands still at the end of its window, until a seek.
static void end_if_due(ep_core *core)
{
    ep_playback *playback = &core->context.playback;
    if (!playback->has_ended && has_played_all(core)) {
        playback->has_ended = playback->is_stalled = true;
        ep_repace(&core->context);
        announce(&core->context, "replay.ended");
    }
}

double ep_keep_fetching(ep_core *core)
{
    ep_playback *playback = &core->context.playback;
    ep_playback_buffer *playback_buffer = core->context.settings.playback_buffer;
    // The recorder has only lent the events their text.
    ep_commit_clear(&core->context.saving.recorder.open);
    if (playback->is_with_store) {
        return INFINITY;
    }
    end_if_due(core);
    if (playback->has_ended && playback->wanted != EP_SEEK) {
        return INFINITY;
    }
    if (core->context.is_stopping && !core->context.has_stopped) {
        core->context.has_stopped = true;
        ep_emit(&core->context, (ep_effect){.kind = EP_STOPPED});
    }
    if (core->context.is_stopping ||
        (playback->wanted != EP_SEEK && (playback_buffer->has_commit || core->context.now < playback->poll_at))) {
        return core->context.is_stopping || playback_buffer->has_commit ? INFINITY : playback->poll_at;
    }
    playback_buffer->fetch = playback->wanted;
    playback_buffer->tick = playback->wanted_tick;
    playback->wanted = EP_READ_ON;
    playback->answers = core->context.saving.sealed_count;
    playback->is_with_store = true;
    ep_emit(&core->context, (ep_effect){.kind = EP_FETCH, .playback_buffer = playback_buffer});
    return INFINITY;
}

static void jump(ep_core *core, ep_world *world)
{
    ep_reset_replicas(&core->context);
    core->context.past_generations = ep_generation(&core->context) + 1;
    ep_world_destroy(core->context.playback.world);
    core->context.world = core->context.playback.world = core->context.saving.recorder.world = world;
    ep_event_ring_reset(&core->events, ep_world_stats(core->context.world).events);
    announce(&core->context, "replay.jumped");
    core->context.order = (ep_warp_order){.rate = core->context.order.rate, .until = EP_NEVER, .is_stale = true};
}

void ep_note_fetched(ep_core *core, const ep_error *failure)
{
    ep_playback *playback = &core->context.playback;
    ep_playback_buffer *playback_buffer = core->context.settings.playback_buffer;
    if (failure != NULL && !playback->has_failed) {
        ep_log_line(&core->context, "%s", failure->message);
    }
    bool is_repaced = playback_buffer->world != NULL || playback->is_stalled == playback_buffer->has_commit;
    *playback = (ep_playback){.world = playback->world,
                              .wanted = playback->wanted,
                              .wanted_tick = playback->wanted_tick,
                              .answers = playback->answers,
                              .poll_at = core->context.now + (playback_buffer->has_commit ? 0 : POLL_INTERVAL),
                              .first_tick = playback_buffer->first_tick,
                              .last_tick = playback_buffer->last_tick,
                              .is_stalled = !playback_buffer->has_commit,
                              .has_failed = failure != NULL};
    if (playback_buffer->world != NULL) {
        jump(core, playback_buffer->world);
        playback_buffer->world = NULL;
    }
    if (is_repaced) {
        ep_repace(&core->context);
    }
    core->context.saving.stored_count = playback->answers;
    ep_release_all(&core->context);
}
