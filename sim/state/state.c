#include "sim/state/state.h"

#include "sim/base/assert.h"
#include "sim/base/hash.h"
#include "sim/base/interior_id.h"
#include "sim/base/text.h"
#include "sim/state/coast_index.h"
#include "sim/state/fields.h"
#include "sim/state/workspace.h"
#include "sim/universe/directory.h"

#include <inttypes.h>

void ep_list_active(ep_entity *entity, bool is_active)
{
    if (is_active != entity->is_listed_active) {
        (is_active ? ep_list_add : ep_list_remove)(&ep_edit_occupants(entity->course.frame)->active,
                                                   &ep_edit_cold(entity)->among_active);
    }
    entity->is_listed_active = is_active;
}

static void revise(ep_state *state, const ep_entity *entity)
{
    if (state->revisions != NULL && entity != NULL) {
        ep_revise(state->revisions, entity->id);
    }
}

static void list_flight(ep_entity *entity, bool is_flying)
{
    is_flying = is_flying && entity->interior != NULL && ep_is_hull(entity);
    if (is_flying != entity->is_listed_flying) {
        (is_flying ? ep_list_add : ep_list_remove)(&ep_edit_occupants(entity->course.frame)->flights,
                                                   &ep_edit_cold(entity)->among_flights);
    }
    entity->is_listed_flying = is_flying;
}

static void list_coast(ep_entity *entity, bool is_coasting)
{
    if (is_coasting != entity->is_listed_coasting) {
        ep_coast_index_erase(entity);
        ep_occupants *occupants = ep_edit_occupants(entity->course.frame);
        ep_list_remove(is_coasting ? &occupants->members : &occupants->coasts, &entity->in_frame);
        ep_list_add(is_coasting ? &occupants->coasts : &occupants->members, &entity->in_frame);
        occupants->coast_count = is_coasting ? occupants->coast_count + 1 : occupants->coast_count - 1;
    }
    entity->is_listed_coasting = is_coasting;
}

static void list_by_motion(ep_entity *entity)
{
    list_flight(entity, entity->motion == EP_MOTION_FLYING);
    list_coast(entity, entity->motion == EP_MOTION_COASTING);
}

static void join(ep_state *state, ep_entity *entity, ep_frame *frame)
{
    entity->course.frame = frame;
    state->position_cache = 0;
    if (frame->user_data == NULL) {
        frame->user_data = EP_NEW(ep_occupants);
    }
    ep_list_add(&ep_edit_occupants(frame)->members, &entity->in_frame);
    ep_edit_occupants(frame)->member_count++;
    ep_frame_add_member(frame);
    // What a character carries is told with the character.
    revise(state, ep_host_of(frame));
    if (ep_is_hull(entity) && ep_has_contact(frame)) {
        ep_list_add(&ep_edit_occupants(frame)->hulls, &ep_edit_cold(entity)->among_hulls);
    }
    if (entity->interior != NULL) {
        ep_frame_attach(&entity->interior->frame, frame);
    }
}

static void leave(ep_state *state, ep_entity *entity)
{
    ep_frame *frame = entity->course.frame;
    state->position_cache = 0;
    ep_list_active(entity, false);
    list_flight(entity, false);
    list_coast(entity, false);
    revise(state, ep_host_of(frame));
    if (ep_is_hull(entity) && ep_has_contact(frame)) {
        ep_list_remove(&ep_edit_occupants(frame)->hulls, &ep_edit_cold(entity)->among_hulls);
    }
    if (entity->interior != NULL) {
        ep_frame_detach(&entity->interior->frame);
    }
    ep_universe_leave(state->universe, frame);
    ep_list_remove(&ep_edit_occupants(frame)->members, &entity->in_frame);
    if (--ep_edit_occupants(frame)->member_count == 0) {
        ep_coast_index_drop(state->universe, frame);
        free(frame->user_data);
        frame->user_data = NULL;
    }
}

static ep_list *instances_of(const ep_class_def *class)
{
    return (ep_list *)&ep_model_of(class)->instances;
}

static void free_entity(const ep_state *state, ep_entity *entity)
{
    if (!state->is_forecast) {
        ep_list_remove(instances_of(entity->class), &entity->in_class);
    }
    ep_entity_free(entity);
}

void ep_state_free(ep_state *state)
{
    // All leave before any is freed, since one may be in another's interior.
    EP_EACH (entry, &state->entities.entries) {
        if (entry->entity != NULL && entry->entity->course.frame != NULL) {
            leave(state, entry->entity);
        }
    }
    EP_EACH (entry, &state->entities.entries) {
        if (entry->entity != NULL) {
            ep_entities_unindex_labels(&state->entities, entry->entity);
            free_entity(state, entry->entity);
        }
    }
    ep_shots_free(&state->shots);
    ep_entities_free(&state->entities);
    ep_schedule_free(&state->schedule);
    EP_EACH (kept, &state->event_texts) {
        free(kept->text);
    }
    free(state->event_texts.items);
    free(state->events.items);
    free(state->awake.items);
    free(state->visitors.items);
    free(state->close_sleepers.items);
    free(state->with_parts.items);
    ep_keyed_list_free(&state->zone_meetings);
    ep_workspace_free(state->workspace);
    free(state->unhashed.items);
    free(state->unsaved.items);
    free(state->changed.items);
    free(state->revisions);
    free(state->cached_positions.items);
    free(state->scratch.items);
    ep_keyed_list_free(&state->ranking);
    free(state->near.items);
    free(state->tracks.items);
    free(state->meetings.items);
}

void ep_mark_dirty(ep_state *state, ep_entity *entity)
{
    assert(state->undo_log == NULL || entity->is_in_undo_log);
    if (!entity->is_unhashed) {
        EP_PUSH(&state->unhashed, entity->id);
    }
    if (!entity->is_unsaved) {
        EP_PUSH(&state->unsaved, entity->id);
    }
    entity->is_unhashed = entity->is_unsaved = true;
    entity->is_cruising = false;
    revise(state, entity);
    if (entity->interior != NULL) {
        entity->interior->frame.is_posed = false;
    }
}

static ep_pose interior_pose(void *source, ep_instant at)
{
    const ep_interior *interior = source;
    return ep_entity_pose(interior->host, interior->clock, at);
}

void ep_fit_interior(const ep_state *state, ep_entity *entity)
{
    if (!ep_class_has_frame(entity->class)) {
        assert(entity->interior == NULL || entity->interior->frame.population == 0);
        free(entity->interior);
        entity->interior = NULL;
    } else if (entity->interior == NULL) {
        ep_interior *made = entity->interior = EP_NEW(ep_interior);
        *made = (ep_interior){.frame = {.kind = EP_FRAME_INTERIOR, .evaluate = interior_pose, .source = made},
                              .host = entity,
                              .clock = ep_state_clock(state)};
        ep_format_interior_id(made->frame.id, entity->id);
    }
}

void ep_state_add(ep_state *state, ep_entity *entity)
{
    if (!state->is_forecast) {
        ep_fit_interior(state, entity);
        ep_list_add(instances_of(entity->class), &entity->in_class);
    }
    entity->hash = 0;
    entity->course.frame = NULL;
    ep_entities_add(&state->entities, entity);
    ep_before_change(state, entity);
    ep_mark_dirty(state, entity);
}

void ep_state_lift(ep_state *state, ep_entity *entity)
{
    ep_schedule_set(&state->schedule, entity, EP_NEVER);
    if (entity->course.frame != NULL) {
        leave(state, entity);
        entity->course.frame = NULL;
    }
}

void ep_state_place(ep_state *state, ep_entity *entity, ep_frame *frame)
{
    state->widest_zone = ep_max(state->widest_zone, ep_model_of(entity->class)->zone_extent);
    join(state, entity, frame);
    entity->course = ep_course_for(entity->motion, frame, entity->course.epoch, entity->course.point);
    list_by_motion(entity);
    ep_disturb(state, entity);
}

ep_frame *ep_state_frame(const ep_state *state, const char *id)
{
    if (!ep_is_interior_id(id)) {
        return ep_frame_by_id(state->universe, id);
    }
    ep_entity *host = ep_entities_get(&state->entities, ep_interior_host(id));
    return host != NULL && host->interior != NULL ? &host->interior->frame : NULL;
}

void ep_schedule_now(ep_state *state, ep_entity *entity)
{
    if (!entity->is_awake) {
        ep_schedule_set(&state->schedule, entity, state->tick);
    }
}

void ep_disturb(ep_state *state, ep_entity *entity)
{
    if (entity->motion == EP_MOTION_COASTING && !state->is_forecast) {
        ep_coast_index_update(entity, ep_state_clock(state), state->tick);
        // Each is off the list until its look, or a crowd that arrives all at once would cost its square.
        for (const ep_list *active = &ep_edit_occupants(entity->course.frame)->active; active->first != NULL;) {
            ep_entity *other = EP_CONTAINER(active->first, ep_entity_cold, among_active)->entity;
            ep_list_active(other, false);
            ep_schedule_now(state, other);
        }
    }
}

static void note_change(ep_state *state, ep_entity *entity)
{
    if (!entity->is_changed) {
        EP_PUSH(&state->changed, entity->id);
    }
    entity->is_changed = true;
}

void ep_state_remove(ep_state *state, ep_entity *entity)
{
    assert(entity->interior == NULL || entity->interior->frame.population == 0);
    ep_before_change(state, entity);
    ep_mark_dirty(state, entity);
    note_change(state, entity);
    state->entity_sum -= entity->hash;
    ep_entities_remove(&state->entities, entity);
    ep_state_lift(state, entity);
    free_entity(state, entity);
}

void ep_unlock(ep_state *state, ep_entity *entity, ep_instant at)
{
    if (entity->is_locked) {
        ep_pose pose = ep_pose_at(state, entity, at);
        ep_set_attitude(state, entity, at,
                        (ep_attitude){.orientation = pose.orientation, .angular_velocity = pose.angular_velocity});
    }
}

void ep_set_course(ep_state *state, ep_entity *entity, ep_motion motion, ep_frame *frame, ep_instant at, ep_point point)
{
    assert(!ep_instant_before(ep_now(state), at));
    ep_before_change(state, entity);
    ep_unlock(state, entity, at);
    if (frame != entity->course.frame) {
        leave(state, entity);
        join(state, entity, frame);
    }
    if (motion != entity->motion || !ep_is_zero(ep_sub(point.position, entity->course.point.position))) {
        state->position_cache = 0;
    }
    entity->motion = motion;
    entity->course = ep_course_for(motion, frame, at, point);
    list_by_motion(entity);
    ep_mark_dirty(state, entity);
    ep_disturb(state, entity);
}

void ep_set_pose(ep_state *state, ep_entity *entity, ep_motion motion, ep_frame *frame, ep_pose pose)
{
    // Contact, collisions and turning frames can each multiply a speed, and would go on until it overflowed. A spin may
    // be given at its limit about all three axes at once.
    pose.velocity = ep_limited(pose.velocity, EP_MAX_SPEED);
    pose.angular_velocity = ep_limited(pose.angular_velocity, 2 * EP_MAX_SPIN);
    ep_set_course(state, entity, motion, frame, ep_now(state), ep_point_of(pose));
    ep_set_attitude(state, entity, ep_now(state),
                    (ep_attitude){.orientation = pose.orientation, .angular_velocity = pose.angular_velocity});
}

const ep_bytes *ep_state_encode(ep_state *state, const ep_entity *entity)
{
    state->scratch.count = 0;
    ep_entity_write(entity, &state->scratch);
    return &state->scratch;
}

static void rehash(ep_state *state, ep_entity *entity)
{
    const ep_bytes *bytes = ep_state_encode(state, entity);
    uint64_t hash = ep_hash_mix(ep_hash_bytes(bytes->items, bytes->count), ep_hash_text(entity->course.frame->id));
    hash = ep_hash_mix(hash, entity->id);
    if (hash != entity->hash) {
        note_change(state, entity);
    }
    state->entity_sum += hash - entity->hash;
    entity->hash = hash;
    entity->is_unhashed = false;
}

uint64_t ep_state_hash(ep_state *state)
{
    EP_EACH (id, &state->unhashed) {
        ep_entity *entity = ep_entities_get(&state->entities, *id);
        if (entity != NULL) {
            rehash(state, entity);
        }
    }
    state->unhashed.count = 0;
    const uint64_t parts[] = {(uint64_t)ep_state_hz(state), (uint64_t)state->tick, state->entities_made,
                              state->maneuvers_made,        state->events_raised,  state->entity_sum};
    uint64_t hash = state->universe->seed;
    for (size_t i = 0; i < EP_COUNT(parts); i++) {
        hash = ep_hash_mix(hash, parts[i]);
    }
    hash = ep_shots_hash(&state->shots, hash);
    return state->patches > 0 ? ep_hash_mix(hash, state->patches) : hash;
}
