#include "server/replication/replication.h"

#include "server/replication/event_queue.h"
#include "server/replication/event_ring.h"
#include "server/replication/follow.h"
#include "server/replication/interest.h"
#include "server/replication/json_snapshot.h"
#include "server/replication/reliable.h"
#include "server/replication/snapshot_pass.h"
#include "server/session/meter.h"
#include "server/session/output.h"
#include "server/session/private_replay.h"
#include "server/session/udp.h"
#include "server/session/warp.h"
#include "sim/world/authority.h"

#include <math.h>

/// One JSON watch may take this share of the server's time, which comes to some 2 MB a second. A larger one comes less
/// often.
static const double TIME_SHARE = 0.05;

void ep_reset_replicas(ep_context *context)
{
    EP_EACH (session, &context->sessions) {
        if (*session != NULL && (*session)->client_state != NULL) {
            ep_reset_replica(context, *session);
        }
    }
}

/// Only a replica that holds what was patched starts again. Any other at most needs a new definition to predict from.
static void heed_patch(ep_context *context, ep_session *session, const ep_patch_note *note)
{
    ep_client_state *client_state = session->client_state;
    const ep_map *held = note->method == EP_CLASS_SET ? &client_state->classes : &client_state->recipient.frames_by_id;
    if (note->method == EP_BODY_ADD || ep_map_get(held, note->name) != NULL) {
        ep_reset_replica(context, session);
    } else {
        client_state->has_definition = false;
        client_state->prediction_hash = 0;
    }
}

void ep_heed_patches(ep_context *context)
{
    size_t count;
    const ep_patch_note *notes = ep_world_take_patch_notes(context->world, &count);
    for (size_t i = 0; i < count; i++) {
        EP_EACH (session, &context->sessions) {
            if (*session != NULL && (*session)->client_state != NULL && notes[i].method != EP_WORLD_SET &&
                notes[i].method != EP_SCRIPT_SET) {
                heed_patch(context, *session, &notes[i]);
            }
        }
    }
}

void ep_publish_events(ep_context *context, ep_event_ring *ring)
{
    ep_react(context);
    ep_heed_patches(context);
    size_t count;
    const ep_event *events = ep_world_take_events(context->world, &count);
    for (size_t i = 0; i < count; i++) {
        const char *json = ep_record_event(&context->saving.recorder, &events[i]);
        ep_event_ring_add(ring, events[i].seq, json);
        if (events[i].kind == EP_EVENT_PATCHED) {
            ep_review_warp(context);
        }
        if (events[i].kind == EP_EVENT_REPLAY_GRANTED) {
            ep_offer_kill_cam(context, &events[i]);
        }
        ep_queue_event(context, &events[i], json);
    }
    ep_deliver_events_at_once(context);
}

/// Keeping to the beat holds the rate, but a late snapshot is not made up for.
static void schedule_next(const ep_context *context, ep_watch *watch, double interval)
{
    watch->due = (context->now < watch->due + interval ? watch->due : context->now) + interval;
    watch->has_begun = true;
}

static void join_batch(const ep_context *context, ep_session *session, ep_watch *watch)
{
    EP_PUSH(&session->client_state->replicator->due, session->number);
    watch->due = (ep_beat_of(watch, context->now) + 1) / watch->rate;
}

static void begin_binary(ep_context *context, ep_session *session, ep_watch *watch)
{
    ep_heed_patches(context);
    if (ep_is_lent(session->client_state)) {
        return;
    }
    if (session->client_state->wants_reset) {
        ep_reset_replica(context, session);
    }
    ep_follow(context->world, watch);
    ep_search_view(context, session, watch);
    watch->has_begun = true;
}

/// A player's watch ends when they no longer command its entity, and a spectator's when that is lost from sight.
static bool has_lapsed(ep_world *world, const ep_session *session, const ep_watch *watch)
{
    if (ep_viewer_of(session) == NULL || !ep_world_has_entity(world, watch->view.entity)) {
        return false;
    }
    if (session->claims.role == EP_ROLE_PLAYER) {
        return !ep_world_is_commanded_by(world, watch->view.entity, session->claims.account);
    }
    return !ep_world_shows_entity(world, watch->view.account, watch->view.entity);
}

static void end_lapsed_watches(ep_context *context, ep_session *session)
{
    size_t kept = 0;
    EP_EACH (watch, &session->watches) {
        if (!has_lapsed(context->world, session, watch)) {
            session->watches.items[kept++] = *watch;
        } else {
            context->watch_changes++;
            cJSON *notice = cJSON_CreateObject();
            ep_json_set(notice, "watch", ep_json_id(watch->id));
            ep_send_when_stored(context, session, ep_notification("watch_ended", notice));
        }
    }
    session->watches.count = kept;
}

static bool is_due(const ep_context *context, const ep_watch *watch)
{
    return watch->due <= context->now && watch->needs <= context->saving.stored_count;
}

/// The first of a binary watch has to search the whole view, and a client can ask for that at will.
static bool needs_turn(const ep_watch *watch)
{
    return !watch->is_binary || !watch->has_begun;
}

/// Of those that are due and need a turn, the one that has waited longest, or NULL.
static ep_watch *next_in_turn(const ep_context *context, const ep_session *session)
{
    ep_watch *next = NULL;
    EP_EACH (watch, &session->watches) {
        if (needs_turn(watch) && is_due(context, watch) && (next == NULL || watch->due < next->due)) {
            next = watch;
        }
    }
    return next;
}

static void begin_snapshot(ep_context *context, ep_session *session)
{
    session->wants_snapshot = false;
    end_lapsed_watches(context, session);
    ep_watch *watch = next_in_turn(context, session);
    if (watch != NULL && watch->is_binary) {
        begin_binary(context, session, watch);
    } else if (watch != NULL) {
        ep_follow(context->world, watch);
        session->draft = (ep_draft){.job = ep_start_json_snapshot(context->world, watch), .watch = watch->id};
        session->draft.job->generation = ep_generation(context);
    }
}

static ep_watch *watch_with_id(const ep_session *session, ep_id id)
{
    EP_EACH (watch, &session->watches) {
        if (watch->id == id) {
            return watch;
        }
    }
    return NULL;
}

/// One whose watch has ended, or whose world has been patched, is thrown away.
static void continue_snapshot(ep_context *context, ep_session *session)
{
    ep_draft *draft = &session->draft;
    ep_watch *watch = watch_with_id(session, draft->watch);
    if (watch != NULL && draft->job->generation == ep_generation(context)) {
        size_t written = draft->text.count;
        ep_job_status status = draft->job->step(draft->job, context->world, &draft->text, &(ep_error){0});
        ep_count_work(context, EP_COST_OF_BYTE_WRITTEN * (double)(draft->text.count - written));
        if (status == EP_JOB_GOING_ON) {
            return;
        }
        double size = (double)draft->text.count;
        schedule_next(context, watch,
                      fmax(1 / watch->rate, (draft->cost + EP_COST_OF_BYTE_WRITTEN * size) / TIME_SHARE));
        ep_send_text(context, session, &draft->text, false);
    }
    ep_job_free(draft->job);
    free(draft->text.items);
    *draft = (ep_draft){0};
}

void ep_snapshot_step(ep_context *context, ep_session *session)
{
    if (session->draft.job != NULL) {
        continue_snapshot(context, session);
    } else {
        double counted = ep_work_counted(context);
        begin_snapshot(context, session);
        session->draft.cost = ep_work_counted(context) - counted;
    }
    if (session->draft.job == NULL) {
        EP_EACH (watch, &session->watches) {
            ep_want_session_work(context, session, watch->due);
        }
    }
}

static bool has_watch_due(const ep_context *context, const ep_session *session)
{
    bool has_one = false;
    EP_EACH (watch, &session->watches) {
        has_one |= watch->due <= context->now;
    }
    return has_one;
}

/// None is made while the stream is backed up, so the next to go is always the newest. A binary one does not wait for a
/// line that has only just been written, or it would miss its batch.
static bool is_held_up(const ep_context *context, const ep_session *session, const ep_watch *watch)
{
    static const double MOMENT = 0.04;
    static const double WHILE = 0.5;
    static const size_t LITTLE = 64 << 10;
    double patience = ep_udp_has_path(context, session) ? WHILE : MOMENT;
    bool is_passing =
        watch->is_binary && context->now < session->drained_at + patience && session->unsent_bytes < LITTLE;
    return session->unsent_bytes > 0 && !is_passing;
}

/// A first search needs only its own client to be back.
static bool waits_for_batch(const ep_client_state *client_state, const ep_watch *watch)
{
    return watch->has_begun ? client_state->replicator->is_busy : ep_is_lent(client_state);
}

static void await_batch(const ep_session *session)
{
    ep_client_state *client_state = session->client_state;
    ep_replicator *replicator = client_state->replicator;
    if (client_state->awaited_batch != replicator->batch.publication.batch) {
        client_state->awaited_batch = replicator->batch.publication.batch;
        EP_PUSH(&replicator->awaiting, session->number);
    }
}

double ep_send_snapshots(ep_context *context, ep_session *session)
{
    if (session->watches.count == 0) {
        return INFINITY;
    }
    if (ep_session_clear_at(session, EP_DEEP_IN_DEBT) > context->now) {
        return ep_session_clear_at(session, EP_DEEP_IN_DEBT);
    }
    if (has_watch_due(context, session)) {
        end_lapsed_watches(context, session);
    }
    double next = INFINITY;
    EP_EACH (watch, &session->watches) {
        if (watch->needs > context->saving.stored_count) {
            ep_agenda_add(&context->releases, session->number, (double)watch->needs);
            continue;
        }
        if (is_held_up(context, session, watch)) {
            continue;
        }
        if (!is_due(context, watch)) {
            next = fmin(next, watch->due);
        } else if (watch->is_binary && waits_for_batch(session->client_state, watch)) {
            await_batch(session);
        } else if (needs_turn(watch)) {
            session->wants_snapshot |= session->draft.job == NULL;
            ep_want_turn(context, session);
        } else {
            join_batch(context, session, watch);
            next = fmin(next, watch->due);
        }
    }
    return next;
}
