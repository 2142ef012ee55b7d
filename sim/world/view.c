// What a point of view takes in. The frame decides first, and distance only sets the order.
#include "epicycle/query.h"
#include "sim/world/internal.h"
#include "sim/world/privacy.h"

typedef struct scope {
    ep_frame *frame; ///< Where the viewer is.
    ep_vec3 position;
    ep_frame *anchor; ///< This frame and those above it are in view.
    ep_frame *below;  ///< So is all at or under this one, unless it is NULL.
    const char *account;
    ep_id viewer;
} scope;

typedef EP_ARRAY(ep_seen) sightings;

/// The frame itself, or for an interior the frame of the outermost hull.
static ep_frame *outside_of(ep_frame *frame)
{
    return ep_host_of(frame) != NULL ? ep_outermost(ep_host_of(frame))->course.frame : frame;
}

static bool scope_of(ep_world *world, const ep_view *view, scope *out)
{
    const ep_state *state = ep_enter(world);
    ep_entity *entity = ep_roster_get(&state->roster, view->entity);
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

static void sight_members(const ep_state *state, const scope *sight, ep_frame *frame, sightings *found)
{
    if (frame->members.first == NULL) {
        return;
    }
    ep_instant now = ep_now(state);
    ep_vec3 eye = ep_reframe_position(sight->position, sight->frame, frame, now);
    bool is_open = ep_is_open_to(state, sight->account, frame);
    EP_LIST_EACH (member, &frame->members) {
        const ep_entity *entity = ep_entity_of(member);
        if (is_open || (entity->motion == EP_MOTION_DOCKED && ep_is_shown_to(state, sight->account, entity))) {
            double distance =
                entity->id == sight->viewer ? -1 : ep_distance(eye, ep_point_at(state, entity, now).position);
            EP_PUSH(found, (ep_seen){distance, entity->id, ep_host_of(frame) != NULL ? ep_host_of(frame)->id : 0});
        }
        if (entity->interior != NULL && (sight->viewer != 0 || ep_frame_is_within(frame, sight->below))) {
            sight_members(state, sight, &entity->interior->frame, found);
        }
    }
}

static void sight_below(const ep_state *state, const scope *sight, ep_frame *frame, sightings *found)
{
    EP_LIST_EACH (link, &frame->children) {
        ep_frame *child = EP_CONTAINER(link, ep_frame, sibling);
        if (child->population > 0 && child->kind != EP_FRAME_INTERIOR) {
            sight_members(state, sight, child, found);
            sight_below(state, sight, child, found);
        }
    }
}

static int compare_sightings(const void *left, const void *right)
{
    const ep_seen *a = left;
    const ep_seen *b = right;
    return a->distance != b->distance ? EP_ORDER(a->distance, b->distance) : EP_ORDER(a->id, b->id);
}

size_t ep_world_survey(ep_world *world, const ep_view *view, ep_seen *seen, size_t limit)
{
    scope sight;
    if (!scope_of(world, view, &sight)) {
        return 0;
    }
    sightings found = {0};
    for (ep_frame *frame = sight.anchor; frame != NULL; frame = frame->parent) {
        sight_members(&world->state, &sight, frame, &found);
    }
    if (sight.below != NULL) {
        // Nothing lives in a fixed frame itself, and any other `below` is the anchor.
        sight_below(&world->state, &sight, sight.below, &found);
    }
    EP_SORT(&found, compare_sightings);
    for (size_t i = 0; i < found.count && i < limit; i++) {
        seen[i] = found.items[i];
    }
    free(found.items);
    return found.count;
}
