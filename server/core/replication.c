#include "server/core/replication.h"

#include "server/core/authority.h"
#include "server/core/feed.h"
#include "server/core/picture.h"
#include "server/core/subscription.h"
#include "sim/base/instant.h"
#include "sim/base/text.h"
#include "sim/world/authority.h"
#include "sim/world/glance.h"
#include "sim/world/view.h"

#include <math.h>
#include <string.h>

/// One JSON watch may take this share of the server's time, and this many bytes a second. A larger one comes less
/// often.
static const double TIME_SHARE = 0.05;
static const double BYTE_RATE = 2e6;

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

/// Those that are closing too, since no bulletin may outlive its world.
void ep_reset_feeds(ep_core *core)
{
    EP_EACH (session, &core->sessions) {
        if (*session != NULL && (*session)->feed != NULL) {
            ep_feed_reset(core, *session);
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
            ep_reset_feeds(core);
        }
        for (size_t number = 0; number < core->sessions.count; number++) {
            ep_session *session = ep_session_at(core, number);
            if (session != NULL && sees(core, session, &events[i])) {
                ep_send_when_stored(core, session, ep_notification("event", cJSON_CreateRaw(json)));
            }
        }
    }
}

void ep_follow(ep_world *world, ep_watch *watch)
{
    ep_glance viewer;
    ep_frame_info frame;
    ep_error error;
    ep_instant now = ep_at_tick(ep_world_tick(world));
    if (ep_world_glance(world, watch->view.entity, &viewer)) {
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

static void send_snapshot(ep_core *core, ep_session *session, ep_watch *watch, double *spent)
{
    size_t size = 0;
    ep_follow(core->world, watch);
    double cost = watch->is_binary ? ep_feed_round(core, session, watch) : ep_send_picture(core, session, watch, &size);
    double interval = fmax(1 / watch->rate, watch->is_binary ? 0 : fmax(cost / TIME_SHARE, (double)size / BYTE_RATE));
    // Keeping to the beat holds the rate, but a late snapshot is not made up for.
    watch->due = (core->now < watch->due + interval ? watch->due : core->now) + interval;
    *spent += cost;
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
    return !ep_world_shows_entity(world, watch->view.account, ep_id_as_text(watch->view.entity).text);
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

static bool has_watch_due(const ep_core *core, const ep_session *session)
{
    bool is_due = false;
    EP_EACH (watch, &session->watches) {
        is_due |= watch->due <= core->now;
    }
    return is_due;
}

double ep_send_snapshots(ep_core *core, ep_session *session, double *spent)
{
    // None is made while the stream is backed up, so the next to go is always the newest.
    if (session->unsent_bytes > 0) {
        return INFINITY;
    }
    double next = INFINITY;
    if (has_watch_due(core, session)) {
        end_lapsed_watches(core, session);
    }
    EP_EACH (watch, &session->watches) {
        if (watch->needs <= core->saving.stored_count) {
            if (watch->due <= core->now) {
                send_snapshot(core, session, watch, spent);
            }
            next = fmin(next, watch->due);
        }
    }
    return next;
}
