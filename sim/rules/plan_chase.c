#include "sim/rules/plan_chase.h"

#include "sim/base/error.h"
#include "sim/guidance/homing.h"
#include "sim/guidance/rendezvous.h"
#include "sim/rules/autopilot_checks.h"
#include "sim/rules/autopilot_near.h"
#include "sim/rules/plan_landing.h"
#include "sim/rules/plan_orbit.h"
#include "sim/rules/route.h"

static const ep_plane_goal ANY_PLANE = {0};

static void wait_for(ep_cockpit *cockpit, double seconds)
{
    cockpit->pilot->stage = EP_STAGE_WAITING;
    cockpit->pilot->wake = ep_tick_after(cockpit, seconds);
    cockpit->pilot->deadline = EP_NEVER;
}

static ep_chase chase_of(const ep_cockpit *cockpit)
{
    return (ep_chase){.ship = ep_point_of(cockpit->pose),
                      .target = ep_point_of(cockpit->target_pose),
                      .standoff = ep_standoff(cockpit),
                      .is_flyby = cockpit->pilot->mode == EP_AUTOPILOT_RAM};
}

static ep_vec3 meeting_of(const ep_cockpit *cockpit)
{
    double seconds = cockpit->pilot->arrival - cockpit->craft.time;
    return ep_propagate(cockpit->craft.body->def->gm, ep_point_of(cockpit->target_pose), seconds).position;
}

bool ep_is_meeting_kept(const ep_cockpit *cockpit)
{
    return cockpit->pilot->arrival == 0 || cockpit->craft.body == NULL ||
           ep_distance(meeting_of(cockpit), cockpit->pilot->meeting) < ep_standoff(cockpit) / 4;
}

/// Seconds from the target within which a missile homes, and leaves orbits out of it.
static double homing_horizon(const ep_cockpit *cockpit)
{
    static const double LONGEST = 600;
    return ep_min(LONGEST, ep_circular_period(cockpit->craft.body, ep_length(cockpit->target_pose.position)) / 10);
}

/// What flying the last stretch takes, in metres per second.
static double cost_of_closing(const ep_cockpit *cockpit)
{
    static const double SPEEDS = 2;
    return cockpit->pilot->mode == EP_AUTOPILOT_RAM ? 0 : SPEEDS * sqrt(ep_standoff(cockpit) / 4);
}

static bool adopt_transfer(ep_cockpit *cockpit, const ep_rendezvous_plan *plan)
{
    cockpit->pilot->arrival = cockpit->craft.time + plan->arrival;
    cockpit->pilot->meeting = meeting_of(cockpit);
    ep_await_burn(cockpit, plan->burn);
    return ep_check_budget(cockpit, plan->delta_v + cost_of_closing(cockpit));
}

/// Goes on with the transfer that it is on, if that still leads to the target.
static ep_rendezvous_plan rest_of_transfer(const ep_cockpit *cockpit, const ep_chase *chase, double arrival)
{
    ep_next_burn braking;
    if (!(arrival > cockpit->craft.burn_notice)) {
        return (ep_rendezvous_plan){.delta_v = INFINITY};
    }
    if (ep_is_on_course_for(&cockpit->craft, chase, arrival, &braking)) {
        return chase->is_flyby
                   ? (ep_rendezvous_plan){.arrival = arrival}
                   : (ep_rendezvous_plan){.burn = braking, .arrival = arrival, .delta_v = ep_length(braking.delta_v)};
    }
    return ep_plan_correction(&cockpit->craft, chase, arrival);
}

static bool plan_launch_to_target(ep_cockpit *cockpit, const ep_conic *target)
{
    const ep_craft *craft = &cockpit->craft;
    ep_vec3 pole = ep_conic_normal(target);
    double wait = ep_is_grounded(cockpit->ship) ? ep_wait_for_launch(craft, cockpit->pose.position, pole) : 0;
    // The climb is rehearsed from where the ground will then have taken the ship.
    ep_cockpit later = *cockpit;
    ep_quat turn = ep_turn(EP_UP, ep_body_spin(craft->body) * wait);
    later.craft.ground = ep_compose(turn, craft->ground);
    later.pose.position = ep_rotate(turn, cockpit->pose.position);
    later.pose.velocity = ep_rotate(turn, cockpit->pose.velocity);
    ep_way_to_orbit way = {.radius = ep_max(target->periapsis, ep_parking_radius(craft)), .plane.pole = pole};
    if (!ep_plan_way_to_orbit(&later, &way) || !ep_check_budget(cockpit, way.delta_v + cost_of_closing(cockpit))) {
        return false;
    }
    if (wait > 0) {
        wait_for(cockpit, wait);
    }
    return true;
}

static bool plan_transfer(ep_cockpit *cockpit, double arrival)
{
    const ep_craft *craft = &cockpit->craft;
    ep_chase chase = chase_of(cockpit);
    ep_conic own = ep_conic_through(craft->body->def->gm, chase.ship);
    ep_conic target = ep_conic_through(craft->body->def->gm, chase.target);
    if (ep_length(chase.target.position) <= craft->floor || (target.periapsis <= craft->floor && target.beta > 0)) {
        return EP_FAIL(cockpit->error, EP_UNREACHABLE, "target",
                       "the target is in no orbit, and is too far off to chase");
    }
    if (!ep_check_main_engine(cockpit)) {
        return false;
    }
    if (ep_is_below_floor(cockpit)) {
        return plan_launch_to_target(cockpit, &target);
    }
    ep_rendezvous_plan plan = rest_of_transfer(cockpit, &chase, arrival - craft->time);
    if (plan.delta_v < INFINITY && ep_is_zero(plan.burn.delta_v)) {
        cockpit->pilot->arrival = arrival;
        wait_for(cockpit, plan.arrival - ep_min(homing_horizon(cockpit), plan.arrival) / 2);
        return true;
    }
    bool is_settled = ep_is_lasting(craft, &own);
    if (plan.delta_v == INFINITY && (is_settled || !ep_is_lasting(craft, &target))) {
        plan = ep_plan_rendezvous(craft, &chase);
    }
    if (plan.delta_v < INFINITY) {
        return adopt_transfer(cockpit, &plan);
    }

    // No two burns will do. It first makes its orbit a lasting one, or else one like the target's.
    bool is_falling = own.periapsis <= craft->floor && ep_conic_apoapsis(&own) < EP_ENTER_AT * craft->body->sphere;
    ep_way_to_orbit way = {
        .radius = ep_max(is_falling ? ep_conic_apoapsis(&own) : target.periapsis, ep_parking_radius(craft)),
        .plane = is_falling ? ANY_PLANE : (ep_plane_goal){.pole = ep_conic_normal(&target)}};
    return ep_plan_way_to_orbit(cockpit, &way) && ep_check_budget(cockpit, way.delta_v) &&
           (!way.is_done ||
            EP_FAIL(cockpit->error, EP_NO_SOLUTION, "target", "no burns that its engine can give lead to the target"));
}

static bool is_in_sight(const ep_cockpit *cockpit)
{
    const ep_body *body = cockpit->craft.body;
    ep_vec3 from = cockpit->pose.position;
    ep_vec3 line = ep_sub(cockpit->target_pose.position, from);
    double share = -ep_dot(from, line) / ep_dot(line, line);
    double horizon = ep_min(body->def->radius, ep_min(ep_length(from), ep_length(cockpit->target_pose.position)));
    return !(share > 0 && share < 1) || ep_length(ep_add_scaled(from, line, share)) > horizon - cockpit->craft.reach;
}

static bool can_home(const ep_cockpit *cockpit, double *seconds)
{
    ep_point target = {.position = ep_sub(cockpit->target_pose.position, cockpit->pose.position),
                       .velocity = ep_sub(cockpit->target_pose.velocity, cockpit->pose.velocity)};
    *seconds = ep_time_to_hit(&cockpit->craft, target);
    return cockpit->craft.body == NULL || (*seconds < homing_horizon(cockpit) && is_in_sight(cockpit));
}

static bool begin_homing(ep_cockpit *cockpit, double seconds)
{
    static const double CLEAR_OF_THE_PAD = 4;
    if (seconds == INFINITY) {
        return EP_FAIL(cockpit->error, EP_NO_PROPELLANT, "", "the %.4g m/s that it has left cannot catch the target",
                       ep_craft_delta_v(&cockpit->craft));
    }
    bool is_grounded = ep_is_grounded(cockpit->ship);
    cockpit->pilot->gate =
        is_grounded ? ep_length(cockpit->pose.position) + CLEAR_OF_THE_PAD * cockpit->craft.reach : 0;
    ep_begin_stage(cockpit, EP_STAGE_HOMING, seconds);
    return ep_check_lift_off(cockpit);
}

static bool can_close(const ep_cockpit *cockpit, bool is_target_grounded)
{
    const ep_craft *craft = &cockpit->craft;
    double distance = ep_distance(cockpit->pose.position, cockpit->target_pose.position);
    double speed = ep_distance(cockpit->pose.velocity, cockpit->target_pose.velocity);
    if (is_target_grounded) {
        double keep_out = cockpit->pilot->track.keep_out;
        return ep_is_in_space(cockpit->ship) && distance < 2 * keep_out;
    }
    double range = ep_direct_range(cockpit);
    return !ep_is_grounded(cockpit->ship) && distance < range &&
           speed * speed * craft->mass < range * ep_largest(craft->thrust);
}

static bool check_target(const ep_cockpit *cockpit)
{
    const ep_entity *target = cockpit->target;
    ep_autopilot_mode mode = cockpit->pilot->mode;
    if (target == cockpit->ship || ep_outermost(cockpit->target) == cockpit->ship) {
        return EP_FAIL(cockpit->error, EP_WRONG_STATE, "target", "the target is aboard the ship itself");
    }
    if (ep_host_of(target->course.frame) != NULL) {
        return EP_FAIL(cockpit->error, EP_WRONG_STATE, "target",
                       "the target is aboard another hull, or docked to it; aim for that one");
    }
    if (mode == EP_AUTOPILOT_DOCK &&
        (target->class->port_count == 0 || cockpit->pilot->port > target->class->port_count)) {
        return EP_FAIL(cockpit->error, EP_WRONG_KIND, "target", "a %s has no such port", target->class->name);
    }
    return mode != EP_AUTOPILOT_LAND ||
           (ep_is_hull(target) && (target->class->interior != NULL || ep_is_structure(target))) ||
           EP_FAIL(cockpit->error, EP_WRONG_KIND, "target", "a %s has no hangar or deck", target->class->name);
}

bool ep_plan_chase(ep_cockpit *cockpit, double arrival)
{
    const ep_craft *craft = &cockpit->craft;
    bool is_ram = cockpit->pilot->mode == EP_AUTOPILOT_RAM;
    if (cockpit->target != NULL && !check_target(cockpit)) {
        return false;
    }
    ep_pose pose = cockpit->target_pose;
    bool is_target_grounded =
        craft->body != NULL &&
        (cockpit->target != NULL ? ep_is_grounded(cockpit->target)
                                 : ep_distance(pose.velocity, ep_body_wind(craft->body, pose.position)) < 1e-3);
    double seconds;
    if (is_ram && can_home(cockpit, &seconds)) {
        return begin_homing(cockpit, seconds);
    }
    if (!is_ram && can_close(cockpit, is_target_grounded)) {
        return ep_begin_closing(cockpit) &&
               ep_check_budget(cockpit, ep_distance(cockpit->pose.velocity, pose.velocity));
    }
    if (craft->body == NULL || (cockpit->target != NULL && ep_body_of(cockpit->target->course.frame) != craft->body)) {
        return EP_FAIL(cockpit->error, EP_UNREACHABLE, "target",
                       "the target is not in the sphere of %s; go there with plan.transfer", ep_sphere_name(cockpit));
    }
    if (!is_ram && cockpit->target != NULL && !ep_find_route_in(cockpit, &(ep_route){0})) {
        return false;
    }
    if (is_target_grounded && is_ram) {
        return EP_FAIL(cockpit->error, EP_UNREACHABLE, "target",
                       "the target is on the ground, and is out of range or below the horizon");
    }
    return is_target_grounded ? ep_check_weight(cockpit, craft->thrust.y, "hover on") && ep_plan_landing(cockpit)
                              : plan_transfer(cockpit, arrival);
}
