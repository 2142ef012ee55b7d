// The last look at a plan within one sphere: its wait for the first burn, what follows the last, and hulls in its way.
#include "sim/plan/planner.h"

#include "sim/base/error.h"
#include "sim/lookup/privacy.h"
#include "sim/plan/rehearsal.h"
#include "sim/rules/rays.h"

/// The start looked only one orbit ahead, but the first burn must find the ship as planned.
static bool check_wait(ep_planner *planner)
{
    int hz = ep_state_hz(planner->state);
    ep_instant at = ep_instant_from_seconds(planner->plan->burns[0].time, hz);
    int work = EP_MAX_PLAN_WORK;
    ep_forecast forecast =
        ep_forecast_of(planner->state, planner->ship,
                       (ep_forecast_options){.duration = ep_max(ep_seconds_until(planner, at), 1e-9), .work = &work});
    ep_leg leg = *ep_last_leg(&forecast);
    free(forecast.legs.items);
    if (leg.reason == EP_END_LIMIT) {
        ep_warn(planner->plan, EP_WARNING_UNCHECKED, ep_instant_seconds(leg.end, hz),
                "one query can follow the wait for the first burn no further");
    }
    return (leg.reason != EP_END_DESCENT && leg.course.frame == planner->course.frame &&
            !ep_instant_before(planner->start, leg.course.epoch)) ||
           EP_FAIL(planner->error, EP_NO_SOLUTION, "", "the ship leaves this orbit by %.10g s, before the burn",
                   ep_instant_seconds(leg.reason == EP_END_DESCENT ? leg.end : leg.start, hz));
}

/// A leg from each burn to the next, and one orbit after the last.
static ep_forecast planned_legs(const ep_planner *planner)
{
    int hz = ep_state_hz(planner->state);
    const ep_plan *plan = planner->plan;
    ep_forecast path = {0};
    ep_course course = planner->course;
    for (size_t i = 0; i < plan->burn_count; i++) {
        course = ep_course_after(planner, &course, plan->burns[i]);
        double period = ep_course_is_conic(&course) && isfinite(course.conic.period) ? course.conic.period : 0;
        ep_instant end = i + 1 < plan->burn_count
                             ? ep_instant_from_seconds(plan->burns[i + 1].time, hz)
                             : ep_earlier(ep_instant_after(course.epoch, period, hz), ep_at_tick(ep_last_tick(hz)));
        EP_PUSH(&path.legs, (ep_leg){.course = course, .start = course.epoch, .end = end});
    }
    return path;
}

static void warn_of_hull(ep_planner *planner, const ep_forecast *path)
{
    ep_target hull = {.entity = ep_outermost(planner->target.entity)};
    int work = EP_MAX_PLAN_WORK;
    ep_forecast other =
        ep_forecast_target(planner->state, hull, ep_seconds_until(planner, ep_last_leg(path)->end), &work);
    ep_approach nearest = ep_approach_of(planner->state, path, &other, path->legs.items[0].start);
    free(other.legs.items);
    double reach = ep_entity_extent(hull.entity) + ep_entity_extent(planner->ship);
    if (nearest.distance < reach && hull.entity != planner->ship) {
        ep_warn(planner->plan, EP_WARNING_HULL, nearest.time,
                "the ship comes within %.3g m of the centre of a %s, and the two can touch within %.4g m; give a "
                "larger \"standoff\"",
                nearest.distance, hull.entity->class->name, reach);
    }
}

void ep_warn_of_neighbour(ep_planner *planner)
{
    ep_state *state = &planner->world->state;
    const ep_entity *ship = planner->ship;
    ep_frame *sphere = ep_sphere_of(ship->course.frame);
    ep_vec3 centre = ep_pose_in(state, ship, sphere).position;
    double extent = ep_entity_extent(ship);
    ep_hitboxes *set = ep_hitboxes_around(state, sphere, centre, extent);
    const ep_entity *first = NULL;
    // What is aboard each is added after these as it is filled in, and does not matter here.
    size_t count = set->boxes.count;
    for (size_t i = 0; i < count; i++) {
        const ep_entity *hull = ep_entities_get(&state->entities, ep_hitbox_at(set, i)->id);
        if (hull != NULL && hull != ship && hull->class->kind == EP_CLASS_HULL && ep_is_in_space(hull) &&
            (first == NULL || hull->id < first->id) &&
            ep_distance(ep_pose_in(state, hull, sphere).position, centre) < extent + ep_entity_extent(hull) &&
            ep_is_shown_to(state, state->asker, hull)) {
            first = hull;
        }
    }
    state->universe->visits += 2 * count;
    if (first != NULL) {
        ep_warn(planner->plan, EP_WARNING_HULL, ep_instant_seconds(ep_now(state), ep_state_hz(state)),
                "the ship starts within reach of a %s, and a bump would spoil the plan; leave first with "
                "autopilot.set, mode \"orbit\"",
                first->class->name);
    }
}

bool ep_review_plan(ep_planner *planner)
{
    ep_plan_kind kind = planner->request->kind;
    if (!check_wait(planner)) {
        return false;
    }
    ep_warn_of_neighbour(planner);
    if (planner->target.body != NULL && (kind == EP_PLAN_HOHMANN || kind == EP_PLAN_INTERCEPT)) {
        return true; // A pass ends at its periapsis, and was flown that far when it was aimed.
    }
    ep_forecast path = planned_legs(planner);
    ep_warn_of_aftermath(planner->state, planner->ship->class, &ep_last_leg(&path)->course, planner->plan);
    if (planner->target.entity != NULL && kind != EP_PLAN_PLANE_CHANGE) {
        warn_of_hull(planner, &path);
    }
    free(path.legs.items);
    return true;
}
