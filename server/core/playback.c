#include "server/core/playback.h"

#include "server/replication/event_ring.h"
#include "server/replication/priority.h"
#include "server/replication/replication.h"
#include "server/rpc/methods.h"
#include "server/session/output.h"
#include "server/session/warp.h"
#include "sim/base/error.h"
#include "sim/base/instant.h"

#include <math.h>

/// Seconds between looks at a save that has run out, which a server may still be writing.
static const double POLL_INTERVAL = 0.25;

static bool has_history(const ep_core *core)
{
    return !core->playback.is_with_store && core->settings.playback_buffer->has_commit;
}

int64_t ep_next_to_play(const ep_core *core)
{
    const ep_playback_buffer *playback_buffer = core->settings.playback_buffer;
    if (!has_history(core)) {
        return EP_NEVER;
    }
    int64_t entry = playback_buffer->played < playback_buffer->commit.entries.count
                        ? playback_buffer->commit.entries.items[playback_buffer->played].tick
                        : playback_buffer->commit.end.tick;
    return entry < ep_world_next_tick(core->world) ? entry : ep_world_next_tick(core->world);
}

static void end_commit(ep_core *core)
{
    ep_playback_buffer *playback_buffer = core->settings.playback_buffer;
    playback_buffer->has_commit = false;
    if (ep_world_hash(core->world) == playback_buffer->commit.end.hash || core->playback.wanted != EP_READ_ON) {
        return;
    }
    core->playback.wanted = ep_fetch_after_difference(playback_buffer);
    if (core->playback.wanted == EP_SKIP) {
        ep_log_line(core, "the replay differs from the save by %.15g s%s, and skips to the next checkpoint",
                    ep_world_time(core->world), playback_buffer->has_older_rules ? ", since older rules wrote it" : "");
    }
}

bool ep_play_to(ep_core *core, int64_t tick, size_t budget)
{
    ep_playback_buffer *playback_buffer = core->settings.playback_buffer;
    ep_moment goal = {.tick = tick, .seq = INT64_MAX};
    for (size_t spent = 0; has_history(core); spent++) {
        if (spent >= budget) {
            return false;
        }
        uint64_t looks = ep_world_stats(core->world).looks;
        // An entry that fails shows in the hash at the commit's end.
        ep_play_status status = ep_play_step(core->world, &playback_buffer->commit, &playback_buffer->played, goal,
                                             budget - spent, &(ep_error){0});
        spent += ep_world_stats(core->world).looks - looks;
        if (status == EP_PLAY_AT_GOAL) {
            break;
        }
        if (status == EP_PLAY_AT_END) {
            end_commit(core);
        }
    }
    return true;
}

double ep_keep_fetching(ep_core *core)
{
    ep_playback *playback = &core->playback;
    ep_playback_buffer *playback_buffer = core->settings.playback_buffer;
    // The recorder has only lent the events their text.
    ep_commit_clear(&core->saving.recorder.open);
    if (playback->is_with_store) {
        return INFINITY;
    }
    if (core->is_stopping && !core->has_stopped) {
        core->has_stopped = true;
        ep_emit(core, (ep_effect){EP_STOPPED});
    }
    if (core->is_stopping ||
        (playback->wanted != EP_SEEK && (playback_buffer->has_commit || core->now < playback->poll_at))) {
        return core->is_stopping || playback_buffer->has_commit ? INFINITY : playback->poll_at;
    }
    playback_buffer->fetch = playback->wanted;
    playback_buffer->tick = playback->wanted_tick;
    playback->wanted = EP_READ_ON;
    playback->answers = core->saving.sealed_count;
    playback->is_with_store = true;
    ep_emit(core, (ep_effect){EP_FETCH});
    return INFINITY;
}

static void jump(ep_core *core, ep_world *world)
{
    ep_reset_replicas(core);
    ep_world_destroy(core->playback.world);
    core->world = core->playback.world = core->saving.recorder.world = world;
    ep_restart_events(core);
    for (size_t number = 0; number < core->sessions.count; number++) {
        ep_session *session = ep_session_at(core, number);
        if (session != NULL && session->is_authenticated) {
            cJSON *notice = cJSON_CreateObject();
            ep_json_set_number(notice, "tick", (double)ep_world_tick(world));
            ep_json_set_number(notice, "time", ep_world_time(world));
            ep_send_now(core, session, ep_notification("replay.jumped", notice));
        }
    }
    core->order = (ep_warp_order){.rate = core->order.rate, .until = EP_NEVER, .is_stale = true};
}

void ep_note_fetched(ep_core *core, const ep_error *failure)
{
    ep_playback *playback = &core->playback;
    ep_playback_buffer *playback_buffer = core->settings.playback_buffer;
    if (failure != NULL && !playback->has_failed) {
        ep_log_line(core, "%s", failure->message);
    }
    bool is_repaced = playback_buffer->world != NULL || playback->is_stalled == playback_buffer->has_commit;
    *playback = (ep_playback){playback->world,
                              playback->wanted,
                              playback->wanted_tick,
                              playback->answers,
                              .poll_at = core->now + (playback_buffer->has_commit ? 0 : POLL_INTERVAL),
                              playback_buffer->first_tick,
                              playback_buffer->last_tick,
                              .is_stalled = !playback_buffer->has_commit,
                              .has_failed = failure != NULL};
    if (playback_buffer->world != NULL) {
        jump(core, playback_buffer->world);
        playback_buffer->world = NULL;
    }
    if (is_repaced) {
        ep_repace(core);
    }
    core->saving.stored_count = playback->answers;
    ep_release_all(core);
}

static double seconds_at(const ep_core *core, int64_t tick)
{
    return ep_instant_seconds(ep_at_tick(tick), ep_world_tick_hz(core->world));
}

cJSON *ep_playback_json(const ep_core *core)
{
    cJSON *result = cJSON_CreateObject();
    ep_json_set_number(result, "start", seconds_at(core, core->playback.first_tick));
    ep_json_set_number(result, "end", seconds_at(core, core->playback.last_tick));
    ep_json_set_number(result, "time", ep_world_time(core->world));
    ep_json_set_number(result, "rate", core->warp);
    return result;
}

static bool check_playback(const ep_call *call)
{
    return ep_is_playback(call->core) ||
           EP_FAIL(call->error, EP_WRONG_STATE, "", "this server is live; `epicycle replay FILE --serve` plays a save");
}

static cJSON *get_replay(const ep_call *call)
{
    return check_playback(call) ? ep_playback_json(call->core) : NULL;
}

typedef struct seek_params {
    const double *time;
} seek_params;

static const ep_field FIELDS[] = {
    EP_FIELD(seek_params, time, "Outside the history, its nearest end. In a gap, the end of that.", .required = true,
             EP_PLUS_OR_MINUS(EP_MAX_TIME)),
};
static const ep_schema SEEK = EP_SCHEMA(seek_params, FIELDS);

/// The reply waits for the jump, just as a command's does for its commit.
static cJSON *seek(const ep_call *call)
{
    if (!check_playback(call)) {
        return NULL;
    }
    double time = fmax(*((const seek_params *)call->params)->time, 0);
    call->core->playback.wanted = EP_SEEK;
    call->core->playback.wanted_tick = ep_instant_ceiling(ep_instant_from_seconds(time, ep_world_tick_hz(call->world)));
    call->core->saving.promised_count = ++call->core->saving.sealed_count;
    return cJSON_CreateObject();
}

const ep_server_method ep_playback_methods[] = {
    {"replay.get", "In a replay, returns the `start` and `end` of the history, and the clock's `time` and `rate`.",
     EP_ACCESS_ANYONE, &ep_no_params, get_replay},
    {"replay.seek", "In a replay, moves the clock either way. The reply comes after `replay.jumped`.", EP_ACCESS_ADMIN,
     &SEEK, seek},
    {0},
};
