// The command that sets a ship's controls.
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/commands/appliers.h"
#include "sim/rules/activity.h"
#include "sim/rules/disengage.h"
#include "sim/rules/physics_step.h"
#include "sim/rules/tick.h"

#include <string.h>

static bool check_controls(const ep_state *state, const ep_entity *entity, const ep_control *control, ep_error *error)
{
    bool asks_to_turn = control->hold > EP_HOLD_NONE || (control->assist != NULL && *control->assist);
    if (asks_to_turn && !ep_class_can_turn(entity->class)) {
        return EP_FAIL(error, EP_NO_ENGINE, "", "a %s lacks torque about some axis, so nothing can steer it",
                       entity->class->name);
    }
    if (control->thrust != NULL && !ep_is_zero(*control->thrust) && ep_is_zero(entity->class->thrust)) {
        return EP_FAIL(error, EP_NO_ENGINE, "thrust", "a %s has no engine", entity->class->name);
    }
    bool has_target = control->target != NULL
                          ? control->target[0] != '\0'
                          : entity->cold->target_body != NULL ||
                                ep_entities_get(&state->entities, entity->cold->target_entity) != NULL;
    return control->hold != EP_HOLD_TARGET || has_target || EP_INVALID(error, "hold", "give a \"target\" to hold");
}

/// Says whether it changed anything. Adding zero turns a negative zero, which would show in the hash, into zero.
static bool update(ep_vec3 *value, const ep_vec3 *wanted)
{
    if (wanted == NULL || ep_is_zero(ep_sub(*value, *wanted))) {
        return false;
    }
    *value = ep_add(*wanted, EP_ZERO);
    return true;
}

static void set_attitude_controls(ep_state *state, ep_entity *entity, const ep_control *control)
{
    bool is_new_hold = control->hold != EP_HOLD_UNCHANGED && control->hold != entity->hold;
    if (update(&entity->torque, control->torque) || is_new_hold) {
        ep_unlock(state, entity, ep_now(state));
    }
    if (is_new_hold) {
        entity->hold = control->hold;
    }
    if (control->assist != NULL) {
        entity->assist = *control->assist;
    }
}

/// Sticks at rest, which a client may go on sending, are no input.
static bool is_input(const ep_control *control)
{
    return (control->thrust != NULL && !ep_is_zero(*control->thrust)) ||
           (control->torque != NULL && !ep_is_zero(*control->torque)) || control->hold > EP_HOLD_NONE ||
           (control->assist != NULL && *control->assist);
}

void ep_set_controls(ep_state *state, ep_entity *entity, const ep_control *control)
{
    ep_before_change(state, entity);
    if (is_input(control)) {
        ep_take_over(state, entity);
    }
    if (!ep_is_autopilot_flying(entity)) {
        update(&entity->thrust, control->thrust);
        set_attitude_controls(state, entity, control);
    }
    ep_mark_dirty(state, entity);
    ep_wake(state, entity);
    ep_settle(state, entity);
}

bool ep_apply_control(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    const ep_control *control = &command->params.control;
    ep_state *state = &world->state;
    ep_entity *entity = ep_find_to_change(world, control->entity, "entity", error);
    ep_target target = {0};
    bool has_target = control->target != NULL && control->target[0] != '\0';
    *created = 0;
    if (entity == NULL || !check_controls(state, entity, control, error) ||
        (has_target && !ep_find_target(world, control->target, entity, &target, error))) {
        return false;
    }
    if (control->target != NULL) {
        free(entity->cold->target_body);
        ep_edit_cold(entity)->target_body = target.body != NULL ? ep_text_copy(target.body->inertial.id) : NULL;
        ep_edit_cold(entity)->target_entity = target.entity != NULL ? target.entity->id : 0;
    }
    ep_set_controls(state, entity, control);
    return true;
}
