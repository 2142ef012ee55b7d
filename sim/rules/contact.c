#include "sim/rules/contact.h"

#include "sim/rules/engine.h"
#include "sim/rules/stage.h"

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
        entity->motion = EP_MOTION_MOVING;
        ep_edit_annex(entity)->still = 0;
        ep_touch(state, entity);
        ep_look_soon(state, entity);
    }
}

void ep_hold_still(ep_state *state, ep_entity *entity, ep_motion motion)
{
    ep_edit_annex(entity)->contacts.count = 0;
    ep_edit_annex(entity)->still = 0;
    ep_set_pose(state, entity, motion, entity->course.frame,
                (ep_pose){entity->course.point.position, .orientation = entity->attitude.orientation});
}

void ep_wake_near(ep_state *state, ep_frame *frame, ep_vec3 position, double radius)
{
    EP_LIST_EACH (member, &frame->members) {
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

static ep_quat righted(ep_quat orientation, ep_vec3 up, double seconds)
{
    ep_vec3 own_up = ep_axes_of(orientation).y;
    ep_vec3 turn =
        ep_dot(own_up, up) > NEARLY_UPRIGHT ? ep_cross(own_up, up) : ep_rotation_vector(ep_turn_between(own_up, up));
    double angle = ep_length(turn);
    return angle > 1e-9 ? ep_spin(orientation, turn, ep_min(RIGHTING_RATE * seconds / angle, 1)) : orientation;
}

static void note_fall(ep_state *state, ep_entity *character, double speed)
{
    if (speed > character->class->landing_speed) {
        ep_raise(state, EP_EVENT_COLLISION, character, ep_now(state))->speed = speed;
    }
    if (speed > character->class->crash_speed) {
        ep_destroy(state, character, speed);
    }
}

static void take_step(ep_state *state, ep_entity *thing, const ep_solid *solid, double seconds)
{
    ep_quat orientation =
        solid->legs.length > 0 ? righted(solid->figure.orientation, solid->up, seconds) : solid->figure.orientation;
    ep_pose pose = {ep_add(thing->course.point.position, ep_limited(solid->moved, EP_MAX_SPEED * seconds)),
                    solid->velocity, orientation, solid->angular_velocity};
    // The impulses that threw it so hard would do it again.
    ep_edit_annex(thing)->contacts.count = ep_length(solid->velocity) > EP_MAX_SPEED ? 0 : thing->annex->contacts.count;
    ep_set_pose(state, thing, solid->is_awake ? EP_MOTION_MOVING : EP_MOTION_RESTING, thing->course.frame, pose);
    ep_edit_annex(thing)->still = solid->is_awake ? solid->still : 0;
    ep_edit_annex(thing)->walk.is_grounded = solid->legs.is_grounded;
    ep_edit_annex(thing)->walk.jump = false;
    thing->has_moved = true;
    ep_look_soon(state, thing);
    note_fall(state, thing, solid->legs.impact);
}

/// A jetpack works wherever the feet are off the ground.
static void fire_jetpack(ep_state *state, ep_entity *thing, ep_solid *solid, bool is_first_step, double seconds)
{
    if (solid->is_awake && !solid->legs.is_grounded && ep_is_powered(thing)) {
        solid->is_driven = true;
        if (is_first_step) {
            ep_vec3 acceleration = ep_run_engines(state, thing, ep_pose_now(state, thing));
            solid->velocity =
                ep_add_scaled(solid->velocity, ep_rotate(solid->figure.orientation, acceleration), seconds);
        }
    }
}

/// Hulls have already moved to the end of the tick, which is `lead` seconds after this step starts.
static void rewind_hulls(ep_stage *stage, double lead)
{
    for (size_t i = stage->things.count; i < stage->scene.solids.count; i++) {
        ep_solid *solid = &stage->scene.solids.items[i];
        if (!ep_is_zero(solid->velocity) || !ep_is_zero(solid->angular_velocity)) {
            solid->figure.position = ep_add_scaled(solid->figure.position, solid->velocity, -lead);
            solid->figure.orientation = ep_spin(solid->figure.orientation, solid->angular_velocity, -lead);
        }
    }
}

static void step_world(ep_state *state, ep_workspace *workspace, ep_frame *frame)
{
    int hz = ep_state_hz(state);
    int steps = (LEAST_STEP_HZ + hz - 1) / hz;
    double seconds = 1.0 / (hz * steps);
    for (int step = 0; step < steps; step++) {
        ep_stage stage = ep_stage_in(workspace);
        ep_stage_set(&stage, state, frame);
        rewind_hulls(&stage, (steps - step) * seconds);
        for (size_t i = 0; i < stage.things.count; i++) {
            fire_jetpack(state, stage.things.items[i], &stage.scene.solids.items[i], step == 0, 1.0 / hz);
        }
        ep_scene_step(&stage.scene, &workspace->stepper, seconds);
        for (size_t i = 0; i < stage.things.count; i++) {
            if (stage.scene.solids.items[i].was_stepped) {
                take_step(state, stage.things.items[i], &stage.scene.solids.items[i], seconds);
            }
        }
        ep_stage_free(&stage);
    }
}

void ep_step_contact_worlds(ep_state *state)
{
    EP_EACH (entity, &state->awake) {
        if ((*entity)->motion == EP_MOTION_MOVING && !(*entity)->has_moved) {
            step_world(state, ep_workspace_of(state), (*entity)->course.frame);
        }
    }
}
