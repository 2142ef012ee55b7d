#include "sim/rules/disengage.h"

#include "sim/base/error.h"
#include "sim/rules/activity.h"
#include "sim/rules/coast_floor.h"
#include "sim/rules/maneuver.h"

void ep_cancel_autopilot_burn(ep_state *state, ep_entity *ship)
{
    ep_maneuver *own = ep_entity_maneuver(ship, ship->cold->autopilot->maneuver);
    if (own != NULL) {
        ep_drop_maneuver(state, ship, own, ep_now(state));
    }
}

void ep_disengage(ep_state *state, ep_entity *ship)
{
    if (ship->cold->autopilot == NULL) {
        return;
    }
    ep_before_change(state, ship);
    ep_cancel_autopilot_burn(state, ship);
    if (ep_is_autopilot_flying(ship)) {
        ship->thrust = ship->torque = EP_ZERO;
    }
    if (ep_is_flown_near_target(ship) && ep_is_in_space(ship)) {
        ep_linger(state, ship);
    }
    free(ship->cold->autopilot);
    ep_edit_cold(ship)->autopilot = NULL;
    ep_mark_dirty(state, ship);
}

void ep_raise_arrival(ep_state *state, const ep_entity *ship)
{
    ep_event *event = ep_raise(state, EP_EVENT_ARRIVED, ship, ep_now(state));
    event->mode = ship->cold->autopilot->mode;
    event->other = ship->cold->autopilot->target;
}

static void raise_failure(ep_state *state, const ep_entity *ship, const ep_error *error)
{
    ep_event *event = ep_raise(state, EP_EVENT_AUTOPILOT_FAILED, ship, ep_now(state));
    event->mode = ship->cold->autopilot->mode;
    event->error = *error;
}

void ep_abandon(ep_state *state, ep_entity *ship, const ep_error *error)
{
    bool is_missile = ship->cold->autopilot->mode == EP_AUTOPILOT_RAM;
    raise_failure(state, ship, error);
    ep_disengage(state, ship);
    if (!is_missile && ship->motion == EP_MOTION_FLYING && ep_is_hull(ship) && ep_class_can_turn(ship->class) &&
        ep_length(ship->course.point.position) < ep_floor_for(ship->class, ship->course.frame)) {
        ship->assist = true;
        ship->hold = EP_HOLD_SURFACE_UP;
    }
}

void ep_take_over(ep_state *state, ep_entity *ship)
{
    if (ship->cold->autopilot != NULL) {
        ep_error error;
        ep_error_set(&error, EP_OVERRIDDEN, "", "a pilot took over");
        raise_failure(state, ship, &error);
        ep_disengage(state, ship);
    }
}

void ep_upset_autopilot(ep_entity *ship)
{
    if (ep_is_autopilot_flying(ship)) {
        ship->cold->autopilot->stage = EP_STAGE_WAITING;
        ship->cold->autopilot->wake = 0;
    }
}

void ep_note_ramming(ep_state *state, ep_entity *ship, ep_entity *other)
{
    const ep_autopilot *pilot = ship->cold->autopilot;
    ep_entity *target =
        pilot != NULL && pilot->mode == EP_AUTOPILOT_RAM ? ep_entities_get(&state->entities, pilot->target) : NULL;
    if (target != NULL && ep_outermost(target) == ep_outermost(other)) {
        ep_raise_arrival(state, ship);
        ep_disengage(state, ship);
    }
}

int64_t ep_autopilot_wake(const ep_entity *ship)
{
    const ep_autopilot *pilot = ship->cold->autopilot;
    if (pilot->stage == EP_STAGE_QUEUED) {
        return ship->maneuvers.count == 0 ? 0 : EP_NEVER;
    }
    if (pilot->stage == EP_STAGE_BURNING && ep_entity_maneuver(ship, pilot->maneuver) == NULL) {
        return 0;
    }
    if (pilot->stage == EP_STAGE_BURNING && ship->cold->burn.maneuver != 0) {
        return EP_NEVER;
    }
    return ep_instant_equal(ship->course.epoch, pilot->epoch) ? pilot->wake : 0;
}
