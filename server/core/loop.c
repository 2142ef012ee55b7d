#include "server/core/loop.h"

#include "server/cluster/exchange.h"
#include "server/cluster/node.h"
#include "server/core/playback.h"
#include "server/core/session_work.h"
#include "server/core/turns.h"
#include "server/replication/batches.h"
#include "server/replication/event_queue.h"
#include "server/replication/event_ring.h"
#include "server/replication/replication.h"
#include "server/rpc/inputs.h"
#include "server/rpc/script_queries.h"
#include "server/rpc/triggers.h"
#include "server/session/firing.h"
#include "server/session/meter.h"
#include "server/session/output.h"
#include "server/session/presence.h"
#include "server/session/saving.h"
#include "server/session/warp.h"
#include "sim/base/assert.h"
#include "sim/world/work.h"

#include <math.h>

/// Looks before the network gets a turn: a few milliseconds.
enum {
    ADVANCE_BUDGET = 4096
};
/// Events that may wait for a slow disk before the clock waits too.
enum {
    MOST_UNSTORED_EVENTS = 20000
};
/// Seconds by which snapshots may be late before they are made in the middle of the network's turn.
static const double MOST_OVERDUE = 0.004;
/// Wall seconds that the world may fall behind and still catch up. Past that, the clock slows.
static const double MOST_LAG = 1;

/// Wall seconds between looks for shares that can be forgotten.
static const double SWEEP_INTERVAL = 5;

static void recall(ep_core *core, const ep_commit *recalled)
{
    ep_accounts_recall(&core->context.accounts, recalled);
    if (ep_is_playback(&core->context)) {
        return;
    }
    if (recalled->events.count > 0 && recalled->events.items[recalled->events.count - 1].seq == core->events.last) {
        EP_EACH (event, &recalled->events) {
            ep_event_ring_add(&core->events, event->seq, event->json);
        }
    }
    ep_log_out_after_crash(&core->context, recalled);
    ep_publish_events(&core->context, &core->events);
}

ep_core *ep_loop_create(ep_world *world, const ep_core_settings *settings, double now)
{
    ep_core *core = EP_NEW(ep_core);
    core->deadline = now;
    core->context = (ep_context){
        .world = world,
        .settings = *settings,
        .now = now,
        .pacing = {.tick_hz = ep_world_tick_hz(world),
                   .rate = settings->warp,
                   .anchor = now,
                   .anchor_tick = ep_world_tick(world)},
        .warp = settings->warp,
        .order = {.rate = settings->warp, .until = INT64_MAX, .is_stale = true},
        .saving = {.recorder = ep_recorder_start(world), .sealed_at = now, .checkpoint_at = now},
        .session_work = EP_EMPTY_AGENDA,
        .releases = EP_EMPTY_AGENDA,
        .triggers = EP_EMPTY_AGENDA,
        .idle_since = now,
        .metrics = {.started_at = now, .sampled_at = now, .sampled_tick = ep_world_tick(world)},
    };
    if (settings->most_connections == 0) {
        core->context.settings.most_connections = EP_MAX_CONNECTIONS + EP_SPARE_CONNECTIONS;
    }
    if (settings->most_backlog == 0) {
        core->context.settings.most_backlog = EP_DEFAULT_TOTAL_BACKLOG_BYTES;
    }
    assert(core->context.settings.most_connections > EP_SPARE_CONNECTIONS);
    if (!ep_is_playback(&core->context)) {
        ep_world_use_meter(world, (ep_replanning_meter){.charge = ep_charge_replanning, .context = &core->context});
        core->context.scripting = ep_scripting_create(&(ep_scripting_settings){
            .reach = ep_script_reach_of(world, &core->context.saving.recorder),
            .log = ep_log_for_script,
            .log_context = &core->context,
            .stopwatch = settings->stopwatch,
        });
    }
    if (settings->epoch != 0) {
        core->context.node = ep_node_create(&core->context);
    }
    ep_event_ring_reset(&core->events, ep_world_stats(core->context.world).events);
    ep_end_warp_if_due(&core->context, INT64_MAX);
    if (settings->recalled != NULL) {
        recall(core, settings->recalled);
    }
    if (ep_is_playback(&core->context)) {
        core->context.playback = (ep_playback){.first_tick = settings->playback_buffer->first_tick,
                                               .last_tick = settings->playback_buffer->last_tick};
    }
    return core;
}

static void forget_effects(ep_core *core)
{
    EP_EACH (line, &core->context.sent_lines) {
        free(*line);
    }
    EP_EACH (line, &core->context.sent_shared_lines) {
        ep_shared_line_release(*line);
    }
    core->context.sent_shared_lines.count = 0;
    core->context.sent_lines.count = core->context.effects.count = 0;
    ep_arena_reuse(&core->context.effect_bytes);
}

static void forget_session(ep_core *core, size_t number)
{
    ep_session *session = core->context.sessions.items[number];
    ep_client_state_free(session->client_state);
    session->client_state = NULL;
    ep_session_forget(&core->context, number);
}

void ep_loop_destroy(ep_core *core)
{
    for (size_t number = 0; number < core->context.sessions.count; number++) {
        if (core->context.sessions.items[number] != NULL) {
            forget_session(core, number);
        }
    }
    ep_replicator_free(&core->context, &core->replicator);
    ep_commit_clear(&core->context.saving.recorder.open);
    ep_commit_clear(&core->context.saving.sealed);
    ep_world_use_meter(core->context.world, (ep_replanning_meter){0});
    ep_scripting_destroy(core->context.scripting);
    ep_node_destroy(core->context.node);
    ep_pose_history_free(&core->context.poses);
    ep_accounts_free(&core->context.accounts);
    ep_event_ring_reset(&core->events, 0);
    ep_world_destroy(core->context.playback.world);
    ep_shares_free(&core->context.shares);
    ep_class_texts_clear(&core->context.class_texts);
    forget_effects(core);
    free(core->context.sent_lines.items);
    free(core->context.sent_shared_lines.items);
    ep_event_queue_free(&core->context);
    ep_arena_free(&core->context.effect_bytes);
    ep_agenda_free(&core->context.session_work);
    ep_agenda_free(&core->context.releases);
    ep_agenda_free(&core->context.triggers);
    free(core->context.sessions.items);
    free(core->context.effects.items);
    free(core);
}

static bool may_advance(const ep_core *core)
{
    return !core->context.is_stopping && !ep_is_ahead_of_store(&core->context) &&
           core->context.saving.recorder.open.events.count < MOST_UNSTORED_EVENTS;
}

/// No tick is ever skipped. An overloaded world gives up the time that it has lost instead, unless it is a node
/// of a cluster, which has to catch up with the others.
static void slow_the_clock(ep_core *core)
{
    int64_t tick = ep_world_tick(core->context.world);
    if (ep_clock_lag(&core->context) <= MOST_LAG || core->context.node != NULL) {
        return;
    }
    const ep_pacing *pacing = &core->context.pacing;
    double achieved = (double)(tick - pacing->anchor_tick) / pacing->tick_hz / (core->context.now - pacing->anchor);
    ep_complain(&core->context, EP_CLOCK_SLOWED, "the clock is slowed: a warp of %.4g was asked for, and %.4g achieved",
                core->context.warp, achieved);
    ep_pacing_change(&core->context.pacing, core->context.now, tick, core->context.pacing.rate);
}

/// Time in which the process did not run is given up too. Nobody could have touched their controls in it.
static void skip_stall(ep_core *core, double now)
{
    double late = now - fmax(core->deadline, core->context.now);
    if (late > MOST_LAG && core->context.pacing.rate > 0 && core->context.node == NULL) {
        core->context.pacing.anchor += late;
        core->context.now = now;
        ep_complain(&core->context, EP_CLOCK_STALLED,
                    "the server did not run for %.3g s, and the world has lost that time", late);
    }
}

static bool advance_live(ep_context *context, int64_t target, size_t budget)
{
    uint64_t steps = ep_scripting_steps(context->scripting);
    bool has_arrived = ep_scripting_advance(context->scripting, target, budget);
    // A handler may have queued a burn that a warp has to end for.
    context->order.is_stale |= ep_scripting_steps(context->scripting) != steps;
    ep_keep_poses(context);
    ep_work_triggers(context);
    return has_arrived;
}

/// Only a timer spends a whole budget, so that a busy world does not make every read slow.
static void advance(ep_core *core, size_t budget)
{
    int64_t target = ep_pacing_target(&core->context.pacing, core->context.now);
    if (may_advance(core) && (target > ep_world_tick(core->context.world) || ep_is_playback(&core->context))) {
        double start = ep_phase_start(&core->context);
        int64_t limit = ep_warp_limit(&core->context);
        target = target < limit ? target : limit;
        bool has_arrived = ep_is_playback(&core->context) ? ep_play_to(core, target, budget)
                                                          : advance_live(&core->context, target, budget);
        ep_publish_events(&core->context, &core->events);
        ep_end_warp_if_due(&core->context, limit);
        ep_phase_end(&core->context, EP_PHASE_SIMULATE, start);
        if (!has_arrived) {
            slow_the_clock(core);
        }
    }
}

static void handle_stream(ep_core *core, ep_session *session, const ep_io_event *event)
{
    if (event->kind == EP_DRAINED) {
        ep_note_drained(&core->context, session, event->size);
        EP_EACH (watch, &session->watches) {
            ep_want_session_work(&core->context, session, session->unsent_bytes == 0 ? watch->due : INFINITY);
        }
    } else if (event->kind == EP_RENEWED) {
        ep_session_renew(&core->context, session, event->peer);
        ep_share_charge(session->share, core->context.now,
                        EP_COST_OF_PAGE + EP_COST_OF_BYTE_READ * (double)event->size);
        if (ep_session_clear_at(session, EP_DEEP_IN_DEBT) > core->context.now) {
            ep_session_close(&core->context, session, "its address has taken more than its share");
        }
    } else if (!core->context.is_stopping && !session->has_ended) {
        advance(core, ADVANCE_BUDGET / 16);
        core->context.metrics.stream_in += event->size;
        // The last line needs no newline of its own.
        bool has_ended = event->kind == EP_ENDED;
        ep_receive(core, session, has_ended ? (const uint8_t *)"\n" : event->bytes, has_ended ? 1 : event->size);
        session->has_ended = has_ended;
    }
    ep_session_release(&core->context, session);
}

static void stop(ep_core *core)
{
    advance(core, ADVANCE_BUDGET);
    EP_EACH (session, &core->context.sessions) {
        if (*session != NULL) {
            ep_log_out(&core->context, *session);
        }
    }
    ep_publish_events(&core->context, &core->events);
    core->context.is_stopping = true;
}

/// Tells everyone how long they have, and lets no new player in.
static void drain(ep_core *core)
{
    core->drain_until = core->context.now + (core->context.is_draining ? 0 : core->context.settings.drain);
    core->context.is_draining = true;
    for (size_t number = 0; number < core->context.sessions.count && core->drain_until > core->context.now; number++) {
        ep_session *session = ep_session_at(&core->context, number);
        if (session != NULL && session->is_authenticated) {
            cJSON *notice = cJSON_CreateObject();
            ep_json_set_number(notice, "seconds", core->context.settings.drain);
            ep_send_now(&core->context, session, ep_notification("stopping", notice));
        }
    }
}

/// Datagrams that were read together are at one moment, and all that follows from them is done once.
static void take_datagram(ep_core *core, const ep_io_event *datagram)
{
    if (!core->is_amid_datagrams) {
        // An input applies at the present. A replay takes none, and its clock must move only in its own turn.
        if (!ep_is_playback(&core->context)) {
            advance(core, ADVANCE_BUDGET / 16);
        }
        core->datagrams_began = ep_phase_start(&core->context);
    }
    core->is_amid_datagrams = datagram->has_more;
    core->context.metrics.datagrams_in += datagram->size;
    ep_receive_datagram(&core->context, datagram);
    if (!datagram->has_more) {
        ep_publish_events(&core->context, &core->events);
        ep_phase_end(&core->context, EP_PHASE_REQUESTS, core->datagrams_began);
    }
}

static void close_session(ep_core *core, size_t number)
{
    ep_session *session = core->context.sessions.items[number];
    advance(core, ADVANCE_BUDGET / 16);
    if (!core->context.is_stopping && ep_has_requests(session)) {
        ep_take_last_turn(core, session);
    }
    ep_session_close(&core->context, session, NULL);
    double counted = ep_work_counted(&core->context);
    ep_log_out(&core->context, session);
    ep_publish_events(&core->context, &core->events);
    ep_charge_since(&core->context, session, counted);
    forget_session(core, number);
    // The connection is gone, so nothing more can be done with it.
    size_t kept = 0;
    EP_EACH (effect, &core->context.effects) {
        bool is_for_stream = effect->kind == EP_SEND || effect->kind == EP_CLOSE || effect->kind == EP_PAUSE ||
                             effect->kind == EP_RESUME;
        if (!is_for_stream || effect->connection != number) {
            core->context.effects.items[kept++] = *effect;
        }
    }
    core->context.effects.count = kept;
}

static void take_exchange(ep_core *core, const ep_io_event *exchanged)
{
    ep_finish_exchange(&core->context, exchanged);
    if (core->context.node->dismissal.reason != EP_OK && !core->context.is_stopping) {
        stop(core);
    }
    advance(core, ADVANCE_BUDGET / 16);
}

static double keep_node(ep_core *core)
{
    if (core->context.node == NULL) {
        return INFINITY;
    }
    double due = ep_keep_node(&core->context);
    ep_publish_events(&core->context, &core->events);
    return due;
}

static void handle(ep_core *core, const ep_io_event *event)
{
    switch (event->kind) {
    case EP_OPENED:
        ep_session_open(&core->context, event->connection, event->peer);
        break;
    case EP_CLOSED:
        close_session(core, event->connection);
        break;
    case EP_DATAGRAM:
        if (!core->context.is_stopping) {
            take_datagram(core, event);
        }
        break;
    case EP_STORED:
        if (ep_is_ahead_of_store(&core->context)) {
            slow_the_clock(core);
        }
        ep_note_stored(&core->context, event);
        break;
    case EP_ENCODED:
        ep_finish_batch(&core->context, &core->replicator);
        break;
    case EP_FETCHED:
        if (event->playback_buffer == core->context.settings.playback_buffer) {
            ep_note_fetched(core, event->failure);
        }
        break;
    case EP_STOP:
        drain(core);
        break;
    case EP_EXCHANGED:
        take_exchange(core, event);
        break;
    case EP_MAIL:
        core->context.node->wants_exchange = true;
        break;
    case EP_ADVERTISE:
        core->context.settings.udp_port = (uint16_t)event->size;
        break;
    case EP_TIMER:
        advance(core, ADVANCE_BUDGET);
        break;
    default:
        if (ep_session_at(&core->context, event->connection) != NULL) {
            handle_stream(core, ep_session_at(&core->context, event->connection), event);
        }
    }
}

static int64_t next_live_tick(const ep_context *context)
{
    int64_t trigger = isinf(context->triggers.first) ? INT64_MAX : (int64_t)context->triggers.first;
    int64_t armed = ep_next_pose_tick(context) < trigger ? ep_next_pose_tick(context) : trigger;
    return armed < ep_world_next_tick(context->world) ? armed : ep_world_next_tick(context->world);
}

/// When the clock has to be advanced next.
static double next_advance(const ep_core *core)
{
    if (!may_advance(core)) {
        return INFINITY;
    }
    int64_t next = ep_is_playback(&core->context) ? ep_next_to_play(core) : next_live_tick(&core->context);
    return ep_pacing_time_of(&core->context.pacing,
                             next < ep_next_warp_check(&core->context) ? next : ep_next_warp_check(&core->context));
}

ep_core_output ep_loop_handle(ep_core *core, const ep_io_event *event)
{
    // What it logged while it was being made goes out with the first reaction.
    if (core->has_handed_out) {
        forget_effects(core);
    }
    core->has_handed_out = true;
    skip_stall(core, event->now);
    core->context.now = event->now;
    core->context.unix_time = event->unix_time;
    core->session_work_done = fmin(core->session_work_done, core->context.now);
    handle(core, event);
    if (event->has_more) {
        core->has_handed_out = false;
        return (ep_core_output){.deadline = core->deadline};
    }

    // A timer comes once in a turn of the loop, which can be long when a thousand clients have something to say.
    bool is_overdue = core->context.now > fmax(ep_next_session_work(core), core->session_work_done) + MOST_OVERDUE &&
                      (event->kind == EP_RECEIVED || event->kind == EP_DATAGRAM);
    bool has_done_session_work =
        is_overdue || (event->kind == EP_TIMER && ep_next_session_work(core) <= core->context.now);
    if (has_done_session_work) {
        ep_do_session_work(core);
    }
    if (event->kind == EP_TIMER) {
        ep_begin_slice(core, ep_next_session_work(core) <= core->context.now);
    }
    // A datagram gives nobody a turn, and there are too many to ask after each.
    if (has_done_session_work || event->kind != EP_DATAGRAM) {
        core->turns.due = ep_take_turns(core);
    }
    if (core->context.now >= core->sweep_at) {
        ep_shares_sweep(&core->context.shares, core->context.now);
        core->sweep_at = core->context.now + SWEEP_INTERVAL;
    }
    if (core->context.is_draining && !core->context.is_stopping &&
        (core->context.player_count == 0 || core->context.now >= core->drain_until)) {
        stop(core);
    }
    double deadline = keep_node(core);
    ep_sample_clock(&core->context);

    // Events come first, since they make the commit that they wait for go at once.
    deadline = fmin(deadline, ep_deliver_due_events(&core->context));
    deadline = fmin(deadline, ep_is_playback(&core->context) ? ep_keep_fetching(core) : ep_keep_saving(&core->context));
    deadline = fmin(fmin(deadline, next_advance(core)), fmin(ep_next_session_work(core), core->turns.due));
    if (core->context.is_draining && !core->context.is_stopping) {
        deadline = fmin(deadline, core->drain_until);
    }
    core->deadline = core->context.has_stopped ? INFINITY : deadline;
    return (ep_core_output){
        .effects = core->context.effects.items, .count = core->context.effects.count, .deadline = core->deadline};
}
