#include "sim/rules/autopilot_plan.h"

#include "sim/base/error.h"
#include "sim/guidance/deorbit.h"
#include "sim/guidance/descent.h"
#include "sim/guidance/homing.h"
#include "sim/guidance/rendezvous.h"
#include "sim/rules/autopilot_ground.h"
#include "sim/rules/autopilot_near.h"
#include "sim/rules/route.h"
#include "sim/universe/directory.h"

/// What is kept in hand, over the rehearsed cost of a stage that cannot be broken off.
static const double RESERVE = 1.03;
/// A ship needs this many times its weight to leave the ground, or to land on it.
static const double LEAST_WEIGHTS = 1.12;

static const ep_plane_goal ANY_PLANE = {0};

static const char *body_name(const ep_cockpit *cockpit)
{
    return cockpit->craft.body != NULL ? ep_body_label(cockpit->craft.body) : cockpit->space->id;
}

bool ep_check_autopilot_engines(const ep_cockpit *cockpit)
{
    const ep_entity *ship = cockpit->ship;
    const ep_autopilot *pilot = cockpit->pilot;
    const char *class = ship->class->name;
    if (ep_thrust_scale(ship) == 0 || ep_torque_scale(ship) == 0) {
        return EP_FAIL(cockpit->error, EP_NO_ENGINE, "entity", "its %s is 0",
                       ep_thrust_scale(ship) == 0 ? "thrust_scale" : "torque_scale");
    }
    if (ep_is_zero(ship->class->thrust) || !ep_class_can_turn(ship->class)) {
        return EP_FAIL(cockpit->error, EP_NO_ENGINE, "entity", "a %s lacks the thrust or the torque to fly itself",
                       class);
    }
    if (pilot->mode == EP_AUTOPILOT_DOCK && ship->class->port_count == 0) {
        return EP_FAIL(cockpit->error, EP_WRONG_KIND, "entity", "a %s has no port", class);
    }
    return pilot->target == 0 || pilot->mode == EP_AUTOPILOT_RAM || ep_craft_can_translate(&cockpit->craft) ||
           EP_FAIL(cockpit->error, EP_NO_ENGINE, "entity", "a %s needs thrust along all three axes to fly near a hull",
                   class);
}

static bool check_budget(const ep_cockpit *cockpit, double delta_v)
{
    double available = ep_craft_delta_v(&cockpit->craft);
    return delta_v <= available || EP_FAIL(cockpit->error, EP_NO_PROPELLANT, "",
                                           "it needs about %.4g m/s, and the %.6g kg of propellant left give %.4g m/s",
                                           delta_v, cockpit->ship->propellant, available);
}

static bool check_weight(const ep_cockpit *cockpit, double thrust, const char *deed)
{
    const ep_craft *craft = &cockpit->craft;
    double weight = craft->mass * ep_gravity_at_radius(craft->body, craft->body->def->radius);
    return thrust >= LEAST_WEIGHTS * weight ||
           EP_FAIL(cockpit->error, EP_NO_ENGINE, "entity", "to %s %s it needs %.4g N of thrust, and has %.4g N", deed,
                   body_name(cockpit), LEAST_WEIGHTS * weight, thrust);
}

static bool check_lift_off(const ep_cockpit *cockpit)
{
    return !ep_is_grounded(cockpit->ship) || check_weight(cockpit, cockpit->craft.thrust.y, "lift off from");
}

static bool check_main_engine(const ep_cockpit *cockpit)
{
    return cockpit->craft.thrust.z > 0 ||
           EP_FAIL(cockpit->error, EP_NO_ENGINE, "entity", "a %s has no thrust ahead, so it cannot fly a burn",
                   cockpit->ship->class->name);
}

static void queue_burn(ep_cockpit *cockpit, ep_next_burn burn)
{
    const ep_craft *craft = &cockpit->craft;
    cockpit->has_burn = true;
    cockpit->burn = burn;
    cockpit->pilot->stage = EP_STAGE_BURNING;
    cockpit->pilot->deadline = EP_NEVER;
    // It looks at its target once more, just before it turns for the burn.
    double idle = burn.wait - craft->burn_notice - ep_craft_burn_time(craft, ep_length(burn.delta_v)) / 2 - 1;
    cockpit->pilot->wake = cockpit->target != NULL && idle > 0 ? ep_tick_after(cockpit, idle) : EP_NEVER;
}

static void wait_for(ep_cockpit *cockpit, double seconds)
{
    cockpit->pilot->stage = EP_STAGE_WAITING;
    cockpit->pilot->wake = ep_tick_after(cockpit, seconds);
    cockpit->pilot->deadline = EP_NEVER;
}

static bool is_low(const ep_cockpit *cockpit)
{
    return ep_is_grounded(cockpit->ship) || ep_length(cockpit->pose.position) <= cockpit->craft.floor;
}

/// A way into a circular orbit, of which the first step has been set.
typedef struct way_up {
    double radius;
    ep_plane_goal plane;
    bool is_done;
    double delta_v;
    ep_point end; ///< Roughly where and how it then orbits.
} way_up;

static bool plan_climb(ep_cockpit *cockpit, way_up *way)
{
    const ep_craft *craft = &cockpit->craft;
    if (!check_lift_off(cockpit)) {
        return false;
    }
    ep_ascent_plan plan = ep_plan_ascent(craft, ep_point_of(cockpit->pose), ep_parking_radius(craft), way->plane);
    if (plan.delta_v == INFINITY) {
        return EP_FAIL(cockpit->error, EP_NO_SOLUTION, "", "no climb from here clears the ground and the air of %s",
                       body_name(cockpit));
    }
    ep_craft later = *craft;
    ep_craft_spend(&later, plan.delta_v);
    double rest = ep_plan_orbit_change(&later, plan.end, way->radius, way->plane).delta_v;
    way->delta_v = RESERVE * (plan.delta_v + (rest < INFINITY ? rest : ep_cost_to_circularise(craft, plan.end)));
    way->end = plan.end;
    cockpit->pilot->ascent = plan.ascent;
    ep_begin_stage(cockpit, EP_STAGE_CLIMBING, plan.seconds);
    return true;
}

static bool plan_way_up(ep_cockpit *cockpit, way_up *way)
{
    const ep_craft *craft = &cockpit->craft;
    ep_point point = ep_point_of(cockpit->pose);
    if (!check_main_engine(cockpit)) {
        return false;
    }
    if (is_low(cockpit)) {
        return plan_climb(cockpit, way);
    }
    ep_orbit_change change = ep_plan_orbit_change(craft, point, way->radius, way->plane);
    way->is_done = change.is_done;
    way->delta_v = change.delta_v;
    way->end = point;
    if (change.is_done) {
        return true;
    }
    ep_conic conic = ep_conic_through(craft->body->def->gm, point);
    if (change.delta_v == INFINITY && change.meets_moon) {
        return EP_FAIL(cockpit->error, EP_OBSTRUCTED, "", "a moon of %s is in the way", body_name(cockpit));
    }
    if (change.delta_v == INFINITY) {
        return conic.periapsis <= craft->floor
                   ? plan_climb(cockpit, way)
                   : EP_FAIL(cockpit->error, EP_UNREACHABLE, "", "it leaves the sphere of %s before it can burn",
                             body_name(cockpit));
    }
    double passes = change.delta_v / ep_craft_longest_burn(craft, ep_min(way->radius, ep_length(point.position)));
    if (passes > EP_MAX_AUTOPILOT_PLANS / 2) {
        return EP_FAIL(cockpit->error, EP_NO_ENGINE, "entity",
                       "its engine would take %.0f burns to give %.4g m/s, and the limit is %d", passes, change.delta_v,
                       EP_MAX_AUTOPILOT_PLANS / 2);
    }
    queue_burn(cockpit, change.burn);
    return true;
}

static bool plan_orbit(ep_cockpit *cockpit)
{
    // An orbit keeps this share of its radius from the floor and from the edge of the sphere.
    static const double MARGIN = 1e-4;
    const ep_craft *craft = &cockpit->craft;
    double datum = craft->body->def->radius;
    double lowest = ep_max(craft->floor * (1 + MARGIN), 1);
    double highest = EP_ENTER_AT * craft->body->sphere * (1 - MARGIN);
    way_up way = {.radius = datum + cockpit->pilot->altitude, .plane = cockpit->pilot->plane};
    if (way.radius < lowest || way.radius > highest) {
        return EP_FAIL(cockpit->error, EP_UNREACHABLE, "altitude", "an orbit of %s lasts only from %.0f m to %.6g m",
                       body_name(cockpit), lowest - datum + 0.5, highest - datum);
    }
    bool is_planned = plan_way_up(cockpit, &way) && check_budget(cockpit, way.delta_v);
    cockpit->has_arrived = is_planned && way.is_done;
    return is_planned;
}

/// Its `delta_v` is infinite if there is none.
static ep_descent_plan descent_from(const ep_cockpit *cockpit, ep_point orbit, ep_deorbit_window *window)
{
    const ep_landing_site *site = &cockpit->pilot->site;
    ep_descent_plan plan = {.delta_v = INFINITY};
    for (int attempt = 0; attempt < 2 && plan.delta_v == INFINITY; attempt++) {
        *window = ep_find_deorbit_window(&cockpit->craft, site, orbit, attempt > 0);
        if (window->wait < INFINITY) {
            plan = ep_plan_descent(&cockpit->craft, site, window->point, window->wait, window->flight_time);
        }
    }
    return plan;
}

static bool check_descent(const ep_cockpit *cockpit, double delta_v)
{
    return delta_v < INFINITY ? check_budget(cockpit, delta_v)
                              : EP_FAIL(cockpit->error, EP_NO_SOLUTION, "",
                                        "no descent to that place clears the ground of %s", body_name(cockpit));
}

static bool plan_landing_by_way_of_orbit(ep_cockpit *cockpit)
{
    const ep_craft *craft = &cockpit->craft;
    way_up way = {.radius = ep_parking_radius(craft)};
    if (ep_is_grounded(cockpit->ship)) {
        // The plane that the site will be in after about half an orbit, and eastward if there is a choice.
        ep_vec3 site =
            ep_craft_ground_at(craft, cockpit->pilot->site.up, ep_circular_period(craft->body, way.radius) / 2);
        ep_vec3 pole = ep_unit(ep_cross(cockpit->pose.position, site));
        way.plane.pole = pole.y * ep_body_spin(craft->body) < 0 ? ep_scale(pole, -1) : pole;
    }
    if (!plan_way_up(cockpit, &way)) {
        return false;
    }
    ep_point parked = {.position = ep_scale(ep_unit(way.end.position), way.radius),
                       .velocity =
                           ep_scale(ep_heading_for(way.plane, way.end), ep_circular_speed(craft->body, way.radius))};
    ep_deorbit_window window;
    return check_descent(cockpit, way.is_done ? INFINITY
                                              : way.delta_v + RESERVE * descent_from(cockpit, parked, &window).delta_v);
}

static bool plan_landing_from_orbit(ep_cockpit *cockpit)
{
    // A turn by more than this share of the speed is made by itself, while the ship is still safe in orbit.
    static const double LARGE_TURN = 0.15;
    const ep_craft *craft = &cockpit->craft;
    if (!check_main_engine(cockpit)) {
        return false;
    }
    ep_deorbit_window window;
    ep_descent_plan plan = descent_from(cockpit, ep_point_of(cockpit->pose), &window);
    if (!check_descent(cockpit, RESERVE * plan.delta_v)) {
        return false;
    }
    ep_point start = window.point;
    ep_vec3 level = ep_flatten(start.velocity, ep_unit(start.position));
    ep_vec3 turn = ep_sub(ep_scale(window.heading, ep_length(level)), level);
    double longest = ep_craft_longest_burn(craft, ep_length(start.position));
    if (ep_length(turn) > ep_min(LARGE_TURN * ep_length(level), longest)) {
        queue_burn(cockpit,
                   (ep_next_burn){.wait = window.wait,
                                  .delta_v = ep_shortened_burn(start, turn, ep_min(longest, ep_length(level) / 2))});
        return true;
    }
    queue_burn(cockpit, plan.burn);
    cockpit->pilot->gate = plan.gate;
    return true;
}

/// A hop, or the rest of a fall, if either is cheaper than going by way of an orbit. Returns its cost, or infinity.
static double plan_direct_landing(ep_cockpit *cockpit)
{
    // The shares of the body's radius and of its orbital speed within which a hop is tried.
    static const double HOP_RANGE = 0.5;
    static const double HOP_SPEED = 0.3;
    const ep_craft *craft = &cockpit->craft;
    ep_autopilot *pilot = cockpit->pilot;
    ep_point point = ep_ship_over_ground(cockpit);
    double circular = ep_circular_speed(craft->body, pilot->site.contact);
    ep_hop_plan hop = {.delta_v = INFINITY};
    ep_descent_plan fall = {.delta_v = INFINITY};
    if (ep_distance(point.position, ep_scale(pilot->site.up, pilot->site.contact)) < HOP_RANGE * pilot->site.contact &&
        ep_length(point.velocity) < HOP_SPEED * circular) {
        hop = ep_plan_hop(craft, &pilot->site, point);
    }
    if (!ep_is_grounded(cockpit->ship) && ep_length(point.position) < 2 * craft->floor) {
        fall = ep_plan_fall(craft, &pilot->site, point);
    }
    double by_orbit = 2.2 * circular - ep_length(ep_flatten(point.velocity, ep_unit(point.position)));
    double least = ep_min(hop.delta_v, fall.delta_v);
    if (!(least < by_orbit || (least < INFINITY && craft->thrust.z == 0))) {
        return INFINITY;
    }
    if (hop.delta_v <= fall.delta_v) {
        pilot->hop = hop.hop;
        ep_begin_stage(cockpit, EP_STAGE_HOPPING, hop.seconds);
    } else {
        pilot->gate = fall.gate;
        ep_begin_falling(cockpit, fall.seconds);
    }
    return least;
}

static bool plan_landing(ep_cockpit *cockpit)
{
    const ep_craft *craft = &cockpit->craft;
    ep_choose_site(cockpit);
    if (cockpit->target == NULL && ep_is_at_site(cockpit)) {
        return ep_end_landing(cockpit);
    }
    if (!check_weight(cockpit, ep_hover_thrust(craft), "land on") || !check_lift_off(cockpit)) {
        return false;
    }
    ep_conic conic = ep_conic_through(craft->body->def->gm, ep_point_of(cockpit->pose));
    if (!is_low(cockpit) && ep_is_lasting(craft, &conic)) {
        return ep_conic_apoapsis(&conic) < 2 * craft->floor ? plan_landing_from_orbit(cockpit)
                                                            : plan_landing_by_way_of_orbit(cockpit);
    }
    double delta_v = plan_direct_landing(cockpit);
    // A ship that is coming down anyway is better off trying, with however little.
    return delta_v < INFINITY
               ? check_budget(cockpit, ep_is_grounded(cockpit->ship) ? RESERVE * RESERVE * delta_v : delta_v / RESERVE)
               : plan_landing_by_way_of_orbit(cockpit);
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
    queue_burn(cockpit, plan->burn);
    return check_budget(cockpit, plan->delta_v + cost_of_closing(cockpit));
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
    way_up way = {.radius = ep_max(target->periapsis, ep_parking_radius(craft)), .plane.pole = pole};
    if (!plan_way_up(&later, &way) || !check_budget(cockpit, way.delta_v + cost_of_closing(cockpit))) {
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
    if (!check_main_engine(cockpit)) {
        return false;
    }
    if (is_low(cockpit)) {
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
    way_up way = {.radius = ep_max(is_falling ? ep_conic_apoapsis(&own) : target.periapsis, ep_parking_radius(craft)),
                  .plane = is_falling ? ANY_PLANE : (ep_plane_goal){.pole = ep_conic_normal(&target)}};
    return plan_way_up(cockpit, &way) && check_budget(cockpit, way.delta_v) &&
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
    return check_lift_off(cockpit);
}

static bool can_close(const ep_cockpit *cockpit, bool is_target_grounded)
{
    const ep_craft *craft = &cockpit->craft;
    double distance = ep_distance(cockpit->pose.position, cockpit->target_pose.position);
    double speed = ep_distance(cockpit->pose.velocity, cockpit->target_pose.velocity);
    if (is_target_grounded) {
        double keep_out = ep_keep_out_radius(cockpit->ship, cockpit->target);
        return ep_is_in_space(cockpit->ship) && distance < 2 * keep_out;
    }
    double range = ep_direct_range(cockpit);
    return !ep_is_grounded(cockpit->ship) && distance < range &&
           speed * speed * craft->mass < range * ep_largest(craft->thrust);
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

static bool check_target(const ep_cockpit *cockpit)
{
    const ep_entity *target = cockpit->target;
    ep_autopilot_mode mode = cockpit->pilot->mode;
    if (target == cockpit->ship || ep_outermost(cockpit->target) == cockpit->ship) {
        return EP_FAIL(cockpit->error, EP_WRONG_STATE, "target", "the target is aboard the ship itself");
    }
    if (cockpit->is_sensed && ep_host_of(target->course.frame) != NULL) {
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

static bool plan_chase(ep_cockpit *cockpit, double arrival)
{
    const ep_craft *craft = &cockpit->craft;
    bool is_ram = cockpit->pilot->mode == EP_AUTOPILOT_RAM;
    if (!check_target(cockpit)) {
        return false;
    }
    ep_pose pose = cockpit->target_pose;
    bool is_target_grounded =
        craft->body != NULL &&
        (cockpit->is_sensed ? ep_is_grounded(cockpit->target)
                            : ep_distance(pose.velocity, ep_body_wind(craft->body, pose.position)) < 1e-3);
    double seconds;
    if (is_ram && can_home(cockpit, &seconds)) {
        return begin_homing(cockpit, seconds);
    }
    if (!is_ram && can_close(cockpit, is_target_grounded)) {
        return ep_begin_closing(cockpit) && check_budget(cockpit, ep_distance(cockpit->pose.velocity, pose.velocity));
    }
    if (craft->body == NULL || (cockpit->is_sensed && ep_body_of(cockpit->target->course.frame) != craft->body)) {
        return EP_FAIL(cockpit->error, EP_UNREACHABLE, "target",
                       "the target is not in the sphere of %s; go there with plan.transfer", body_name(cockpit));
    }
    if (!is_ram && cockpit->is_sensed && !ep_find_route_in(cockpit, &(ep_route){0})) {
        return false;
    }
    if (is_target_grounded && is_ram) {
        return EP_FAIL(cockpit->error, EP_UNREACHABLE, "target",
                       "the target is on the ground, and is out of range or below the horizon");
    }
    return is_target_grounded ? check_weight(cockpit, craft->thrust.y, "hover on") && plan_landing(cockpit)
                              : plan_transfer(cockpit, arrival);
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
                   body_name(cockpit), body != NULL ? ep_body_label(body) : pilot->frame);
}

static bool plan_next_stage(ep_cockpit *cockpit)
{
    ep_autopilot *pilot = cockpit->pilot;
    ep_entity *ship = cockpit->ship;
    double arrival = pilot->arrival;
    pilot->arrival = pilot->gate = 0;
    pilot->maneuver = 0;
    pilot->trim = EP_ZERO;
    if (cockpit->target != NULL && is_already_there(cockpit)) {
        cockpit->has_arrived = true;
        return true;
    }
    if (!ep_is_hull(ship) && !ep_is_in_space(ship)) {
        return EP_FAIL(cockpit->error, EP_WRONG_STATE, "entity", "it is %s, and has to be in open space",
                       ep_motion_name(ship->motion));
    }
    if (++pilot->plans > EP_MAX_AUTOPILOT_PLANS) {
        return EP_FAIL(cockpit->error, EP_NO_SOLUTION, "", "it has changed its plan %d times, and has not arrived",
                       EP_MAX_AUTOPILOT_PLANS);
    }
    bool is_planned =
        cockpit->target != NULL
            ? plan_chase(cockpit, arrival)
            : check_sphere(cockpit) && (pilot->mode == EP_AUTOPILOT_ORBIT ? plan_orbit : plan_landing)(cockpit);
    if (!is_planned || ep_host_of(ship->course.frame) == NULL ||
        (pilot->stage == EP_STAGE_WAITING && !cockpit->has_arrived)) {
        return is_planned;
    }
    // The way on has been checked from here, and is planned again once the ship is clear of its host.
    cockpit->has_burn = cockpit->has_arrived = false;
    pilot->arrival = pilot->gate = 0;
    return ep_begin_leaving(cockpit);
}

bool ep_plan_autopilot(ep_cockpit *cockpit)
{
    // Some haste is left, or a ship would always see a slightly better window after the one that it had waited for.
    static const double THRIFTY = 0.05;
    ep_autopilot before = *cockpit->pilot;
    if (plan_next_stage(cockpit)) {
        return true;
    }
    if (cockpit->error->reason != EP_NO_PROPELLANT) {
        return false;
    }
    *cockpit->pilot = before;
    cockpit->has_burn = false;
    cockpit->craft.haste = THRIFTY;
    return plan_next_stage(cockpit);
}
