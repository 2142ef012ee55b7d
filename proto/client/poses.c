// Where a replica's entities and frames are at the moment that is being shown.
#include <string.h>

#include "epicycle/conventions.h"
#include "proto/client/replica_internal.h"
#include "sim/base/interior_id.h"
#include "sim/base/text.h"
#include "sim/space/frame.h"

/// Wall seconds: how far the picture runs behind, over which one sample blends into the next, and an error fades.
static const double DELAY = 0.1;
static const double FADE = 0.3;

/// Metres. A greater error is a teleport, and is not smoothed.
static const double MOST_ERROR = 100;

/// No true chain is longer. Stale samples could make a loop of two ships that have docked each way.
enum {
    LONGEST_CHAIN = 24
};

typedef struct placed {
    const ep_replica_frame *frame;
    ep_motion motion;
    ep_pose pose;
} placed;

typedef struct moment {
    const ep_replica *replica;
    double tick;
    int work; ///< Bounds the whole of one question.
} moment;

static moment shown_moment(const ep_replica *replica)
{
    return (moment){.replica = replica,
                    .tick = replica->clock - DELAY * replica->head.warp * replica->tick_hz,
                    .work = 40 * LONGEST_CHAIN};
}

double ep_replica_time(const ep_replica *replica)
{
    return shown_moment(replica).tick / replica->tick_hz;
}

ep_replica_entity *ep_replica_find_entity(const ep_replica *replica, ep_id id)
{
    return ep_map_get(&replica->entities_by_id, ep_id_as_text(id).text);
}

static const ep_replica_entity *host_of(const ep_replica *replica, const ep_replica_frame *frame)
{
    const ep_replica_entity *host =
        ep_is_interior_id(frame->id) ? ep_map_get(&replica->entities_by_id, ep_interior_host_text(frame->id)) : NULL;
    return host != NULL && host->sample_count > 0 ? host : NULL;
}

static ep_pose carried_to(const moment *at, const ep_record *record, double gm)
{
    return ep_record_pose(record, gm, (at->tick - (double)record->tick) / at->replica->tick_hz);
}

static placed entity_at(moment *at, const ep_replica_entity *entity);

/// The poses of a frame and of each above it, up to one that stands at a place. Returns their count, or -1.
static int chain_of(moment *at, const ep_replica_frame *frame, const ep_replica_frame *goal,
                    placed chain[LONGEST_CHAIN])
{
    int count = 0;
    for (; !frame->is_placed && frame != goal; frame = chain[count++].frame) {
        const ep_replica_entity *host = host_of(at->replica, frame);
        if (count == LONGEST_CHAIN || --at->work < 0 || (host == NULL && frame->parent == NULL)) {
            return -1;
        }
        chain[count] = host != NULL
                           ? entity_at(at, host)
                           : (placed){.frame = frame->parent, .pose = carried_to(at, &frame->motion, frame->orbit_gm)};
    }
    return count;
}

/// By way of the lowest frame that the two share. It changes nothing if it fails.
static bool reframe(moment *at, placed *state, const ep_replica_frame *to)
{
    placed up[LONGEST_CHAIN];
    placed down[LONGEST_CHAIN];
    int ups = chain_of(at, state->frame, to, up);
    int downs = ups >= 0 && (ups > 0 ? up[ups - 1].frame : state->frame) == to ? 0 : chain_of(at, to, NULL, down);
    if (ups < 0 || downs < 0) {
        return false;
    }
    const ep_replica_frame *top = ups > 0 ? up[ups - 1].frame : state->frame;
    const ep_replica_frame *other_top = downs > 0 ? down[downs - 1].frame : to;
    while (ups > 0 && downs > 0 &&
           (ups > 1 ? up[ups - 2].frame : state->frame) == (downs > 1 ? down[downs - 2].frame : to)) {
        ups--;
        downs--;
    }
    for (int i = 0; i < ups; i++) {
        state->pose = ep_pose_to_parent(up[i].pose, state->pose);
    }
    if (top != other_top && top != NULL && other_top != NULL) {
        state->pose.position = ep_place_between(other_top->place, ep_place_moved(top->place, state->pose.position));
    }
    while (downs-- > 0) {
        state->pose = ep_pose_from_parent(down[downs].pose, state->pose);
    }
    state->frame = to;
    return true;
}

static placed sample_at(const moment *at, const ep_record *record)
{
    const ep_replica_frame *frame = at->replica->frames.items[record->frame];
    return (placed){.frame = frame, .motion = record->motion, .pose = carried_to(at, record, frame->gm)};
}

static ep_pose mixed(ep_pose a, ep_pose b, double part)
{
    ep_vec3 turn = ep_rotation_vector(ep_compose(b.orientation, ep_inverse(a.orientation)));
    return (ep_pose){.position = ep_add_scaled(a.position, ep_sub(b.position, a.position), part),
                     .velocity = ep_combine(a.velocity, 1 - part, b.velocity, part),
                     .orientation = ep_spin(a.orientation, turn, part),
                     .angular_velocity = ep_combine(a.angular_velocity, 1 - part, b.angular_velocity, part)};
}

/// Each sample holds until the next, and gives way to it just before. Both are carried in their own frames first, so a
/// change of frame is as smooth as any other moment.
static placed between_samples(moment *at, const ep_replica_entity *entity)
{
    const ep_record *sample = entity->samples;
    const ep_record *last = &entity->samples[entity->sample_count - 1];
    while (sample < last && (double)sample[1].tick <= at->tick) {
        sample++;
    }
    placed state = sample_at(at, sample);
    if (sample < last) {
        double window =
            ep_min((double)(sample[1].tick - sample->tick), DELAY * at->replica->head.warp * at->replica->tick_hz);
        double left = (double)sample[1].tick - at->tick;
        placed next = sample_at(at, &sample[1]);
        if (left < window && reframe(at, &next, state.frame) &&
            ep_distance(next.pose.position, state.pose.position) < MOST_ERROR) {
            state.pose = mixed(state.pose, next.pose, 1 - left / window);
        }
    }
    return state;
}

static placed entity_at(moment *at, const ep_replica_entity *entity)
{
    placed state = between_samples(at, entity);
    double share = entity->error_frame != NULL ? 1 - (at->replica->now - entity->error_at) / FADE : 0;
    placed axes = {.frame = entity->error_frame, .pose = EP_REST_POSE};
    if (share > 0 && reframe(at, &axes, state.frame)) {
        state.pose.position =
            ep_add_scaled(state.pose.position, ep_rotate(axes.pose.orientation, entity->error), share);
    }
    return state;
}

void ep_replica_add_sample(const ep_replica *replica, ep_replica_entity *entity, const ep_record *record)
{
    const ep_replica_frame *frame = replica->frames.items[record->frame];
    if (!frame->is_placed && frame->parent == NULL && host_of(replica, frame) == NULL) {
        return;
    }
    if (replica->is_unseen) {
        entity->samples[0] = *record;
        entity->sample_count = 1;
        return;
    }
    moment at = shown_moment(replica);
    placed before = entity->sample_count > 0 ? entity_at(&at, entity) : (placed){0};
    while (entity->sample_count > 0 && entity->samples[entity->sample_count - 1].tick >= record->tick) {
        entity->sample_count--;
    }
    if (entity->sample_count == EP_SAMPLES) {
        memmove(entity->samples, entity->samples + 1, --entity->sample_count * sizeof *record);
    }
    entity->samples[entity->sample_count++] = *record;
    placed after = between_samples(&at, entity);
    bool is_smoothed = before.frame != NULL && reframe(&at, &before, after.frame) &&
                       ep_distance(before.pose.position, after.pose.position) < MOST_ERROR;
    entity->error_frame = is_smoothed ? after.frame : NULL;
    entity->error = ep_sub(before.pose.position, after.pose.position);
    entity->error_at = replica->now;
}

void ep_replica_put_ashore(const ep_replica *replica, const ep_replica_entity *hull)
{
    char id[EP_FRAME_ID_SIZE];
    ep_format_interior_id(id, hull->id);
    const ep_replica_frame *cabin = ep_map_get(&replica->frames_by_id, id);
    for (size_t i = 0; cabin != NULL && hull->sample_count > 0 && i < replica->entities.count; i++) {
        ep_replica_entity *entity = replica->entities.items[i];
        for (ep_record *sample = entity->samples; sample < entity->samples + entity->sample_count; sample++) {
            if (sample->frame == cabin->index) {
                moment at = shown_moment(replica);
                // The clock may have run on past a server that stalled.
                at.tick = floor(ep_max(ep_min(at.tick, (double)replica->head.tick), (double)sample->tick));
                placed outside = between_samples(&at, hull);
                *sample = (ep_record){.tick = (int64_t)at.tick,
                                      .frame = outside.frame->index,
                                      .motion = outside.motion,
                                      .pose = ep_pose_to_parent(outside.pose, sample_at(&at, sample).pose)};
            }
        }
    }
}

size_t ep_replica_entities(const ep_replica *replica, ep_id *ids, size_t capacity)
{
    size_t count = 0;
    EP_EACH (entity, &replica->entities) {
        if ((*entity)->sample_count > 0 && count++ < capacity) {
            ids[count - 1] = (*entity)->id;
        }
    }
    return count;
}

const char *ep_replica_facts(const ep_replica *replica, ep_id entity)
{
    const ep_replica_entity *found = ep_replica_find_entity(replica, entity);
    return found != NULL ? found->facts : NULL;
}

bool ep_replica_get(const ep_replica *replica, ep_id entity, const char *frame, ep_sighting *sighting)
{
    const ep_replica_entity *found = ep_replica_find_entity(replica, entity);
    if (found == NULL || found->sample_count == 0) {
        return false;
    }
    moment at = shown_moment(replica);
    placed state = entity_at(&at, found);
    const ep_replica_frame *wanted = frame != NULL ? ep_map_get(&replica->frames_by_id, frame) : state.frame;
    if (wanted == NULL || !reframe(&at, &state, wanted)) {
        return false;
    }
    *sighting = (ep_sighting){.motion = state.motion, .pose = state.pose};
    memcpy(sighting->frame, wanted->id, sizeof sighting->frame);
    return true;
}

bool ep_replica_part(const ep_replica *replica, ep_id hull, const char *part, ep_pose *pose)
{
    const ep_replica_entity *found = ep_replica_find_entity(replica, hull);
    return found != NULL &&
           ep_part_tracks_pose(&found->parts, part, shown_moment(replica).tick, replica->tick_hz, pose);
}

size_t ep_replica_shots(const ep_replica *replica, ep_shot_sighting *shots, size_t capacity)
{
    double time = ep_replica_time(replica);
    size_t count = 0;
    EP_EACH (track, &replica->shots) {
        const ep_replica_frame *frame = time < track->until ? ep_map_get(&replica->frames_by_id, track->frame) : NULL;
        ep_shot_sighting shot;
        if (frame != NULL && ep_shot_track_at(track, frame->gm, time, &shot) && count++ < capacity) {
            shots[count - 1] = shot;
        }
    }
    return count;
}

bool ep_replica_matrix(const ep_replica *replica, const ep_sighting *object, const ep_sighting *camera,
                       float matrix[16])
{
    moment at = shown_moment(replica);
    placed state = {.frame = ep_map_get(&replica->frames_by_id, object->frame), .pose = object->pose};
    const ep_replica_frame *eye = ep_map_get(&replica->frames_by_id, camera->frame);
    if (state.frame == NULL || eye == NULL || !reframe(&at, &state, eye)) {
        return false;
    }
    ep_pose seen = ep_pose_from_parent(camera->pose, state.pose);
    ep_mat4 exact = ep_mat4_model(seen.position, seen.orientation);
    for (int i = 0; i < 16; i++) {
        matrix[i] = (float)exact.m[i];
    }
    return true;
}
