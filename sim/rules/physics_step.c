#include "sim/rules/physics_step.h"

#include "sim/base/assert.h"
#include "sim/rules/engine.h"
#include "sim/rules/ground_samples.h"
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

/// Writes what concerns the thing alone, and leaves the rest in `result`.
static void note_step(ep_step_result *result, ep_entity *thing, const ep_rigid_body *rigid, double seconds)
{
    result->thing = thing;
    result->motion = rigid->is_awake ? EP_MOTION_MOVING : EP_MOTION_RESTING;
    result->pose.position = ep_add(thing->course.point.position, ep_limited(rigid->moved, EP_MAX_SPEED * seconds));
    result->pose.velocity = rigid->velocity;
    result->pose.orientation =
        rigid->legs.length > 0 ? ep_righted(rigid->placed.orientation, rigid->up, seconds) : rigid->placed.orientation;
    result->pose.angular_velocity = rigid->angular_velocity;
    result->blow = rigid->blow;

    ep_entity_cold *cold = ep_edit_cold(thing);
    // The impulses that threw it so hard would do it again.
    cold->contacts.count = ep_length(rigid->velocity) > EP_MAX_SPEED ? 0 : cold->contacts.count;
    cold->sleep_time = rigid->is_awake ? rigid->sleep_time : 0;
    cold->walk.is_grounded = rigid->legs.is_grounded;
    cold->walk.jump = false;
    thing->has_moved = true;
    thing->is_on_terrain =
        rigid->legs.is_grounded && rigid->legs.footing.owner == 0 && rigid->legs.footing.gap < INFINITY;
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

int ep_contact_steps(const ep_state *state)
{
    return (LEAST_STEP_HZ + ep_state_hz(state) - 1) / ep_state_hz(state);
}

void ep_solve_contact_world(ep_state *state, ep_workspace *workspace, ep_frame *frame, int step, bool may_share)
{
    assert(ep_has_contact(frame) && state->undo_log == NULL);
    int hz = ep_state_hz(state);
    int steps = ep_contact_steps(state);
    double seconds = 1.0 / (hz * steps);
    ep_scene_builder builder = ep_scene_builder_with(state, workspace);
    ep_gather_scene(&builder, state, frame);
    ep_rewind_hulls(&builder, (steps - step) * seconds);
    ep_rigid_body *bodies = builder.scene.bodies.items;
    for (size_t i = 0; i < builder.things.count; i++) {
        fire_jetpack(state, builder.things.items[i], &bodies[i], step == 0, 1.0 / hz);
    }
    if (frame->kind == EP_FRAME_SURFACE) {
        ep_sample_ground(&builder, may_share);
    }
    ep_scene_step(&builder.scene, &workspace->stepper, seconds);
    EP_RESERVE(&workspace->results, workspace->results.count + builder.things.count);
    for (size_t i = 0; i < builder.things.count; i++) {
        if (bodies[i].was_stepped) {
            note_step(&workspace->results.items[workspace->results.count++], builder.things.items[i], &bodies[i],
                      seconds);
        }
    }
    workspace->bodies_solved += builder.scene.bodies.count;
    ep_scene_builder_free(&builder);
}

void ep_commit_contact_worlds(ep_state *state, ep_workspace *workspace)
{
    enum {
        AHEAD = 8
    };
    EP_EACH (result, &workspace->results) {
        if (workspace->results.items + workspace->results.count - result > AHEAD) {
            ep_prefetch_entity(result[AHEAD].thing);
        }
        ep_set_pose(state, result->thing, result->motion, result->thing->course.frame, result->pose);
        ep_schedule_now(state, result->thing);
        take_blow(state, result->thing, &result->blow);
    }
    state->universe->visits += workspace->bodies_solved;
    workspace->results.count = 0;
    workspace->bodies_solved = 0;
}
