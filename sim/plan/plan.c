// Planning: finding where a plan starts, handing it to its planner, and confirming the outcome.
#include "sim/plan/planner.h"

#include "sim/base/error.h"
#include "sim/commands/appliers.h"
#include "sim/orbit/elements.h"
#include "sim/plan/plan_schemas.h"
#include "sim/rules/maneuver.h"
#include "sim/rules/trigger.h"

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
    if (!ep_check_engines(planner->ship, false, planner->error)) {
        return EP_WITHIN(planner->error, "entity");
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
                       (ep_forecast_options){.duration = ep_max(ep_seconds_until(planner, at), 1e-9), .work = &work});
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
        ep_plan_circularize, ep_plan_hohmann, ep_plan_plane_change, ep_plan_intercept, ep_plan_match_velocity};
    if ((unsigned)request->kind >= EP_PLAN_KIND_COUNT) {
        return EP_INVALID(error, "", "there is no such plan");
    }
    *plan = (ep_plan){.miss = NAN};
    ep_planner planner = {.world = world,
                          .state = ep_enter(world),
                          .request = request,
                          .work = 4 * EP_MAX_PLAN_WORK,
                          .plan = plan,
                          .error = error};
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
