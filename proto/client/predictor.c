// A client's inputs, and running the server's own rules ahead on those that it has not yet had.
#include <string.h>

#include "epicycle/checkpoint.h"
#include "epicycle/query.h"
#include "proto/client/definition.h"
#include "proto/client/replica_internal.h"
#include "sim/math/vector.h"
#include "sim/world/prediction_state.h"

/// Inputs that are kept for a server that has gone quiet, and looks that one prediction may take.
enum {
    MOST_PENDING = 256,
    MOST_LOOKS = 2000
};

/// Seconds over which a correction fades, and the metres past which it is a teleport instead.
static const double FADE = 0.3;
static const double MOST_ERROR = 20;

double ep_replica_round_trip(const ep_replica *replica)
{
    return (double)replica->head.round_trip_ms / 1000;
}

/// The newest snapshot left the server half a round trip ago, and an input takes the other half to get there.
static double moment_of_effect(const ep_replica *replica)
{
    return ep_clamp(replica->clock + ep_replica_round_trip(replica) * replica->head.warp * replica->tick_hz, 0, 0x1p53);
}

static int64_t tick_of_effect(const ep_replica *replica)
{
    return (int64_t)moment_of_effect(replica);
}

static void give(ep_predictor *predictor, const ep_pending_input *pending)
{
    ep_id_text id;
    ep_error error;
    ep_command command = ep_input_command(&pending->input, &id);
    ep_world_advance(predictor->world, pending->tick, MOST_LOOKS);
    ep_world_apply(predictor->world, &command, NULL, &error);
}

void ep_replica_input(ep_replica *replica, const ep_input *input)
{
    ep_pending_input pending = {
        .number = ++replica->last_input, .tick = tick_of_effect(replica), .input = ep_input_rounded(input)};
    pending.input.triggers = input->triggers;
    memcpy(pending.input.aim, input->aim, sizeof input->aim);
    pending.input.seen_at = input->seen_at != 0 ? input->seen_at : ep_replica_time(replica);
    size_t excess = replica->inputs.count == MOST_PENDING;
    EP_DROP_FIRST(&replica->inputs, excess);
    EP_PUSH(&replica->inputs, pending);
    replica->owes_report = true;
    if (replica->predictor.world != NULL) {
        give(&replica->predictor, &pending);
    }
}

void ep_replica_take_definition(ep_replica *replica, const cJSON *params)
{
    ep_error error;
    ep_world_destroy(replica->predictor.world);
    replica->predictor.world = ep_world_of_definition(params, &error);
    replica->predictor.is_stale = true;
}

void ep_replica_note_rows(ep_replica *replica, int64_t tick, uint16_t input)
{
    replica->predictor.tick = tick;
    replica->predictor.is_stale = true;
    size_t done = 0;
    while (done < replica->inputs.count && !ep_is_newer(replica->inputs.items[done].number, input)) {
        done++;
    }
    EP_DROP_FIRST(&replica->inputs, done);
}

void ep_replica_take_prediction_state(ep_replica *replica, const cJSON *params)
{
    ep_predictor *predictor = &replica->predictor;
    double tick = ep_json_get_number(params, "tick");
    double input = ep_json_get_number(params, "input");
    predictor->rows.count = 0;
    if (ep_read_base64(ep_json_get_text(params, "rows"), &predictor->rows) && tick >= 0 && tick < 0x1p53 &&
        input >= 0 && input <= UINT16_MAX) {
        ep_replica_note_rows(replica, (int64_t)tick, (uint16_t)input);
    } else {
        predictor->rows.count = 0;
    }
}

typedef struct row_source {
    ep_reader in;
    char *frame;
} row_source;

static bool read_row(void *context, ep_row *row)
{
    row_source *source = context;
    if (source->in.left == 0) {
        return false;
    }
    free(source->frame);
    row->id = ep_get_varint(&source->in);
    row->frame = source->frame = ep_get_text(&source->in);
    row->size = (size_t)ep_get_below(&source->in, source->in.left + 1);
    row->state = ep_get_bytes(&source->in, row->size);
    return !source->in.failed;
}

/// Goes back to what the server last said, and gives the later inputs again.
static void reconcile(ep_replica *replica)
{
    ep_predictor *predictor = &replica->predictor;
    ep_error error;
    row_source source = {.in = {.next = predictor->rows.items, .left = predictor->rows.count}};
    ep_world_adopt(predictor->world, predictor->tick, read_row, &source, &error);
    free(source.frame);
    EP_EACH (pending, &replica->inputs) {
        give(predictor, pending);
    }
    predictor->is_stale = false;
}

/// An input shows only once its tick has been run, so that tick is run early, and the picture is taken back from its
/// end.
static int64_t tick_to_reach(const ep_replica *replica)
{
    int64_t tick = tick_of_effect(replica);
    bool has_fresh_input = replica->inputs.count > 0 && replica->inputs.items[replica->inputs.count - 1].tick >= tick;
    return tick + (has_fresh_input && replica->head.warp > 0);
}

/// The entity in the predictor's world as that stands, between ticks.
static bool foresee(ep_replica *replica, ep_id entity, const char *frame, ep_sighting *sighting)
{
    ep_world *world = replica->predictor.world;
    size_t events;
    ep_entity_info info;
    ep_error error;
    bool is_known = ep_world_advance(world, tick_to_reach(replica), MOST_LOOKS) &&
                    ep_world_get_entity(world, entity, frame, &info, &error);
    ep_world_take_events(world, &events);
    if (is_known) {
        double seconds = (moment_of_effect(replica) - (double)ep_world_tick(world)) / replica->tick_hz;
        *sighting =
            (ep_sighting){.motion = info.motion, .pose = ep_record_pose(&(ep_record){.pose = info.pose}, 0, seconds)};
        memcpy(sighting->frame, info.frame, sizeof sighting->frame);
    }
    return is_known;
}

static ep_vec3 error_left(const ep_replica *replica, const ep_correction *correction, const ep_sighting *sighting)
{
    double share = ep_max(1 - (replica->now - correction->at) / FADE, 0);
    return strcmp(correction->shown.frame, sighting->frame) == 0 ? ep_scale(correction->error, share) : EP_ZERO;
}

/// Reconciles, and notes how far that moved each entity that has been asked about.
static void correct(ep_replica *replica)
{
    ep_predictor *predictor = &replica->predictor;
    ep_sighting seen;
    size_t kept = 0;
    EP_EACH (correction, &predictor->corrections) {
        if (foresee(replica, correction->entity, NULL, &seen)) {
            predictor->corrections.items[kept++] = (ep_correction){.entity = correction->entity,
                                                                   .shown = seen,
                                                                   .error = error_left(replica, correction, &seen),
                                                                   .at = replica->now};
        }
    }
    predictor->corrections.count = kept;
    int64_t reached = ep_world_tick(predictor->world);
    reconcile(replica);
    // The clock may have eased back since then. Seen from another tick, a step up a slope would pass for an error.
    if ((double)(reached - tick_of_effect(replica)) <= FADE * replica->tick_hz) {
        ep_world_advance(predictor->world, reached, MOST_LOOKS);
    }
    predictor->last_correction = 0;
    EP_EACH (correction, &predictor->corrections) {
        ep_vec3 error = EP_ZERO;
        if (foresee(replica, correction->entity, correction->shown.frame, &seen)) {
            ep_vec3 moved = ep_sub(correction->shown.pose.position, seen.pose.position);
            predictor->last_correction = ep_max(predictor->last_correction, ep_length(moved));
            error = ep_add(moved, correction->error);
        }
        correction->error = ep_length(error) < MOST_ERROR ? error : EP_ZERO;
    }
}

double ep_replica_correction(const ep_replica *replica)
{
    return replica->predictor.last_correction;
}

bool ep_replica_predict(ep_replica *replica, ep_id entity, ep_sighting *sighting)
{
    ep_predictor *predictor = &replica->predictor;
    if (predictor->world == NULL || predictor->rows.count == 0) {
        return false;
    }
    if (predictor->is_stale) {
        correct(replica);
    }
    if (!foresee(replica, entity, NULL, sighting)) {
        return false;
    }
    EP_EACH (correction, &predictor->corrections) {
        if (correction->entity == entity) {
            sighting->pose.position = ep_add(sighting->pose.position, error_left(replica, correction, sighting));
            return true;
        }
    }
    EP_PUSH(&predictor->corrections, (ep_correction){.entity = entity});
    return true;
}
