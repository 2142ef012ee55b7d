#include "sim/rules/moving_parts.h"

#include "sim/contact/slide.h"
#include "sim/rules/encounter.h"
#include "sim/rules/gravity.h"
#include "sim/rules/physics_step.h"
#include "sim/rules/scene_builder.h"
#include "sim/state/parts.h"

/// Metres by which a part may press into something, and within which it holds something up.
static const double GIVE = 0.01;
static const double RESTING_ON = 0.05;

/// One tick of one part, in its hull's coordinates.
typedef struct stroke {
    ep_state *state;
    const ep_entity *hull, *outermost;
    ep_rigid_body before, after;
    ep_bounds bounds;
} stroke;

static ep_rigid_body body_at(const ep_geometry *geometry, ep_pose pose)
{
    return (ep_rigid_body){.geometry = geometry,
                           .placed = {.position = pose.position, .orientation = pose.orientation},
                           .velocity = pose.velocity,
                           .angular_velocity = pose.angular_velocity};
}

/// Its normal points at the shape. Its separation is infinite if no piece is near.
static ep_manifold deepest_touch(const stroke *move, const ep_rigid_body *rigid, const ep_placed_shape *placed,
                                 ep_vec3 unless_along)
{
    ep_pieces *pieces = &ep_workspace_of(move->state)->pieces;
    ep_bounds bounds = ep_shape_bounds(placed, EP_ZERO, RESTING_ON);
    ep_manifold deepest = {.separation = INFINITY};
    pieces->count = 0;
    ep_gather_pieces(rigid, &bounds, pieces);
    EP_EACH (piece, pieces) {
        ep_manifold touch = ep_collide(&piece->placed, placed, RESTING_ON);
        if (touch.separation < deepest.separation && ep_dot(touch.normal, unless_along) < EP_STEEPEST) {
            deepest = touch;
        }
    }
    return deepest;
}

static bool presses_further(double before, double after)
{
    return after < -GIVE && after < before - 1e-9;
}

/// Whether the hull's own walls and roofs leave a rider no room to be carried.
static bool would_crush(const stroke *move, const ep_placed_shape *rider, ep_vec3 up)
{
    ep_rigid_body walls = body_at(&ep_model_of(move->hull->class)->geometry, EP_REST_POSE);
    walls.open_doors = move->hull->cold->open_doors;
    ep_placed_shape carried = *rider;
    carried.position =
        ep_add_scaled(rider->position, ep_velocity_at(&move->after, rider->position), 1.0 / ep_state_hz(move->state));
    // A floor takes over a rider that is brought down to it.
    return presses_further(deepest_touch(move, &walls, rider, up).separation,
                           deepest_touch(move, &walls, &carried, up).separation);
}

/// The way up for something that a part could carry, in its own frame's axes, or else zero.
static ep_vec3 up_for(const stroke *move, const ep_entity *other)
{
    if (!ep_is_in_space(other)) {
        return ep_is_loose(other) ? ep_gravity_at(other->course.frame, other->course.point).up : EP_ZERO;
    }
    if (other->cold->walk.is_grounded) {
        return ep_rotate(ep_pose_now(move->state, other).orientation, EP_UP);
    }
    // What lies high up on something that stands on the ground is in open space, but has its weight.
    return !ep_is_hull(other) && !ep_is_in_space(move->outermost)
               ? ep_unit(ep_point_at(move->state, other, ep_now(move->state)).position)
               : EP_ZERO;
}

static bool is_in_the_way(const stroke *move, const ep_entity *other, ep_pose pose, const ep_placed_shape *placed)
{
    ep_vec3 up =
        ep_rotate(pose.orientation, ep_unrotate(ep_pose_now(move->state, other).orientation, up_for(move, other)));
    // Legs step over what is low.
    double step = ep_is_zero(up) ? 0 : other->class->gait.step_height;
    ep_placed_shape upper = *placed;
    upper.shape.half.y -= step / 2;
    upper.position = ep_add_scaled(upper.position, up, step / 2);
    double gap = deepest_touch(move, &move->after, &upper, up).separation;
    if (gap < -GIVE && presses_further(deepest_touch(move, &move->before, &upper, up).separation, gap)) {
        return true;
    }
    ep_manifold support = deepest_touch(move, &move->before, placed, EP_ZERO);
    return support.separation < RESTING_ON && ep_dot(support.normal, up) >= EP_STEEPEST &&
           would_crush(move, placed, up);
}

/// Wakes it if it is near, and returns whether it is in the way.
static bool meets(const stroke *move, ep_entity *other)
{
    bool holds_hull =
        other->interior != NULL && ep_frame_is_within(&move->hull->interior->frame, &other->interior->frame);
    if (holds_hull || other->motion == EP_MOTION_DOCKED || ep_is_structure(other) ||
        ep_model_of(other->class)->extent > ep_model_of(move->hull->class)->extent) {
        return false;
    }
    ep_pose pose = ep_pose_in(move->state, other, &move->hull->interior->frame);
    ep_placed_shape placed = ep_place_shape(&ep_model_of(other->class)->outline, &pose);
    ep_bounds bounds = ep_shape_bounds(&placed, EP_ZERO, RESTING_ON);
    if (!ep_bounds_overlap(&bounds, &move->bounds)) {
        return false;
    }
    ep_wake(move->state, other);
    return !ep_is_absent(other) && is_in_the_way(move, other, pose, &placed);
}

static bool meets_any_in(const stroke *move, const ep_frame *frame)
{
    bool is_blocked = false;
    EP_LIST_EACH (member, &ep_occupants_of(frame)->members) {
        is_blocked |= meets(move, ep_entity_of(member));
    }
    return is_blocked;
}

/// Lists what the hull, or whatever holds it, could touch in open space in this tick.
static void list_encountered(ep_state *state, const ep_entity *outermost)
{
    state->near.count = 0;
    EP_EACH (pair, &state->meetings) {
        if (pair->older == outermost || pair->younger == outermost) {
            EP_PUSH(&state->near, pair->older == outermost ? pair->younger : pair->older);
        }
    }
}

static void announce(ep_state *state, ep_event_kind kind, ep_entity *hull, const ep_part_state *part)
{
    const ep_part_def *def = &hull->class->interior->parts[part->part];
    ep_event *event = ep_raise(state, kind, hull, ep_now(state));
    event->part = def->name;
    event->stop = def->stops[part->stop].name;
    ep_mark_dirty(state, hull);
}

static void drive(ep_state *state, ep_entity *hull, ep_part_state *part)
{
    const ep_geometry *geometry = &ep_model_of(hull->class)->parts[part->part].geometry;
    stroke move = {.state = state,
                   .hull = hull,
                   .outermost = ep_outermost(hull),
                   .before = body_at(geometry, ep_part_pose(hull, part->part, state->tick - 1, ep_state_hz(state))),
                   .after = body_at(geometry, ep_part_pose(hull, part->part, state->tick, ep_state_hz(state)))};
    move.bounds = ep_bounds_union(ep_body_bounds(&move.before), ep_body_bounds(&move.after));
    bool is_blocked = meets_any_in(&move, &hull->interior->frame);
    for (const ep_entity *inner = hull; inner != NULL && ep_has_contact(inner->course.frame);
         inner = ep_host_of(inner->course.frame)) {
        is_blocked |= meets_any_in(&move, inner->course.frame);
    }
    EP_EACH (other, &state->near) {
        is_blocked |= meets(&move, *other);
    }
    if (is_blocked) {
        part->phase = EP_PART_BLOCKED;
        part->since = state->tick - 1;
        part->ticks = 0;
        part->position = move.before.placed.position;
        part->orientation = move.before.placed.orientation;
        announce(state, EP_EVENT_PART_BLOCKED, hull, part);
    }
}

void ep_drive_parts(ep_state *state, ep_entity *hull)
{
    if (!ep_has_moving_part(hull)) {
        return;
    }
    list_encountered(state, ep_outermost(hull));
    EP_EACH (part, &hull->cold->parts) {
        if (part->phase == EP_PART_MOVING) {
            drive(state, hull, part);
        }
    }
}

void ep_finish_parts(ep_state *state, ep_entity *hull)
{
    EP_EACH (part, &hull->cold->parts) {
        if (part->phase == EP_PART_MOVING && state->tick - part->since >= part->ticks) {
            *part = (ep_part_state){.part = part->part, .stop = part->stop, .phase = EP_PART_AT_STOP};
            announce(state, EP_EVENT_PART_ARRIVED, hull, part);
        }
    }
    ep_trim_parts(hull);
}
