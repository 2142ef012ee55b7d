#include "sim/query/view.h"

#include "sim/lookup/lookup.h"
#include "sim/lookup/privacy.h"
#include "sim/state/coast_index.h"
#include "sim/state/position_cache.h"

typedef struct scope {
    ep_frame *frame; ///< Where the viewer is.
    ep_vec3 position;
    ep_frame *anchor; ///< This frame and those above it are in view.
    ep_frame *below;  ///< So is all at or under this one, unless it is NULL.
    const char *account;
    ep_id viewer;
} scope;

typedef struct sightings {
    ep_nearest nearest;
    size_t count; ///< Of all that are in view.
} sightings;

/// The frame itself, or for an interior the frame of the outermost hull.
static ep_frame *outside_of(ep_frame *frame)
{
    return ep_host_of(frame) != NULL ? ep_outermost(ep_host_of(frame))->course.frame : frame;
}

static bool scope_of(ep_world *world, const ep_view *view, scope *out)
{
    const ep_state *state = ep_enter(world);
    ep_entity *entity = ep_entities_get(&state->entities, view->entity);
    ep_frame *frame = entity != NULL ? entity->course.frame : ep_state_frame(state, view->frame);
    if (frame == NULL) {
        return false;
    }
    *out = (scope){.frame = frame, .anchor = frame, .below = frame, .account = view->account, .viewer = view->entity};
    if (view->entity != 0) {
        ep_body *body = ep_body_of(frame);
        while (view->is_map && body != NULL && body->parent != NULL) {
            body = body->parent;
        }
        out->anchor = body != NULL ? &body->inertial : outside_of(frame);
        out->below = view->is_map ? out->anchor : body != NULL && body->parent != NULL ? &body->fixed : NULL;
        out->position = entity != NULL ? ep_pose_at(state, entity, ep_now(state)).position : EP_ZERO;
    }
    return true;
}

bool ep_world_sees(ep_world *world, const ep_view *view, const char *frame)
{
    scope sight;
    ep_frame *seen = scope_of(world, view, &sight) ? ep_state_frame(&world->state, frame) : NULL;
    if (seen == NULL) {
        return false;
    }
    bool is_near = ep_frame_is_within(sight.anchor, sight.viewer != 0 ? outside_of(seen) : seen) ||
                   ep_frame_is_within(seen, sight.below);
    return is_near && ep_is_open_to(&world->state, sight.account, seen);
}

/// Of a closed cabin, only the hulls that are docked to it are seen.
static void sight_guests(const ep_state *state, const scope *sight, const ep_frame *frame, ep_vec3 eye,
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

static void sight_frame(ep_state *state, const scope *sight, ep_frame *frame, sightings *found)
{
    bool is_open = ep_occupants_of(frame)->member_count > 0 && ep_is_open_to(state, sight->account, frame);
    if (!is_open && ep_occupants_of(frame)->hulls.first == NULL) {
        return;
    }
    ep_vec3 eye = ep_reframe_position(sight->position, sight->frame, frame, ep_now(state));
    if (!is_open) {
        sight_guests(state, sight, frame, eye, found);
        return;
    }
    if (frame == sight->frame && ep_entities_get(&state->entities, sight->viewer) != NULL) {
        ep_nearest_offer(&found->nearest, sight->viewer, -1);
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
static void sight_members(ep_state *state, const scope *sight, ep_frame *frame, sightings *found)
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

static void sight_below(ep_state *state, const scope *sight, ep_frame *frame, sightings *found)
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
static size_t sight_within(ep_state *state, const scope *sight, double horizon, size_t limit)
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
    scope sight;
    if (!scope_of(world, view, &sight)) {
        return 0;
    }
    ep_state *state = &world->state;
    size_t count = sight_within(state, &sight, guess, limit);
    if (state->ranking.count < limit && state->ranking.count < count) {
        sight_within(state, &sight, INFINITY, limit);
    }
    // Those that it passed over cost little, since an index rules most of them out.
    world->universe.visits += 4 * state->ranking.count;
    EP_EACH (near, &state->ranking) {
        const ep_entity *host = ep_host_of(ep_entities_get(&state->entities, near->id)->course.frame);
        *seen++ = (ep_seen){.distance = near->key, .id = near->id, .host = host != NULL ? host->id : 0};
    }
    return count;
}
