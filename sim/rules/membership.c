#include "sim/rules/membership.h"

#include "sim/rules/horizon.h"
#include "sim/rules/maneuver.h"
#include "sim/rules/trigger.h"

#include <string.h>

/// Metres from its origin within which a surface frame takes in whatever lands.
static const double SURFACE_RADIUS = 2000;

static ep_frame *child_around(const ep_state *state, const ep_body *centre, ep_vec3 position)
{
    double distance = ep_length(position);
    for (size_t i = 0; i < centre->def->body_count; i++) {
        ep_body *child = &centre->children[i];
        if (ep_is_in_band(child, distance) &&
            ep_distance(position, ep_frame_pose(&child->inertial, ep_now(state)).position) <
                EP_ENTER_AT * child->sphere) {
            return &child->inertial;
        }
    }
    return NULL;
}

static ep_frame *system_around(const ep_state *state, ep_place place)
{
    ep_frame *system = NULL;
    ep_stars stars = {0};
    ep_universe_stars_near(state->universe, place, 0, &stars);
    EP_EACH (star, &stars) {
        if (ep_star_distance(star, place) < EP_ENTER_AT * star->reach) {
            system = &ep_universe_system(state->universe, star->id)->inertial;
        }
    }
    free(stars.items);
    return system;
}

static ep_frame *frame_between_stars(const ep_state *state, ep_frame *frame, ep_vec3 position)
{
    ep_place place = ep_place_moved(frame->place, position);
    ep_frame *system = system_around(state, place);
    if (system != NULL) {
        return system;
    }
    bool stays = frame->kind == EP_FRAME_SECTOR && ep_largest(position) <= EP_SECTOR_EXIT;
    return stays ? frame : ep_universe_sector(state->universe, place.sector);
}

/// One step toward where a point belongs: children before the parent. It is `frame` itself at the end.
static ep_frame *next_frame(const ep_state *state, ep_frame *frame, ep_vec3 position)
{
    const ep_body *centre = ep_centre_of(frame);
    if (centre == NULL) {
        return frame->depth > 1 ? frame->parent : frame_between_stars(state, frame, position);
    }
    ep_frame *child = child_around(state, centre, position);
    if (child != NULL) {
        return child;
    }
    if (ep_length(position) <= EP_LEAVE_AT * centre->sphere) {
        return frame;
    }
    return frame->depth > 1 ? frame->parent : frame_between_stars(state, frame, position);
}

ep_frame *ep_sphere_around(const ep_state *state, ep_frame *frame, ep_vec3 position)
{
    // No honest walk is longer than out of the deepest moon and into another. Only a sphere that is smaller than the
    // rounding of its own position could go on.
    for (int steps = 0; steps < 2 * EP_MAX_BODY_DEPTH + 8; steps++) {
        ep_frame *next = next_frame(state, frame, position);
        if (next == frame) {
            break;
        }
        position = ep_reframe(ep_pose_of((ep_point){.position = position}), frame, next, ep_now(state)).position;
        frame = next;
    }
    return frame;
}

static ep_id oldest_in(const ep_frame *frame)
{
    ep_id oldest = UINT64_MAX;
    EP_LIST_EACH (member, &frame->members) {
        oldest = ep_entity_of(member)->id < oldest ? ep_entity_of(member)->id : oldest;
    }
    return oldest;
}

/// The surface frame of the oldest neighbour, or else a new one right beneath.
static ep_frame *surface_beneath(const ep_state *state, const ep_entity *entity, ep_pose pose)
{
    ep_body *body = ep_body_of(entity->course.frame);
    ep_vec3 position = ep_reframe(pose, entity->course.frame, &body->fixed, ep_now(state)).position;
    ep_frame *shared = NULL;
    EP_LIST_EACH (link, &body->fixed.children) {
        ep_frame *surface = EP_CONTAINER(link, ep_frame, sibling);
        if (surface->population > 0 &&
            ep_distance(position, ep_frame_pose(surface, ep_now(state)).position) <= SURFACE_RADIUS &&
            (shared == NULL || oldest_in(surface) < oldest_in(shared))) {
            shared = surface;
        }
    }
    return shared != NULL ? shared : ep_universe_surface(state->universe, body, ep_site_beneath(position));
}

/// Where `entity` belongs at the end of this tick.
static ep_frame *home_of(const ep_state *state, const ep_entity *entity)
{
    ep_frame *frame = entity->course.frame;
    if (entity->motion != EP_MOTION_LANDED) {
        return ep_sphere_around(state, frame, ep_point_at(state, entity, ep_now(state)).position);
    }
    return frame->kind == EP_FRAME_SURFACE ? frame
                                           : surface_beneath(state, entity, ep_pose_at(state, entity, ep_now(state)));
}

ep_frame *ep_move_home(ep_state *state, ep_entity *entity)
{
    ep_frame *from = entity->course.frame;
    ep_frame *home = home_of(state, entity);
    if (home == from) {
        return NULL;
    }
    ep_instant now = ep_now(state);
    ep_pose before = ep_pose_at(state, entity, now);
    ep_pose pose = ep_reframe(before, from, home, now);
    if (entity->motion == EP_MOTION_LANDED) {
        pose.velocity = pose.angular_velocity = EP_ZERO; // Only rounding is left of them.
    }
    if (entity->burn.maneuver != 0) {
        entity->burn.direction = ep_rotate(pose.orientation, ep_unrotate(before.orientation, entity->burn.direction));
    }
    ep_set_course(state, entity, entity->motion, home, now, ep_point_of(pose));
    ep_set_attitude(state, entity, now, (ep_attitude){pose.orientation, pose.angular_velocity});
    return from;
}

static void announce(ep_state *state, const ep_entity *entity, const ep_frame *from)
{
    memcpy(ep_raise(state, EP_EVENT_FRAME_CHANGED, entity, ep_now(state))->from, from->id, sizeof from->id);
    if (entity->motion == EP_MOTION_LANDED) {
        ep_raise(state, EP_EVENT_LANDED, entity, ep_now(state))->speed = entity->touchdown_speed;
    } else if (from->kind == EP_FRAME_SURFACE) {
        ep_raise(state, EP_EVENT_LIFTED_OFF, entity, ep_now(state));
    }
}

void ep_resolve(ep_state *state, ep_entity *entity)
{
    const ep_frame *from = ep_move_home(state, entity);
    if (from == NULL) {
        return;
    }
    announce(state, entity, from);
    ep_maneuver *first = entity->maneuvers.count > 0 ? &entity->maneuvers.items[0] : NULL;
    if (first != NULL && first->id != entity->burn.maneuver &&
        ep_cue_is_met_by(&first->cue, from, entity->course.frame)) {
        ep_fire(state, entity, first, ep_now(state));
    } else {
        ep_rearm(state, entity, ep_now(state));
    }
}
