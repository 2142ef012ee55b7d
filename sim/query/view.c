#include "sim/query/view.h"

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

bool ep_scope_of(const ep_state *state, const ep_view *view, ep_scope *scope)
{
    ep_entity *entity = ep_entities_get(&state->entities, view->entity);
    ep_frame *frame = entity != NULL ? entity->course.frame : ep_state_frame(state, view->frame);
    if (frame == NULL) {
        return false;
    }
    *scope =
        (ep_scope){.frame = frame, .anchor = frame, .below = frame, .account = view->account, .viewer = view->entity};
    if (view->entity != 0) {
        ep_body *body = ep_body_of(frame);
        while (view->is_map && body != NULL && body->parent != NULL) {
            body = body->parent;
        }
        scope->anchor = body != NULL ? &body->inertial : ep_outside_of(frame);
        scope->below = view->is_map ? scope->anchor : body != NULL && body->parent != NULL ? &body->fixed : NULL;
    }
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
    if (sight->viewer == 0 && !ep_frame_is_within(frame, sight->below)) {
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
    // Those that it passed over cost little, since an index rules most of them out.
    world->universe.visits += 4 * state->ranking.count;
    EP_EACH (near, &state->ranking) {
        const ep_entity *host = ep_host_of(ep_entities_get(&state->entities, near->id)->course.frame);
        *seen++ = (ep_seen){.distance = near->key, .id = near->id, .host = host != NULL ? host->id : 0};
    }
    return count;
}
