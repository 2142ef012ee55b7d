// Planning: handing a request to its planner, and confirming the outcome.
#include "sim/plan/planner.h"

#include "sim/base/error.h"
#include "sim/plan/transfer.h"

static bool plan_transfer(ep_world *world, const ep_plan_request *request, ep_plan *plan, ep_error *error)
{
    ep_transfer_planner *planner = EP_NEW(ep_transfer_planner);
    ep_planning_status status =
        ep_begin_transfer(world, request, planner, error) ? EP_PLANNING_GOING_ON : EP_PLANNING_FAILED;
    while (status == EP_PLANNING_GOING_ON) {
        status = ep_continue_transfer(world, planner, error);
    }
    *plan = planner->plan;
    free(planner);
    return status == EP_PLANNING_DONE;
}

static bool check_standoff(const ep_planner *planner)
{
    return planner->request->standoff == 0 || planner->target.entity != NULL ||
           EP_INVALID(planner->error, "standoff", "only a meeting with an entity has one");
}

bool ep_world_plan(ep_world *world, const ep_plan_request *request, ep_plan *plan, ep_error *error)
{
    static bool (*const PLANNERS[EP_PLAN_KIND_COUNT])(ep_planner *) = {
        ep_plan_circularize, ep_plan_hohmann, ep_plan_plane_change, ep_plan_intercept, ep_plan_match_velocity};
    if ((unsigned)request->kind >= EP_PLAN_KIND_COUNT) {
        return EP_INVALID(error, "", "there is no such plan");
    }
    if (request->kind == EP_PLAN_TRANSFER) {
        return plan_transfer(world, request, plan, error);
    }
    ep_planner planner;
    return ep_start_plan(world, request, plan, &planner, error) && check_standoff(&planner) &&
           PLANNERS[request->kind](&planner) && ep_review_plan(&planner);
}
