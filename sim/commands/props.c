// The commands that push, carry and bolt things down.
#include <inttypes.h>

#include "sim/base/error.h"
#include "sim/commands/appliers.h"
#include "sim/commands/character.h"
#include "sim/rules/activity.h"
#include "sim/rules/attachment.h"
#include "sim/rules/maneuver.h"
#include "sim/rules/membership.h"
#include "sim/rules/physics_step.h"
#include "sim/rules/scene_builder.h"
#include "sim/rules/tick.h"

static bool check_free(const ep_entity *entity, const char *key, ep_error *error)
{
    return ep_is_loose(entity) || ep_is_in_space(entity) ||
           EP_FAIL(error, EP_WRONG_STATE, key, "entity %" PRIu64 " is %s", entity->id, ep_motion_name(entity->motion));
}

static bool check_lift(const ep_state *state, const ep_entity *character, const ep_entity *prop, ep_error *error)
{
    const ep_entity *load = ep_holder_of(character, EP_MOTION_CARRIED, 0);
    if (load != NULL) {
        return EP_FAIL(error, EP_OCCUPIED, "entity", "it is already carrying entity %" PRIu64, load->id);
    }
    if (ep_entity_mass(prop) > ep_entity_mass(character)) {
        return EP_INVALID(error, "prop", "it is %.6g kg, and a character lifts no more than its own %.6g",
                          ep_entity_mass(prop), ep_entity_mass(character));
    }
    return check_free(prop, "prop", error) &&
           ep_check_reach(state, character, ep_pose_in(state, prop, character->course.frame).position,
                          ep_shape_core(ep_model_of(prop->class)->outline.shape), "prop", error);
}

bool ep_apply_pick_up(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    ep_state *state = &world->state;
    ep_entity *character = ep_find_kind(world, command->params.pick_up.entity, EP_CLASS_CHARACTER, "entity", error);
    ep_entity *prop =
        character != NULL ? ep_find_kind(world, command->params.pick_up.prop, EP_CLASS_PROP, "prop", error) : NULL;
    *created = 0;
    if (prop == NULL || !check_lift(state, character, prop, error)) {
        return false;
    }
    ep_edit_cold(prop)->sleep_time = 0;
    ep_take_aboard(state, prop, EP_MOTION_CARRIED, character);
    ep_raise_about(state, EP_EVENT_PICKED_UP, character, prop, NULL);
    ep_settle(state, prop);
    return true;
}

static bool check_room_to_drop(const ep_state *state, const ep_entity *character, const ep_entity *prop,
                               ep_error *error)
{
    if (ep_is_in_space(character)) {
        return true;
    }
    ep_pose pose = ep_pose_in(state, prop, character->course.frame);
    ep_placed_shape placed = ep_place_shape(&ep_model_of(prop->class)->outline, &pose);
    return (ep_obstacle_in(state, character->course.frame, &placed, character->id) == NULL &&
            !ep_is_behind_wall(state, character, pose.position)) ||
           EP_FAIL(error, EP_OBSTRUCTED, "", "there is no room to put it down; step back or turn");
}

/// The ground or a seat takes the recoil of a throw, if there is one to.
static void recoil(ep_state *state, ep_entity *character, const ep_entity *prop, double speed)
{
    if (speed > 0 && !character->cold->walk.is_grounded && character->motion != EP_MOTION_SEATED) {
        ep_pose pose = ep_pose_now(state, character);
        double kick = speed * ep_entity_mass(prop) / ep_entity_mass(character);
        pose.velocity = ep_add_scaled(pose.velocity, ep_rotate(pose.orientation, ep_gaze_of(character)), -kick);
        ep_set_pose(state, character, character->motion, character->course.frame, pose);
        ep_wake(state, character);
        ep_rearm(state, character, ep_now(state));
        ep_settle(state, character);
    }
}

bool ep_apply_drop(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    ep_state *state = &world->state;
    ep_entity *character = ep_find_kind(world, command->params.drop.entity, EP_CLASS_CHARACTER, "entity", error);
    ep_entity *prop = character != NULL ? ep_holder_of(character, EP_MOTION_CARRIED, 0) : NULL;
    *created = 0;
    if (prop == NULL) {
        return character != NULL && EP_FAIL(error, EP_WRONG_STATE, "entity", "it is carrying nothing");
    }
    if (!check_room_to_drop(state, character, prop, error)) {
        return false;
    }
    ep_pose pose = {.position = prop->course.point.position,
                    .velocity = ep_scale(ep_gaze_of(character), command->params.drop.speed),
                    .orientation = prop->attitude.orientation};
    ep_set_pose(state, prop, EP_MOTION_CARRIED, prop->course.frame, pose);
    ep_raise_about(state, EP_EVENT_DROPPED, character, prop, NULL);
    ep_let_go(state, prop);
    recoil(state, character, prop, command->params.drop.speed);
    ep_settle(state, prop);
    return true;
}

bool ep_apply_bolt(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    ep_state *state = &world->state;
    ep_entity *prop = ep_find_kind(world, command->params.bolt.entity, EP_CLASS_PROP, "entity", error);
    *created = 0;
    if (prop == NULL) {
        return false;
    }
    if (!ep_is_loose(prop) && prop->motion != EP_MOTION_BOLTED) {
        return EP_FAIL(error, EP_WRONG_STATE, "entity", "it is %s, and not on the ground or a deck",
                       ep_motion_name(prop->motion));
    }
    if (command->params.bolt.bolted) {
        ep_hold_still(state, prop, EP_MOTION_BOLTED);
    } else if (prop->motion == EP_MOTION_BOLTED) {
        ep_let_go(state, prop);
    }
    ep_settle(state, prop);
    return true;
}

bool ep_apply_push(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    const ep_push *push = &command->params.push;
    ep_state *state = &world->state;
    ep_entity *entity = ep_find_to_change(world, push->entity, "entity", error);
    *created = 0;
    if (entity == NULL || !check_free(entity, "entity", error)) {
        return false;
    }
    ep_pose pose = ep_pose_now(state, entity);
    ep_rigid_body rigid = ep_rigid_body_of(entity, pose);
    ep_vec3 moment = ep_cross(push->point, ep_unrotate(pose.orientation, push->impulse));
    pose.velocity = ep_add_scaled(pose.velocity, push->impulse, rigid.inverse_mass);
    pose.angular_velocity =
        ep_add(pose.angular_velocity, ep_rotate(pose.orientation, ep_multiply(moment, rigid.inverse_inertia)));
    if (ep_length(pose.velocity) > EP_MAX_SPEED || ep_length(pose.angular_velocity) > EP_MAX_SPIN) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "impulse", "it would pass the speed of light, or a spin of %g rad/s",
                       EP_MAX_SPIN);
    }
    ep_set_pose(state, entity, entity->motion, entity->course.frame, pose);
    ep_edit_cold(entity)->walk.is_grounded = false;
    ep_wake(state, entity);
    ep_rearm(state, entity, ep_now(state));
    ep_linger_in_company(state, entity);
    ep_settle(state, entity);
    return true;
}
