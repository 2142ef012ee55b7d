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

static const double PREDICTION_INTERVAL = 0.1;
/// Seconds that it takes to send a notice whose text is ready.
static const double COST_OF_NOTICE = 0.4e-6;

static void send_notice(ep_context *context, ep_session *session, char *line)
{
    session->client_state->notice_budget -= (double)strlen(line) + 1;
    session->client_state->notices++;
    ep_send_now(context, session, line);
}

/// Sends a notice that is some text, a number and some more text. Nothing has to be formatted for it.
static void send_around(ep_context *context, ep_session *session, const char *start, uint64_t number, const char *end)
{
    session->client_state->notice_budget -=
        (double)ep_send_joined(context, session, start, ep_id_as_text(number).text, end);
    session->client_state->notices++;
    ep_count_work(context, COST_OF_NOTICE);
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

void ep_define_frame(ep_context *context, ep_session *session, const char *id)
{
    ep_client_state *client_state = session->client_state;
    ep_map *frames = &client_state->recipient.frames_by_id;
    if (ep_map_get(frames, id) != NULL) {
        return;
    }
    ep_client_frame *frame = ep_arena_allocate(&client_state->arena, sizeof *frame + strlen(id) + 1);
    memcpy(frame->id, id, strlen(id) + 1);
    ep_frame_info info = describe(context->world, id);
    cJSON *params = ep_frame_json(&info);
    if (info.kind != EP_FRAME_INTERIOR && info.parent[0] != '\0') {
        ep_define_frame(context, session, info.parent);
    }
    frame->index = (uint32_t)frames->count;
    ep_map_add(frames, frame->id, frame);
    ep_json_set_number(params, "index", frame->index);
    ep_json_set_number(params, "tick", (double)ep_world_tick(context->world));
    notify(context, session, "replica.frame", params);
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
    client_state->notice_budget -= ep_min((double)line.count + 1, MOST_CHARGED_BYTES);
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

/// An entity's notice as a stranger gets it, written once for them all. Its texts follow it in the same block.
typedef struct ep_shared_facts {
    const char *notice, *class_name;
    const char *owner; ///< Empty if there is none.
    bool has_secrets;  ///< An admin or its owner is told more.
} ep_shared_facts;

static ep_entity_info entity_of(ep_world *world, const ep_entity_history *history)
{
    ep_entity_info entity;
    bool exists = ep_world_get_entity(world, history->id, NULL, &entity, &(ep_error){0});
    assert(exists);
    return entity;
}

static const char *append_text(char **next, const char *text)
{
    char *copy = memcpy(*next, text, strlen(text) + 1);
    *next += strlen(text) + 1;
    return copy;
}

static ep_shared_facts *write_shared_facts(ep_context *context, ep_entity_info entity)
{
    bool has_secrets = entity.access != NULL || entity.game.owner_data != NULL || entity.game.server_data != NULL;
    entity.access = entity.game.owner_data = entity.game.server_data = NULL;
    char *notice = write_facts(&entity);
    const char *owner = entity.owner != NULL ? entity.owner : "";
    ep_shared_facts *facts =
        ep_allocate(sizeof *facts + strlen(notice) + 1 + strlen(entity.class_name) + 1 + strlen(owner) + 1);
    char *next = (char *)(facts + 1);
    facts->notice = append_text(&next, notice);
    facts->class_name = append_text(&next, entity.class_name);
    facts->owner = append_text(&next, owner);
    facts->has_secrets = has_secrets;
    ep_count_work(context, EP_COST_OF_BYTE_WRITTEN * (double)strlen(notice));
    free(notice);
    return facts;
}

void ep_send_entity(ep_context *context, ep_session *session, ep_entity_history *history, uint32_t handle)
{
    if (history->shared_facts == NULL) {
        history->shared_facts = write_shared_facts(context, entity_of(context->world, history));
    }
    const ep_shared_facts *facts = history->shared_facts;
    if (ep_map_get(&session->client_state->classes, facts->class_name) == NULL) {
        define_class(context, session, entity_of(context->world, history).class_def);
    }
    const char *viewer = ep_viewer_of(session);
    if (!facts->has_secrets || (viewer != NULL && strcmp(viewer, facts->owner) != 0)) {
        send_around(context, session, facts->notice, handle, "}}");
        return;
    }
    ep_entity_info entity = ep_redacted(context->world, viewer, entity_of(context->world, history));
    char *notice = write_facts(&entity);
    ep_count_work(context, EP_COST_OF_BYTE_WRITTEN * (double)strlen(notice));
    send_around(context, session, notice, handle, "}}");
    free(notice);
}

/// Takes them out of the client's list, for the caller to free. NULL if it has none of this hull.
static ep_known_parts *take_known_parts(ep_client_state *client_state, ep_id hull)
{
    EP_EACH (known, &client_state->parts) {
        if ((*known)->hull == hull) {
            ep_known_parts *found = *known;
            *known = client_state->parts.items[--client_state->parts.count];
            return found;
        }
    }
    return NULL;
}

void ep_send_parts(ep_context *context, ep_session *session, const ep_entity_history *history)
{
    ep_client_state *client_state = session->client_state;
    ep_known_parts *known = take_known_parts(client_state, history->id);
    if (history->parts != (known != NULL ? known->stamp : 0)) {
        ep_entity_info hull = entity_of(context->world, history);
        cJSON *params = cJSON_CreateObject();
        ep_json_set(params, "id", ep_json_id(history->id));
        ep_json_set_number(params, "tick", (double)ep_world_tick(context->world));
        ep_json_set(params, "parts", ep_part_changes(known, &hull));
        notify(context, session, "replica.parts", params);
        free(known);
        known = ep_known_parts_of(&hull, history->parts);
    }
    if (known != NULL) {
        EP_PUSH(&client_state->parts, known);
    }
}

void ep_send_leave(ep_context *context, ep_session *session, ep_ghost ghost)
{
    ep_client_state *client_state = session->client_state;
    ep_id id = ghost.history->id;
    send_around(context, session, "{\"jsonrpc\":\"2.0\",\"method\":\"replica.left\",\"params\":{\"id\":\"", id,
                ep_world_has_entity(context->world, id) ? "\",\"gone\":false}}" : "\",\"gone\":true}}");
    if (ghost.history->is_hull) {
        free(take_known_parts(client_state, id));
    }
    ep_ghost_drop(&client_state->recipient, ghost, &client_state->replicator->histories);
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
        client_state->recipient.byte_budget -= (double)strlen(line);
        client_state->prediction_hash = hash;
        client_state->prediction_sent_at = context->now;
        ep_send_now(context, session, line);
    }
    free(rows.items);
}

void ep_reset_replica(ep_context *context, ep_session *session)
{
    ep_client_state *client_state = session->client_state;
    client_state->wants_reset = ep_is_lent(client_state);
    if (client_state->wants_reset) {
        return;
    }
    ep_client_state_clear(client_state);
    client_state->searched_from[0] = '\0';
    client_state->has_definition = false;
    client_state->prediction_hash = 0;
    notify(context, session, "replica.reset", cJSON_CreateObject());
}
