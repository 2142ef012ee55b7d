// The commands that steer a character, and sit it down.
#include <inttypes.h>
#include <string.h>

#include "epicycle/conventions.h"
#include "sim/base/error.h"
#include "sim/commands/appliers.h"
#include "sim/commands/character.h"
#include "sim/rules/attachment.h"
#include "sim/rules/gravity.h"
#include "sim/rules/membership.h"
#include "sim/rules/physics_step.h"
#include "sim/rules/scene_builder.h"
#include "sim/rules/tick.h"
#include "sim/rules/turrets.h"

/// Short of the poles, where a yaw would be lost.
static const double STEEPEST_LOOK_DEG = 89.9;

static double yaw_of(const ep_entity *character, ep_pose pose)
{
    ep_quat level = ep_upright(character->course.frame, pose.position, 0);
    return ep_euler_from_quat(ep_compose(ep_inverse(level), pose.orientation)).yaw_deg;
}

ep_character_info ep_describe_character(const ep_state *state, const ep_entity *character)
{
    const ep_walk *walk = &character->cold->walk;
    const ep_entity *load = ep_holder_of(character, EP_MOTION_CARRIED, 0);
    bool is_seated = character->motion == EP_MOTION_SEATED;
    return (ep_character_info){
        .move = walk->move,
        .run = walk->run,
        .yaw_deg = yaw_of(character, ep_pose_now(state, character)),
        .pitch_deg = walk->pitch_deg,
        .is_grounded = walk->is_grounded,
        .seat = is_seated ? &ep_host_of(character->course.frame)->class->interior->seats[character->cold->berth] : NULL,
        .carrying = load != NULL ? load->id : 0};
}

/// Under gravity only the head pitches.
static bool pitches_whole(const ep_entity *character)
{
    return ep_gravity_at(character->course.frame, character->course.point).is_weightless;
}

ep_vec3 ep_gaze_of(const ep_entity *character)
{
    return ep_rotate(ep_turn_deg(EP_RIGHT, pitches_whole(character) ? 0 : character->cold->walk.pitch_deg), EP_FORWARD);
}

static void turn(ep_state *state, ep_entity *character, const double *yaw_deg, double roll_deg)
{
    ep_pose pose = ep_pose_now(state, character);
    ep_quat upright =
        ep_upright(character->course.frame, pose.position, yaw_deg != NULL ? *yaw_deg : yaw_of(character, pose));
    ep_quat lean = ep_turn_deg(EP_RIGHT, pitches_whole(character) ? character->cold->walk.pitch_deg : 0);
    if (roll_deg != 0 && pitches_whole(character)) {
        lean = ep_compose(lean, ep_turn_deg(EP_FORWARD, -roll_deg));
    }
    ep_set_attitude(state, character, ep_now(state),
                    (ep_attitude){.orientation = ep_normalise(ep_compose(upright, lean))});
}

void ep_set_walk(ep_state *state, ep_entity *character, const ep_character_control *control)
{
    ep_before_change(state, character);
    ep_walk *walk = &ep_edit_cold(character)->walk;
    // Adding zero turns a negative zero, which would show in the hash, into zero.
    if (control->move != NULL) {
        walk->move = (ep_vec3){control->move->x + 0, 0, control->move->z + 0};
    }
    if (control->run != NULL) {
        walk->run = *control->run;
    }
    if (control->pitch_deg != NULL) {
        walk->pitch_deg = ep_clamp(*control->pitch_deg + 0, -STEEPEST_LOOK_DEG, STEEPEST_LOOK_DEG);
    }
    walk->jump |= control->jump && ep_is_loose(character);
    bool looks = control->yaw_deg != NULL || control->pitch_deg != NULL;
    if (looks && character->motion == EP_MOTION_SEATED) {
        ep_aim_from_seat(state, character, control->yaw_deg);
    } else if (looks) {
        turn(state, character, control->yaw_deg, control->roll_deg);
    }
    ep_mark_dirty(state, character);
    ep_wake(state, character);
    ep_settle(state, character);
}

bool ep_apply_character_control(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    const ep_character_control *control = &command->params.character_control;
    ep_entity *character = ep_find_kind(world, control->entity, EP_CLASS_CHARACTER, "entity", error);
    *created = 0;
    if (character != NULL) {
        ep_set_walk(&world->state, character, control);
    }
    return character != NULL;
}

/// How far a character can reach from its centre, in its own heights.
static const double REACH = 1.25;

bool ep_check_reach(const ep_state *state, const ep_entity *character, ep_vec3 position, double radius, const char *key,
                    ep_error *error)
{
    double distance = ep_distance(ep_point_at(state, character, ep_now(state)).position, position) - radius;
    if (distance > REACH * character->class->size.y) {
        return EP_FAIL(error, EP_OUT_OF_REACH, key, "it is %.4g m away, and the character can reach %.4g m", distance,
                       REACH * character->class->size.y);
    }
    return !ep_is_behind_wall(state, character, position) || EP_FAIL(error, EP_OBSTRUCTED, key, "a wall is in the way");
}

static double distance_to_seat(const ep_entity *character, const ep_entity *hull, size_t seat)
{
    return ep_distance(character->course.point.position, hull->class->interior->seats[seat].position);
}

/// Whoever is in a seat and will not give it up, or NULL.
static const ep_entity *keeper_of(const ep_entity *hull, size_t seat)
{
    const ep_entity *sitter = ep_holder_of(hull, EP_MOTION_SEATED, seat);
    return sitter != NULL && !ep_is_absent(sitter) ? sitter : NULL;
}

static void stand_up(ep_state *state, ep_entity *character)
{
    ep_before_change(state, character);
    const ep_entity *hull = ep_host_of(character->course.frame);
    ep_raise_about(state, EP_EVENT_STOOD_UP, character, hull,
                   hull->class->interior->seats[character->cold->berth].name);
    ep_let_go(state, character);
    ep_settle(state, character);
}

static bool choose_seat(const ep_entity *character, const ep_entity *hull, const char *name, size_t *seat,
                        ep_error *error)
{
    if (name != NULL) {
        return ep_find_part(hull->class, ep_seats_of(hull->class), name, "seat", seat, error);
    }
    double nearest = INFINITY;
    for (size_t i = 0; i < ep_seats_of(hull->class).count; i++) {
        if (distance_to_seat(character, hull, i) < nearest && keeper_of(hull, i) == NULL) {
            nearest = distance_to_seat(character, hull, i);
            *seat = i;
        }
    }
    return isfinite(nearest) || EP_FAIL(error, EP_OCCUPIED, "", "this %s has no free seat", hull->class->name);
}

static bool check_seat(const ep_state *state, const ep_entity *character, const ep_entity *hull, size_t seat,
                       ep_error *error)
{
    const ep_seat_def *def = &hull->class->interior->seats[seat];
    const ep_entity *sitter = keeper_of(hull, seat);
    if (sitter != NULL) {
        return EP_FAIL(error, EP_OCCUPIED, "seat", "entity %" PRIu64 " is in the seat \"%s\"", sitter->id, def->name);
    }
    ep_vec3 up = ep_gravity_at(character->course.frame, (ep_point){.position = def->position}).up;
    return ep_check_reach(state, character, ep_add_scaled(def->position, up, character->class->size.y / 2), 0, "seat",
                          error);
}

bool ep_apply_sit(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    ep_state *state = &world->state;
    ep_entity *character = ep_find_kind(world, command->params.sit.entity, EP_CLASS_CHARACTER, "entity", error);
    size_t seat = 0;
    *created = 0;
    if (character == NULL) {
        return false;
    }
    const ep_entity *hull = ep_host_of(character->course.frame);
    if (hull == NULL || !ep_is_loose(character)) {
        return EP_FAIL(error, EP_WRONG_STATE, "entity", "it is %s",
                       hull == NULL ? "not aboard anything" : "already seated");
    }
    if (!choose_seat(character, hull, command->params.sit.seat, &seat, error) ||
        !check_seat(state, character, hull, seat, error)) {
        return false;
    }
    ep_entity *absentee = ep_holder_of(hull, EP_MOTION_SEATED, seat);
    if (absentee != NULL) {
        stand_up(state, absentee);
    }
    ep_edit_cold(character)->berth = seat;
    ep_edit_cold(character)->walk = (ep_walk){0};
    ep_hold_still(state, character, EP_MOTION_SEATED);
    ep_raise_about(state, EP_EVENT_SAT_DOWN, character, hull, hull->class->interior->seats[seat].name);
    ep_settle(state, character);
    return true;
}

bool ep_apply_stand(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    ep_state *state = &world->state;
    ep_entity *character = ep_find_kind(world, command->params.subject.entity, EP_CLASS_CHARACTER, "entity", error);
    *created = 0;
    if (character == NULL || !ep_check_motion(character, EP_MOTION_SEATED, "entity", error)) {
        return false;
    }
    stand_up(state, character);
    return true;
}
