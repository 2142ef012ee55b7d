// Where a plan starts, and the plans of one burn.
#include "sim/plan/planner.h"

#include "sim/base/error.h"
#include "sim/orbit/elements.h"
#include "sim/plan/plan_schemas.h"
#include "sim/rules/trigger.h"

ep_instant ep_stated_instant(const ep_planner *planner, ep_instant at)
{
    int hz = ep_state_hz(planner->state);
    return at.tick != EP_NEVER ? ep_instant_from_seconds(ep_instant_seconds(at, hz), hz) : at;
}

static double seconds_until(const ep_planner *planner, ep_instant at)
{
    return ep_seconds_between(ep_now(planner->state), at, ep_state_hz(planner->state));
}

bool ep_target_point(ep_planner *planner, ep_instant at, ep_point *point)
{
    if (at.tick == EP_NEVER) {
        return EP_FAIL(planner->error, EP_NO_SOLUTION, "", "the plan would run past the end of time");
    }
    ep_forecast forecast =
        ep_forecast_target(planner->state, planner->target, seconds_until(planner, at), &planner->work);
    const ep_leg *leg = ep_leg_at(&forecast, at);
    bool is_known = ep_last_leg(&forecast)->reason == EP_END_DURATION;
    *point = ep_leg_point(planner->state, leg, planner->course.frame, at);
    free(forecast.legs.items);
    return is_known || EP_FAIL(planner->error, EP_NO_SOLUTION, "target", "its path cannot be predicted that far ahead");
}

bool ep_plan_burn(ep_planner *planner, ep_instant at, ep_vec3 delta_v)
{
    ep_plan *plan = planner->plan;
    int hz = ep_state_hz(planner->state);
    if (at.tick == EP_NEVER || !(ep_length(delta_v) <= EP_MAX_SPEED)) {
        return EP_FAIL(planner->error, EP_NO_SOLUTION, "", "no burn within the limits of time and speed can do that");
    }
    if (plan->burn_count == 0 && ep_instant_before(planner->limit, at)) {
        return EP_FAIL(planner->error, EP_NO_SOLUTION, "",
                       "the burn would be at %.10g s, but the ship comes down or changes sphere at %.10g s",
                       ep_instant_seconds(at, hz), ep_instant_seconds(planner->limit, hz));
    }
    plan->arrival_time = ep_instant_seconds(at, hz);
    plan->burns[plan->burn_count++] = (ep_planned_burn){plan->arrival_time, delta_v};
    plan->delta_v += ep_length(delta_v);
    return true;
}

bool ep_planner_trigger(ep_planner *planner, ep_trigger fallback, ep_instant *at)
{
    const ep_trigger *trigger = planner->request->trigger != NULL ? planner->request->trigger : &fallback;
    int hz = ep_state_hz(planner->state);
    ep_armed_trigger armed;
    if (!ep_arm_trigger(planner->world, trigger, &armed, planner->error)) {
        return false;
    }
    bool is_solved = true;
    if (armed.kind == EP_BY_TIME) {
        *at = ep_instant_from_seconds(armed.value, hz);
        is_solved = !ep_instant_before(*at, ep_stated_instant(planner, planner->start)) ||
                    EP_FAIL(planner->error, EP_TIME_PASSED, "trigger.time", "the plan cannot start before %.15g s",
                            ep_instant_seconds(planner->start, hz));
    } else if (!ep_trigger_is_on_orbit(&armed) || armed.body != NULL) {
        is_solved = EP_INVALID(planner->error, "trigger",
                               "a plan takes a time or a point of the orbit; use the plan's own \"body\"");
    } else {
        is_solved = ep_trigger_solve(&armed, &planner->course, hz, planner->start, at, planner->error) ||
                    EP_WITHIN(planner->error, "trigger");
    }
    free(armed.body);
    *at = is_solved ? ep_stated_instant(planner, *at) : planner->start;
    return is_solved;
}

static bool plan_circularize(ep_planner *planner)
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
    *line = ep_length(crossing) > 1e-12 ? ep_unit(crossing) : *line;
    return !ep_is_zero(*normal) || EP_FAIL(planner->error, EP_NO_DIRECTION, "target", "its path has no plane");
}

/// The arrival at one end of `line`. False if the ship never gets there on this course.
static bool arrival_along(ep_planner *planner, ep_vec3 line, ep_instant *at)
{
    const ep_conic *conic = &planner->course.conic;
    ep_armed_trigger armed = {EP_BY_ANOMALY,
                              ep_degrees(ep_angle_about(ep_conic_normal(conic), ep_conic_anomaly_origin(conic), line))};
    return ep_trigger_solve(&armed, &planner->course, ep_state_hz(planner->state), planner->start, at, planner->error);
}

static bool plan_plane_change(ep_planner *planner)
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
    EP_PUSH(&own.legs, (ep_leg){planner->course, planner->start, end});
    ep_forecast other =
        ep_forecast_target(planner->state, planner->target, seconds_until(planner, end), &planner->work);
    double time = ep_approach_of(planner->state, &own, &other, planner->start).time;
    free(own.legs.items);
    free(other.legs.items);
    return ep_later(ep_instant_from_seconds(time, hz), ep_stated_instant(planner, planner->start));
}

static bool plan_match_velocity(ep_planner *planner)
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

/// The first leg after the queued burns that lasts past `after`, in the sphere of `body` if one is named.
static bool choose_leg(ep_planner *planner, const ep_forecast *forecast, const ep_body *body, ep_instant after)
{
    for (size_t i = forecast->first_free; i < forecast->legs.count; i++) {
        const ep_leg *leg = &forecast->legs.items[i];
        bool goes_on = leg->reason == EP_END_SETTLED || leg->reason == EP_END_DURATION || leg->reason == EP_END_LIMIT;
        if ((body == NULL || leg->course.frame == &body->inertial) && (goes_on || ep_instant_before(after, leg->end))) {
            planner->course = leg->course;
            planner->start = ep_later(leg->start, after);
            planner->limit = goes_on ? EP_NEVER_INSTANT : leg->end;
            return forecast->is_queue_done || EP_FAIL(planner->error, EP_NO_SOLUTION, "",
                                                      "a queued maneuver is still waiting, so nothing can follow it");
        }
    }
    if (ep_last_leg(forecast)->reason == EP_END_LIMIT) {
        return EP_FAIL(planner->error, EP_LIMIT_EXCEEDED, "body",
                       "one query can follow this path only to %.10g s; ask again nearer the time",
                       ep_instant_seconds(ep_last_leg(forecast)->end, ep_state_hz(planner->state)));
    }
    return body != NULL
               ? EP_FAIL(planner->error, EP_NO_SOLUTION, "body",
                         "after its queued burns the ship does not coast around %s", ep_body_label(body))
               : EP_FAIL(planner->error, EP_NO_SOLUTION, "", "by then the ship has come down, and no longer coasts");
}

static bool find_start(ep_planner *planner)
{
    const ep_plan_request *request = planner->request;
    if (!ep_is_in_space(planner->ship)) {
        return EP_FAIL(planner->error, EP_ON_THE_GROUND, "entity", "it is %s, and has no orbit to plan from",
                       ep_motion_name(planner->ship->motion));
    }
    const ep_body *body =
        request->body ? ep_find_body(&planner->world->directory, request->body, "body", planner->error) : NULL;
    if (request->body != NULL && body == NULL) {
        return false;
    }
    ep_instant after =
        ep_later(ep_instant_from_seconds(request->after, ep_state_hz(planner->state)), ep_now(planner->state));
    int work = EP_MAX_PLAN_WORK;
    ep_forecast forecast = ep_forecast_of(planner->state, planner->ship, (ep_forecast_options){.work = &work});
    bool is_found = choose_leg(planner, &forecast, body, after);
    free(forecast.legs.items);
    return is_found;
}

/// The start looked only one orbit ahead, so the whole plan is rehearsed: its first burn must find the ship as planned.
static bool confirm(ep_planner *planner)
{
    ep_instant at = ep_instant_from_seconds(planner->plan->burns[0].time, ep_state_hz(planner->state));
    int work = EP_MAX_PLAN_WORK;
    ep_forecast forecast =
        ep_forecast_of(planner->state, planner->ship,
                       (ep_forecast_options){.duration = ep_max(seconds_until(planner, at), 1e-9), .work = &work});
    const ep_leg *leg = ep_last_leg(&forecast);
    bool holds = leg->reason != EP_END_DESCENT && leg->course.frame == planner->course.frame &&
                 !ep_instant_before(planner->start, leg->course.epoch);
    double time =
        ep_instant_seconds(leg->reason == EP_END_DESCENT ? leg->end : leg->start, ep_state_hz(planner->state));
    free(forecast.legs.items);
    return holds ||
           EP_FAIL(planner->error, EP_NO_SOLUTION, "", "the ship leaves this orbit by %.10g s, before the burn", time);
}

bool ep_world_plan(ep_world *world, const ep_plan_request *request, ep_plan *plan, ep_error *error)
{
    static bool (*const PLANNERS[EP_PLAN_KIND_COUNT])(ep_planner *) = {
        plan_circularize, ep_plan_hohmann, plan_plane_change, ep_plan_intercept, plan_match_velocity};
    if ((unsigned)request->kind >= EP_PLAN_KIND_COUNT) {
        return EP_INVALID(error, "", "there is no such plan");
    }
    *plan = (ep_plan){.miss = NAN};
    ep_planner planner = {world, ep_enter(world), request, .work = 4 * EP_MAX_PLAN_WORK, .plan = plan, .error = error};
    if (!ep_schema_check(&ep_plan_schemas[request->kind], request, error)) {
        return false;
    }
    planner.ship = ep_entities_find(&world->state.entities, request->entity, "entity", error);
    if (planner.ship == NULL ||
        (request->target && !ep_find_target(world, request->target, planner.ship, &planner.target, error)) ||
        !find_start(&planner)) {
        return false;
    }
    if (!ep_course_is_conic(&planner.course) && request->kind != EP_PLAN_MATCH_VELOCITY) {
        return EP_FAIL(error, EP_NO_SOLUTION, "", "there is no orbit between the stars to plan from");
    }
    return PLANNERS[request->kind](&planner) && confirm(&planner);
}
