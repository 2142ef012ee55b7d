#include "sim/rules/impact.h"

#include "sim/base/assert.h"
#include "sim/contact/collide.h"
#include "sim/rules/activity.h"
#include "sim/rules/disengage.h"
#include "sim/rules/gravity.h"
#include "sim/rules/hull_pieces.h"
#include "sim/rules/maneuver.h"
#include "sim/rules/membership.h"
#include "sim/rules/passage.h"
#include "sim/rules/physics_step.h"
#include "sim/rules/scene_builder.h"

static const double HULL_RESTITUTION = 0.3;

/// The cosine of 30 degrees: how level a deck and a hull must be for one to set down on the other.
static const double LEVEL = 0.8660254037844387;

/// Metres. A collider that overlaps by more than the first, as a door sill does at a port, did not get there by
/// touching and is passed through. Past the second, so is the whole hull.
static const double CAUGHT = 0.1;
static const double EMBEDDED = 0.75;

void ep_deflect(ep_state *state, ep_entity *entity, ep_pose pose)
{
    pose.velocity = ep_limited(pose.velocity, EP_MAX_SPEED);
    pose.angular_velocity = ep_limited(pose.angular_velocity, EP_MAX_SPIN);
    ep_set_pose(state, entity, entity->motion, entity->course.frame, pose);
    ep_rearm(state, entity, ep_now(state));
    ep_linger(state, entity);
}

/// The first touch of a tick, in the larger hull's coordinates.
typedef struct touch {
    ep_id owner; ///< Of the collider, or 0 if nothing was touched.
    double part;
    ep_vec3 position; ///< Of the smaller hull, just touching.
    ep_vec3 point, normal;
} touch;

/// The middle of the patch that is touched, on the first shape's surface.
static ep_vec3 middle_of(const ep_manifold *manifold)
{
    ep_vec3 sum = EP_ZERO;
    for (int i = 0; i < manifold->count; i++) {
        sum = ep_add(
            sum, ep_add_scaled(manifold->points[i].position, manifold->normal, -manifold->points[i].separation / 2));
    }
    return ep_scale(sum, 1.0 / manifold->count);
}

static touch first_touch(ep_scene_builder *builder, const ep_entity *hull, const ep_placed_shape *outline,
                         const ep_passage *local)
{
    ep_placed_shape start = ep_place_shape(outline, &local->start);
    ep_placed_shape turned =
        ep_place_shape(outline, &(ep_pose){.position = local->start.position, .orientation = local->end.orientation});
    ep_vec3 shift = ep_sub(local->end.position, local->start.position);
    touch first = {.part = INFINITY};
    const ep_pieces *pieces = ep_hull_pieces(
        builder, hull,
        ep_bounds_union(ep_shape_bounds(&start, EP_ZERO, 0), ep_shape_bounds(&turned, shift, EP_CONTACT_MARGIN)));
    EP_EACH (piece, pieces) {
        double overlap = -ep_collide(&piece->placed, &start, 0).separation;
        bool is_hull = piece->body->geometry != NULL;
        if (is_hull && overlap > ep_min(EMBEDDED, ep_max(ep_shape_core(outline->shape), CAUGHT))) {
            return (touch){0};
        }
        ep_manifold manifold;
        double part = ep_collide_moving(&manifold, &piece->placed, &turned, shift, EP_CONTACT_MARGIN);
        double final_gap = manifold.separation + ep_dot(shift, manifold.normal) * (1 - part);
        if (overlap <= CAUGHT && manifold.count > 0 && final_gap < -ep_max(overlap, 0) - 1e-6 && part < first.part) {
            ep_vec3 position =
                ep_add_scaled(ep_add_scaled(local->start.position, shift, part), manifold.normal, -manifold.separation);
            first = (touch){.owner = piece->body->owner,
                            .part = part,
                            .position = position,
                            .point = middle_of(&manifold),
                            .normal = manifold.normal};
        }
    }
    return first;
}

/// The hull's pose is in the coordinates of `larger`, and the deck may be that of one of its guests.
static bool set_down(ep_state *state, ep_entity *hull, const ep_entity *larger, const touch *met, ep_pose pose)
{
    const ep_entity *host = ep_entities_get(&state->entities, met->owner);
    // One that is leaving may scrape the deck as it turns, but does not land on it.
    if ((host->class->interior == NULL && !ep_is_structure(host)) || !ep_is_in_space(hull) ||
        ep_dot(pose.velocity, met->normal) > 0 || ep_length(pose.velocity) > hull->class->landing_speed ||
        !ep_can_board(hull, host)) {
        return false;
    }
    ep_frame *outer = &larger->interior->frame;
    ep_pose aboard = ep_reframe(pose, outer, &host->interior->frame, ep_now(state));
    ep_vec3 up = ep_gravity_at(&host->interior->frame, (ep_point){.position = aboard.position}).up;
    up = ep_rotate(pose.orientation, ep_unrotate(aboard.orientation, up));
    // A structure can be landed on anywhere, and a ship only inside.
    if (!(ep_is_structure(host) || ep_model_holds(ep_model_of(host->class), aboard.position, 0)) ||
        ep_dot(met->normal, up) < LEVEL || ep_dot(ep_rotate(pose.orientation, EP_UP), met->normal) < LEVEL) {
        return false;
    }
    ep_edit_cold(hull)->touchdown_speed = ep_length(pose.velocity);
    double height = ep_dot(ep_sub(pose.position, met->point), met->normal);
    ep_pose rest = {.position = ep_add_scaled(pose.position, met->normal, hull->class->gear->y - height),
                    .orientation = ep_point_axis(pose.orientation, EP_UP, met->normal)};
    ep_set_pose(state, hull, EP_MOTION_FLYING, hull->course.frame,
                ep_reframe(rest, outer, hull->course.frame, ep_now(state)));
    ep_take_aboard(state, hull, EP_MOTION_LANDED, host);
    return true;
}

/// One side of a collision, in the axes of open space. What is landed or bolted does not give.
typedef struct party {
    ep_entity *entity;
    ep_frame *space;
    ep_pose pose;
    ep_vec3 arm;
    double inverse_mass;
} party;

static party party_of(ep_entity *entity, ep_frame *space, ep_pose pose, ep_vec3 point)
{
    return (party){.entity = entity,
                   .space = space,
                   .pose = pose,
                   .arm = ep_sub(point, pose.position),
                   .inverse_mass = ep_is_in_space(entity) || ep_is_loose(entity) ? 1 / ep_entity_mass(entity) : 0};
}

static ep_vec3 spin_from(const party *side, ep_vec3 impulse)
{
    const ep_class_def *class = side->entity->class;
    if (ep_is_character(side->entity)) {
        return EP_ZERO;
    }
    ep_shape shape =
        ep_class_is_hull(class) ? (ep_shape){.half = ep_scale(class->size, 0.5)} : ep_model_of(class)->outline.shape;
    ep_vec3 moment = ep_unrotate(side->pose.orientation, ep_cross(side->arm, ep_scale(impulse, side->inverse_mass)));
    return ep_rotate(side->pose.orientation, ep_divide(moment, ep_shape_inertia(shape)));
}

static ep_vec3 velocity_at_point(const party *side)
{
    return ep_add(side->pose.velocity, ep_cross(side->pose.angular_velocity, side->arm));
}

static double mobility(const party *side, ep_vec3 normal)
{
    return side->inverse_mass + ep_dot(ep_cross(spin_from(side, normal), side->arm), normal);
}

static void strike(ep_state *state, party side, ep_vec3 impulse, ep_vec3 shift)
{
    ep_entity *entity = side.entity;
    if (side.inverse_mass == 0) {
        return;
    }
    side.pose.position = ep_add(side.pose.position, shift);
    side.pose.velocity = ep_add_scaled(side.pose.velocity, impulse, side.inverse_mass);
    side.pose.angular_velocity = ep_add(side.pose.angular_velocity, spin_from(&side, impulse));
    if (ep_is_in_space(entity)) {
        ep_deflect(state, entity, side.pose);
        return;
    }
    // It is among walls, so only its contact world may move it.
    ep_pose pose = ep_reframe(side.pose, side.space, entity->course.frame, ep_now(state));
    pose.position = entity->course.point.position;
    pose.orientation = entity->attitude.orientation;
    ep_set_pose(state, entity, EP_MOTION_MOVING, entity->course.frame, pose);
    ep_wake(state, entity);
}

/// Each bears the share of the speed that the other's mass gives it. The normal points at the first.
static void report(ep_state *state, const party *side, const party *other, ep_vec3 normal, double speed)
{
    ep_entity *entity = side->entity;
    ep_pose place = {.position = ep_add(side->pose.position, side->arm), .orientation = EP_IDENTITY};
    place = ep_reframe(place, side->space, entity->course.frame, ep_now(state));
    ep_raise_collision(state, entity,
                       &(ep_blow){.speed = speed,
                                  .point = place.position,
                                  .normal = ep_rotate(place.orientation, normal),
                                  .other = other->entity->id});
    ep_note_ramming(state, entity, other->entity);
    bool is_fixed = other->entity->motion == EP_MOTION_BOLTED || ep_is_structure(other->entity);
    double mass = ep_entity_mass(other->entity);
    if (speed * (is_fixed ? 1 : mass / (ep_entity_mass(entity) + mass)) > entity->class->crash_speed) {
        ep_destroy(state, entity, speed);
        ep_schedule_now(state, entity);
    }
}

/// Two that go on knocking or leaning against each other are still in the same collision, unless it gets hard.
static bool is_news(ep_state *state, ep_entity *smaller, const ep_entity *larger, double speed)
{
    enum {
        QUIET_SECONDS = 3
    };
    bool is_same = smaller->cold->last_hit == larger->id &&
                   state->tick - smaller->cold->last_hit_tick <= (int64_t)QUIET_SECONDS * ep_state_hz(state);
    ep_edit_cold(smaller)->last_hit = larger->id;
    ep_edit_cold(smaller)->last_hit_tick = state->tick;
    ep_mark_dirty(state, smaller);
    return !is_same || speed > ep_min(smaller->class->landing_speed, larger->class->landing_speed);
}

/// The outline of one entity, swept against the colliders of a hull.
typedef struct encounter {
    ep_entity *visitor, *hull;
    ep_frame *space;
    ep_passage own, outer, local;
    touch met;
} encounter;

static encounter encounter_of(ep_state *state, ep_entity *visitor, ep_entity *hull)
{
    encounter both = {
        .visitor = visitor, .hull = hull, .space = (ep_is_in_space(visitor) ? visitor : hull)->course.frame};
    both.own = ep_passage_of(state, visitor, both.space);
    both.outer = ep_passage_of(state, hull, both.space);
    both.local = ep_passage_seen_from(&both.outer, &both.own);
    ep_scene_builder builder = ep_scene_builder_in(state);
    both.met = first_touch(&builder, hull, &ep_model_of(visitor->class)->outline, &both.local);
    ep_scene_builder_free(&builder);
    return both;
}

/// Takes the two back to where they touched, with one impulse between them, unless they close at under `least`.
static bool exchange(ep_state *state, const encounter *both, double least)
{
    ep_quat axes = both->outer.end.orientation;
    ep_vec3 normal = ep_rotate(axes, both->met.normal);
    ep_vec3 retreat = ep_rotate(axes, ep_sub(both->met.position, both->local.end.position));
    ep_vec3 point = ep_add(both->outer.end.position, ep_rotate(axes, both->met.point));
    party a = party_of(both->visitor, both->space, both->own.end, ep_sub(point, retreat));
    party b = party_of(both->hull, both->space, both->outer.end, point);
    double speed = ep_max(ep_dot(ep_sub(velocity_at_point(&b), velocity_at_point(&a)), normal), 0);
    if (speed < least) {
        return false;
    }
    double restitution = ep_is_hull(a.entity) || a.inverse_mass == 0
                             ? HULL_RESTITUTION
                             : ep_max(a.entity->class->restitution, b.entity->class->restitution);
    ep_vec3 impulse = ep_scale(normal, (1 + restitution) * speed / (mobility(&a, normal) + mobility(&b, normal)));
    double share = ep_is_in_space(a.entity) ? a.inverse_mass / (a.inverse_mass + b.inverse_mass) : 0;
    strike(state, a, impulse, ep_scale(retreat, share));
    strike(state, b, ep_scale(impulse, -1), ep_scale(retreat, share - 1));
    a.pose.position = ep_add_scaled(a.pose.position, retreat, share);
    b.pose.position = ep_add_scaled(b.pose.position, retreat, share - 1);
    // A bolted prop takes the blow, and passes the impulse on to its hull.
    ep_entity *touched = ep_entities_get(&state->entities, both->met.owner);
    if (!ep_is_hull(touched)) {
        b.entity = touched;
    }
    if (is_news(state, a.entity, b.entity, speed)) {
        report(state, &a, &b, normal, speed);
        report(state, &b, &a, ep_scale(normal, -1), speed);
    }
    return true;
}

void ep_collide_hulls(ep_state *state, ep_entity *smaller, ep_entity *larger)
{
    assert(ep_is_hull(smaller) && ep_is_hull(larger) && smaller != larger);
    encounter both = encounter_of(state, smaller, larger);
    ep_pose touching = both.local.end;
    touching.position = both.met.position;
    if (both.met.owner != 0 && !set_down(state, smaller, larger, &both.met, touching)) {
        exchange(state, &both, 0);
    }
}

bool ep_collide_thing(ep_state *state, ep_entity *thing, ep_entity *hull)
{
    /// A hull that is this many times as heavy as a thing is not moved by a soft touch.
    static const double MUCH_HEAVIER = 10;
    bool moves_hull = ep_is_in_space(hull) && (thing->motion == EP_MOTION_BOLTED ||
                                               ep_entity_mass(hull) < MUCH_HEAVIER * ep_entity_mass(thing));
    double least = moves_hull ? 0 : ep_min(thing->class->landing_speed, hull->class->landing_speed);
    ep_frame *frame = thing->course.frame;
    if (ep_length(ep_pose_from_parent(ep_pose_in(state, hull, frame), ep_pose_now(state, thing)).velocity) < least) {
        return false;
    }
    encounter both = encounter_of(state, thing, hull);
    return both.met.owner != 0 && exchange(state, &both, least);
}
