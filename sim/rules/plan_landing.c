#include "sim/rules/plan_landing.h"

#include "sim/base/error.h"
#include "sim/guidance/deorbit.h"
#include "sim/guidance/descent.h"
#include "sim/rules/autopilot_checks.h"
#include "sim/rules/autopilot_ground.h"
#include "sim/rules/plan_orbit.h"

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
    return delta_v < INFINITY ? ep_check_budget(cockpit, delta_v)
                              : EP_FAIL(cockpit->error, EP_NO_SOLUTION, "",
                                        "no descent to that place clears the ground of %s", ep_sphere_name(cockpit));
}

static bool plan_landing_by_way_of_orbit(ep_cockpit *cockpit)
{
    const ep_craft *craft = &cockpit->craft;
    ep_way_to_orbit way = {.radius = ep_parking_radius(craft)};
    if (ep_is_grounded(cockpit->ship)) {
        // The plane that the site will be in after about half an orbit, and eastward if there is a choice.
        ep_vec3 site =
            ep_craft_ground_at(craft, cockpit->pilot->site.up, ep_circular_period(craft->body, way.radius) / 2);
        ep_vec3 pole = ep_unit(ep_cross(cockpit->pose.position, site));
        way.plane.pole = pole.y * ep_body_spin(craft->body) < 0 ? ep_scale(pole, -1) : pole;
    }
    if (!ep_plan_way_to_orbit(cockpit, &way)) {
        return false;
    }
    ep_point parked = {.position = ep_scale(ep_unit(way.end.position), way.radius),
                       .velocity =
                           ep_scale(ep_heading_for(way.plane, way.end), ep_circular_speed(craft->body, way.radius))};
    ep_deorbit_window window = {0};
    return check_descent(cockpit,
                         way.is_done ? INFINITY
                                     : way.delta_v + EP_SAFETY_FACTOR * descent_from(cockpit, parked, &window).delta_v);
}

static bool plan_landing_from_orbit(ep_cockpit *cockpit)
{
    // A turn by more than this share of the speed is made by itself, while the ship is still safe in orbit.
    static const double LARGE_TURN = 0.15;
    const ep_craft *craft = &cockpit->craft;
    if (!ep_check_main_engine(cockpit)) {
        return false;
    }
    ep_deorbit_window window = {0};
    ep_descent_plan plan = descent_from(cockpit, ep_point_of(cockpit->pose), &window);
    if (!check_descent(cockpit, EP_SAFETY_FACTOR * plan.delta_v)) {
        return false;
    }
    ep_point start = window.point;
    ep_vec3 level = ep_flatten(start.velocity, ep_unit(start.position));
    ep_vec3 turn = ep_sub(ep_scale(window.heading, ep_length(level)), level);
    double longest = ep_craft_longest_burn(craft, ep_length(start.position));
    if (ep_length(turn) > ep_min(LARGE_TURN * ep_length(level), longest)) {
        ep_await_burn(cockpit,
                      (ep_next_burn){.wait = window.wait,
                                     .delta_v = ep_shortened_burn(start, turn, ep_min(longest, ep_length(level) / 2))});
        return true;
    }
    ep_await_burn(cockpit, plan.burn);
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

bool ep_plan_landing(ep_cockpit *cockpit)
{
    const ep_craft *craft = &cockpit->craft;
    ep_choose_site(cockpit);
    if (cockpit->pilot->target == 0 && ep_is_at_site(cockpit)) {
        return ep_end_landing(cockpit);
    }
    if (!ep_check_weight(cockpit, ep_hover_thrust(craft), "land on") || !ep_check_lift_off(cockpit)) {
        return false;
    }
    ep_conic conic = ep_conic_through(craft->body->def->gm, ep_point_of(cockpit->pose));
    if (!ep_is_below_floor(cockpit) && ep_is_lasting(craft, &conic)) {
        return ep_conic_apoapsis(&conic) < 2 * craft->floor ? plan_landing_from_orbit(cockpit)
                                                            : plan_landing_by_way_of_orbit(cockpit);
    }
    double delta_v = plan_direct_landing(cockpit);
    // A ship that is coming down anyway is better off trying, with however little.
    return delta_v < INFINITY
               ? ep_check_budget(cockpit, ep_is_grounded(cockpit->ship) ? EP_SAFETY_FACTOR * EP_SAFETY_FACTOR * delta_v
                                                                        : delta_v / EP_SAFETY_FACTOR)
               : plan_landing_by_way_of_orbit(cockpit);
}
