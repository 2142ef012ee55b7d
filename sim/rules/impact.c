#include "sim/rules/impact.h"

#include "sim/base/assert.h"
#include "sim/contact/collide.h"
#include "sim/rules/activity.h"
#include "sim/rules/gravity.h"
#include "sim/rules/maneuver.h"
#include "sim/rules/membership.h"
#include "sim/rules/scene_builder.h"

static const double HULL_RESTITUTION = 0.3;

/// The cosine of 30 degrees: how level a deck and a hull must be for one to set down on the other.
static const double LEVEL = 0.8660254037844387;

/// Metres. A collider that overlaps by more than the first, as a door sill does at a port, did not get there by
/// touching and is passed through. Past the second, so is the whole hull.
static const double CAUGHT = 0.1;
static const double EMBEDDED = 0.75;

ep_passage ep_passage_of(const ep_state *state, const ep_entity *entity, ep_frame *frame)
{
    ep_instant before = ep_at_tick(state->tick - 1);
    ep_pose start = ep_pose_at(state, entity, before);
    if (entity->motion == EP_MOTION_FLYING) {
        start.position = entity->cold->departure;
    }
    return (ep_passage){.start = ep_reframe(start, entity->course.frame, frame, before),
                        .end = ep_pose_in(state, entity, frame)};
}

static ep_passage seen_from(const ep_passage *observer, const ep_passage *other)
{
    return (ep_passage){.start = ep_pose_from_parent(observer->start, other->start),
                        .end = ep_pose_from_parent(observer->end, other->end)};
}

static void deflect(ep_state *state, ep_entity *entity, ep_pose pose)
{
    if (ep_length(pose.velocity) > EP_MAX_SPEED) {
        pose.velocity = ep_scale(ep_unit(pose.velocity), EP_MAX_SPEED);
    }
    if (ep_length(pose.angular_velocity) > EP_MAX_SPIN) {
        pose.angular_velocity = ep_scale(ep_unit(pose.angular_velocity), EP_MAX_SPIN);
    }
    ep_set_pose(state, entity, entity->motion, entity->course.frame, pose);
    ep_rearm(state, entity, ep_now(state));
    ep_linger(state, entity);
}

void ep_bump(ep_state *state, ep_entity *thing, const ep_entity *hull)
{
    assert(ep_is_in_space(thing) && !ep_is_hull(thing) && ep_is_hull(hull));
    int hz = ep_state_hz(state);
    ep_passage outer = ep_passage_of(state, hull, thing->course.frame);
    ep_passage own = ep_passage_of(state, thing, thing->course.frame);
    ep_passage local = seen_from(&outer, &own);
    local.start.velocity = ep_scale(ep_sub(local.end.position, local.start.position), hz);
    ep_scene_builder builder = ep_scene_builder_in(ep_workspace_of(state));
    EP_PUSH(&builder.scene.bodies, ep_rigid_body_of(thing, local.start));
    builder.scene.bodies.items[0].is_awake = builder.scene.bodies.items[0].is_driven = true;
    ep_add_hull(&builder, hull, EP_REST_POSE);
    ep_scene_step(&builder.scene, &builder.workspace->stepper, 1.0 / hz);
    const ep_rigid_body *rigid = &builder.scene.bodies.items[0];
    if (rigid->was_pushed) {
        ep_pose pose = {.position = rigid->placed.position,
                        .velocity = rigid->velocity,
                        .orientation = rigid->placed.orientation,
                        .angular_velocity = rigid->angular_velocity};
        pose = ep_pose_to_parent(outer.end, pose);
        if (ep_is_character(thing)) {
            pose.orientation = own.end.orientation;
        }
        if (ep_is_character(thing)) {
            pose.angular_velocity = own.end.angular_velocity;
        }
        deflect(state, thing, pose);
    }
    ep_scene_builder_free(&builder);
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

static touch first_touch(const ep_scene *scene, const ep_placed_shape *outline, const ep_passage *local)
{
    ep_placed_shape start = ep_place_shape(outline, &local->start);
    ep_placed_shape turned =
        ep_place_shape(outline, &(ep_pose){.position = local->start.position, .orientation = local->end.orientation});
    ep_vec3 shift = ep_sub(local->end.position, local->start.position);
    touch first = {.part = INFINITY};
    EP_EACH (rigid, &scene->bodies) {
        double overlap = -ep_collide(&rigid->placed, &start, 0).separation;
        if (overlap > ep_min(EMBEDDED, ep_max(ep_shape_core(outline->shape), CAUGHT))) {
            return (touch){0};
        }
        ep_manifold manifold;
        double part = ep_collide_moving(&manifold, &rigid->placed, &turned, shift, EP_CONTACT_MARGIN);
        double final_gap = manifold.separation + ep_dot(shift, manifold.normal) * (1 - part);
        if (overlap <= CAUGHT && manifold.count > 0 && final_gap < -ep_max(overlap, 0) - 1e-6 && part < first.part) {
            ep_vec3 position =
                ep_add_scaled(ep_add_scaled(local->start.position, shift, part), manifold.normal, -manifold.separation);
            first = (touch){.owner = rigid->owner,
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
    if (host->class->interior == NULL || !ep_is_in_space(hull) || ep_dot(pose.velocity, met->normal) > 0 ||
        ep_length(pose.velocity) > hull->class->landing_speed || !ep_can_board(hull, host)) {
        return false;
    }
    ep_frame *outer = &larger->interior->frame;
    ep_pose aboard = ep_reframe(pose, outer, &host->interior->frame, ep_now(state));
    ep_vec3 up = ep_gravity_at(&host->interior->frame, (ep_point){.position = aboard.position}).up;
    up = ep_rotate(pose.orientation, ep_unrotate(aboard.orientation, up));
    if (!ep_model_holds(ep_model_of(host->class), aboard.position, 0) || ep_dot(met->normal, up) < LEVEL ||
        ep_dot(ep_rotate(pose.orientation, EP_UP), met->normal) < LEVEL) {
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

/// One side of a collision, in the axes of open space. A landed hull does not give.
typedef struct party {
    ep_entity *hull;
    ep_pose pose;
    ep_vec3 arm;
    double inverse_mass;
} party;

static party party_of(ep_entity *hull, ep_pose pose, ep_vec3 point)
{
    return (party){.hull = hull,
                   .pose = pose,
                   .arm = ep_sub(point, pose.position),
                   .inverse_mass = ep_is_in_space(hull) ? 1 / ep_entity_mass(hull) : 0};
}

static ep_vec3 spin_from(const party *side, ep_vec3 impulse)
{
    ep_vec3 moment = ep_unrotate(side->pose.orientation, ep_cross(side->arm, ep_scale(impulse, side->inverse_mass)));
    return ep_rotate(side->pose.orientation,
                     ep_divide(moment, ep_shape_inertia((ep_shape){.half = ep_scale(side->hull->class->size, 0.5)})));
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
    if (side.inverse_mass > 0) {
        side.pose.position = ep_add(side.pose.position, shift);
        side.pose.velocity = ep_add_scaled(side.pose.velocity, impulse, side.inverse_mass);
        side.pose.angular_velocity = ep_add(side.pose.angular_velocity, spin_from(&side, impulse));
        deflect(state, side.hull, side.pose);
    }
}

/// Each hull bears the share of the speed that the other's mass gives it.
static void report(ep_state *state, ep_entity *hull, const ep_entity *other, double speed)
{
    ep_event *event = ep_raise(state, EP_EVENT_COLLISION, hull, ep_now(state));
    event->other = other->id;
    event->speed = speed;
    if (speed * ep_entity_mass(other) / (ep_entity_mass(hull) + ep_entity_mass(other)) > hull->class->crash_speed) {
        ep_destroy(state, hull, speed);
    }
}

/// `normal` points at `a`, and `retreat` takes it back to where the two touched. Returns their closing speed.
static double exchange(ep_state *state, party a, party b, ep_vec3 normal, ep_vec3 retreat)
{
    double speed = ep_max(ep_dot(ep_sub(velocity_at_point(&b), velocity_at_point(&a)), normal), 0);
    ep_vec3 impulse = ep_scale(normal, (1 + HULL_RESTITUTION) * speed / (mobility(&a, normal) + mobility(&b, normal)));
    double share = a.inverse_mass / (a.inverse_mass + b.inverse_mass);
    strike(state, a, impulse, ep_scale(retreat, share));
    strike(state, b, ep_scale(impulse, -1), ep_scale(retreat, share - 1));
    return speed;
}

/// Hulls that go on knocking or leaning against each other are still in the same collision, unless it gets hard.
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

void ep_collide_hulls(ep_state *state, ep_entity *smaller, ep_entity *larger)
{
    assert(ep_is_hull(smaller) && ep_is_hull(larger) && smaller != larger);
    ep_frame *space = (ep_is_in_space(smaller) ? smaller : larger)->course.frame;
    ep_passage own = ep_passage_of(state, smaller, space);
    ep_passage outer = ep_passage_of(state, larger, space);
    ep_passage local = seen_from(&outer, &own);
    ep_scene_builder builder = ep_scene_builder_in(ep_workspace_of(state));
    ep_add_hull(&builder, larger, EP_REST_POSE);
    touch met = first_touch(&builder.scene, &ep_model_of(smaller->class)->outline, &local);
    ep_scene_builder_free(&builder);
    ep_pose touching = local.end;
    touching.position = met.position;
    if (met.owner == 0 || set_down(state, smaller, larger, &met, touching)) {
        return;
    }
    ep_quat axes = outer.end.orientation;
    ep_vec3 retreat = ep_rotate(axes, ep_sub(met.position, local.end.position));
    ep_vec3 point = ep_add(outer.end.position, ep_rotate(axes, met.point));
    double speed = exchange(state, party_of(smaller, own.end, ep_sub(point, retreat)),
                            party_of(larger, outer.end, point), ep_rotate(axes, met.normal), retreat);
    if (is_news(state, smaller, larger, speed)) {
        report(state, smaller, larger, speed);
        report(state, larger, smaller, speed);
    }
}
