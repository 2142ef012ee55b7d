#include "server/core/core.h"

#include "server/core/playback.h"
#include "server/core/presence.h"
#include "server/core/replication.h"
#include "server/core/rpc.h"
#include "server/core/saving.h"
#include "server/core/subscription.h"
#include "server/core/udp.h"
#include "server/core/warp.h"

#include <math.h>

/// Looks before the network gets a turn: a few milliseconds.
enum {
    ADVANCE_BUDGET = 4096
};
/// Events that may wait for a slow disk before the clock waits too.
enum {
    MOST_UNSTORED_EVENTS = 20000
};
/// Estimated seconds of snapshots before the network gets a turn.
static const double CHORE_BUDGET = 0.002;
/// Wall seconds that the world may fall behind and still catch up. Past that, the clock slows.
static const double MOST_LAG = 1;
static const double COMPLAINT_INTERVAL = 30;

static void recall(ep_core *core, const ep_commit *recalled)
{
    ep_accounts_recall(&core->accounts, recalled);
    if (ep_is_playback(core)) {
        return;
    }
    if (recalled->events.count > 0 && recalled->events.items[recalled->events.count - 1].seq == core->last_event) {
        EP_EACH (event, &recalled->events) {
            ep_remember_event(core, event->seq, event->json);
        }
    }
    ep_dismiss_the_stranded(core);
    ep_publish_events(core);
}

ep_core *ep_core_create(ep_world *world, const ep_core_settings *settings, double now)
{
    ep_core *core = EP_NEW(ep_core);
    *core = (ep_core){
        .world = world,
        .settings = *settings,
        .now = now,
        .pacing = {ep_world_tick_hz(world), settings->warp, now, ep_world_tick(world)},
        .warp = settings->warp,
        .order = {settings->warp, INT64_MAX, .is_stale = true},
        .complained_at = -INFINITY,
        .saving = {.recorder = ep_recorder_start(world), .sealed_at = now, .checkpoint_at = now},
        .chores_due = INFINITY,
        .idle_since = now,
        .gauges = {.started_at = now, .sampled_at = now, .sampled_tick = ep_world_tick(world)},
    };
    ep_restart_events(core);
    if (settings->recalled != NULL) {
        recall(core, settings->recalled);
    }
    if (ep_is_playback(core)) {
        core->playback =
            (ep_playback){.first_tick = settings->reel->first_tick, .last_tick = settings->reel->last_tick};
    }
    return core;
}

void ep_core_destroy(ep_core *core)
{
    for (size_t number = 0; number < core->sessions.count; number++) {
        if (core->sessions.items[number] != NULL) {
            ep_session_forget(core, number);
        }
    }
    ep_commit_clear(&core->saving.recorder.open);
    ep_commit_clear(&core->saving.sealed);
    ep_accounts_free(&core->accounts);
    ep_restart_events(core);
    ep_world_destroy(core->playback.world);
    free(core->recent_events.items);
    ep_arena_free(&core->effect_bytes);
    free(core->sessions.items);
    free(core->effects.items);

    free(core->deltas);
    free(core->seen.items);
    free(core);
}

static bool may_advance(const ep_core *core)
{
    return !core->is_stopping && !ep_is_ahead_of_store(core) &&
           core->saving.recorder.open.events.count < MOST_UNSTORED_EVENTS;
}

/// No tick is ever skipped. An overloaded world gives up the time that it has lost instead.
static void slow_the_clock(ep_core *core)
{
    int64_t tick = ep_world_tick(core->world);
    if (ep_clock_lag(core) <= MOST_LAG) {
        return;
    }
    if (core->now >= core->complained_at + COMPLAINT_INTERVAL) {
        const ep_pacing *pacing = &core->pacing;
        double achieved = (double)(tick - pacing->anchor_tick) / pacing->tick_hz / (core->now - pacing->anchor);
        ep_log_line(core, "the clock is slowed: a warp of %.4g was asked for, and %.4g achieved", core->warp, achieved);
        core->complained_at = core->now;
    }
    ep_pacing_change(&core->pacing, core->now, tick, core->pacing.rate);
}

/// Only a timer spends a whole budget, so that a busy world does not make every read slow.
static void advance(ep_core *core, size_t budget)
{
    int64_t target = ep_pacing_target(&core->pacing, core->now);
    if (may_advance(core) && (target > ep_world_tick(core->world) || ep_is_playback(core))) {
        double start = ep_phase_start(core);
        target = target < ep_warp_limit(core) ? target : ep_warp_limit(core);
        bool has_arrived =
            ep_is_playback(core) ? ep_play_to(core, target, budget) : ep_world_advance(core->world, target, budget);
        ep_publish_events(core);
        ep_end_warp_if_due(core);
        ep_phase_end(core, EP_PHASE_SIMULATE, start);
        if (!has_arrived) {
            slow_the_clock(core);
        }
    }
}

static double tend(ep_core *core, ep_session *session, double *spent)
{
    if (session->is_greeted) {
        return ep_send_snapshots(core, session, spent);
    }
    if (core->now < session->opened + EP_HELLO_TIMEOUT_SECONDS) {
        return session->opened + EP_HELLO_TIMEOUT_SECONDS;
    }
    ep_session_close(core, session);
    return INFINITY;
}

/// Each round starts where the last ran out of time, so that every session gets its turn.
static void tend_sessions(ep_core *core)
{
    double spent = 0;
    core->chores_due = INFINITY;
    for (size_t i = 0; i < core->sessions.count; i++) {
        size_t number = (core->chores_from + i) % core->sessions.count;
        if (spent > CHORE_BUDGET) {
            core->chores_from = number;
            core->chores_due = core->now;
            return;
        }
        if (ep_session_at(core, number) != NULL) {
            ep_want_chores(core, tend(core, ep_session_at(core, number), &spent));
        }
    }
}

static void do_chores(ep_core *core)
{
    double start = ep_phase_start(core);
    core->chores_done = INFINITY;
    tend_sessions(core);
    ep_phase_end(core, EP_PHASE_REPLICATE, start);
}

static void handle_stream(ep_core *core, ep_session *session, const ep_happening *happening)
{
    if (happening->kind == EP_DRAINED) {
        session->unsent_bytes -= happening->size;
        EP_EACH (watch, &session->watches) {
            ep_want_chores(core, session->unsent_bytes == 0 ? watch->due : INFINITY);
        }
    } else if (!core->is_stopping && !session->has_ended) {
        advance(core, ADVANCE_BUDGET / 16);
        double start = ep_phase_start(core);
        core->gauges.stream_in += happening->size;
        // The last line needs no newline of its own.
        session->has_ended = happening->kind == EP_ENDED;
        ep_rpc_receive(core, session, session->has_ended ? (const uint8_t *)"\n" : happening->bytes,
                       session->has_ended ? 1 : happening->size);
        ep_phase_end(core, EP_PHASE_REQUESTS, start);
    }
    ep_session_release(core, session);
}

static void stop(ep_core *core)
{
    advance(core, ADVANCE_BUDGET);
    EP_EACH (session, &core->sessions) {
        if (*session != NULL) {
            ep_dismiss(core, *session);
        }
    }
    ep_publish_events(core);
    core->is_stopping = true;
}

/// Tells everyone how long they have, and lets no new player in.
static void drain(ep_core *core)
{
    core->drain_until = core->now + (core->is_draining ? 0 : core->settings.drain);
    core->is_draining = true;
    for (size_t number = 0; number < core->sessions.count && core->drain_until > core->now; number++) {
        ep_session *session = ep_session_at(core, number);
        if (session != NULL && session->is_greeted) {
            cJSON *notice = cJSON_CreateObject();
            ep_json_set_number(notice, "seconds", core->settings.drain);
            ep_send_now(core, session, ep_notification("stopping", notice));
        }
    }
}

static void take_datagram(ep_core *core, const ep_happening *datagram)
{
    advance(core, ADVANCE_BUDGET / 16);
    double start = ep_phase_start(core);
    core->gauges.datagrams_in += datagram->size;
    ep_udp_receive(core, datagram);
    ep_publish_events(core);
    ep_phase_end(core, EP_PHASE_REQUESTS, start);
}

static void close_session(ep_core *core, size_t number)
{
    core->sessions.items[number]->is_closed = true;
    advance(core, ADVANCE_BUDGET / 16);
    ep_dismiss(core, core->sessions.items[number]);
    ep_session_forget(core, number);
    ep_publish_events(core);
}

static void handle(ep_core *core, const ep_happening *happening)
{
    switch (happening->kind) {
    case EP_OPENED:
        ep_session_open(core, happening->connection);
        break;
    case EP_CLOSED:
        close_session(core, happening->connection);
        break;
    case EP_DATAGRAM:
        if (!core->is_stopping) {
            take_datagram(core, happening);
        }
        break;
    case EP_STORED:
        if (ep_is_ahead_of_store(core)) {
            slow_the_clock(core);
        }
        ep_note_stored(core, happening);
        break;
    case EP_FETCHED:
        ep_note_fetched(core, happening->failure);
        break;
    case EP_STOP:
        drain(core);
        break;
    case EP_ADVERTISE:
        core->settings.udp_port = (uint16_t)happening->size;
        break;
    case EP_TIMER:
        advance(core, ADVANCE_BUDGET);
        break;
    default:
        if (ep_session_at(core, happening->connection) != NULL) {
            handle_stream(core, ep_session_at(core, happening->connection), happening);
        }
    }
}

ep_reaction ep_core_handle(ep_core *core, const ep_happening *happening)
{
    core->effects.count = 0;
    ep_arena_reuse(&core->effect_bytes);
    core->now = happening->now;
    core->unix_time = happening->unix_time;
    core->chores_done = fmin(core->chores_done, core->now);
    handle(core, happening);
    // A timer comes once in a turn of the loop, which can be long when a thousand clients have something to say.
    bool is_overdue = core->now > fmax(core->chores_due, core->chores_done) + 2 * CHORE_BUDGET &&
                      (happening->kind == EP_RECEIVED || happening->kind == EP_DATAGRAM);
    if (is_overdue || (happening->kind == EP_TIMER && core->chores_due <= core->now)) {
        do_chores(core);
    }
    if (core->is_draining && !core->is_stopping && (core->player_count == 0 || core->now >= core->drain_until)) {
        stop(core);
    }
    ep_sample_clock(core);
    double deadline = fmin(ep_is_playback(core) ? ep_keep_fetching(core) : ep_keep_saving(core), core->chores_due);
    deadline = core->is_draining && !core->is_stopping ? fmin(deadline, core->drain_until) : deadline;
    if (may_advance(core)) {
        int64_t next = ep_is_playback(core) ? ep_next_to_play(core) : ep_world_next_tick(core->world);
        deadline =
            fmin(deadline, ep_pacing_time_of(&core->pacing, next < ep_warp_limit(core) ? next : ep_warp_limit(core)));
    }
    return (ep_reaction){core->effects.items, core->effects.count, core->has_stopped ? INFINITY : deadline};
}
