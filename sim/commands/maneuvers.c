// The commands that add, edit and cancel maneuvers.
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/commands/appliers.h"
#include "sim/rules/activity.h"
#include "sim/rules/disengage.h"
#include "sim/rules/maneuver.h"
#include "sim/rules/tick.h"

#include <inttypes.h>

bool ep_arm_trigger(ep_world *world, const ep_trigger *trigger, ep_armed_trigger *armed, ep_error *error)
{
    const double *value = trigger->time       ? trigger->time
                          : trigger->altitude ? trigger->altitude
                                              : trigger->true_anomaly_deg;
    if ((trigger->at != EP_AT_NO_LANDMARK) + !!trigger->time + !!trigger->altitude + !!trigger->true_anomaly_deg != 1) {
        return EP_INVALID(error, "trigger",
                          "give exactly one of \"at\", \"time\", \"true_anomaly_deg\" and \"altitude\"");
    }
    if (trigger->direction != EP_EITHER_WAY && trigger->altitude == NULL) {
        return EP_INVALID(error, "trigger.direction", "only an altitude has a direction");
    }
    if (trigger->time != NULL && trigger->body != NULL) {
        return EP_INVALID(error, "trigger.body", "a time needs no body");
    }
    if (trigger->time != NULL && *trigger->time < ep_world_time(world)) {
        return EP_FAIL(error, EP_TIME_PASSED, "trigger.time", "%.15g is in the past; the world time is %.15g",
                       *trigger->time, ep_world_time(world));
    }
    const ep_body *body = trigger->body ? ep_find_body(&world->directory, trigger->body, "trigger.body", error) : NULL;
    if (trigger->body != NULL && body == NULL) {
        return false;
    }
    *armed = (ep_armed_trigger){
        .kind = trigger->altitude           ? EP_BY_ALTITUDE
                : trigger->true_anomaly_deg ? EP_BY_ANOMALY
                                            : (ep_trigger_kind)trigger->at,
        .value = value != NULL ? *value : 0,
        .direction = trigger->direction,
        .body = body != NULL ? ep_text_copy(body->inertial.id) : NULL,
    };
    return true;
}

static bool set_delta_v(ep_maneuver *maneuver, const ep_delta_v *delta_v, ep_error *error)
{
    ep_vec3 parts = {delta_v->prograde, delta_v->normal, delta_v->radial};
    maneuver->is_orbital = delta_v->vector == NULL;
    maneuver->delta_v = maneuver->is_orbital ? parts : *delta_v->vector;
    return maneuver->is_orbital || ep_is_zero(parts) ||
           EP_INVALID(error, "delta_v", "give either a vector, or prograde, normal and radial");
}

static bool set_trigger(ep_world *world, ep_maneuver *maneuver, const ep_trigger *trigger, ep_error *error)
{
    if (!ep_arm_trigger(world, trigger, &maneuver->armed, error)) {
        return false;
    }
    maneuver->due = trigger->time ? ep_instant_from_seconds(*trigger->time, ep_world_tick_hz(world)) : EP_NEVER_INSTANT;
    return true;
}

/// Refuses what is already certain to fail. The first in the queue is armed by this.
static bool check_feasible(const ep_state *state, const ep_entity *entity, ep_maneuver *maneuver, bool is_first,
                           ep_error *error)
{
    if (maneuver->is_finite && !(ep_class_can_turn(entity->class) && entity->class->thrust.z > 0)) {
        return EP_FAIL(error, EP_NO_ENGINE, "finite", "a %s lacks the thrust or the torque to fly a burn",
                       entity->class->name);
    }
    if (!ep_check_engines(entity, maneuver->is_finite, error)) {
        return EP_WITHIN(error, "entity");
    }
    if (!ep_check_propellant(entity, ep_length(maneuver->delta_v), error)) {
        return EP_WITHIN(error, "delta_v");
    }
    return !is_first || ep_maneuver_solve(state, entity, maneuver, ep_now(state), &maneuver->due, error) ||
           EP_WITHIN(error, "trigger");
}

/// A change to the queue takes over from an autopilot that is flying. The burn that it had queued goes with it, unless
/// that is the one that the pilot has changed.
static void take_over_queue(ep_state *state, ep_entity *entity, ep_id changed)
{
    if (ep_is_autopilot_flying(entity)) {
        if (entity->cold->autopilot->maneuver == changed) {
            entity->cold->autopilot->maneuver = 0;
        }
        ep_take_over(state, entity);
    }
}

static void take_effect(ep_state *state, ep_entity *entity, ep_id changed)
{
    take_over_queue(state, entity, changed);
    ep_mark_dirty(state, entity);
    if (ep_has_burn_soon(state, entity)) {
        ep_linger_in_company(state, entity);
    }
    ep_settle(state, entity);
}

bool ep_make_maneuver(ep_world *world, const ep_maneuver_add *add, ep_maneuver *maneuver, ep_error *error)
{
    return set_delta_v(maneuver, &add->delta_v, error) && set_trigger(world, maneuver, &add->trigger, error);
}

bool ep_apply_maneuver_add(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    const ep_maneuver_add *add = &command->params.maneuver_add;
    ep_state *state = &world->state;
    ep_entity *entity = ep_find_to_change(world, add->entity, "entity", error);
    ep_maneuver maneuver = {.id = state->maneuvers_made + 1, .is_finite = add->finite};
    if (entity == NULL || !ep_make_maneuver(world, add, &maneuver, error) ||
        !check_feasible(state, entity, &maneuver, entity->maneuvers.count == 0, error)) {
        free(maneuver.armed.body);
        return false;
    }
    *created = ++state->maneuvers_made;
    EP_PUSH(&entity->maneuvers, maneuver);
    take_effect(state, entity, maneuver.id);
    return true;
}

static ep_maneuver *find_maneuver(const ep_entity *entity, ep_id id, ep_error *error)
{
    ep_maneuver *maneuver = ep_entity_maneuver(entity, id);
    if (maneuver == NULL) {
        ep_error_set(error, EP_UNKNOWN_MANEUVER, "id", "entity %" PRIu64 " has no maneuver %" PRIu64 " in its queue",
                     entity->id, id);
    }
    return maneuver;
}

bool ep_apply_maneuver_edit(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    const ep_maneuver_edit *edit = &command->params.maneuver_edit;
    ep_state *state = &world->state;
    ep_entity *entity = ep_find_to_change(world, edit->entity, "entity", error);
    ep_maneuver *queued = entity != NULL ? find_maneuver(entity, edit->id, error) : NULL;
    *created = 0;
    if (queued == NULL) {
        return false;
    }
    if (queued->id == entity->cold->burn.maneuver) {
        return EP_INVALID(error, "id", "that burn is under way; cancel it instead");
    }
    ep_maneuver edited = *queued;
    if (edit->finite != NULL) {
        edited.is_finite = *edit->finite;
    }
    bool is_rearmed = edit->trigger != NULL && queued == entity->maneuvers.items;
    bool is_sound = (edit->delta_v == NULL || set_delta_v(&edited, edit->delta_v, error)) &&
                    (edit->trigger == NULL || set_trigger(world, &edited, edit->trigger, error)) &&
                    check_feasible(state, entity, &edited, is_rearmed, error);
    if (edited.armed.body != queued->armed.body) {
        free(is_sound ? queued->armed.body : edited.armed.body);
    }
    if (is_sound) {
        *queued = edited;
        take_effect(state, entity, edited.id);
    }
    return is_sound;
}

bool ep_apply_maneuver_cancel(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    const ep_maneuver_cancel *cancel = &command->params.maneuver_cancel;
    ep_state *state = &world->state;
    ep_entity *entity = ep_find_to_change(world, cancel->entity, "entity", error);
    ep_maneuver *queued = entity != NULL && cancel->id != 0 ? find_maneuver(entity, cancel->id, error) : NULL;
    *created = 0;
    if (entity == NULL || (cancel->id != 0 && queued == NULL)) {
        return false;
    }
    if (queued != NULL) {
        ep_drop_maneuver(state, entity, queued, ep_now(state));
    } else {
        ep_clear_maneuvers(state, entity);
    }
    take_over_queue(state, entity, 0);
    ep_settle(state, entity);
    return true;
}
