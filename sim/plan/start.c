// Where a plan starts: on the leg of the ship's path that follows its queued burns.
#include "sim/plan/planner.h"

#include "sim/base/error.h"
#include "sim/plan/plan_schemas.h"
#include "sim/rules/maneuver.h"

static bool goes_on(const ep_leg *leg)
{
    return leg->reason == EP_END_SETTLED || leg->reason == EP_END_DURATION || leg->reason == EP_END_LIMIT;
}

/// How good a start a leg is for a transfer: the best is in the innermost sphere that holds the target.
static int merit_for_transfer(const ep_leg *leg, const ep_body *target)
{
    bool holds_target = ep_frame_is_within(&target->inertial, leg->course.frame);
    return (holds_target && ep_course_is_conic(&leg->course) ? 2 * leg->course.frame->depth : 0) + goes_on(leg);
}

/// A leg after the queued burns that lasts past `after`, in the sphere of `body` if one is named. It is the first, but
/// a transfer lets the ship coast on to a better one.
static const ep_leg *choose_leg(const ep_planner *planner, const ep_forecast *forecast, const ep_body *body,
                                ep_instant after)
{
    const ep_body *goal = planner->request->kind == EP_PLAN_TRANSFER ? planner->target.body : NULL;
    const ep_leg *chosen = NULL;
    for (size_t i = forecast->first_free; i < forecast->legs.count; i++) {
        const ep_leg *leg = &forecast->legs.items[i];
        if ((body == NULL || leg->course.frame == &body->inertial) &&
            (goes_on(leg) || ep_instant_before(after, leg->end)) &&
            (chosen == NULL || (goal != NULL && merit_for_transfer(leg, goal) > merit_for_transfer(chosen, goal)))) {
            chosen = leg;
        }
    }
    return chosen;
}

static bool start_on(ep_planner *planner, const ep_forecast *forecast, const ep_body *body, ep_instant after)
{
    const ep_leg *leg = choose_leg(planner, forecast, body, after);
    if (leg != NULL) {
        planner->course = leg->course;
        planner->start = ep_later(leg->start, after);
        planner->limit = goes_on(leg) ? EP_NEVER_INSTANT : leg->end;
        return forecast->is_queue_done || EP_FAIL(planner->error, EP_NO_SOLUTION, "",
                                                  "a queued maneuver is still waiting, so nothing can follow it");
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
        return EP_FAIL(planner->error, EP_ON_THE_GROUND, "entity", "it is %s, and has no orbit to plan from%s",
                       ep_motion_name(planner->ship->motion),
                       planner->ship->class->kind == EP_CLASS_HULL ? "; leave first with autopilot.set, mode \"orbit\""
                                                                   : "");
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
    bool is_found = start_on(planner, &forecast, body, after);
    free(forecast.legs.items);
    return is_found;
}

bool ep_start_plan(ep_world *world, const ep_plan_request *request, ep_plan *plan, ep_planner *planner, ep_error *error)
{
    *plan = (ep_plan){.miss = NAN};
    *planner = (ep_planner){.world = world,
                            .state = ep_enter(world),
                            .request = request,
                            .work = 4 * EP_MAX_PLAN_WORK,
                            .plan = plan,
                            .error = error};
    if (!ep_schema_check(&ep_plan_schemas[request->kind], request, error)) {
        return false;
    }
    planner->ship = ep_entities_find(&world->state.entities, request->entity, "entity", error);
    if (planner->ship == NULL ||
        (request->target && !ep_find_target(world, request->target, planner->ship, &planner->target, error)) ||
        !find_start(planner)) {
        return false;
    }
    return ep_course_is_conic(&planner->course) || request->kind == EP_PLAN_MATCH_VELOCITY ||
           EP_FAIL(error, EP_NO_SOLUTION, "", "there is no orbit between the stars to plan from");
}
