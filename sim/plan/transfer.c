#include "sim/plan/transfer.h"

#include "sim/base/error.h"
#include "sim/plan/rehearsal.h"

#include <string.h>

enum {
    LOOKS_A_STEP = 250,
    MOST_RESTARTS = 3,
};

/// A plan that misses by more than this part of the final radius, or of the flight time, is refused.
static const double NEAR_ENOUGH = 1e-3;

/// Metres. A burn is left out if the ship would drift less than this for the lack of it.
static const double NEGLIGIBLE_DRIFT = 0.1;

static void start_search(ep_transfer_planner *planner)
{
    memset(&planner->search, 0, sizeof planner->search);
    planner->search.route = planner->itinerary.route;
    planner->is_flying = false;
}

bool ep_begin_transfer(ep_world *world, const ep_plan_request *request, ep_transfer_planner *planner, ep_error *error)
{
    memset(planner, 0, sizeof *planner);
    if (!ep_lay_out_transfer(world, request, &planner->itinerary, error)) {
        return false;
    }
    ep_error_set(&planner->obstacle, EP_NO_SOLUTION, "",
                 "no transfer within those times stays above the ground and inside the sphere");
    start_search(planner);
    return true;
}

/// Searches again with the first burn between these times of the route, unless it has done so too often.
static bool restart(ep_transfer_planner *planner, double earliest, double latest)
{
    if (earliest > latest || planner->restarts == MOST_RESTARTS) {
        return false;
    }
    planner->restarts++;
    planner->itinerary.route.earliest = earliest;
    planner->itinerary.route.latest = latest;
    start_search(planner);
    return true;
}

/// The same from a later time on. The last time moves as far, unless it is a deadline.
static bool postpone(ep_transfer_planner *planner, double earliest)
{
    const ep_route *route = &planner->itinerary.route;
    return restart(planner, earliest,
                   route->latest + (planner->itinerary.has_deadline ? 0 : earliest - route->earliest));
}

static ep_frame *frame_at(const ep_state *state, const ep_transfer_planner *planner, int index)
{
    return ep_frame_by_id(state->universe, planner->itinerary.frames[index]);
}

static int frame_index(const ep_route *route, const ep_impulse *impulse)
{
    return impulse->end == EP_DEPARTURE
               ? impulse->level
               : route->ends[EP_DEPARTURE].depth + route->ends[EP_ARRIVAL].depth - impulse->level;
}

static ep_instant instant_of(const ep_itinerary *itinerary, const ep_impulse *impulse)
{
    return ep_instant_from_seconds(ep_world_time_of(itinerary, impulse->time), itinerary->route.tick_hz);
}

/// Gives up the flight, which at `at` has come down in `frame` or strayed into it, and tells the search what to avoid.
static void abandon(ep_transfer_planner *planner, const ep_frame *frame, ep_instant at, bool has_come_down)
{
    const ep_itinerary *itinerary = &planner->itinerary;
    const ep_route *route = &itinerary->route;
    const ep_body *body = ep_centre_of(frame);
    double time = ep_instant_seconds(at, route->tick_hz);
    planner->is_flying = false;
    ep_error_set(&planner->obstacle, EP_NO_SOLUTION, "",
                 "no transfer that was found is clear: at %.10g s the last would %s %s", time,
                 has_come_down ? "come down on" : "pass into", ep_sphere_label(frame));
    if (planner->flight.impulse == 0) {
        planner->itinerary.has_deadline = true;
        restart(planner, route->earliest, ep_route_time_of(itinerary, time) - 1);
    } else if (!has_come_down && body != NULL && body->parent != NULL) {
        // On the cruise it is the departure that moves, unless that is bound to a moon and the arrival is not.
        int cruise = route->ends[EP_DEPARTURE].depth;
        bool is_free_to_arrive = cruise > 0 && route->ends[EP_ARRIVAL].depth == 0;
        bool is_arriving = planner->flight.frame > cruise || (planner->flight.frame == cruise && is_free_to_arrive);
        planner->obstacle_period = body->orbit.period;
        ep_search_around(&planner->search, is_arriving ? EP_ARRIVAL : EP_DEPARTURE, body->orbit.period);
    }
}

/// Flies some way toward the next burn. True once it is there.
static bool fly_on(const ep_state *state, ep_transfer_planner *planner)
{
    ep_trial_flight *flight = &planner->flight;
    const ep_impulse *impulse = &flight->trajectory.impulses[flight->impulse];
    int goal = frame_index(&planner->itinerary.route, impulse);
    ep_course course = ep_course_falling(frame_at(state, planner, flight->frame), flight->epoch, flight->point);
    int work = LOOKS_A_STEP;
    ep_forecast forecast = ep_rehearse_coast(state, planner->itinerary.class, &course, flight->reached,
                                             instant_of(&planner->itinerary, impulse), &work);
    planner->looks += LOOKS_A_STEP - work;
    planner->solves += (uint64_t)(1 + LOOKS_A_STEP - work);
    for (size_t i = 1; i < forecast.legs.count && planner->is_flying; i++) {
        const ep_leg *leg = &forecast.legs.items[i];
        if (flight->frame < goal && leg->course.frame == frame_at(state, planner, flight->frame + 1)) {
            flight->frame++;
            flight->epoch = leg->course.epoch;
            flight->point = leg->course.point;
        } else {
            abandon(planner, leg->course.frame, leg->start, false);
        }
    }
    ep_leg last = *ep_last_leg(&forecast);
    free(forecast.legs.items);
    flight->reached = last.end;
    if (planner->is_flying && last.reason == EP_END_DESCENT) {
        abandon(planner, last.course.frame, last.end, true);
    }
    if (planner->is_flying && last.reason != EP_END_LIMIT && flight->frame != goal) {
        planner->is_flying = false;
    }
    return planner->is_flying && last.reason != EP_END_LIMIT;
}

/// The velocity to take at a burn. The ship is not quite where the trajectory has it, and this makes up for that.
static ep_vec3 velocity_after(const ep_transfer_planner *planner, double gm, ep_vec3 position)
{
    const ep_trajectory *trajectory = &planner->flight.trajectory;
    int index = planner->flight.impulse;
    const ep_impulse *impulse = &trajectory->impulses[index];
    ep_point meant = impulse->after;
    ep_vec3 velocity;
    ep_vec3 unused;
    if (index == trajectory->count - 1) {
        ep_vec3 ahead = ep_unit(ep_flatten(meant.velocity, ep_unit(position)));
        return ep_scale(ahead, sqrt(gm / ep_length(position)));
    }
    if (index == trajectory->correction &&
        ep_join_points(gm, position, impulse[1].after.position, impulse[1].time - impulse->time, &velocity, &unused)) {
        return velocity;
    }
    // An error of energy grows into one of time, so that is the one to do away with.
    double square =
        ep_dot(meant.velocity, meant.velocity) + 2 * gm / ep_length(position) - 2 * gm / ep_length(meant.position);
    return ep_scale(ep_unit(meant.velocity), sqrt(ep_max(square, 0)));
}

static void burn(const ep_state *state, ep_transfer_planner *planner)
{
    ep_trial_flight *flight = &planner->flight;
    const ep_impulse *impulse = &flight->trajectory.impulses[flight->impulse];
    const ep_impulse *last = &flight->trajectory.impulses[flight->trajectory.count - 1];
    ep_course course = ep_course_falling(frame_at(state, planner, flight->frame), flight->epoch, flight->point);
    ep_instant at = instant_of(&planner->itinerary, impulse);
    ep_point point = ep_course_at(&course, ep_state_clock(state), at);
    ep_vec3 delta_v = ep_sub(velocity_after(planner, course.conic.gm, point.position), point.velocity);
    if (impulse == last || ep_length(delta_v) * (last->time - impulse->time) > NEGLIGIBLE_DRIFT) {
        planner->is_flying = ep_add_burn(&planner->plan, at, ep_state_hz(state), delta_v, &planner->obstacle);
        flight->epoch = at;
        flight->point = (ep_point){.position = point.position, .velocity = ep_add(point.velocity, delta_v)};
    }
    flight->reached = at;
    flight->impulse++;
}

/// Whether the flight that has just ended will do.
static bool finish(const ep_state *state, ep_transfer_planner *planner)
{
    const ep_itinerary *itinerary = &planner->itinerary;
    const ep_route *route = &itinerary->route;
    const ep_trial_flight *flight = &planner->flight;
    ep_plan *plan = &planner->plan;
    double radius = route->ends[EP_ARRIVAL].levels[0].orbit.periapsis;
    double now = ep_instant_seconds(ep_now(state), route->tick_hz);
    plan->miss = fabs(ep_length(flight->point.position) - radius);
    planner->is_flying = false;
    if (plan->miss > NEAR_ENOUGH * radius) {
        return EP_FAIL(&planner->obstacle, EP_NO_SOLUTION, "", "the transfer would miss that altitude by %.4g m",
                       plan->miss);
    }
    if (plan->burns[0].time < now) {
        // Under warp. The next search will take as long as this one, so it must start well ahead.
        double earliest =
            ep_route_time_of(itinerary, now + 3 * (now - ep_instant_seconds(itinerary->since, route->tick_hz)));
        if (itinerary->opening.burn_count == 0) {
            postpone(planner, earliest);
        }
        return EP_FAIL(&planner->obstacle, EP_TIME_PASSED, "after",
                       "the first burn's time passed during the search; start later, or lower the warp");
    }
    ep_course course = ep_course_falling(frame_at(state, planner, flight->frame), flight->epoch, flight->point);
    ep_warn_of_aftermath(state, itinerary->class, &course, plan);
    return true;
}

static void take_off(ep_transfer_planner *planner)
{
    const ep_itinerary *itinerary = &planner->itinerary;
    const ep_trajectory *trajectory = &planner->flight.trajectory;
    planner->flight = (ep_trial_flight){
        .trajectory = *trajectory, .epoch = itinerary->epoch, .point = itinerary->point, .reached = itinerary->since};
    planner->plan = itinerary->opening;
    double arrival = trajectory->impulses[trajectory->count - 1].time;
    double seconds = arrival - trajectory->impulses[0].time;
    double wanted = itinerary->route.flight_time;
    planner->is_flying = (ep_world_time_of(itinerary, arrival) < EP_MAX_TIME ||
                          EP_FAIL(&planner->obstacle, EP_NO_SOLUTION, "", "the plan would run past the end of time")) &&
                         (wanted == 0 || fabs(seconds - wanted) <= NEAR_ENOUGH * wanted ||
                          EP_FAIL(&planner->obstacle, EP_NO_SOLUTION, "flight_time",
                                  "no transfer that was found takes that time; the last took %.6g s", seconds));
}

static ep_planning_status search_on(ep_world *world, ep_transfer_planner *planner, ep_error *error)
{
    uint64_t before = planner->search.solves;
    ep_search_status status = ep_search_transfer(&planner->search, &planner->flight.trajectory);
    planner->solves += planner->search.solves - before;
    ep_count_solves(world, planner->search.solves - before);
    // If a moon was in the way of all that it found, a quarter of a turn takes the moon well away.
    if (status == EP_SEARCH_EXHAUSTED &&
        !(planner->obstacle_period > 0 &&
          postpone(planner, planner->itinerary.route.earliest + planner->obstacle_period / 4))) {
        *error = planner->obstacle;
        return EP_PLANNING_FAILED;
    }
    if (status == EP_SEARCH_FOUND) {
        take_off(planner);
    }
    return EP_PLANNING_GOING_ON;
}

ep_planning_status ep_continue_transfer(ep_world *world, ep_transfer_planner *planner, ep_error *error)
{
    const ep_state *state = ep_enter(world);
    if (!planner->is_flying) {
        return search_on(world, planner, error);
    }
    if (planner->looks > EP_MAX_TRANSFER_WORK) {
        ep_error_set(error, EP_LIMIT_EXCEEDED, "",
                     "one query can follow this path only to %.10g s; ask again nearer the time",
                     ep_instant_seconds(planner->flight.reached, ep_state_hz(state)));
        return EP_PLANNING_FAILED;
    }
    if (fly_on(state, planner)) {
        burn(state, planner);
    }
    bool has_ended = planner->is_flying && planner->flight.impulse == planner->flight.trajectory.count;
    return has_ended && finish(state, planner) ? EP_PLANNING_DONE : EP_PLANNING_GOING_ON;
}
