// The plans of one burn.
#include "sim/plan/planner.h"

#include "sim/base/error.h"
#include "sim/commands/appliers.h"
#include "sim/orbit/elements.h"
#include "sim/plan/plan_schemas.h"
#include "sim/plan/rehearsal.h"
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
    return ep_plan_burn(planner, at, ep_sub(ep_circular_velocity(conic, point.position), point.velocity));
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
    // Planes that are the same, either way round, cross everywhere. The apoapsis is then the cheapest place.
    *line = ep_length(crossing) > 1e-12 ? ep_unit(crossing) : ep_conic_anomaly_origin(conic);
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

/// Of the two nodes the higher is the cheaper. If they are alike, it is the sooner. Never, if the ship comes to
/// neither.
static ep_instant cheaper_node(ep_planner *planner, ep_vec3 line)
{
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
    return best;
}

/// A burn that turns the ship's heading and keeps its orbit's shape.
typedef struct turn {
    ep_instant at;
    ep_vec3 delta_v;
    double cost; ///< Infinite if the ship does not get there.
} turn;

static turn turn_to(const ep_planner *planner, ep_instant at, ep_point point, ep_vec3 heading)
{
    ep_vec3 level = ep_flatten(point.velocity, ep_unit(point.position));
    ep_vec3 delta_v = ep_sub(ep_scale(heading, ep_length(level)), level);
    return (turn){
        .at = at, .delta_v = delta_v, .cost = ep_instant_before(planner->limit, at) ? INFINITY : ep_length(delta_v)};
}

/// The turn to the request's inclination at an angle from the periapsis, if the latitude there allows it.
static turn incline_at(ep_planner *planner, double degrees)
{
    const ep_conic *conic = &planner->course.conic;
    double inclination_deg = *planner->request->inclination_deg;
    ep_sincos angle = ep_sincos_deg(degrees);
    ep_vec3 up = ep_combine(conic->major, angle.cos, conic->minor, angle.sin);
    ep_instant at;
    if (fabs(up.y) > ep_sincos_deg(inclination_deg).sin || !arrival_along(planner, up, &at)) {
        return (turn){.cost = INFINITY};
    }
    at = ep_stated_instant(planner, at);
    ep_point point = ep_planner_point(planner, at);
    return turn_to(planner, at, point,
                   ep_heading_for_inclination(ep_unit(point.position), point.velocity, inclination_deg));
}

/// Any plane of the right inclination will do, and on an ellipse the slow part may be far from the nodes.
static turn cheapest_inclining(ep_planner *planner)
{
    enum {
        PLACES = 72,
        HALVINGS = 12
    };
    turn best = {.cost = INFINITY};
    double best_deg = 0;
    double step = 360.0 / PLACES;
    for (int i = 0; i < PLACES + 2 * HALVINGS; i++) {
        step /= i >= PLACES && i % 2 == 0 ? 2 : 1;
        double degrees = i < PLACES ? i * step : best_deg + (i % 2 == 0 ? step : -step);
        turn tried = incline_at(planner, degrees);
        if (tried.cost < best.cost) {
            best = tried;
            best_deg = degrees;
        }
    }
    return best;
}

bool ep_plan_plane_change(ep_planner *planner)
{
    /// A burn elsewhere moves the nodes, so it must save something.
    static const double WORTH_MOVING = 0.99;
    ep_vec3 normal;
    ep_vec3 line;
    if (!new_plane(planner, &normal, &line)) {
        return false;
    }
    turn elsewhere = planner->request->inclination_deg != NULL ? cheapest_inclining(planner) : (turn){.cost = INFINITY};
    turn best = {.at = cheaper_node(planner, line), .cost = INFINITY};
    if (best.at.tick != EP_NEVER) {
        ep_point point = ep_planner_point(planner, best.at);
        best = turn_to(planner, best.at, point, ep_unit(ep_cross(normal, ep_unit(point.position))));
    }
    best = elsewhere.cost < WORTH_MOVING * best.cost - 1e-6 ? elsewhere : best;
    return best.at.tick != EP_NEVER && ep_plan_burn(planner, best.at, best.delta_v);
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
    ep_approach nearest = ep_approach_of(planner->state, &own, &other, planner->start);
    if (!nearest.is_complete) {
        ep_warn(planner->plan, EP_WARNING_UNCHECKED, nearest.searched_until,
                "one query can look no further for a closer approach");
    }
    free(own.legs.items);
    free(other.legs.items);
    return ep_later(ep_instant_from_seconds(nearest.time, hz), ep_stated_instant(planner, planner->start));
}

bool ep_plan_match_velocity(ep_planner *planner)
{
    ep_instant at;
    if (planner->request->trigger == NULL) {
        at = closest_instant(planner);
    } else if (planner->request->standoff > 0) {
        return EP_INVALID(planner->error, "standoff", "it decides when to burn, and so does the \"trigger\"");
    } else if (!ep_planner_trigger(planner, (ep_trigger){0}, &at)) {
        return false;
    }
    return ep_stop_at_target(planner, &planner->course, ep_stated_instant(planner, planner->start), at);
}
