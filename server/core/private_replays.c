#include "server/core/private_replays.h"

#include "server/core/loop.h"
#include "server/session/meter.h"
#include "server/session/output.h"
#include "server/session/presence.h"
#include "server/session/private_replay.h"
#include "server/session/udp.h"

#include <math.h>

/// Seconds of work that all replays may do at a stretch, before the world and its players have their turn.
static const double BURST = 0.004;
/// Seconds that an account's replays may have taken beyond its own share before its next fetch waits.
static const double OWN_BURST = 4;
/// Datagrams a second for one replay, which is well above what a client sends.
static const double DATAGRAM_RATE = 200;

static double share_of(const ep_core *core)
{
    return ep_is_playback(&core->context) ? EP_SERVED_REPLAY_SHARE : EP_LIVE_REPLAY_SHARE;
}

static double clear_at(const ep_bucket *bucket, double rate, double burst)
{
    return bucket->measured_at + (bucket->level - burst) / rate;
}

/// When its account will have paid off what it has had, or did. The earliest goes first.
static double paid_off_at(const ep_private_replay *replay)
{
    return clear_at(&replay->share->replay_work, EP_OWN_REPLAY_SHARE, 0);
}

static void charge_owner(const ep_core *core, const ep_private_replay *replay, double seconds)
{
    ep_bucket_add(&replay->share->replay_work, EP_OWN_REPLAY_SHARE, core->context.now, seconds);
}

static double work_clock(const ep_core *core)
{
    return core->context.settings.work_clock != NULL ? core->context.settings.work_clock() : 0;
}

static void relay_effect(ep_context *context, ep_private_replay *replay, const ep_effect *effect)
{
    ep_bytes line = {0};
    switch (effect->kind) {
    case EP_SEND:
        ep_put_bytes(&line, effect->bytes, effect->size - strlen("\n"));
        ep_send_text(context, replay->session, &line, false);
        break;
    case EP_CLOSE:
        ep_session_close(context, replay->session, (const char *)(effect->size > 0 ? effect->bytes : NULL));
        break;
    case EP_PAUSE:
    case EP_RESUME:
        replay->is_paused = effect->kind == EP_PAUSE;
        break;
    case EP_SEND_DATAGRAM:
        context->metrics.datagrams_out += effect->size;
        ep_emit(context, *effect);
        break;
    case EP_KEY:
        ep_emit(context, *effect);
        break;
    case EP_FETCH:
        replay->wants_fetch = true;
        break;
    default:
        break;
    }
}

/// The connection has the same number in its replay, so that its datagrams name it in both.
static void tell(ep_core *core, ep_private_replay *replay, ep_io_event event)
{
    ep_context *context = &core->context;
    event.connection = replay->session->number;
    event.now = context->now;
    event.unix_time = context->unix_time;
    event.has_more = false;
    double clock = work_clock(core);
    double counted = ep_work_counted(&replay->core->context);
    ep_core_output output = ep_loop_handle(replay->core, &event);
    for (size_t i = 0; i < output.count; i++) {
        relay_effect(context, replay, &output.effects[i]);
    }
    replay->deadline = output.deadline;
    replay->entities = ep_world_stats(replay->core->context.world).entities;
    double cost = fmax(ep_work_counted(&replay->core->context) - counted, work_clock(core) - clock);
    ep_bucket_add(&core->replays.work, share_of(core), context->now, cost);
    charge_owner(core, replay, cost);
}

static bool is_wanted(const ep_private_replay *replay)
{
    return replay->session != NULL && !replay->session->is_closed;
}

static void start(ep_core *core, ep_private_replay *replay)
{
    const ep_core_settings *parent = &core->context.settings;
    ep_core_settings settings = {.signer = parent->signer,
                                 .warp = 1,
                                 .udp_port = parent->udp_port,
                                 .playback_buffer = &replay->playback_buffer,
                                 .owner = &replay->claims,
                                 .work_clock = parent->work_clock};
    replay->first_world = replay->playback_buffer.world;
    replay->playback_buffer.world = NULL;
    replay->core = ep_loop_create(replay->first_world, &settings, core->context.now);
    tell(core, replay, (ep_io_event){.kind = EP_OPENED});
}

static void note_fetched(ep_core *core, const ep_io_event *fetched)
{
    ep_private_replay *replay = core->replays.fetching;
    core->replays.fetching = NULL;
    charge_owner(core, replay, core->context.now - core->replays.fetching_since);
    if (!is_wanted(replay)) {
        return;
    }
    if (replay->playback_buffer.world != NULL) {
        replay->entities = ep_world_stats(replay->playback_buffer.world).entities;
    }
    if (!ep_has_room_for_copy(&core->context, replay->session->account, replay->entities)) {
        ep_send_away(&core->context, replay->session, "the server has no room for so large a replay just now");
    } else if (fetched->failure != NULL || (replay->core == NULL && replay->playback_buffer.world == NULL)) {
        // The store's own errors name its file, which is no player's business.
        bool is_about_window = fetched->failure != NULL && fetched->failure->reason == EP_WRONG_STATE;
        if (fetched->failure != NULL && !is_about_window) {
            ep_complain(&core->context, EP_REPLAY_FAILED, "a private replay failed: %s", fetched->failure->message);
        }
        ep_send_away(&core->context, replay->session,
                     is_about_window ? fetched->failure->message : "the replay cannot be read from the save");
    } else if (replay->core == NULL) {
        start(core, replay);
    } else {
        tell(core, replay, *fetched);
        // A seek has brought another world, and the replay's core owns that one.
        if (replay->core->context.world != replay->first_world) {
            ep_world_destroy(replay->first_world);
            replay->first_world = NULL;
        }
    }
}

/// Returns when to ask again.
static double keep_fetching(ep_core *core)
{
    double due = INFINITY;
    ep_private_replay *chosen = NULL;
    EP_EACH (next, &core->context.private_replays) {
        ep_private_replay *replay = *next;
        if (core->replays.fetching != NULL || !is_wanted(replay) || !replay->wants_fetch) {
            continue;
        }
        double ready = clear_at(&replay->share->replay_work, EP_OWN_REPLAY_SHARE, OWN_BURST);
        if (ready > core->context.now) {
            due = fmin(due, ready);
        } else if (chosen == NULL || paid_off_at(replay) < paid_off_at(chosen)) {
            chosen = replay;
        }
    }
    if (chosen != NULL) {
        chosen->wants_fetch = false;
        core->replays.fetching = chosen;
        core->replays.fetching_since = core->context.now;
        ep_emit(&core->context, (ep_effect){.kind = EP_FETCH, .playback_buffer = &chosen->playback_buffer});
    }
    return due;
}

/// Of what the replay has sent, the bytes that have left and that it has not heard of.
static size_t newly_drained(const ep_private_replay *replay)
{
    const ep_session *inner = ep_session_at(&replay->core->context, replay->session->number);
    size_t waiting = ep_output_bytes(replay->session);
    return inner != NULL && inner->unsent_bytes > waiting ? inner->unsent_bytes - waiting : 0;
}

static bool has_input(const ep_private_replay *replay)
{
    return !replay->is_paused && (replay->input.count > 0 || replay->session->has_ended != replay->has_ended);
}

static double ready_at(const ep_core *core, const ep_private_replay *replay)
{
    if (!is_wanted(replay) || replay->core == NULL) {
        return INFINITY;
    }
    double wanted = has_input(replay) || newly_drained(replay) > 0 ? core->context.now : replay->deadline;
    return fmax(wanted, clear_at(&core->replays.work, share_of(core), BURST));
}

static void give_turn(ep_core *core, ep_private_replay *replay)
{
    enum {
        LONGEST_PIECE = 64 << 10
    };
    if (newly_drained(replay) > 0) {
        tell(core, replay, (ep_io_event){.kind = EP_DRAINED, .size = newly_drained(replay)});
    }
    if (has_input(replay) && replay->input.count > 0) {
        size_t size = replay->input.count < LONGEST_PIECE ? replay->input.count : LONGEST_PIECE;
        tell(core, replay, (ep_io_event){.kind = EP_RECEIVED, .bytes = replay->input.items, .size = size});
        ep_bytes_drop(&replay->input, size);
    } else if (has_input(replay)) {
        replay->has_ended = true;
        tell(core, replay, (ep_io_event){.kind = EP_ENDED});
    }
    if (replay->deadline <= core->context.now) {
        tell(core, replay, (ep_io_event){.kind = EP_TIMER});
    }
}

/// Of those that are ready and have had no turn in this round, or NULL.
static ep_private_replay *next_in_round(const ep_core *core)
{
    ep_private_replay *chosen = NULL;
    EP_EACH (replay, &core->context.private_replays) {
        if ((*replay)->last_round != core->replays.round && ready_at(core, *replay) <= core->context.now &&
            (chosen == NULL || paid_off_at(*replay) < paid_off_at(chosen))) {
            chosen = *replay;
        }
    }
    return chosen;
}

/// One that comes too soon after the last is lost, as any may be.
static void route_datagram(ep_core *core, const ep_io_event *datagram)
{
    const ep_session *session = ep_udp_addressee(&core->context, datagram);
    ep_private_replay *replay = session != NULL ? session->private_replay : NULL;
    if (replay == NULL || replay->core == NULL ||
        !ep_udp_is_for(ep_session_at(&replay->core->context, session->number), datagram) ||
        !ep_bucket_admit(&replay->datagrams, DATAGRAM_RATE, DATAGRAM_RATE / 4, core->context.now, 1)) {
        return;
    }
    tell(core, replay, *datagram);
    core->replays.due = core->context.now;
}

static void free_replay(ep_core *core, ep_private_replay *replay)
{
    ep_share_release(&core->context.shares, replay->share);
    if (replay->core != NULL) {
        ep_loop_destroy(replay->core);
    }
    ep_world_destroy(replay->first_world);
    ep_world_destroy(replay->playback_buffer.world);
    ep_commit_clear(&replay->playback_buffer.commit);
    free(replay->input.items);
    free(replay);
}

static void drop_finished(ep_core *core)
{
    size_t kept = 0;
    EP_EACH (next, &core->context.private_replays) {
        ep_private_replay *replay = *next;
        if (is_wanted(replay) && core->context.now >= replay->closes_at) {
            ep_send_away(&core->context, replay->session, "the kill-cam's time is up");
        }
        if (replay->session == NULL && replay != core->replays.fetching) {
            double clock = work_clock(core);
            free_replay(core, replay);
            ep_bucket_add(&core->replays.work, share_of(core), core->context.now, work_clock(core) - clock);
        } else {
            core->context.private_replays.items[kept++] = replay;
        }
    }
    core->context.private_replays.count = kept;
}

double ep_serve_private_replays(ep_core *core, const ep_io_event *event)
{
    ep_replay_schedule *schedule = &core->replays;
    if (event->kind == EP_DATAGRAM) {
        route_datagram(core, event);
        return schedule->due;
    }
    if (event->kind == EP_FETCHED && schedule->fetching != NULL &&
        event->playback_buffer == &schedule->fetching->playback_buffer) {
        note_fetched(core, event);
    }
    drop_finished(core);
    schedule->round++;
    for (ep_private_replay *replay = next_in_round(core); replay != NULL; replay = next_in_round(core)) {
        replay->last_round = schedule->round;
        give_turn(core, replay);
    }
    schedule->due = keep_fetching(core);
    EP_EACH (replay, &core->context.private_replays) {
        if (is_wanted(*replay)) {
            schedule->due = fmin(schedule->due, fmin(ready_at(core, *replay), (*replay)->closes_at));
        }
    }
    return schedule->due;
}

void ep_private_replays_free(ep_core *core)
{
    EP_EACH (replay, &core->context.private_replays) {
        free_replay(core, *replay);
    }
    free(core->context.private_replays.items);
}
