#include <inttypes.h>
#include <string.h>

#include "epicycle/checkpoint.h"
#include "proto/json/codec.h"
#include "proto/json/records.h"
#include "server/replication/part_changes.h"
#include "server/replication/reliable.h"
#include "server/session/meter.h"
#include "server/session/output.h"
#include "sim/base/assert.h"
#include "sim/base/hash.h"
#include "sim/base/instant.h"
#include "sim/base/text.h"
#include "sim/state/class.h"
#include "sim/world/authority.h"
#include "sim/world/prediction_state.h"

/// Seconds for which an entity stays with the client after it was last in view, so that an edge does not flap.
static const double LINGER = 1;
static const double PREDICTION_INTERVAL = 0.1;

/// Seconds between checks that all which a client holds is still within its sensors' range.
static const double SENSING_INTERVAL = 0.25;

static void send_notice(ep_context *context, ep_session *session, char *line)
{
    session->client_state->byte_budget -= (double)strlen(line);
    session->client_state->notices++;
    ep_send_now(context, session, line);
}

static void notify(ep_context *context, ep_session *session, const char *method, cJSON *params)
{
    send_notice(context, session, ep_notification(method, params));
}

static ep_frame_info describe(ep_world *world, const char *id)
{
    ep_frame_info info;
    ep_error error;
    bool exists = ep_world_get_frame(world, id, ep_at_tick(ep_world_tick(world)), &info, &error);
    assert(exists);
    return info;
}

const ep_client_frame *ep_define_frame(ep_context *context, ep_session *session, const char *id)
{
    ep_client_state *client_state = session->client_state;
    ep_client_frame *frame = ep_map_get(&client_state->frames_by_id, id);
    if (frame != NULL) {
        return frame;
    }
    ep_frame_info info = describe(context->world, id);
    frame = ep_arena_allocate(&client_state->arena, sizeof *frame);
    frame->id = ep_arena_text(&client_state->arena, id);
    frame->gm = info.body != NULL && info.kind != EP_FRAME_BODY_FIXED ? info.body->gm : 0;
    cJSON *params = ep_frame_json(&info);
    if (info.kind != EP_FRAME_INTERIOR && info.parent[0] != '\0') {
        ep_define_frame(context, session, info.parent);
    }
    frame->index = client_state->frames.count;
    EP_PUSH(&client_state->frames, frame);
    ep_map_add(&client_state->frames_by_id, frame->id, frame);
    ep_json_set_number(params, "index", (double)frame->index);
    ep_json_set_number(params, "tick", (double)ep_world_tick(context->world));
    notify(context, session, "replica.frame", params);
    return frame;
}

static void define_satellites(ep_context *context, ep_session *session, const char *id)
{
    char satellite[EP_FRAME_ID_SIZE];
    for (size_t i = 0; ep_world_get_satellite(context->world, id, i, satellite); i++) {
        ep_define_frame(context, session, satellite);
        define_satellites(context, session, satellite);
    }
}

void ep_define_map(ep_context *context, ep_session *session, const char *id)
{
    ep_frame_info info = describe(context->world, id);
    while (info.kind > EP_FRAME_SYSTEM) {
        info = describe(context->world, info.parent);
    }
    define_satellites(context, session, info.id);
}

/// A notification whose params are still to be appended, with a brace after them.
static ep_bytes begin_notification(const char *method)
{
    ep_bytes line = {0};
    ep_json_append(&line, "{\"jsonrpc\":\"2.0\",\"method\":", ep_json_text(method));
    ep_json_append(&line, ",\"params\":", NULL);
    return line;
}

static void finish_notification(ep_context *context, ep_session *session, ep_bytes *line)
{
    ep_json_append(line, "}", NULL);
    ep_count_work(context, EP_COST_OF_BYTE_WRITTEN * (double)line->count);
    ep_send_text(context, session, line, false);
}

static void define_class(ep_context *context, ep_session *session, const ep_class_def *class)
{
    // To pay the budget for a whole mesh would stop all motion for minutes. The account's share pays for all of it.
    static const double MOST_CHARGED_BYTES = 16 << 10;
    ep_client_state *client_state = session->client_state;
    ep_map_add(&client_state->classes, ep_arena_text(&client_state->arena, class->name), client_state);
    ep_bytes line = begin_notification("replica.class");
    ep_json_append(&line, ep_class_text(&context->class_texts, ep_generation(context), class), NULL);
    client_state->byte_budget -= ep_min((double)line.count + 1, MOST_CHARGED_BYTES);
    client_state->notices++;
    finish_notification(context, session, &line);
}

static void send_definition(ep_context *context, ep_session *session)
{
    ep_bytes line = begin_notification("excerpt.definition");
    size_t piece = 0;
    while (ep_write_setting(&context->class_texts, ep_generation(context), context->world, piece, &line)) {
        piece++;
    }
    finish_notification(context, session, &line);
}

/// An entity's notice, up to the value of its `handle`, for the caller to free.
static char *write_facts(const ep_entity_info *entity)
{
    cJSON *params = ep_entity_facts_json(entity);
    ep_json_set_number(params, "handle", 0);
    char *line = ep_notification("replica.entity", params);
    line[strlen(line) - strlen("0}}")] = '\0';
    return line;
}

/// All who may know only an entity's public facts share one writing of them.
static char *write_enter(ep_entity_history *history, const ep_entity_info *entity, uint64_t handle)
{
    bool is_public = entity->access == NULL && entity->game.owner_data == NULL && entity->game.server_data == NULL;
    if (is_public && (history->notice == NULL || history->notice_facts != history->net_state.facts)) {
        free(history->notice);
        history->notice = write_facts(entity);
        history->notice_facts = history->net_state.facts;
    }
    char *own = is_public ? NULL : write_facts(entity);
    const char *facts = is_public ? history->notice : own;
    ep_id_text number = ep_id_as_text(handle);
    ep_bytes line = {0};
    EP_RESERVE(&line, strlen(facts) + sizeof number.text);
    ep_put_bytes(&line, facts, strlen(facts));
    ep_put_bytes(&line, number.text, strlen(number.text));
    ep_put_bytes(&line, "}}", sizeof "}}");
    free(own);
    return (char *)line.items;
}

void ep_send_enter(ep_context *context, ep_session *session, ep_ghost *ghost)
{
    ep_client_state *client_state = session->client_state;
    ep_entity_info entity;
    ep_error error;
    bool exists = ep_world_get_entity(context->world, ghost->id, NULL, &entity, &error);
    assert(exists);
    if (ep_map_get(&client_state->classes, entity.class_name) == NULL) {
        define_class(context, session, entity.class_def);
    }
    ghost->acks.handle = ghost->acks.handle != 0 ? ghost->acks.handle : ++client_state->handles;
    ghost->acks.facts = ghost->history->net_state.facts;
    entity = ep_redacted(context->world, ep_viewer_of(session), entity);
    send_notice(context, session, write_enter(ghost->history, &entity, ghost->acks.handle));
}

void ep_send_parts(ep_context *context, ep_session *session, ep_ghost *ghost)
{
    ep_entity_info hull;
    bool exists = ep_world_get_entity(context->world, ghost->id, NULL, &hull, &(ep_error){0});
    assert(exists);
    cJSON *params = cJSON_CreateObject();
    ep_json_set(params, "id", ep_json_id(ghost->id));
    ep_json_set_number(params, "tick", (double)ep_world_tick(context->world));
    ep_json_set(params, "parts", ep_part_changes(ghost->parts, &hull));
    free(ghost->parts);
    ghost->parts = ep_known_parts_of(&hull, ghost->history->net_state.parts);
    notify(context, session, "replica.parts", params);
}

void ep_send_leave(ep_context *context, ep_session *session)
{
    ep_client_state *client_state = session->client_state;
    size_t kept = 0;
    size_t next_other = client_state->next_other;
    EP_EACH (ghost, &client_state->entities) {
        bool is_gone =
            ghost->interest_query != client_state->interest_query && !ep_world_has_entity(context->world, ghost->id);
        if (!is_gone && context->now <= ghost->seen_at + LINGER) {
            if (ghost != &client_state->entities.items[kept]) {
                client_state->entities.dues[kept] = *ep_due_of(&client_state->entities, ghost);
                client_state->entities.items[kept] = *ghost;
            }
            kept++;
            continue;
        }
        if (ghost->history != NULL) {
            cJSON *params = cJSON_CreateObject();
            ep_json_set(params, "id", ep_json_id(ghost->id));
            ep_json_set(params, "gone", cJSON_CreateBool(is_gone));
            notify(context, session, "replica.left", params);
        }
        client_state->next_other -= ghost < client_state->entities.items + next_other;
        ep_ghost_free(ghost, &client_state->replicator->histories);
    }
    if (kept < client_state->entities.count) {
        client_state->entities.count = kept;
        ep_ghosts_reindex(&client_state->entities);
    }
}

/// Those that it holds, such as a trusted coast, are otherwise not looked at until the next interest query.
void ep_drop_unsensed(ep_context *context, ep_session *session)
{
    ep_client_state *client_state = session->client_state;
    const char *account = ep_viewer_of(session);
    if (!ep_world_has_sensors(context->world, account) || context->now < client_state->sensing_due) {
        return;
    }
    client_state->sensing_due = context->now + SENSING_INTERVAL;
    bool has_lost = false;
    EP_EACH (ghost, &client_state->entities) {
        if (!ep_world_shows_entity(context->world, account, ghost->id)) {
            ghost->interest_query = client_state->interest_query - 1;
            ghost->seen_at = ep_world_has_entity(context->world, ghost->id) ? -INFINITY : ghost->seen_at;
            has_lost = true;
        }
    }
    if (has_lost) {
        ep_send_leave(context, session);
        size_t kept = 0;
        EP_EACH (ref, &client_state->nearest) {
            client_state->nearest.items[kept] = *ref;
            kept += ep_ghosts_get(&client_state->entities, *ref) != NULL;
        }
        client_state->nearest.count = kept;
    }
}

static void put_row(void *context, const ep_row *row)
{
    ep_put_varint(context, row->id);
    ep_put_text(context, row->frame);
    ep_put_varint(context, row->size);
    ep_put_bytes(context, row->state, row->size);
}

void ep_send_prediction_state(ep_context *context, ep_session *session, ep_id entity)
{
    ep_client_state *client_state = session->client_state;
    if (context->now < client_state->prediction_sent_at + PREDICTION_INTERVAL) {
        return;
    }
    if (!client_state->has_definition) {
        send_definition(context, session);
        client_state->has_definition = true;
    }
    ep_bytes rows = {0};
    ep_world_prediction_state(context->world, entity, ep_viewer_of(session), put_row, &rows);
    uint64_t hash = rows.count > 0 ? ep_hash_mix(ep_hash_bytes(rows.items, rows.count), client_state->input)
                                   : client_state->prediction_hash;
    if (hash != client_state->prediction_hash) {
        cJSON *params = cJSON_CreateObject();
        ep_json_set_number(params, "tick", (double)ep_world_tick(context->world));
        ep_json_set_number(params, "input", client_state->input);
        ep_json_set(params, "rows", ep_json_base64(rows.items, rows.count));
        // No packet relies on it, so it is not counted among the notices.
        char *line = ep_notification("excerpt", params);
        client_state->byte_budget -= (double)strlen(line);
        client_state->prediction_hash = hash;
        client_state->prediction_sent_at = context->now;
        ep_send_now(context, session, line);
    }
    free(rows.items);
}

static void forget_all(ep_client_state *client_state)
{
    ep_ghosts_clear(&client_state->entities, &client_state->replicator->histories);
    ep_map_free(&client_state->frames_by_id);
    ep_map_free(&client_state->classes);
    ep_arena_free(&client_state->arena);
    client_state->frames_by_id = client_state->classes = (ep_map){0};
    client_state->frames.count = 0;
}

void ep_reset_replica(ep_context *context, ep_session *session)
{
    forget_all(session->client_state);
    session->client_state->queried_from[0] = '\0';
    session->client_state->has_definition = false;
    session->client_state->prediction_hash = 0;
    notify(context, session, "replica.reset", cJSON_CreateObject());
}

void ep_client_state_free(ep_client_state *client_state)
{
    if (client_state != NULL) {
        forget_all(client_state);
        ep_link_state_free(&client_state->link);
        free(client_state->nearest.items);
        free(client_state->newcomers.items);
        free(client_state->frames.items);
        free(client_state);
    }
}
