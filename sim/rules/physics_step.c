#include "sim/rules/physics_step.h"

#include "sim/base/assert.h"
#include "sim/rules/engine.h"
#include "sim/rules/scene_builder.h"

/// A longer tick is taken in several steps, since the solver's stiffness goes with its rate.
enum {
    LEAST_STEP_HZ = 60
};

/// Radians per second at which a character rights itself.
static const double RIGHTING_RATE = 6;

/// The cosine of a lean so slight that its sine will do for its angle.
static const double NEARLY_UPRIGHT = 0.99999;

void ep_wake(ep_state *state, ep_entity *entity)
{
    if (ep_is_loose(entity)) {
        ep_before_change(state, entity);
        entity->motion = EP_MOTION_MOVING;
        ep_edit_cold(entity)->sleep_time = 0;
        ep_mark_dirty(state, entity);
        ep_schedule_now(state, entity);
    }
}

void ep_hold_still(ep_state *state, ep_entity *entity, ep_motion motion)
{
    assert(!ep_is_hull(entity) && ep_has_contact(entity->course.frame));
    ep_before_change(state, entity);
    ep_edit_cold(entity)->contacts.count = 0;
    ep_edit_cold(entity)->sleep_time = 0;
    ep_set_pose(state, entity, motion, entity->course.frame,
                (ep_pose){.position = entity->course.point.position, .orientation = entity->attitude.orientation});
}

void ep_wake_near(ep_state *state, ep_frame *frame, ep_vec3 position, double radius)
{
    EP_LIST_EACH (member, &ep_occupants_of(frame)->members) {
        ep_entity *other = ep_entity_of(member);
        if (other->motion == EP_MOTION_RESTING &&
            ep_distance(other->course.point.position, position) < radius + 2 * ep_entity_extent(other)) {
            ep_wake(state, other);
        }
    }
}

void ep_wake_around(ep_state *state, const ep_entity *entity)
{
    if (ep_has_contact(entity->course.frame)) {
        ep_wake_near(state, entity->course.frame, entity->course.point.position, ep_entity_extent(entity));
    }
}

ep_quat ep_righted(ep_quat orientation, ep_vec3 up, double seconds)
{
    ep_vec3 own_up = ep_axes_of(orientation).y;
    ep_vec3 turn =
        ep_dot(own_up, up) > NEARLY_UPRIGHT ? ep_cross(own_up, up) : ep_rotation_vector(ep_turn_between(own_up, up));
    double angle = ep_length(turn);
    return angle > 1e-9 ? ep_spin(orientation, turn, ep_min(RIGHTING_RATE * seconds / angle, 1)) : orientation;
}

static void take_blow(ep_state *state, ep_entity *thing, const ep_blow *blow)
{
    if (blow->speed > thing->class->landing_speed) {
        ep_raise_collision(state, thing, blow);
    }
    if (blow->speed * blow->share > thing->class->crash_speed) {
        ep_destroy(state, thing, blow->speed);
    }
}

static void take_step(ep_state *state, ep_entity *thing, const ep_rigid_body *rigid, double seconds)
{
    ep_quat orientation =
        rigid->legs.length > 0 ? ep_righted(rigid->placed.orientation, rigid->up, seconds) : rigid->placed.orientation;
    ep_pose pose = {.position = ep_add(thing->course.point.position, ep_limited(rigid->moved, EP_MAX_SPEED * seconds)),
                    .velocity = rigid->velocity,
                    .orientation = orientation,
                    .angular_velocity = rigid->angular_velocity};
    // The impulses that threw it so hard would do it again.
    ep_edit_cold(thing)->contacts.count = ep_length(rigid->velocity) > EP_MAX_SPEED ? 0 : thing->cold->contacts.count;
    ep_set_pose(state, thing, rigid->is_awake ? EP_MOTION_MOVING : EP_MOTION_RESTING, thing->course.frame, pose);
    ep_edit_cold(thing)->sleep_time = rigid->is_awake ? rigid->sleep_time : 0;
    ep_edit_cold(thing)->walk.is_grounded = rigid->legs.is_grounded;
    ep_edit_cold(thing)->walk.jump = false;
    thing->has_moved = true;
    thing->is_on_terrain =
        rigid->legs.is_grounded && rigid->legs.footing.owner == 0 && rigid->legs.footing.gap < INFINITY;
    ep_schedule_now(state, thing);
    take_blow(state, thing, &rigid->blow);
}

/// A jetpack works wherever the feet are off the ground.
static void fire_jetpack(ep_state *state, ep_entity *thing, ep_rigid_body *rigid, bool is_first_step, double seconds)
{
    if (rigid->is_awake && !rigid->legs.is_grounded && ep_is_powered(thing)) {
        rigid->is_driven = true;
        if (is_first_step) {
            ep_vec3 acceleration = ep_run_engines(state, thing, ep_pose_now(state, thing));
            rigid->velocity =
                ep_add_scaled(rigid->velocity, ep_rotate(rigid->placed.orientation, acceleration), seconds);
        }
    }
}

static void step_world(ep_state *state, ep_frame *frame)
{
    assert(ep_has_contact(frame));
    int hz = ep_state_hz(state);
    int steps = (LEAST_STEP_HZ + hz - 1) / hz;
    double seconds = 1.0 / (hz * steps);
    for (int step = 0; step < steps; step++) {
        ep_scene_builder builder = ep_scene_builder_in(state);
        ep_build_scene(&builder, state, frame);
        ep_rewind_hulls(&builder, (steps - step) * seconds);
        for (size_t i = 0; i < builder.things.count; i++) {
            fire_jetpack(state, builder.things.items[i], &builder.scene.bodies.items[i], step == 0, 1.0 / hz);
        }
        ep_scene_step(&builder.scene, &builder.workspace->stepper, seconds);
        for (size_t i = 0; i < builder.things.count; i++) {
            if (builder.scene.bodies.items[i].was_stepped) {
                take_step(state, builder.things.items[i], &builder.scene.bodies.items[i], seconds);
            }
        }
        ep_scene_builder_free(&builder);
    }
}

void ep_step_contact_worlds(ep_state *state)
{
    EP_EACH (entity, &state->awake) {
        if ((*entity)->motion == EP_MOTION_MOVING && !(*entity)->has_moved) {
            step_world(state, (*entity)->course.frame);
        }
    }
}
