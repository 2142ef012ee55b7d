// The plans of one burn.
#include "sim/plan/planner.h"

#include "sim/base/error.h"
#include "sim/commands/appliers.h"
#include "sim/orbit/elements.h"
#include "sim/plan/plan_schemas.h"
#include "sim/rules/trigger.h"

bool ep_plan_circularize(ep_planner *planner)
{
    const ep_conic *conic = &planner->course.conic;
    bool has_apoapsis = ep_conic_apoapsis(conic) < ep_centre_of(planner->course.frame)->sphere;
    ep_instant at;
    if (!ep_planner_trigger(planner, (ep_trigger){.at = has_apoapsis ? EP_AT_APOAPSIS : EP_AT_PERIAPSIS}, &at)) {
        return false;
    }
    ep_point point = ep_planner_point(planner, at);
    ep_vec3 up = ep_unit(point.position);
    // A radial path has no plane, so it gets the one nearest to the equator.
    ep_vec3 ahead = ep_cross(conic->momentum > 0 ? ep_conic_normal(conic) : ep_perpendicular(up), up);
    ep_vec3 velocity = ep_scale(ep_unit(ahead), sqrt(conic->gm / ep_length(point.position)));
    return ep_plan_burn(planner, at, ep_sub(velocity, point.velocity));
}

/// The unit normal of the plane to change to, and the line where it crosses the present one.
static bool new_plane(ep_planner *planner, ep_vec3 *normal, ep_vec3 *line)
{
    const ep_conic *conic = &planner->course.conic;
    const ep_plan_request *request = planner->request;
    if ((request->inclination_deg != NULL) == (request->target != NULL)) {
        return EP_INVALID(planner->error, "", "give exactly one of \"inclination_deg\" and \"target\"");
    }
    *line = ep_conic_node(conic);
    if (request->inclination_deg != NULL) {
        *normal = ep_rotate(ep_turn_deg(*line, *request->inclination_deg), EP_UP);
        return true;
    }
    ep_point other;
    if (!ep_target_point(planner, planner->start, &other)) {
        return false;
    }
    *normal = ep_unit(ep_cross(other.position, other.velocity));
    ep_vec3 crossing = ep_cross(*normal, ep_conic_normal(conic));
    if (ep_length(crossing) > 1e-12) {
        *line = ep_unit(crossing);
    }
    return !ep_is_zero(*normal) || EP_FAIL(planner->error, EP_NO_DIRECTION, "target", "its path has no plane");
}

/// The arrival at one end of `line`. False if the ship never gets there on this course.
static bool arrival_along(ep_planner *planner, ep_vec3 line, ep_instant *at)
{
    const ep_conic *conic = &planner->course.conic;
    ep_armed_trigger armed = {
        .kind = EP_BY_ANOMALY,
        .value = ep_degrees(ep_angle_about(ep_conic_normal(conic), ep_conic_anomaly_origin(conic), line))};
    return ep_trigger_solve(&armed, &planner->course, ep_state_hz(planner->state), planner->start, at, planner->error);
}

bool ep_plan_plane_change(ep_planner *planner)
{
    ep_vec3 normal;
    ep_vec3 line;
    if (!new_plane(planner, &normal, &line)) {
        return false;
    }
    // Of the two nodes the higher is the cheaper. If they are alike, take the sooner.
    ep_instant best = EP_NEVER_INSTANT;
    double highest = 0;
    for (int side = -1; side <= 1; side += 2) {
        ep_instant at;
        if (arrival_along(planner, ep_scale(line, side), &at)) {
            double radius =
                ep_instant_before(planner->limit, at) ? 1e-9 : ep_length(ep_planner_point(planner, at).position);
            bool is_alike = fabs(radius - highest) <= 1e-6 * radius;
            if (is_alike ? ep_instant_before(at, best) : radius > highest) {
                best = ep_stated_instant(planner, at);
                highest = radius;
            }
        }
    }
    if (best.tick == EP_NEVER) {
        return false;
    }
    ep_point point = ep_planner_point(planner, best);
    ep_vec3 up = ep_unit(point.position);
    ep_vec3 level = ep_flatten(point.velocity, up);
    return ep_plan_burn(planner, best, ep_sub(ep_scale(ep_unit(ep_cross(normal, up)), ep_length(level)), level));
}

static ep_instant closest_instant(ep_planner *planner)
{
    ep_forecast own = {0};
    int hz = ep_state_hz(planner->state);
    double span = ep_course_is_conic(&planner->course) ? planner->course.conic.period : INFINITY;
    ep_instant end = ep_earlier(ep_earlier(planner->limit, ep_instant_after(planner->start, span, hz)),
                                ep_at_tick(ep_last_tick(hz)));
    EP_PUSH(&own.legs, (ep_leg){.course = planner->course, .start = planner->start, .end = end});
    ep_forecast other =
        ep_forecast_target(planner->state, planner->target, ep_seconds_until(planner, end), &planner->work);
    double time = ep_approach_of(planner->state, &own, &other, planner->start).time;
    free(own.legs.items);
    free(other.legs.items);
    return ep_later(ep_instant_from_seconds(time, hz), ep_stated_instant(planner, planner->start));
}

bool ep_plan_match_velocity(ep_planner *planner)
{
    ep_instant at = planner->request->trigger == NULL ? closest_instant(planner) : planner->start;
    ep_point other;
    if ((planner->request->trigger != NULL && !ep_planner_trigger(planner, (ep_trigger){0}, &at)) ||
        !ep_target_point(planner, at, &other)) {
        return false;
    }
    ep_point point = ep_planner_point(planner, at);
    planner->plan->miss = ep_distance(point.position, other.position);
    return ep_plan_burn(planner, at, ep_sub(other.velocity, point.velocity));
}
