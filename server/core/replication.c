#include "server/core/replication.h"

#include "epicycle/authority.h"
#include "proto/json/records.h"
#include "proto/wire/snapshot.h"
#include "server/core/authority.h"
#include "server/core/history.h"
#include "server/core/udp.h"
#include "sim/base/assert.h"
#include "sim/base/instant.h"
#include "sim/base/map.h"
#include "sim/base/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

// The core has no clock, so it reckons what a snapshot costs, in seconds, from what goes into it.
static const double COST_IN_VIEW = 0.5e-6;
static const double COST_OF_RECORD = 25e-6;
static const double COST_OF_BINARY = 1e-6;
/// One watch may take this share of the server's time, and this many bytes a second. A larger one comes less often.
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

void ep_publish_events(ep_core *core)
{
    size_t count;
    const ep_event *events = ep_world_take_events(core->world, &count);
    for (size_t i = 0; i < count; i++) {
        const char *json = ep_record_event(&core->saving.recorder, &events[i]);
        ep_remember_event(core, events[i].seq, json);
        for (size_t number = 0; number < core->sessions.count; number++) {
            ep_session *session = ep_session_at(core, number);
            if (session != NULL && sees(core, session, &events[i])) {
                ep_send_when_stored(core, session, ep_notification("event", cJSON_CreateRaw(json)));
            }
        }
    }
}

/// One snapshot in the making, in one of the two encodings.
typedef struct picture {
    ep_world *world;
    cJSON *frame_records, *entity_records; ///< NULL for a binary snapshot.
    EP_ARRAY(ep_snapshot_frame) frames;
    EP_ARRAY(ep_snapshot_entity) entities;
    ep_map indices; ///< Of the frames, by id.
    ep_arena arena;
    const ep_session *session;
} picture;

/// Adds a frame, after those above it, unless it is there already.
static size_t add_frame(picture *shot, const char *id)
{
    const size_t *known = ep_map_get(&shot->indices, id);
    if (known != NULL) {
        return *known;
    }
    ep_frame_info info;
    ep_error error;
    ep_instant now = ep_at_tick(ep_world_tick(shot->world));
    bool exists = ep_world_get_frame(shot->world, id, now, &info, &error);
    assert(exists);
    // Made before the next query, which may end the life of what `info` points to.
    cJSON *record = shot->frame_records != NULL ? ep_frame_json(&info) : NULL;
    ep_snapshot_frame frame = {.kind = info.kind, .pose = info.pose};
    memcpy(frame.id, info.id, sizeof frame.id);
    frame.parent = info.parent[0] != '\0' ? add_frame(shot, info.parent) : 0;
    cJSON_AddItemToArray(shot->frame_records, record);
    size_t index = shot->frames.count;
    EP_PUSH(&shot->frames, frame);
    ep_map_add(&shot->indices, ep_arena_text(&shot->arena, id), ep_arena_copy(&shot->arena, &index, sizeof index));
    return index;
}

static void add_entity(picture *shot, ep_id id)
{
    ep_entity_info info;
    ep_error error;
    bool exists = ep_world_get_entity(shot->world, id, NULL, &info, &error);
    assert(exists);
    if (shot->entity_records != NULL) {
        cJSON_AddItemToArray(shot->entity_records, ep_record_for(shot->session, info));
    }
    size_t frame = add_frame(shot, info.frame);
    EP_PUSH(&shot->entities, (ep_snapshot_entity){id, frame, info.motion, info.pose});
}

static size_t send_json(ep_core *core, ep_session *session, const picture *shot, const ep_snapshot *snapshot)
{
    cJSON *params = cJSON_CreateObject();
    ep_json_set_number(params, "tick", (double)snapshot->tick);
    ep_json_set_number(params, "time", ep_world_time(core->world));
    ep_json_set(params, "frames", shot->frame_records);
    ep_json_set(params, "entities", shot->entity_records);
    ep_json_set_number(params, "omitted", (double)snapshot->omitted);
    ep_json_set(params, "watch", ep_json_id(snapshot->watch));
    char *line = ep_notification("snapshot", params);
    size_t size = strlen(line);
    ep_send_now(core, session, line);
    return size;
}

static size_t send_binary(ep_core *core, ep_session *session, const ep_snapshot *snapshot)
{
    ep_bytes bytes = {0};
    ep_snapshot_write(snapshot, &bytes);
    if (!ep_udp_send(core, session, &bytes)) {
        cJSON *params = cJSON_CreateObject();
        ep_json_set(params, "data", ep_json_base64(bytes.items, bytes.count));
        ep_send_now(core, session, ep_notification("binary_snapshot", params));
    }
    free(bytes.items);
    return bytes.count;
}

void ep_follow(ep_world *world, ep_watch *watch)
{
    ep_entity_info viewer;
    ep_frame_info frame;
    ep_error error;
    ep_instant now = ep_at_tick(ep_world_tick(world));
    if (watch->view.entity != 0 && ep_world_get_entity(world, watch->view.entity, NULL, &viewer, &error)) {
        memcpy(watch->view.frame, viewer.frame, sizeof viewer.frame);
    }
    if (!ep_world_get_frame(world, watch->view.frame, now, &frame, &error)) {
        memcpy(watch->view.frame, watch->outside, sizeof watch->outside);
        return;
    }
    while (frame.kind == EP_FRAME_INTERIOR && ep_world_get_frame(world, frame.parent, now, &frame, &error)) {
    }
    memcpy(watch->outside, frame.id, sizeof frame.id);
}

/// Fills in the picture, and returns how many entities are in view.
static size_t compose(picture *shot, ep_watch *watch)
{
    ep_follow(shot->world, watch);
    add_frame(shot, watch->view.frame);
    ep_id *ids = ep_arena_allocate(&shot->arena, watch->limit * sizeof *ids);
    size_t in_view = ep_world_survey(shot->world, &watch->view, ids, watch->limit);
    for (size_t i = 0; i < in_view && i < watch->limit; i++) {
        add_entity(shot, ids[i]);
    }
    return in_view;
}

static void send_snapshot(ep_core *core, ep_session *session, ep_watch *watch, double *spent)
{
    picture shot = {core->world, watch->is_binary ? NULL : cJSON_CreateArray(),
                    watch->is_binary ? NULL : cJSON_CreateArray(), .session = session};
    size_t in_view = compose(&shot, watch);
    ep_snapshot snapshot = {watch->id,          ep_world_tick(core->world), in_view - shot.entities.count,
                            shot.frames.items,  shot.frames.count,          shot.entities.items,
                            shot.entities.count};
    size_t size = watch->is_binary ? send_binary(core, session, &snapshot) : send_json(core, session, &shot, &snapshot);
    double cost = COST_IN_VIEW * (double)in_view + (watch->is_binary ? COST_OF_BINARY : COST_OF_RECORD) *
                                                       (double)(shot.entities.count + shot.frames.count);
    double interval = fmax(1 / watch->rate, fmax(cost / TIME_SHARE, (double)size / BYTE_RATE));
    // Keeping to the beat holds the rate, but a late snapshot is not made up for.
    watch->due = (core->now < watch->due + interval ? watch->due : core->now) + interval;
    *spent += cost;
    free(shot.frames.items);
    free(shot.entities.items);
    ep_map_free(&shot.indices);
    ep_arena_free(&shot.arena);
}

/// A player's watch ends when they no longer command its entity, and a spectator's when that goes into a cabin.
static void end_lapsed_watches(ep_core *core, ep_session *session)
{
    size_t kept = 0;
    EP_EACH (watch, &session->watches) {
        char id[24];
        ep_format(id, sizeof id, "%" PRIu64, watch->view.entity);
        bool has_lapsed = ep_world_shows_entity(core->world, NULL, id) &&
                          (session->claims.role == EP_ROLE_PLAYER
                               ? !ep_world_is_commanded_by(core->world, watch->view.entity, session->claims.account)
                               : !ep_world_shows_entity(core->world, watch->view.account, id));
        if (!has_lapsed) {
            session->watches.items[kept++] = *watch;
        } else {
            cJSON *notice = cJSON_CreateObject();
            ep_json_set(notice, "watch", ep_json_id(watch->id));
            ep_send_when_stored(core, session, ep_notification("watch_ended", notice));
        }
    }
    session->watches.count = kept;
}

double ep_send_snapshots(ep_core *core, ep_session *session, double *spent)
{
    // None is made while the stream is backed up, so the next to go is always the newest.
    if (session->unsent_bytes > 0) {
        return INFINITY;
    }
    double next = INFINITY;
    if (ep_viewer_of(session) != NULL) {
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
