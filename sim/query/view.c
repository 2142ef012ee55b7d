#include "sim/query/view.h"

#include "sim/base/hash.h"
#include "sim/lookup/lookup.h"
#include "sim/lookup/privacy.h"
#include "sim/lookup/sensors.h"
#include "sim/state/coast_index.h"
#include "sim/state/position_cache.h"

typedef struct sightings {
    ep_nearest nearest;
    size_t count; ///< Of all that are in view.
} sightings;

ep_frame *ep_anchor_of(ep_frame *frame)
{
    ep_body *body = ep_body_of(frame);
    return body != NULL ? &body->inertial : ep_outside_of(frame);
}

/// All of a scope but its eye.
static ep_scope frames_in_view(ep_frame *frame, const ep_view *view)
{
    assert(frame != NULL);
    ep_scope scope = {.frame = frame,
                      .anchor = frame,
                      .below = frame,
                      .account = view->account,
                      .viewer = view->entity,
                      .is_outdoors_only = view->is_outdoors_only};
    if (view->entity != 0) {
        ep_body *body = ep_body_of(frame);
        while (view->is_map && body != NULL && body->parent != NULL) {
            body = body->parent;
        }
        scope.anchor = body != NULL ? &body->inertial : ep_outside_of(frame);
        scope.below = view->is_map ? scope.anchor : body != NULL && body->parent != NULL ? &body->fixed : NULL;
    }
    return scope;
}

bool ep_scope_of(const ep_state *state, const ep_view *view, ep_scope *scope)
{
    ep_entity *entity = ep_entities_get(&state->entities, view->entity);
    ep_frame *frame = entity != NULL ? entity->course.frame : ep_state_frame(state, view->frame);
    if (frame == NULL) {
        return false;
    }
    *scope = frames_in_view(frame, view);
    if (entity != NULL) {
        scope->eye = ep_point_at(state, entity, ep_now(state));
    }
    return true;
}

static bool has_sensors(const ep_state *state, const ep_scope *sight)
{
    return sight->account != NULL && ep_has_sensors(state->players);
}

typedef struct sensing {
    const ep_state *state;
    const char *account;
    size_t count;
} sensing;

static bool is_shown(void *context, ep_id id)
{
    sensing *job = context;
    bool is_counted = ep_is_shown_to(job->state, job->account, ep_entities_get(&job->state->entities, id));
    job->count += is_counted;
    return is_counted;
}

/// Outdoors, sensors decide one by one. Coasts are searched for around the sensors, or around the eye if that is less.
static void sense_frame(ep_state *state, const ep_scope *sight, ep_frame *frame, ep_vec3 eye, sightings *found)
{
    sensing job = {.state = state, .account = sight->account};
    found->nearest.admits = is_shown;
    found->nearest.context = &job;
    ep_position_cache_offer(state, frame, eye, sight->viewer, &found->nearest);
    ep_entities *coasts = &state->near;
    coasts->count = 0;
    if (ep_occupants_of(frame)->coast_count > 0) {
        double horizon = found->nearest.horizon;
        if (horizon < ep_sensed_radius(state, sight->account, ep_frame_place_of(frame, eye, ep_now(state)))) {
            ep_coast_index_search(&state->entities, state->universe, state->tick,
                                  (ep_search){.frame = frame, .point = {.position = eye}, .radius = horizon}, coasts);
        } else {
            ep_find_sensed_coasts(state, sight->account, frame, coasts);
        }
    }
    EP_EACH (coast, coasts) {
        if ((*coast)->id != sight->viewer) {
            ep_nearest_offer(&found->nearest, (*coast)->id,
                             ep_distance(eye, ep_point_at(state, *coast, ep_now(state)).position));
        }
    }
    coasts->count = 0;
    found->nearest.admits = NULL;
    found->nearest.context = NULL;
    found->count += job.count;
}

/// Of a closed cabin, only the hulls that are docked to it are seen.
static void sight_guests(const ep_state *state, const ep_scope *sight, const ep_frame *frame, ep_vec3 eye,
                         sightings *found)
{
    EP_LIST_EACH (link, &ep_occupants_of(frame)->hulls) {
        const ep_entity *hull = ep_hull_of(link);
        if (hull->motion == EP_MOTION_DOCKED && ep_is_shown_to(state, sight->account, hull)) {
            ep_nearest_offer(&found->nearest, hull->id,
                             hull->id == sight->viewer ? -1 : ep_distance(eye, hull->course.point.position));
            found->count++;
        }
    }
}

static void sight_frame(ep_state *state, const ep_scope *sight, ep_frame *frame, sightings *found)
{
    bool is_open = ep_occupants_of(frame)->member_count > 0 && ep_is_open_to(state, sight->account, frame);
    if (!is_open && ep_occupants_of(frame)->hulls.first == NULL) {
        return;
    }
    ep_vec3 eye = ep_reframe_position(sight->eye.position, sight->frame, frame, ep_now(state));
    if (!is_open) {
        sight_guests(state, sight, frame, eye, found);
        return;
    }
    const ep_entity *viewer = frame == sight->frame ? ep_entities_get(&state->entities, sight->viewer) : NULL;
    bool has_viewer = viewer != NULL && (!has_sensors(state, sight) || ep_is_shown_to(state, sight->account, viewer));
    if (has_viewer) {
        ep_nearest_offer(&found->nearest, sight->viewer, -1);
    }
    if (has_sensors(state, sight) && frame->kind != EP_FRAME_INTERIOR) {
        found->count += has_viewer;
        sense_frame(state, sight, frame, eye, found);
        return;
    }
    ep_position_cache_offer(state, frame, eye, sight->viewer, &found->nearest);
    if (ep_occupants_of(frame)->coast_count > 0) {
        ep_nearest_settle(&found->nearest);
        ep_coast_index_offer(&state->entities, state->universe, state->tick,
                             (ep_search){.frame = frame, .point = {.position = eye}}, sight->viewer, &found->nearest);
    }
    found->count += ep_occupants_of(frame)->member_count;
}

/// A frame, and the interiors that are in it.
static void sight_members(ep_state *state, const ep_scope *sight, ep_frame *frame, sightings *found)
{
    sight_frame(state, sight, frame, found);
    if (sight->is_outdoors_only || (sight->viewer == 0 && !ep_frame_is_within(frame, sight->below))) {
        return;
    }
    EP_LIST_EACH (link, &frame->peopled) {
        ep_frame *child = EP_CONTAINER(link, ep_frame, among_peopled);
        if (child->kind == EP_FRAME_INTERIOR) {
            sight_members(state, sight, child, found);
        }
    }
}

static void sight_below(ep_state *state, const ep_scope *sight, ep_frame *frame, sightings *found)
{
    EP_LIST_EACH (link, &frame->peopled) {
        ep_frame *child = EP_CONTAINER(link, ep_frame, among_peopled);
        if (child->kind != EP_FRAME_INTERIOR) {
            sight_members(state, sight, child, found);
            sight_below(state, sight, child, found);
        }
    }
}

/// Leaves the nearest in the state's ranking, and returns how many are in view.
static size_t sight_within(ep_state *state, const ep_scope *sight, double horizon, size_t limit)
{
    sightings found = {.nearest = {.ranking = &state->ranking, .limit = limit, .horizon = horizon}};
    state->ranking.count = 0;
    // The ground comes first, since a crowd there can rule out all that is in orbit.
    if (sight->below != NULL) {
        // Nothing lives in a fixed frame itself, and any other `below` is the anchor.
        sight_below(state, sight, sight->below, &found);
    }
    for (ep_frame *frame = sight->anchor; frame != NULL; frame = frame->parent) {
        sight_members(state, sight, frame, &found);
    }
    ep_nearest_settle(&found.nearest);
    return found.count;
}

/// NULL unless anything is in it.
static ep_frame *peopled_cabin_of(const ep_entity *entity)
{
    bool is_peopled =
        entity != NULL && entity->interior != NULL && ep_occupants_of(&entity->interior->frame)->member_count > 0;
    return is_peopled ? &entity->interior->frame : NULL;
}

static void describe_ranked(ep_world *world, ep_seen *seen)
{
    const ep_state *state = &world->state;
    // Those that were passed over cost little, since an index rules most of them out.
    world->universe.visits += 4 * state->ranking.count;
    EP_EACH (near, &state->ranking) {
        const ep_entity *entity = ep_entities_get(&state->entities, near->id);
        const ep_entity *host = ep_host_of(entity->course.frame);
        *seen++ = (ep_seen){.distance = near->key,
                            .id = near->id,
                            .host = host != NULL ? host->id : 0,
                            .extent = (float)ep_entity_extent(entity),
                            .has_cargo = peopled_cabin_of(entity) != NULL};
    }
}

size_t ep_world_nearest_in_view(ep_world *world, const ep_view *view, double guess, ep_seen *seen, size_t limit)
{
    ep_state *state = ep_enter(world);
    ep_scope sight;
    if (!ep_scope_of(state, view, &sight)) {
        return 0;
    }
    // What lies past the horizon is not asked about, so to count all that is sensed it must never draw in.
    bool counts_sensed = has_sensors(state, &sight) && isinf(guess);
    size_t count = sight_within(state, &sight, guess, counts_sensed ? EP_MAX_ENTITIES : limit);
    if (state->ranking.count < limit && (state->ranking.count < count || has_sensors(state, &sight)) && !isinf(guess)) {
        count = sight_within(state, &sight, INFINITY, limit);
    }
    if (state->ranking.count > limit) {
        state->ranking.count = limit;
    }
    describe_ranked(world, seen);
    return count;
}

size_t ep_world_nearest_aboard(ep_world *world, const ep_view *view, const ep_id *hulls, size_t hull_count,
                               ep_seen *seen, size_t limit)
{
    ep_state *state = ep_enter(world);
    ep_scope sight;
    if (!ep_scope_of(state, view, &sight)) {
        return 0;
    }
    sightings found = {.nearest = {.ranking = &state->ranking, .limit = limit, .horizon = INFINITY}};
    state->ranking.count = 0;
    for (size_t i = 0; i < hull_count; i++) {
        const ep_entity *hull = ep_entities_get(&state->entities, hulls[i]);
        ep_frame *cabin = peopled_cabin_of(hull);
        // It may have gone aboard another, or out of view, since it was listed.
        if (cabin != NULL && ep_host_of(hull->course.frame) == NULL && ep_scope_takes_in(&sight, cabin)) {
            sight_members(state, &sight, cabin, &found);
        }
    }
    ep_nearest_settle(&found.nearest);
    describe_ranked(world, seen);
    return state->ranking.count;
}

void ep_world_offsets_from(ep_world *world, ep_id entity, const ep_seen *seen, size_t count, ep_vec3 *offsets)
{
    const ep_state *state = &world->state;
    const ep_entity *origin = ep_entities_get(&state->entities, entity);
    ep_vec3 eye = ep_point_at(state, origin, ep_now(state)).position;
    for (size_t i = 0; i < count; i++) {
        const ep_entity *other = ep_entities_get(&state->entities, seen[i].id);
        ep_vec3 position = ep_point_at(state, other, ep_now(state)).position;
        if (other->course.frame != origin->course.frame) {
            position = ep_reframe_position(position, other->course.frame, origin->course.frame, ep_now(state));
        }
        offsets[i] = ep_sub(position, eye);
    }
}

bool ep_world_scope_key(const ep_world *world, const ep_view *view, uint64_t *key, ep_id *outermost)
{
    ep_entity *entity = ep_entities_get(&world->state.entities, view->entity);
    if (entity == NULL) {
        return false;
    }
    ep_scope scope = frames_in_view(entity->course.frame, view);
    *key = ep_hash_mix(ep_hash_text(scope.anchor->id), scope.below != NULL ? ep_hash_text(scope.below->id) : 0);
    *outermost = ep_outermost(entity)->id;
    return true;
}

bool ep_world_opens_cabin(const ep_world *world, const char *account, ep_id host)
{
    const ep_entity *entity = ep_entities_get(&world->state.entities, host);
    return entity != NULL && entity->interior != NULL &&
           ep_is_open_to(&world->state, account, &entity->interior->frame);
}
