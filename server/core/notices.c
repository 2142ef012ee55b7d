// What a client's replica is told on the stream.
#include <inttypes.h>
#include <string.h>

#include "epicycle/checkpoint.h"
#include "proto/json/codec.h"
#include "proto/json/records.h"
#include "server/core/feed.h"
#include "server/core/output.h"
#include "sim/base/assert.h"
#include "sim/base/hash.h"
#include "sim/base/instant.h"
#include "sim/base/text.h"
#include "sim/state/class.h"
#include "sim/world/excerpt.h"

/// Seconds for which an entity stays with the client after it was last in view, so that an edge does not flap.
static const double LINGER = 1;
static const double EXCERPT_INTERVAL = 0.1;

static void notify(ep_core *core, ep_session *session, const char *method, cJSON *params)
{
    char *line = ep_notification(method, params);
    session->feed->allowance -= (double)strlen(line);
    session->feed->notices++;
    ep_send_now(core, session, line);
}

static ep_frame_info describe(ep_world *world, const char *id)
{
    ep_frame_info info;
    ep_error error;
    bool exists = ep_world_get_frame(world, id, ep_at_tick(ep_world_tick(world)), &info, &error);
    assert(exists);
    return info;
}

const ep_known_frame *ep_define_frame(ep_core *core, ep_session *session, const char *id)
{
    ep_feed *feed = session->feed;
    ep_known_frame *known = ep_map_get(&feed->frames_by_id, id);
    if (known != NULL) {
        return known;
    }
    ep_frame_info info = describe(core->world, id);
    known = ep_arena_allocate(&feed->arena, sizeof *known);
    known->id = ep_arena_text(&feed->arena, id);
    known->gm = info.body != NULL && info.kind != EP_FRAME_BODY_FIXED ? info.body->gm : 0;
    cJSON *params = ep_frame_json(&info);
    if (info.kind != EP_FRAME_INTERIOR && info.parent[0] != '\0') {
        ep_define_frame(core, session, info.parent);
    }
    known->index = feed->frames.count;
    EP_PUSH(&feed->frames, known);
    ep_map_add(&feed->frames_by_id, known->id, known);
    ep_json_set_number(params, "index", (double)known->index);
    ep_json_set_number(params, "tick", (double)ep_world_tick(core->world));
    notify(core, session, "replica.frame", params);
    return known;
}

static void define_satellites(ep_core *core, ep_session *session, const char *id)
{
    char satellite[EP_FRAME_ID_SIZE];
    for (size_t i = 0; ep_world_get_satellite(core->world, id, i, satellite); i++) {
        ep_define_frame(core, session, satellite);
        define_satellites(core, session, satellite);
    }
}

void ep_define_map(ep_core *core, ep_session *session, const char *id)
{
    ep_frame_info info = describe(core->world, id);
    while (info.kind > EP_FRAME_SYSTEM) {
        info = describe(core->world, info.parent);
    }
    define_satellites(core, session, info.id);
}

void ep_introduce(ep_core *core, ep_session *session, ep_known *known)
{
    ep_feed *feed = session->feed;
    ep_entity_info entity;
    ep_error error;
    bool exists = ep_world_get_entity(core->world, known->id, NULL, &entity, &error);
    assert(exists);
    if (ep_map_get(&feed->classes, entity.class_name) == NULL) {
        ep_map_add(&feed->classes, entity.class_name, feed);
        notify(core, session, "replica.class", ep_encode(&ep_class_schema, entity.class_def));
    }
    known->told.handle = known->told.handle != 0 ? known->told.handle : ++feed->handles;
    known->told.facts = known->bulletin->glance.facts;
    entity = ep_redacted(ep_viewer_of(session), entity);
    cJSON *params = ep_entity_facts_json(&entity);
    ep_json_set_number(params, "handle", (double)known->told.handle);
    notify(core, session, "replica.entity", params);
}

void ep_see_off(ep_core *core, ep_session *session)
{
    ep_feed *feed = session->feed;
    size_t kept = 0;
    size_t next_other = feed->next_other;
    EP_EACH (known, &feed->entities) {
        bool is_gone = known->survey != feed->survey && !ep_world_has_entity(core->world, known->id);
        if (!is_gone && core->now <= known->seen_at + LINGER) {
            if (known != &feed->entities.items[kept]) {
                feed->entities.dues[kept] = *ep_due_of(&feed->entities, known);
                feed->entities.items[kept] = *known;
            }
            kept++;
            continue;
        }
        if (known->bulletin != NULL) {
            cJSON *params = cJSON_CreateObject();
            ep_json_set(params, "id", ep_json_id(known->id));
            ep_json_set(params, "gone", cJSON_CreateBool(is_gone));
            notify(core, session, "replica.left", params);
        }
        feed->next_other -= known < feed->entities.items + next_other;
        ep_known_forget(known, &core->board);
    }
    if (kept < feed->entities.count) {
        feed->entities.count = kept;
        ep_acquaintance_reindex(&feed->entities);
    }
}

static void put_row(void *context, const ep_row *row)
{
    ep_put_varint(context, row->id);
    ep_put_text(context, row->frame);
    ep_put_varint(context, row->size);
    ep_put_bytes(context, row->state, row->size);
}

void ep_send_excerpt(ep_core *core, ep_session *session, ep_id entity)
{
    ep_feed *feed = session->feed;
    if (core->now < feed->excerpt_at + EXCERPT_INTERVAL) {
        return;
    }
    if (!feed->has_definition) {
        ep_send_now(core, session, ep_notification("excerpt.definition", ep_setting_json(core->world)));
        feed->has_definition = true;
    }
    ep_bytes rows = {0};
    ep_world_excerpt(core->world, entity, put_row, &rows);
    uint64_t hash =
        rows.count > 0 ? ep_hash_mix(ep_hash_bytes(rows.items, rows.count), feed->input) : feed->excerpt_hash;
    if (hash != feed->excerpt_hash) {
        cJSON *params = cJSON_CreateObject();
        ep_json_set_number(params, "tick", (double)ep_world_tick(core->world));
        ep_json_set_number(params, "input", feed->input);
        ep_json_set(params, "rows", ep_json_base64(rows.items, rows.count));
        // No packet relies on it, so it is not counted among the notices.
        char *line = ep_notification("excerpt", params);
        feed->allowance -= (double)strlen(line);
        feed->excerpt_hash = hash;
        feed->excerpt_at = core->now;
        ep_send_now(core, session, line);
    }
    free(rows.items);
}

static void forget_all(ep_feed *feed, ep_board *board)
{
    ep_acquaintance_clear(&feed->entities, board);
    ep_map_free(&feed->frames_by_id);
    ep_map_free(&feed->classes);
    ep_arena_free(&feed->arena);
    feed->frames_by_id = feed->classes = (ep_map){0};
    feed->frames.count = 0;
}

void ep_feed_reset(ep_core *core, ep_session *session)
{
    forget_all(session->feed, &core->board);
    session->feed->surveyed_from[0] = '\0';
    session->feed->has_definition = false;
    session->feed->excerpt_hash = 0;
    notify(core, session, "replica.reset", cJSON_CreateObject());
}

void ep_feed_free(ep_feed *feed, ep_board *board)
{
    if (feed != NULL) {
        forget_all(feed, board);
        ep_flow_free(&feed->flow);
        free(feed->nearest.items);
        free(feed->newcomers.items);
        free(feed->frames.items);
        free(feed);
    }
}
