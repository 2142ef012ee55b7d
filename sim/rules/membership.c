#include "sim/rules/membership.h"

#include <string.h>

#include "sim/base/assert.h"
#include "sim/rules/activity.h"
#include "sim/rules/coast.h"
#include "sim/rules/gear.h"
#include "sim/rules/maneuver.h"
#include "sim/rules/physics_step.h"
#include "sim/rules/scene_builder.h"
#include "sim/rules/sphere.h"
#include "sim/rules/surface.h"
#include "sim/rules/trigger.h"
#include "sim/rules/volume.h"
#include "sim/rules/zones.h"

/// Metres over the ground above which a surface frame is left.
static const double OFF_THE_GROUND = 1.5 * EP_NEAR_GROUND;

/// Metres per second. Anything faster stays in flight, and meets the ground as a hull would.
static const double FASTEST_ARRIVAL = 150;

/// One entity's move can join no more groups than this in a tick. The rest wait for the next.
enum {
    MOST_REGROUPINGS = 8
};

/// The surface frame for a point that is on or near the ground, or else NULL.
static ep_frame *ground_beneath(const ep_state *state, ep_frame *frame, ep_point point)
{
    ep_body *body = ep_body_of(frame);
    bool is_on_surface = frame->kind == EP_FRAME_SURFACE;
    if (body == NULL || body->def->giant ||
        (!is_on_surface && ep_length(point.position) > body->def->radius + body->terrain.highest + EP_NEAR_GROUND)) {
        return NULL;
    }
    if (is_on_surface) {
        return ep_is_lower_than(state, frame, point.position, OFF_THE_GROUND) ? frame : NULL;
    }
    ep_pose pose = ep_reframe(ep_pose_of(point), frame, &body->fixed, ep_now(state));
    double height = ep_height_over_ground(body, pose.position);
    return height < EP_NEAR_GROUND && ep_length(pose.velocity) < FASTEST_ARRIVAL
               ? ep_surface_beneath(state, body, pose.position)
               : NULL;
}

ep_frame *ep_home_of_thing(const ep_state *state, ep_frame *frame, ep_point point, const ep_entity *hull)
{
    ep_frame *home = hull != NULL ? ep_volume_of(state, hull, frame, point.position) : NULL;
    if (home == NULL) {
        home = ep_volume_below(state, frame, point.position);
    }
    if (home != NULL) {
        return home;
    }
    const ep_entity *host = ep_host_of(frame);
    if (host == NULL) {
        home = ground_beneath(state, frame, point);
        return home != NULL ? home : ep_sphere_around(state, frame, point.position);
    }
    if (!host->is_destroyed && ep_model_holds(ep_model_of(host->class), point.position, EP_DOORSTEP)) {
        return frame;
    }
    return ep_home_of_thing(state, frame->parent,
                            ep_point_of(ep_reframe(ep_pose_of(point), frame, frame->parent, ep_now(state))), NULL);
}

/// Where `entity` belongs at the end of this tick.
static ep_frame *home_of(const ep_state *state, const ep_entity *entity)
{
    ep_frame *frame = entity->course.frame;
    if (entity->motion == EP_MOTION_LANDED && !ep_has_contact(frame)) {
        ep_body *body = ep_body_of(frame);
        return ep_surface_beneath(state, body, ep_pose_in(state, entity, &body->fixed).position);
    }
    if (!ep_is_in_space(entity) && !(ep_is_loose(entity) && entity->has_moved)) {
        return frame;
    }
    ep_point point = ep_point_at(state, entity, ep_now(state));
    if (ep_is_hull(entity) || state->is_forecast) {
        return ep_is_in_clearing(frame, point.position) ? frame : ep_sphere_around(state, frame, point.position);
    }
    if (entity->is_on_terrain && entity->class->size.y < EP_NEAR_GROUND && entity->cold->near_hull == 0 &&
        frame->kind == EP_FRAME_SURFACE) {
        ep_frame *volume = ep_volume_below(state, frame, point.position);
        return volume != NULL ? volume : frame;
    }
    return ep_home_of_thing(state, frame, point, ep_entities_get(&state->entities, entity->cold->near_hull));
}

/// Describes the entity in another frame, and returns the one that it left.
static ep_frame *move_to(ep_state *state, ep_entity *entity, ep_motion motion, ep_frame *home)
{
    // Nothing can end up inside itself.
    assert(entity->interior == NULL || !ep_frame_is_within(home, &entity->interior->frame));
    ep_before_change(state, entity);
    ep_frame *from = entity->course.frame;
    ep_pose before = ep_pose_now(state, entity);
    ep_pose pose = ep_reframe(before, from, home, ep_now(state));
    if (motion != EP_MOTION_MOVING && ep_has_contact(home)) {
        pose.velocity = pose.angular_velocity = EP_ZERO;
    }
    if (entity->cold->burn.maneuver != 0) {
        ep_edit_cold(entity)->burn.direction =
            ep_rotate(pose.orientation, ep_unrotate(before.orientation, entity->cold->burn.direction));
    }
    ep_edit_cold(entity)->contacts.count = 0;
    ep_edit_cold(entity)->walk.is_grounded &= ep_has_contact(home);
    ep_set_pose(state, entity, motion, home, pose);
    ep_disturb_zones(state, entity);
    if (state->widest_zone > 0 && !state->is_forecast) {
        ep_schedule_now(state, entity);
    }
    return from;
}

static void announce(ep_state *state, const ep_entity *entity, const ep_frame *from)
{
    memcpy(ep_raise(state, EP_EVENT_FRAME_CHANGED, entity, ep_now(state))->from, from->id, sizeof from->id);
    if (entity->motion == EP_MOTION_LANDED && !ep_has_contact(from)) {
        const ep_entity *host = ep_host_of(entity->course.frame);
        ep_event *event = ep_raise(state, EP_EVENT_LANDED, entity, ep_now(state));
        event->speed = entity->cold->touchdown_speed;
        event->other = host != NULL ? host->id : 0;
    } else if (entity->has_lifted) {
        ep_raise(state, EP_EVENT_LIFTED_OFF, entity, ep_now(state));
    }
}

static void follow_up(ep_state *state, ep_entity *entity, const ep_frame *from)
{
    announce(state, entity, from);
    ep_maneuver *first = entity->maneuvers.count > 0 ? &entity->maneuvers.items[0] : NULL;
    if (first != NULL && first->id != entity->cold->burn.maneuver &&
        ep_trigger_is_met_by(&first->armed, from, entity->course.frame)) {
        ep_fire(state, entity, first, ep_now(state));
    } else {
        ep_rearm(state, entity, ep_now(state));
    }
}

static void share_surface(ep_state *state, ep_entity *entity, bool is_newcomer)
{
    bool is_settled = entity->course.frame->kind != EP_FRAME_SURFACE || state->is_forecast;
    for (int i = 0; i < MOST_REGROUPINGS && !is_settled; i++) {
        ep_entities group = {0};
        ep_frame *home = ep_regroup(state, entity, &group);
        is_settled = home == NULL;
        for (size_t j = 0; !is_settled && j < group.count; j++) {
            const ep_frame *from = move_to(state, group.items[j], group.items[j]->motion, home);
            if (!is_newcomer || group.items[j] != entity) {
                announce(state, group.items[j], from);
            }
        }
        free(group.items);
    }
}

static ep_motion motion_in(const ep_entity *entity, const ep_frame *home)
{
    if (ep_is_hull(entity) || (ep_is_in_space(entity) && !ep_has_contact(home))) {
        return entity->motion;
    }
    return ep_has_contact(home) ? EP_MOTION_MOVING : EP_MOTION_FLYING;
}

void ep_resolve(ep_state *state, ep_entity *entity)
{
    if (entity->cold->walk.is_grounded && ep_is_in_space(entity) && !entity->has_moved) {
        // No hull has held it up in this tick.
        ep_edit_cold(entity)->walk.is_grounded = false;
        ep_mark_dirty(state, entity);
    }
    ep_frame *home = home_of(state, entity);
    if (home != entity->course.frame) {
        const ep_frame *from = move_to(state, entity, motion_in(entity, home), home);
        if (from->kind == EP_FRAME_INTERIOR && ep_is_in_space(entity)) {
            ep_linger(state, entity);
        }
        follow_up(state, entity, from);
        entity->has_moved = true;
    }
    if (entity->has_moved) {
        share_surface(state, entity, false);
    }
    entity->has_moved = entity->is_on_terrain = entity->has_lifted = false;
    if (entity->cold->near_hull != 0) {
        ep_edit_cold(entity)->near_hull = 0;
    }
}

void ep_resolve_newcomer(ep_state *state, ep_entity *entity)
{
    if (entity->motion == EP_MOTION_LANDED && !ep_has_contact(entity->course.frame)) {
        move_to(state, entity, entity->motion, home_of(state, entity));
    }
    share_surface(state, entity, true);
}

void ep_take_aboard(ep_state *state, ep_entity *entity, ep_motion motion, const ep_entity *host)
{
    assert(host->interior != NULL && (!ep_is_hull(entity) || ep_can_board(entity, host)));
    ep_wake_around(state, entity);
    follow_up(state, entity, move_to(state, entity, motion, &host->interior->frame));
    ep_disturb(state, ep_outermost(entity));
}

void ep_let_go(ep_state *state, ep_entity *entity)
{
    ep_before_change(state, entity);
    ep_wake_around(state, entity);
    ep_edit_cold(entity)->berth = ep_edit_cold(entity)->port = 0;
    entity->has_moved = true;
    ep_set_pose(state, entity, ep_is_hull(entity) ? EP_MOTION_FLYING : EP_MOTION_MOVING, entity->course.frame,
                ep_pose_now(state, entity));
    ep_resolve(state, entity);
    ep_choose_motion(state, entity);
    ep_schedule_now(state, entity);
}

void ep_retire(ep_state *state, ep_entity *entity)
{
    ep_entities held = {0};
    entity->is_destroyed = true;
    ep_end_visits(state, entity);
    for (ep_link *member = entity->interior != NULL ? ep_occupants_of(&entity->interior->frame)->members.first : NULL;
         member != NULL; member = member->next) {
        EP_PUSH(&held, ep_entity_of(member));
    }
    ep_sort_by_id(&held);
    EP_EACH (guest, &held) {
        ep_before_change(state, *guest);
        // What is carried can be held through a wall, and must not be left on the far side.
        if (ep_is_character(entity) &&
            ep_is_behind_wall(state, entity, ep_pose_in(state, *guest, entity->course.frame).position)) {
            (*guest)->course.point.position = EP_ZERO;
        }
        if (ep_is_structure(*guest)) {
            announce(state, *guest, move_to(state, *guest, EP_MOTION_LANDED, entity->course.frame));
        } else {
            ep_let_go(state, *guest);
        }
    }
    free(held.items);
    ep_wake_around(state, entity);
    ep_state_remove(state, entity);
}

/// How many hulls deep the entity is, with all that it holds.
static int depth_of(const ep_entity *hull)
{
    int deepest = 0;
    for (ep_link *link = hull->interior != NULL ? ep_occupants_of(&hull->interior->frame)->hulls.first : NULL;
         link != NULL; link = link->next) {
        int depth = depth_of(ep_hull_of(link));
        if (depth > deepest) {
            deepest = depth;
        }
    }
    return deepest + 1;
}

bool ep_can_board(const ep_entity *guest, const ep_entity *host)
{
    int depth = guest != NULL ? depth_of(guest) : 1;
    for (; host != NULL && host != guest; host = ep_host_of(host->course.frame)) {
        depth++;
    }
    return host == NULL && depth <= EP_MAX_NESTING;
}
