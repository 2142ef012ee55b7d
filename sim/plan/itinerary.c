#include "sim/plan/itinerary.h"

#include "sim/base/assert.h"
#include "sim/base/error.h"
#include "sim/orbit/elements.h"
#include "sim/plan/rehearsal.h"
#include "sim/rules/coast_floor.h"
#include "sim/transfer/estimate.h"

#include <string.h>

/// Seconds that are left before the first burn, so that there is time to queue it.
static const double NOTICE = 60;

/// The search keeps this much above the true floor, so that it has some slack.
static const double SAFE_FLOOR = 1.002;

/// The part of a sphere's radius within which the final orbit must be.
static const double WELL_INSIDE = 0.9;

double ep_world_time_of(const ep_itinerary *itinerary, double route_time)
{
    return ep_instant_seconds(itinerary->origin, itinerary->route.tick_hz) + route_time;
}

double ep_route_time_of(const ep_itinerary *itinerary, double world_time)
{
    return world_time - ep_instant_seconds(itinerary->origin, itinerary->route.tick_hz);
}

static bool check_target(const ep_planner *planner)
{
    const ep_plan_request *request = planner->request;
    const ep_body *body = planner->target.body;
    if (body == NULL) {
        return EP_INVALID(planner->error, "target", "a transfer goes to a body; plan an intercept to meet an entity");
    }
    double lowest = ep_max(ep_floor_for(planner->ship->class, &body->inertial), 1) - body->def->radius;
    double highest = WELL_INSIDE * body->sphere - body->def->radius;
    if (!(*request->altitude > lowest && *request->altitude <= highest)) {
        return EP_INVALID(planner->error, "altitude",
                          "to clear the air and the ground of %s within its sphere, it must be from %.7g to %.7g m",
                          ep_body_label(body), lowest, highest);
    }
    return request->before == 0 || request->before >= request->after ||
           EP_INVALID(planner->error, "before", "it is earlier than \"after\"");
}

/// The innermost body whose sphere holds both.
static const ep_body *common_centre(const ep_body *from, const ep_body *to)
{
    while (from != NULL && !ep_frame_is_within(&to->inertial, &from->inertial)) {
        from = from->parent;
    }
    return from;
}

/// The first moment at which the ship can be expected to burn. It is never that of the burn which began its course.
static ep_instant first_chance(const ep_planner *planner)
{
    int hz = ep_state_hz(planner->state);
    ep_instant last = planner->limit;
    if (planner->request->before > 0) {
        last = ep_earlier(last, ep_instant_from_seconds(planner->request->before, hz));
    }
    double notice = last.tick != EP_NEVER ? ep_clamp(ep_seconds_until(planner, last) / 4, 0, NOTICE) : NOTICE;
    return ep_later(ep_later(planner->start, ep_at_tick(planner->course.epoch.tick + 1)),
                    ep_instant_after(ep_now(planner->state), notice, hz));
}

/// Makes the orbit circular at the next apsis, so that the ship can wait there for its window.
static bool park(ep_planner *planner)
{
    const ep_conic *conic = &planner->course.conic;
    int hz = ep_state_hz(planner->state);
    ep_instant first = first_chance(planner);
    double phase = ep_conic_phase(conic, ep_seconds_between(planner->course.epoch, first, hz));
    ep_instant at = ep_instant_after(first, phase < 0 ? -phase : conic->period / 2 - phase, hz);
    at = ep_stated_instant(planner, ep_instant_before(at, planner->limit) ? at : first);
    ep_point point = ep_planner_point(planner, at);
    ep_vec3 delta_v = ep_sub(ep_circular_velocity(conic, point.position), point.velocity);
    if (!ep_plan_burn(planner, at, delta_v)) {
        return false;
    }
    point.velocity = ep_add(point.velocity, delta_v);
    planner->course = ep_course_falling(planner->course.frame, at, point);
    planner->start = at;
    planner->limit = EP_NEVER_INSTANT;
    return true;
}

static ep_conic at_origin(const ep_itinerary *itinerary, ep_conic orbit, ep_instant epoch)
{
    orbit.phase = ep_conic_phase(&orbit, ep_seconds_between(epoch, itinerary->origin, itinerary->route.tick_hz));
    return orbit;
}

/// Sets the levels from `orbit` around `body` up to `centre`.
static void lay_end(ep_itinerary *itinerary, int end, ep_conic orbit, const ep_body *body, const ep_body *centre)
{
    ep_route_end *levels = &itinerary->route.ends[end];
    for (;; body = body->parent, levels->depth++) {
        assert(body != NULL);
        double floor = ep_floor_for(itinerary->class, &body->inertial);
        levels->levels[levels->depth] = (ep_route_level){
            .orbit = orbit,
            .gm = body->def->gm,
            .floor = orbit.periapsis > floor ? ep_min(SAFE_FLOOR * floor, (floor + orbit.periapsis) / 2)
                                             : SAFE_FLOOR * floor,
            .edge = (end == EP_DEPARTURE || body == centre ? EP_LEAVE_AT : EP_ENTER_AT) * body->sphere,
            .tilt = body->tilt,
        };
        if (body == centre) {
            return;
        }
        orbit = at_origin(itinerary, body->orbit, ep_at_tick(0));
    }
}

static void lay_route(const ep_planner *planner, const ep_body *centre, ep_itinerary *itinerary)
{
    const ep_body *bodies[] = {ep_centre_of(planner->course.frame), planner->target.body};
    ep_route *route = &itinerary->route;
    ep_orbit circle = {.periapsis = bodies[EP_ARRIVAL]->def->radius + *planner->request->altitude};
    lay_end(itinerary, EP_DEPARTURE, at_origin(itinerary, planner->course.conic, planner->course.epoch),
            bodies[EP_DEPARTURE], centre);
    lay_end(itinerary, EP_ARRIVAL, ep_conic_from_elements(bodies[EP_ARRIVAL]->def->gm, &circle), bodies[EP_ARRIVAL],
            centre);
    ep_route_level *cruises[] = {&route->ends[EP_DEPARTURE].levels[route->ends[EP_DEPARTURE].depth],
                                 &route->ends[EP_ARRIVAL].levels[route->ends[EP_ARRIVAL].depth]};
    cruises[0]->floor = cruises[1]->floor = ep_min(cruises[0]->floor, cruises[1]->floor);
    int last = route->ends[EP_DEPARTURE].depth + route->ends[EP_ARRIVAL].depth;
    for (int end = 0; end < 2; end++) {
        const ep_body *body = bodies[end];
        for (int level = 0; level <= route->ends[end].depth; level++, body = body->parent) {
            memcpy(itinerary->frames[end == EP_DEPARTURE ? level : last - level], body->inertial.id, EP_FRAME_ID_SIZE);
        }
    }
}

static bool set_span(const ep_planner *planner, ep_itinerary *itinerary)
{
    ep_route *route = &itinerary->route;
    double before = planner->request->before;
    route->earliest = ep_seconds_between(itinerary->origin, first_chance(planner), route->tick_hz);
    ep_route_scales scales = ep_scales_of(route);
    // Whatever else it waits for, the ship and each moon that it is under must have time to come round.
    for (int level = 0; level < route->ends[EP_DEPARTURE].depth; level++) {
        scales.horizon = ep_max(scales.horizon, route->ends[EP_DEPARTURE].levels[level].orbit.period);
    }
    route->latest = before > 0 ? ep_seconds_between(itinerary->origin, ep_instant_from_seconds(before, route->tick_hz),
                                                    route->tick_hz)
                               : route->earliest + scales.horizon;
    itinerary->has_deadline = before > 0 || planner->limit.tick != EP_NEVER;
    if (planner->limit.tick != EP_NEVER) {
        route->latest =
            ep_min(route->latest, ep_seconds_between(itinerary->origin, planner->limit, route->tick_hz) - 1);
    }
    route->latest = ep_min(route->latest, ep_route_time_of(itinerary, EP_MAX_TIME));
    return route->latest >= route->earliest ||
           EP_FAIL(planner->error, EP_TIME_PASSED, before > 0 ? "before" : "",
                   "the first burn cannot come before %.15g s, and by then it is too late",
                   ep_world_time_of(itinerary, route->earliest));
}

bool ep_lay_out_transfer(ep_world *world, const ep_plan_request *request, ep_itinerary *itinerary, ep_error *error)
{
    memset(itinerary, 0, sizeof *itinerary);
    ep_planner planner;
    if (!ep_start_plan(world, request, &itinerary->opening, &planner, error) || !check_target(&planner)) {
        return false;
    }
    const ep_body *start = ep_centre_of(planner.course.frame);
    const ep_body *centre = common_centre(start, planner.target.body);
    if (centre == NULL) {
        return EP_FAIL(error, EP_NO_SOLUTION, "target", "a transfer stays within one system, and %s is in another",
                       ep_body_label(planner.target.body));
    }
    bool lasts = planner.limit.tick == EP_NEVER && isfinite(planner.course.conic.period);
    if (centre != start && !lasts && !park(&planner)) {
        return false;
    }
    itinerary->route = (ep_route){.tick_hz = ep_state_hz(planner.state),
                                  .flight_time = request->flight_time,
                                  .has_inclination = request->inclination_deg != NULL,
                                  .inclination_deg = request->inclination_deg != NULL ? *request->inclination_deg : 0};
    itinerary->origin = ep_at_tick(planner.start.tick);
    itinerary->class = planner.ship->class;
    itinerary->epoch = planner.course.epoch;
    itinerary->point = planner.course.point;
    itinerary->since = ep_later(planner.course.epoch, ep_now(planner.state));
    ep_warn_of_neighbour(&planner);
    lay_route(&planner, centre, itinerary);
    return set_span(&planner, itinerary);
}
