#include "sim/rules/autopilot.h"

#include "sim/base/error.h"
#include "sim/rules/activity.h"
#include "sim/rules/autopilot_checks.h"
#include "sim/rules/autopilot_ground.h"
#include "sim/rules/autopilot_near.h"
#include "sim/rules/autopilot_plan.h"
#include "sim/rules/coast.h"
#include "sim/rules/plan_chase.h"

/// Guidance is meant for ships and worlds of some sense. With others its arithmetic may overflow.
static bool check_sanity(const ep_cockpit *cockpit)
{
    ep_next_burn burn = cockpit->burn;
    bool is_burn_sound =
        burn.wait >= 0 && cockpit->craft.time + burn.wait < EP_MAX_TIME && ep_length(burn.delta_v) <= EP_MAX_SPEED;
    return (ep_autopilot_is_valid(cockpit->pilot) && (!cockpit->has_burn || is_burn_sound)) ||
           EP_FAIL(cockpit->error, EP_NO_SOLUTION, "", "no way there can be worked out for this ship");
}

static void queue_burn(ep_cockpit *cockpit)
{
    ep_state *state = cockpit->state;
    ep_instant due = ep_instant_after(ep_now(state), cockpit->burn.wait, ep_state_hz(state));
    cockpit->pilot->maneuver = ++state->maneuvers_made;
    EP_PUSH(&cockpit->ship->maneuvers,
            (ep_maneuver){.id = cockpit->pilot->maneuver,
                          .armed = {.kind = EP_BY_TIME, .value = ep_instant_seconds(due, ep_state_hz(state))},
                          .delta_v = cockpit->burn.delta_v,
                          .is_finite = true,
                          .due = due});
}

static bool check_progress(ep_cockpit *cockpit)
{
    const ep_autopilot *pilot = cockpit->pilot;
    if (ep_craft_delta_v(&cockpit->craft) == 0 && pilot->stage != EP_STAGE_HOMING && ep_is_in_space(cockpit->ship)) {
        return EP_FAIL(cockpit->error, EP_NO_PROPELLANT, "", "it ran dry while %s", ep_stage_names[pilot->stage]);
    }
    if (cockpit->state->tick <= pilot->deadline) {
        // A descent is forecast afresh all the way down, but a climb keeps to the curve that was rehearsed.
        cockpit->needs_plan = pilot->stage == EP_STAGE_CLIMBING && !ep_is_ship_as_planned(cockpit);
        return true;
    }
    cockpit->needs_plan = !ep_is_flown_near_target(cockpit->ship);
    return cockpit->needs_plan ||
           EP_FAIL(cockpit->error, EP_OUT_OF_REACH, "",
                   "it has been %s for too long: the other moves too hard, or something is in the way",
                   ep_stage_names[pilot->stage]);
}

static void watch_burn(ep_cockpit *cockpit)
{
    ep_autopilot *pilot = cockpit->pilot;
    if (ep_entity_maneuver(cockpit->ship, pilot->maneuver) != NULL) {
        cockpit->needs_plan = !ep_instant_equal(cockpit->ship->course.epoch, pilot->epoch) ||
                              !ep_is_ship_as_planned(cockpit) || !ep_is_meeting_kept(cockpit);
        pilot->wake = EP_NEVER;
    } else if (pilot->gate > 0 && cockpit->craft.body != NULL) {
        pilot->maneuver = 0;
        ep_begin_falling(cockpit, 0);
    } else {
        cockpit->needs_plan = true;
    }
}

/// Sets the controls for a tick of the present stage, or finds that there has to be a new plan.
static bool fly(ep_cockpit *cockpit, bool has_changed_frame)
{
    ep_stage stage = cockpit->pilot->stage;
    if (stage == EP_STAGE_BURNING && !has_changed_frame) {
        watch_burn(cockpit);
        return true;
    }
    bool is_near = ep_is_flown_near_target(cockpit->ship);
    bool has_footing = ep_is_hull(cockpit->ship) || ep_is_in_space(cockpit->ship);
    cockpit->needs_plan =
        stage <= EP_STAGE_BURNING || !has_footing || (!is_near && (has_changed_frame || cockpit->craft.body == NULL));
    if (!cockpit->needs_plan && !check_progress(cockpit)) {
        return false;
    }
    if (cockpit->needs_plan) {
        return true;
    }
    return stage == EP_STAGE_HOMING     ? ep_fly_homing(cockpit)
           : stage == EP_STAGE_CLIMBING ? ep_fly_climb(cockpit)
           : is_near                    ? ep_fly_route(cockpit)
                                        : ep_fly_descent(cockpit);
}

static void take_controls(ep_state *state, ep_entity *ship)
{
    ep_unlock(state, ship, ep_now(state));
    ship->thrust = ship->torque = EP_ZERO;
    ship->hold = EP_HOLD_NONE;
    ship->assist = false;
}

/// Carries out what has been decided in the cockpit, whose pilot is the ship's own.
static void conclude(ep_cockpit *cockpit)
{
    ep_state *state = cockpit->state;
    ep_entity *ship = cockpit->ship;
    if (cockpit->has_arrived) {
        ep_raise_arrival(state, ship);
        ep_disengage(state, ship);
        return;
    }
    if (cockpit->has_burn) {
        queue_burn(cockpit);
    }
    ep_choose_motion(state, ship);
    cockpit->pilot->epoch = ship->course.epoch;
    ep_mark_dirty(state, ship);
}

/// A stage that has just been planned is flown at once, so that the engines do not miss a tick.
static bool fly_new_stage(ep_cockpit *cockpit)
{
    bool is_flown = !cockpit->has_arrived && cockpit->pilot->stage > EP_STAGE_BURNING;
    cockpit->needs_plan = false;
    return !is_flown || fly(cockpit, false);
}

static bool replan(ep_cockpit *cockpit)
{
    ep_state *state = cockpit->state;
    ep_cancel_autopilot_burn(state, cockpit->ship);
    take_controls(state, cockpit->ship);
    cockpit->pilot->stage = EP_STAGE_WAITING;
    uint64_t before = state->guidance_steps;
    bool is_planned = ep_plan_autopilot(cockpit);
    if (state->replanning.charge != NULL) {
        state->replanning.charge(state->replanning.context, cockpit->ship, state->guidance_steps - before);
    }
    return is_planned && check_sanity(cockpit) && fly_new_stage(cockpit);
}

void ep_guide(ep_state *state, ep_entity *ship)
{
    if (state->tick < ep_autopilot_wake(ship)) {
        return;
    }
    ep_before_change(state, ship);
    ep_error error;
    ep_cockpit cockpit = {.state = state, .ship = ship, .pilot = ship->cold->autopilot, .error = &error};
    char frame[EP_FRAME_ID_SIZE];
    memcpy(frame, cockpit.pilot->frame, sizeof frame);
    bool is_sound = ep_enter_cockpit(&cockpit) && ep_check_autopilot_engines(&cockpit) &&
                    fly(&cockpit, strcmp(frame, cockpit.space->id) != 0);
    if (is_sound && cockpit.needs_plan) {
        is_sound = replan(&cockpit);
    }
    if (is_sound && check_sanity(&cockpit)) {
        conclude(&cockpit);
    } else {
        ep_abandon(state, ship, &error);
    }
    ep_charge_steps(&cockpit);
}

bool ep_engage(ep_state *state, ep_entity *ship, const ep_autopilot *order, ep_error *error)
{
    ep_autopilot pilot = *order;
    ep_cockpit cockpit = {.state = state, .ship = ship, .pilot = &pilot, .error = error};
    const ep_autopilot *former = ship->cold->autopilot;
    size_t own_burns = former != NULL && ep_entity_maneuver(ship, former->maneuver) != NULL;
    bool is_queued = ship->maneuvers.count > own_burns;
    if (pilot.target != 0) {
        ep_start_track(state, ship, &pilot);
    }
    pilot.stage = is_queued ? EP_STAGE_QUEUED : EP_STAGE_WAITING;
    // What is queued may be bound for the target's sphere, so it needs no sight of that yet.
    bool is_sighted = ep_enter_cockpit(&cockpit) || is_queued;
    if (!is_sighted || !ep_check_autopilot_engines(&cockpit) || (!is_queued && !ep_plan_autopilot(&cockpit)) ||
        !check_sanity(&cockpit)) {
        return false;
    }
    ep_before_change(state, ship);
    ep_disengage(state, ship);
    cockpit.pilot = ep_edit_cold(ship)->autopilot = EP_NEW(ep_autopilot);
    *cockpit.pilot = pilot;
    if (!is_queued) {
        take_controls(state, ship);
    }
    if (fly_new_stage(&cockpit) && check_sanity(&cockpit)) {
        conclude(&cockpit);
    } else {
        ep_abandon(state, ship, error);
    }
    ep_charge_steps(&cockpit);
    return true;
}
