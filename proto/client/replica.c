#include <string.h>

#include "proto/client/members.h"
#include "proto/client/replica_internal.h"
#include "proto/wire/datagram.h"
#include "sim/base/interior_id.h"
#include "sim/base/text.h"
#include "sim/math/quaternion.h"

/// The clock is steered by at most this share of its rate, unless it is more than so many seconds out.
static const double MOST_SLEW = 0.03;
static const double MOST_ERROR = 0.5;

/// Seconds between repeats of inputs that have not been acknowledged.
static const double REPEAT_INTERVAL = 0.03;

ep_replica *ep_replica_create(int tick_hz, double now)
{
    ep_replica *replica = EP_NEW(ep_replica);
    replica->tick_hz = tick_hz;
    replica->now = now;
    return replica;
}

static void free_entity(ep_replica_entity *entity)
{
    free(entity->parts.items);
    free(entity->facts);
    free(entity);
}

static void forget_all(ep_replica *replica)
{
    EP_EACH (entity, &replica->entities) {
        free_entity(*entity);
    }
    EP_EACH (frame, &replica->frames) {
        free(*frame);
    }
    ep_part_catalogue_clear(&replica->catalogue);
    ep_map_free(&replica->frames_by_id);
    ep_map_free(&replica->entities_by_id);
    replica->frames_by_id = replica->entities_by_id = (ep_map){0};
    replica->shots.count = replica->frames.count = replica->entities.count = replica->handles.count = 0;
}

void ep_replica_restart(ep_replica *replica, int tick_hz)
{
    forget_all(replica);
    ep_world_destroy(replica->predictor.world);
    free(replica->predictor.rows.items);
    free(replica->predictor.corrections.items);
    free(replica->frames.items);
    free(replica->entities.items);
    free(replica->handles.items);
    free(replica->inputs.items);
    free(replica->shots.items);
    *replica = (ep_replica){.tick_hz = tick_hz, .now = replica->now, .is_unseen = replica->is_unseen};
}

void ep_replica_destroy(ep_replica *replica)
{
    if (replica != NULL) {
        ep_replica_restart(replica, 0);
        free(replica);
    }
}

void ep_replica_set_now(ep_replica *replica, double now)
{
    double rate = replica->head.warp * replica->tick_hz;
    double elapsed = ep_max(now - replica->now, 0);
    double target = (double)replica->head.tick + (now - replica->head_at) * rate;
    double error = target - (replica->clock + elapsed * rate);
    replica->clock = fabs(error) >= MOST_ERROR * rate
                         ? target
                         : replica->clock + elapsed * (rate + ep_clamp(error / 2, -MOST_SLEW * rate, MOST_SLEW * rate));
    replica->now = now;
}

static int64_t whole(double value)
{
    return (int64_t)ep_clamp(value, -0x1p53, 0x1p53);
}

static void define_frame(ep_replica *replica, const cJSON *params)
{
    const char *id = ep_json_get_text(params, "id");
    const char *parent = ep_json_get_text(params, "parent");
    ep_replica_frame *frame = EP_NEW(ep_replica_frame);
    ep_vec3 sector = ep_vector_in(params, "sector");
    ep_format(frame->id, sizeof frame->id, "%s", id != NULL ? id : "");
    frame->index = replica->frames.count;
    frame->parent = parent != NULL && !ep_is_interior_id(frame->id) ? ep_map_get(&replica->frames_by_id, parent) : NULL;
    frame->is_placed = parent == NULL || ep_json_get(params, "sector") != NULL;
    frame->place = (ep_place){.sector = {whole(sector.x), whole(sector.y), whole(sector.z)},
                              .offset = ep_vector_in(params, "offset")};
    frame->motion = (ep_record){.tick = whole(ep_number_in(params, "tick")),
                                .motion = EP_MOTION_COASTING,
                                .pose = {.position = ep_vector_in(params, "position"),
                                         .velocity = ep_vector_in(params, "velocity"),
                                         .orientation = ep_quaternion_in(params, "orientation"),
                                         .angular_velocity = ep_vector_in(params, "angular_velocity")}};
    frame->gm = ep_number_in(params, "gm");
    frame->orbit_gm = ep_number_in(params, "orbit_gm");
    EP_PUSH(&replica->frames, frame);
    if (ep_map_get(&replica->frames_by_id, frame->id) == NULL) {
        ep_map_add(&replica->frames_by_id, frame->id, frame);
    }
}

static void take_facts(ep_replica *replica, const cJSON *params)
{
    ep_replica_entity *entity = ep_replica_find_entity(replica, ep_id_in(params, "id"));
    if (entity == NULL) {
        entity = EP_NEW(ep_replica_entity);
        entity->id = ep_id_in(params, "id");
        entity->handle = (uint64_t)whole(ep_number_in(params, "handle"));
        entity->key = ep_id_as_text(entity->id);
        entity->parts = ep_part_tracks_for(&replica->catalogue, ep_json_get_text(params, "class"));
        ep_map_add(&replica->entities_by_id, entity->key.text, entity);
        EP_PUSH(&replica->entities, entity);
        EP_PUSH(&replica->handles, entity->handle);
    }
    free(entity->facts);
    entity->facts = ep_json_finish(cJSON_Duplicate(params, true));
}

static void drop_entity(ep_replica *replica, ep_replica_entity *entity)
{
    size_t kept = 0;
    ep_replica_put_ashore(replica, entity);
    for (size_t i = 0; i < replica->entities.count; i++) {
        replica->handles.items[kept] = replica->handles.items[i];
        replica->entities.items[kept] = replica->entities.items[i];
        kept += replica->entities.items[kept] != entity;
    }
    replica->entities.count = replica->handles.count = kept;
    ep_map_remove(&replica->entities_by_id, entity->key.text);
    free_entity(entity);
}

void ep_replica_take_notice(ep_replica *replica, const char *method, const cJSON *params)
{
    replica->notices += ep_text_after(method, "replica.") != NULL;
    if (strcmp(method, "replica.frame") == 0) {
        define_frame(replica, params);
    } else if (strcmp(method, "replica.class") == 0) {
        ep_part_catalogue_add(&replica->catalogue, params);
    } else if (strcmp(method, "replica.parts") == 0 &&
               ep_replica_find_entity(replica, ep_id_in(params, "id")) != NULL) {
        ep_part_tracks_take(&ep_replica_find_entity(replica, ep_id_in(params, "id"))->parts, params);
    } else if (strcmp(method, "replica.entity") == 0) {
        take_facts(replica, params);
    } else if (strcmp(method, "replica.left") == 0 && ep_replica_find_entity(replica, ep_id_in(params, "id")) != NULL) {
        drop_entity(replica, ep_replica_find_entity(replica, ep_id_in(params, "id")));
    } else if (strcmp(method, "replica.reset") == 0) {
        forget_all(replica);
    } else if (strcmp(method, "event") == 0 && replica->received != 0 && !replica->is_unseen) {
        ep_shot_tracks_take(&replica->shots, params, ep_replica_time(replica));
    } else if (strcmp(method, "excerpt") == 0) {
        ep_replica_take_prediction_state(replica, params);
    } else if (strcmp(method, "excerpt.definition") == 0) {
        ep_replica_take_definition(replica, params);
    }
}

static int compare_handles(const void *left, const void *right)
{
    return EP_ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

/// An entity that has since left is read and let go.
static void take_entry(ep_replica *replica, ep_reader *in, int64_t tick)
{
    uint64_t handle = ep_get_varint(in);
    size_t count = replica->entities.count;
    const uint64_t *found =
        count > 0 ? bsearch(&handle, replica->handles.items, count, sizeof handle, compare_handles) : NULL;
    if (found == NULL) {
        ep_slot_read(in, (ep_slot[EP_SLOTS]){0}, tick, replica->tick_hz);
        return;
    }
    ep_replica_entity *entity = replica->entities.items[found - replica->handles.items];
    ep_prefetch(entity->samples);
    ep_record record = ep_slot_record(ep_slot_read(in, entity->slots, tick, replica->tick_hz));
    if (!in->failed && record.frame < replica->frames.count) {
        ep_replica_add_sample(replica, entity, &record);
    }
}

bool ep_replica_take_packet(ep_replica *replica, ep_reader payload)
{
    bool is_snapshot = ep_get_uint(&payload, 1) == EP_DATAGRAM_SNAPSHOT;
    ep_packet_head head = ep_packet_head_read(&payload);
    if (!is_snapshot || payload.failed || head.notices > replica->notices ||
        (replica->received != 0 && !ep_is_newer(head.number, replica->head.number))) {
        return false;
    }
    while (payload.left > 0 && !payload.failed) {
        take_entry(replica, &payload, head.tick);
    }
    uint16_t leap = (uint16_t)(head.number - replica->head.number);
    if (head.warp != replica->head.warp || head.warp == 0) {
        replica->clock = (double)head.tick;
    }
    replica->received = (leap < 32 ? replica->received << leap : 0) | 1;
    replica->head = head;
    replica->head_at = replica->now;
    replica->owes_report = true;
    return !payload.failed;
}

bool ep_replica_report(ep_replica *replica, ep_bytes *out)
{
    ep_client_report report = {
        .newest = replica->head.number, .received = replica->received, .last_input = replica->last_input};
    EP_EACH (pending, &replica->inputs) {
        if (ep_is_newer(pending->number, replica->head.input) &&
            (uint16_t)(replica->last_input - pending->number) < EP_MAX_INPUTS) {
            report.inputs[report.input_count++] = pending->input;
        }
    }
    if (!replica->owes_report && (report.input_count == 0 || replica->now < replica->reported_at + REPEAT_INTERVAL)) {
        return false;
    }
    ep_report_write(out, &report);
    replica->owes_report = false;
    replica->reported_at = replica->now;
    return true;
}
