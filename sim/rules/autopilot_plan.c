#include "sim/rules/autopilot_plan.h"

#include "sim/base/error.h"
#include "sim/rules/autopilot_checks.h"
#include "sim/rules/autopilot_near.h"
#include "sim/rules/plan_chase.h"
#include "sim/rules/plan_landing.h"
#include "sim/rules/plan_orbit.h"
#include "sim/universe/directory.h"

static double strength_of(const ep_craft *craft)
{
    return ep_length(craft->thrust) / craft->dry_mass;
}

bool ep_is_ship_as_planned(const ep_cockpit *cockpit)
{
    static const double TOLERANCE = 0.02;
    const ep_autopilot *pilot = cockpit->pilot;
    return fabs(strength_of(&cockpit->craft) - pilot->strength) <= TOLERANCE * pilot->strength &&
           (pilot->stage != EP_STAGE_BURNING || pilot->needed <= ep_craft_delta_v(&cockpit->craft));
}

static bool is_already_there(const ep_cockpit *cockpit)
{
    const ep_entity *ship = cockpit->ship;
    const ep_autopilot *pilot = cockpit->pilot;
    if (ep_host_of(ship->course.frame) != cockpit->target) {
        return false;
    }
    if (pilot->mode == EP_AUTOPILOT_DOCK) {
        return ship->motion == EP_MOTION_DOCKED && (pilot->port == 0 || pilot->port == ship->cold->berth + 1);
    }
    return pilot->mode == EP_AUTOPILOT_LAND ? ship->motion == EP_MOTION_LANDED : !ep_is_hull(ship);
}

static bool check_sphere(const ep_cockpit *cockpit)
{
    ep_autopilot *pilot = cockpit->pilot;
    if (cockpit->craft.body == NULL) {
        return EP_FAIL(cockpit->error, EP_UNREACHABLE, "entity",
                       "it is between the stars, with no body to orbit or land on");
    }
    if (pilot->frame[0] == '\0') {
        memcpy(pilot->frame, cockpit->space->id, sizeof pilot->frame);
    }
    const ep_frame *wanted = ep_frame_by_id(cockpit->state->universe, pilot->frame);
    const ep_body *body = wanted != NULL ? ep_centre_of(wanted) : NULL;
    return wanted == cockpit->space ||
           EP_FAIL(cockpit->error, EP_UNREACHABLE, "entity",
                   "it is in the sphere of %s, and has to be in that of %s; go there with plan.transfer",
                   ep_sphere_name(cockpit), body != NULL ? ep_body_label(body) : pilot->frame);
}

static bool count_plan(const ep_cockpit *cockpit)
{
    ep_autopilot *pilot = cockpit->pilot;
    bool is_hasty = pilot->plans > 0 && cockpit->state->tick - pilot->planned_at < ep_state_hz(cockpit->state);
    pilot->hasty_plans = is_hasty ? pilot->hasty_plans + 1 : 0;
    pilot->planned_at = cockpit->state->tick;
    pilot->plans++;
    if (pilot->hasty_plans > EP_MAX_HASTY_PLANS) {
        return EP_FAIL(cockpit->error, EP_NO_SOLUTION, "", "%d plans in a row have each been upset within a second",
                       EP_MAX_HASTY_PLANS);
    }
    return pilot->plans <= EP_MAX_AUTOPILOT_PLANS ||
           EP_FAIL(cockpit->error, EP_NO_SOLUTION, "", "it has changed its plan %d times, and has not arrived",
                   EP_MAX_AUTOPILOT_PLANS);
}

static bool plan_next_stage(ep_cockpit *cockpit)
{
    ep_autopilot *pilot = cockpit->pilot;
    ep_entity *ship = cockpit->ship;
    double arrival = pilot->arrival;
    pilot->arrival = pilot->gate = 0;
    pilot->maneuver = 0;
    pilot->strength = strength_of(&cockpit->craft);
    pilot->trim = EP_ZERO;
    if (cockpit->target != NULL && is_already_there(cockpit)) {
        cockpit->has_arrived = true;
        return true;
    }
    if (!ep_is_hull(ship) && !ep_is_in_space(ship)) {
        return EP_FAIL(cockpit->error, EP_WRONG_STATE, "entity", "it is %s, and has to be in open space",
                       ep_motion_name(ship->motion));
    }
    if (!count_plan(cockpit)) {
        return false;
    }
    bool is_planned =
        pilot->target != 0
            ? ep_plan_chase(cockpit, arrival)
            : check_sphere(cockpit) && (pilot->mode == EP_AUTOPILOT_ORBIT ? ep_plan_orbit : ep_plan_landing)(cockpit);
    if (!is_planned || ep_host_of(ship->course.frame) == NULL ||
        (pilot->stage == EP_STAGE_WAITING && !cockpit->has_arrived)) {
        return is_planned;
    }
    // The way on has been checked from here, and is planned again once the ship is clear of its host.
    cockpit->has_burn = cockpit->has_arrived = false;
    pilot->arrival = pilot->gate = 0;
    return ep_begin_leaving(cockpit);
}

/// A failure that comes of running out of steps says so, since its own reason may not be true.
static bool plan_within_steps(ep_cockpit *cockpit)
{
    ep_charge_steps(cockpit);
    bool is_planned = plan_next_stage(cockpit);
    if (!is_planned && ep_is_out_of_steps(&cockpit->craft)) {
        ep_error_set(cockpit->error, EP_NO_SOLUTION, "", "no way was found in the %d steps that a plan may take",
                     EP_MAX_GUIDANCE_STEPS);
    }
    ep_charge_steps(cockpit);
    return is_planned;
}

bool ep_plan_autopilot(ep_cockpit *cockpit)
{
    // Some haste is left, or a ship would always see a slightly better window after the one that it had waited for.
    static const double THRIFTY = 0.05;
    ep_autopilot before = *cockpit->pilot;
    if (plan_within_steps(cockpit)) {
        return true;
    }
    if (cockpit->error->reason != EP_NO_PROPELLANT) {
        return false;
    }
    *cockpit->pilot = before;
    cockpit->has_burn = false;
    cockpit->craft.haste = THRIFTY;
    return plan_within_steps(cockpit);
}
