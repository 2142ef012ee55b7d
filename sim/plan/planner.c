#include "sim/plan/planner.h"

#include "sim/base/error.h"
#include "sim/commands/appliers.h"
#include "sim/orbit/elements.h"
#include "sim/plan/plan_schemas.h"
#include "sim/rules/trigger.h"

ep_instant ep_stated_instant(const ep_planner *planner, ep_instant at)
{
    int hz = ep_state_hz(planner->state);
    return at.tick != EP_NEVER ? ep_instant_from_seconds(ep_instant_seconds(at, hz), hz) : at;
}

double ep_seconds_until(const ep_planner *planner, ep_instant at)
{
    return ep_seconds_between(ep_now(planner->state), at, ep_state_hz(planner->state));
}

bool ep_target_point(ep_planner *planner, ep_instant at, ep_point *point)
{
    if (at.tick == EP_NEVER) {
        return EP_FAIL(planner->error, EP_NO_SOLUTION, "", "the plan would run past the end of time");
    }
    ep_forecast forecast =
        ep_forecast_target(planner->state, planner->target, ep_seconds_until(planner, at), &planner->work);
    const ep_leg *leg = ep_leg_at(&forecast, at);
    bool is_known = ep_last_leg(&forecast)->reason == EP_END_DURATION;
    *point = ep_leg_point(planner->state, leg, planner->course.frame, at);
    free(forecast.legs.items);
    return is_known || EP_FAIL(planner->error, EP_NO_SOLUTION, "target", "its path cannot be predicted that far ahead");
}

bool ep_add_burn(ep_plan *plan, ep_instant at, int tick_hz, ep_vec3 delta_v, ep_error *error)
{
    if (at.tick == EP_NEVER || !(ep_length(delta_v) <= EP_MAX_SPEED) || plan->burn_count == EP_MAX_PLAN_BURNS) {
        return EP_FAIL(error, EP_NO_SOLUTION, "", "no burn within the limits of time and speed can do that");
    }
    plan->arrival_time = ep_instant_seconds(at, tick_hz);
    plan->burns[plan->burn_count++] = (ep_planned_burn){.time = plan->arrival_time, .delta_v = delta_v};
    plan->delta_v += ep_length(delta_v);
    return true;
}

bool ep_plan_burn(ep_planner *planner, ep_instant at, ep_vec3 delta_v)
{
    int hz = ep_state_hz(planner->state);
    if (planner->plan->burn_count == 0 && at.tick != EP_NEVER && ep_instant_before(planner->limit, at)) {
        return EP_FAIL(planner->error, EP_NO_SOLUTION, "",
                       "the burn would be at %.10g s, but the ship comes down or changes sphere at %.10g s",
                       ep_instant_seconds(at, hz), ep_instant_seconds(planner->limit, hz));
    }
    return ep_add_burn(planner->plan, at, hz, delta_v, planner->error);
}

ep_vec3 ep_circular_velocity(const ep_conic *conic, ep_vec3 position)
{
    ep_vec3 up = ep_unit(position);
    // A radial path has no plane, so it gets the one nearest to the equator.
    ep_vec3 ahead = ep_cross(conic->momentum > 0 ? ep_conic_normal(conic) : ep_perpendicular(up), up);
    return ep_scale(ep_unit(ahead), sqrt(conic->gm / ep_length(position)));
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

ep_course ep_course_after(const ep_planner *planner, const ep_course *course, ep_planned_burn burn)
{
    ep_instant at = ep_instant_from_seconds(burn.time, ep_state_hz(planner->state));
    ep_point point = ep_course_at(course, ep_state_clock(planner->state), at);
    point.velocity = ep_add(point.velocity, burn.delta_v);
    return ep_course_falling(course->frame, at, point);
}

static bool is_within_standoff(const ep_planner *planner, const ep_course *course, const ep_forecast *target,
                               ep_instant at)
{
    ep_vec3 own = ep_course_at(course, ep_state_clock(planner->state), at).position;
    ep_vec3 other = ep_leg_point(planner->state, ep_leg_at(target, at), course->frame, at).position;
    return ep_distance(own, other) < planner->request->standoff;
}

/// Moves `at` back to when the range last fell to the standoff. It looks twice as far each time, and then bisects.
static bool back_off(ep_planner *planner, const ep_course *course, ep_instant from, ep_instant *at)
{
    enum {
        BISECTIONS = 50
    };
    int hz = ep_state_hz(planner->state);
    int work = EP_MAX_PLAN_WORK;
    ep_forecast target = ep_forecast_target(planner->state, planner->target, ep_seconds_until(planner, *at), &work);
    double span = ep_seconds_between(from, *at, hz);
    double inside = span;
    double outside = span;
    bool is_within = is_within_standoff(planner, course, &target, *at);
    while (is_within && outside > 0) {
        inside = outside;
        outside = ep_max(span - 2 * (span - outside) - 1, 0);
        is_within = is_within_standoff(planner, course, &target, ep_instant_after(from, outside, hz));
    }
    for (int i = 0; i < BISECTIONS && outside < span; i++) {
        double middle = (outside + inside) / 2;
        *(is_within_standoff(planner, course, &target, ep_instant_after(from, middle, hz)) ? &inside : &outside) =
            middle;
    }
    free(target.legs.items);
    *at = outside < span ? ep_stated_instant(planner, ep_instant_after(from, outside, hz)) : *at;
    return !is_within ||
           EP_FAIL(planner->error, EP_NO_SOLUTION, "standoff", "the ship is nearer than that from the start");
}

bool ep_stop_at_target(ep_planner *planner, const ep_course *course, ep_instant from, ep_instant at)
{
    double standoff = planner->request->standoff;
    ep_point other;
    if ((standoff > 0 && !back_off(planner, course, from, &at)) || !ep_target_point(planner, at, &other)) {
        return false;
    }
    ep_point own = ep_course_at(course, ep_state_clock(planner->state), at);
    planner->plan->miss = fabs(ep_distance(own.position, other.position) - standoff);
    return ep_plan_burn(planner, at, ep_sub(other.velocity, own.velocity));
}
