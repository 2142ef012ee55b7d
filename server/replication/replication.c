#include "server/replication/replication.h"

#include "server/replication/event_ring.h"
#include "server/replication/json_snapshot.h"
#include "server/replication/priority.h"
#include "server/session/meter.h"
#include "server/session/output.h"
#include "server/session/warp.h"
#include "sim/base/instant.h"
#include "sim/base/text.h"
#include "sim/query/net_state.h"
#include "sim/query/view.h"
#include "sim/world/authority.h"

#include <math.h>
#include <string.h>

/// One JSON watch may take this share of the server's time, which comes to some 2 MB a second. A larger one comes less
/// often.
static const double TIME_SHARE = 0.05;

static bool sees(ep_core *core, const ep_session *session, const ep_event *event)
{
    if (session->hears_all) {
        return true;
    }
    EP_EACH (watch, &session->watches) {
        if (event->entity == 0
                ? session->claims.role == EP_ROLE_ADMIN
                : event->entity == watch->view.entity || ep_world_sees(core->world, &watch->view, event->frame) ||
                      ep_world_sees(core->world, &watch->view, event->from)) {
            return true;
        }
    }
    return false;
}

/// Those that are closing too, since no history may outlive its world.
void ep_reset_replicas(ep_core *core)
{
    core->generation++;
    EP_EACH (session, &core->sessions) {
        if (*session != NULL && (*session)->client_state != NULL) {
            ep_reset_replica(core, *session);
        }
    }
}

void ep_publish_events(ep_core *core)
{
    size_t count;
    const ep_event *events = ep_world_take_events(core->world, &count);
    for (size_t i = 0; i < count; i++) {
        const char *json = ep_record_event(&core->saving.recorder, &events[i]);
        ep_remember_event(core, events[i].seq, json);
        if (events[i].kind == EP_EVENT_PATCHED) {
            ep_reset_replicas(core);
            ep_review_warp(core);
        }
        char *line = NULL;
        for (size_t number = 0; number < core->sessions.count; number++) {
            ep_session *session = ep_session_at(core, number);
            if (session != NULL && sees(core, session, &events[i])) {
                if (line == NULL) {
                    line = ep_notification("event", cJSON_CreateRaw(json));
                }
                ep_send_when_stored(core, session, ep_text_copy(line));
            }
        }
        free(line);
    }
}

void ep_follow(ep_world *world, ep_watch *watch)
{
    ep_net_state viewer;
    ep_frame_info frame;
    ep_error error;
    ep_instant now = ep_at_tick(ep_world_tick(world));
    if (ep_world_net_state(world, watch->view.entity, &viewer)) {
        if (viewer.host == 0 && strcmp(watch->outside, viewer.frame) == 0 &&
            strcmp(watch->view.frame, viewer.frame) == 0) {
            return;
        }
        memcpy(watch->view.frame, viewer.frame, sizeof watch->view.frame);
    }
    if (!ep_world_get_frame(world, watch->view.frame, now, &frame, &error)) {
        // A replay can go back to before a body was added.
        bool exists = ep_world_get_frame(world, watch->outside, now, &frame, &error);
        ep_format(watch->view.frame, sizeof watch->view.frame, "%s", exists ? frame.id : "universe");
        memcpy(watch->outside, watch->view.frame, sizeof watch->outside);
        return;
    }
    while (frame.kind == EP_FRAME_INTERIOR && ep_world_get_frame(world, frame.parent, now, &frame, &error)) {
    }
    memcpy(watch->outside, frame.id, sizeof frame.id);
}

/// Keeping to the beat holds the rate, but a late snapshot is not made up for.
static void schedule_next(const ep_core *core, ep_watch *watch, double interval)
{
    watch->due = (core->now < watch->due + interval ? watch->due : core->now) + interval;
    watch->has_begun = true;
}

static void send_binary(ep_core *core, ep_session *session, ep_watch *watch)
{
    ep_follow(core->world, watch);
    ep_count_work(core, ep_run_snapshot_pass(core, session, watch));
    schedule_next(core, watch, 1 / watch->rate);
}

/// A player's watch ends when they no longer command its entity, and a spectator's when that goes into a cabin.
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

static void end_lapsed_watches(ep_core *core, ep_session *session)
{
    size_t kept = 0;
    EP_EACH (watch, &session->watches) {
        if (!has_lapsed(core->world, session, watch)) {
            session->watches.items[kept++] = *watch;
        } else {
            cJSON *notice = cJSON_CreateObject();
            ep_json_set(notice, "watch", ep_json_id(watch->id));
            ep_send_when_stored(core, session, ep_notification("watch_ended", notice));
        }
    }
    session->watches.count = kept;
}

static bool is_due(const ep_core *core, const ep_watch *watch)
{
    return watch->due <= core->now && watch->needs <= core->saving.stored_count;
}

/// The first of a binary watch has to search the whole view, and a client can ask for that at will.
static bool needs_turn(const ep_watch *watch)
{
    return !watch->is_binary || !watch->has_begun;
}

/// Of those that are due and need a turn, the one that has waited longest, or NULL.
static ep_watch *next_in_turn(const ep_core *core, const ep_session *session)
{
    ep_watch *next = NULL;
    EP_EACH (watch, &session->watches) {
        if (needs_turn(watch) && is_due(core, watch) && (next == NULL || watch->due < next->due)) {
            next = watch;
        }
    }
    return next;
}

static void begin_snapshot(ep_core *core, ep_session *session)
{
    session->wants_snapshot = false;
    end_lapsed_watches(core, session);
    ep_watch *watch = next_in_turn(core, session);
    if (watch != NULL && watch->is_binary) {
        send_binary(core, session, watch);
    } else if (watch != NULL) {
        ep_follow(core->world, watch);
        session->draft = (ep_draft){.job = ep_start_json_snapshot(core->world, watch), .watch = watch->id};
        session->draft.job->generation = core->generation;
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
static void continue_snapshot(ep_core *core, ep_session *session)
{
    ep_draft *draft = &session->draft;
    ep_watch *watch = watch_with_id(session, draft->watch);
    if (watch != NULL && draft->job->generation == core->generation) {
        size_t written = draft->text.count;
        ep_job_status status = draft->job->step(draft->job, core->world, &draft->text, &(ep_error){0});
        ep_count_work(core, EP_COST_OF_BYTE_WRITTEN * (double)(draft->text.count - written));
        if (status == EP_JOB_GOING_ON) {
            return;
        }
        double size = (double)draft->text.count;
        schedule_next(core, watch, fmax(1 / watch->rate, (draft->cost + EP_COST_OF_BYTE_WRITTEN * size) / TIME_SHARE));
        ep_send_text(core, session, &draft->text, false);
    }
    ep_job_free(draft->job);
    free(draft->text.items);
    *draft = (ep_draft){0};
}

void ep_snapshot_step(ep_core *core, ep_session *session)
{
    if (session->draft.job != NULL) {
        continue_snapshot(core, session);
    } else {
        double counted = ep_work_counted(core);
        begin_snapshot(core, session);
        session->draft.cost = ep_work_counted(core) - counted;
    }
    if (session->draft.job == NULL) {
        EP_EACH (watch, &session->watches) {
            ep_want_session_work(core, watch->due);
        }
    }
}

static bool has_watch_due(const ep_core *core, const ep_session *session)
{
    bool has_one = false;
    EP_EACH (watch, &session->watches) {
        has_one |= watch->due <= core->now;
    }
    return has_one;
}

double ep_send_snapshots(ep_core *core, ep_session *session, double *spent)
{
    // None is made while the stream is backed up, so the next to go is always the newest.
    if (session->unsent_bytes > 0 || session->watches.count == 0) {
        return INFINITY;
    }
    if (ep_session_clear_at(session, EP_DEEP_IN_DEBT) > core->now) {
        return ep_session_clear_at(session, EP_DEEP_IN_DEBT);
    }
    if (has_watch_due(core, session)) {
        end_lapsed_watches(core, session);
    }
    double next = INFINITY;
    EP_EACH (watch, &session->watches) {
        if (is_due(core, watch) && needs_turn(watch)) {
            session->wants_snapshot |= session->draft.job == NULL;
            ep_want_turn(core, session);
            continue;
        }
        if (is_due(core, watch)) {
            double counted = ep_work_counted(core);
            send_binary(core, session, watch);
            *spent += ep_charge_since(core, session, counted);
        }
        if (watch->needs <= core->saving.stored_count) {
            next = fmin(next, watch->due);
        }
    }
    return next;
}
