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
    plan->burns[plan->burn_count++] = (ep_planned_burn){.time = plan->arrival_time, .delta_v = delta_v};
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
