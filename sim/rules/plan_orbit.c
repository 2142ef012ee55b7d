#include "sim/rules/plan_orbit.h"

#include "sim/base/error.h"
#include "sim/rules/autopilot_checks.h"

void ep_await_burn(ep_cockpit *cockpit, ep_next_burn burn)
{
    const ep_craft *craft = &cockpit->craft;
    cockpit->has_burn = true;
    cockpit->burn = burn;
    cockpit->pilot->stage = EP_STAGE_BURNING;
    cockpit->pilot->deadline = EP_NEVER;
    // It looks at its target and its tanks once more, just before it turns for the burn.
    double idle = burn.wait - craft->burn_notice - ep_craft_burn_time(craft, ep_length(burn.delta_v)) / 2 - 1;
    cockpit->pilot->wake = idle > 0 ? ep_tick_after(cockpit, idle) : EP_NEVER;
}

bool ep_is_below_floor(const ep_cockpit *cockpit)
{
    return ep_is_grounded(cockpit->ship) || ep_length(cockpit->pose.position) <= cockpit->craft.floor;
}

static bool plan_climb(ep_cockpit *cockpit, ep_way_to_orbit *way)
{
    const ep_craft *craft = &cockpit->craft;
    if (!ep_check_lift_off(cockpit)) {
        return false;
    }
    ep_ascent_plan plan = ep_plan_ascent(craft, ep_point_of(cockpit->pose), ep_parking_radius(craft), way->plane);
    if (plan.delta_v == INFINITY) {
        return EP_FAIL(cockpit->error, EP_NO_SOLUTION, "", "no climb from here clears the ground and the air of %s",
                       ep_sphere_name(cockpit));
    }
    ep_craft later = *craft;
    ep_craft_spend(&later, plan.delta_v);
    double rest = ep_plan_orbit_change(&later, plan.end, way->radius, way->plane).delta_v;
    way->delta_v =
        EP_SAFETY_FACTOR * (plan.delta_v + (rest < INFINITY ? rest : ep_cost_to_circularise(craft, plan.end)));
    way->end = plan.end;
    cockpit->pilot->ascent = plan.ascent;
    ep_begin_stage(cockpit, EP_STAGE_CLIMBING, plan.seconds);
    return true;
}

bool ep_plan_way_to_orbit(ep_cockpit *cockpit, ep_way_to_orbit *way)
{
    const ep_craft *craft = &cockpit->craft;
    ep_point point = ep_point_of(cockpit->pose);
    if (!ep_check_main_engine(cockpit)) {
        return false;
    }
    if (ep_is_below_floor(cockpit)) {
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
        return EP_FAIL(cockpit->error, EP_OBSTRUCTED, "", "a moon of %s is in the way", ep_sphere_name(cockpit));
    }
    if (change.delta_v == INFINITY) {
        return conic.periapsis <= craft->floor
                   ? plan_climb(cockpit, way)
                   : EP_FAIL(cockpit->error, EP_UNREACHABLE, "", "it leaves the sphere of %s before it can burn",
                             ep_sphere_name(cockpit));
    }
    double passes = change.delta_v / ep_craft_longest_burn(craft, ep_min(way->radius, ep_length(point.position)));
    if (2 * passes > EP_MAX_AUTOPILOT_PLANS) {
        return EP_FAIL(cockpit->error, EP_NO_ENGINE, "entity",
                       "its engine would take %.0f burns to give %.4g m/s, and the limit is %d", passes, change.delta_v,
                       EP_MAX_AUTOPILOT_PLANS / 2);
    }
    ep_await_burn(cockpit, change.burn);
    return true;
}

bool ep_plan_orbit(ep_cockpit *cockpit)
{
    // An orbit keeps this share of its radius from the floor and from the edge of the sphere.
    static const double MARGIN = 1e-4;
    const ep_craft *craft = &cockpit->craft;
    double datum = craft->body->def->radius;
    double lowest = ep_max(craft->floor * (1 + MARGIN), 1);
    double highest = EP_ENTER_AT * craft->body->sphere * (1 - MARGIN);
    ep_way_to_orbit way = {.radius = datum + cockpit->pilot->altitude, .plane = cockpit->pilot->plane};
    if (way.radius < lowest || way.radius > highest) {
        return EP_FAIL(cockpit->error, EP_UNREACHABLE, "altitude", "an orbit of %s lasts only from %.0f m to %.6g m",
                       ep_sphere_name(cockpit), lowest - datum + 0.5, highest - datum);
    }
    bool is_planned = ep_plan_way_to_orbit(cockpit, &way) && ep_check_budget(cockpit, way.delta_v);
    cockpit->has_arrived = is_planned && way.is_done;
    return is_planned;
}
