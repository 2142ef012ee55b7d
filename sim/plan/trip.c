#include "sim/plan/trip.h"

#include "sim/base/error.h"
#include "sim/orbit/lambert.h"
#include "sim/plan/rehearsal.h"

enum {
    AIMING_STEPS = 12
};

/// A plan that misses by more than this part of the radius at which it arrives is refused.
static const double NEAR_ENOUGH = 1e-3;

static int hz_of(const ep_planner *planner)
{
    return ep_state_hz(planner->state);
}

ep_instant ep_stated_after(const ep_planner *planner, ep_instant from, double seconds)
{
    return ep_stated_instant(planner, ep_instant_after(from, seconds, hz_of(planner)));
}

ep_vec3 ep_planner_pole(const ep_planner *planner)
{
    return planner->course.conic.momentum > 0 ? ep_conic_normal(&planner->course.conic) : EP_UP;
}

bool ep_depart(ep_planner *planner, ep_trip trip)
{
    *planner->plan = (ep_plan){.miss = NAN};
    return ep_plan_burn(planner, trip.departure,
                        ep_sub(trip.velocity, ep_planner_point(planner, trip.departure).velocity));
}

/// The course on which the plan's first burn puts the ship.
static ep_course outbound(const ep_planner *planner)
{
    return ep_course_after(planner, &planner->course, planner->plan->burns[0]);
}

/// Flies a course until `until`, and refuses it if it is cut short.
static bool check_coast(ep_planner *planner, const ep_course *course, ep_instant until, bool may_meet_air)
{
    int work = EP_MAX_PLAN_WORK;
    ep_forecast forecast = ep_rehearse_coast(planner->state, planner->ship->class, course, course->epoch, until, &work);
    ep_leg first = forecast.legs.items[0];
    const ep_frame *next = forecast.legs.count > 1 ? forecast.legs.items[1].course.frame : NULL;
    double time = ep_instant_seconds(first.end, hz_of(planner));
    free(forecast.legs.items);
    planner->work -= EP_MAX_PLAN_WORK - work;
    if (next != NULL || (first.reason == EP_END_DESCENT && !may_meet_air)) {
        return EP_FAIL(planner->error, EP_NO_SOLUTION, "", "on the way the ship would %s %s, at %.10g s",
                       next != NULL ? "pass into" : "come down on",
                       ep_sphere_label(next != NULL ? next : course->frame), time);
    }
    if (first.reason == EP_END_DESCENT) {
        ep_warn(planner->plan, EP_WARNING_DESCENT, time, "that pass is within the air of %s, or skims its ground",
                ep_sphere_label(course->frame));
    } else if (first.reason == EP_END_LIMIT) {
        ep_warn(planner->plan, EP_WARNING_UNCHECKED, time, "one query can follow the transfer no further");
    }
    return true;
}

bool ep_arrive(ep_planner *planner, ep_instant at, ep_point *point)
{
    if (at.tick == EP_NEVER) {
        return EP_FAIL(planner->error, EP_NO_SOLUTION, "", "the plan would run past the end of time");
    }
    ep_course course = outbound(planner);
    *point = ep_course_at(&course, ep_state_clock(planner->state), at);
    return check_coast(planner, &course, at, false);
}

static bool meet_entity(ep_planner *planner, ep_trip trip)
{
    ep_point own;
    ep_point other;
    if (planner->request->altitude != NULL) {
        return EP_INVALID(planner->error, "altitude", "only a pass by a body has an altitude");
    }
    if (!ep_depart(planner, trip) || !ep_arrive(planner, trip.arrival, &own) ||
        !ep_target_point(planner, trip.arrival, &other)) {
        return false;
    }
    planner->plan->miss = ep_distance(own.position, other.position);
    if (planner->plan->miss > NEAR_ENOUGH * ep_length(other.position)) {
        return EP_FAIL(planner->error, EP_NO_SOLUTION, "target",
                       "the transfer would miss it by %.4g m; change plane first, or plan an intercept",
                       planner->plan->miss);
    }
    ep_course course = outbound(planner);
    return ep_stop_at_target(planner, &course, trip.departure, trip.arrival);
}

bool ep_join(ep_planner *planner, ep_trip *trip, ep_vec3 aim, ep_vec3 *arrival_velocity)
{
    ep_transfer solution;
    if (trip->departure.tick == EP_NEVER || trip->arrival.tick == EP_NEVER ||
        !ep_solve_lambert_branch(planner->course.conic.gm, ep_planner_point(planner, trip->departure).position, aim,
                                 ep_seconds_between(trip->departure, trip->arrival, hz_of(planner)), trip->branch,
                                 &solution)) {
        return EP_FAIL(planner->error, EP_NO_SOLUTION, "", "no transfer joins those two points in that time");
    }
    trip->velocity = solution.departure;
    *arrival_velocity = solution.arrival;
    return true;
}

/// A pass by a body, aimed to one side of its centre.
typedef struct pass {
    ep_trip trip;
    ep_vec3 centre;   ///< Where the body is at the arrival.
    ep_vec3 side;     ///< Unit, at right angles to the approach.
    double periapsis; ///< What is wanted.
    ep_course inside; ///< From where the last try enters the body's sphere.
} pass;

/// Flies the plan into the target's sphere, and warns of any other on the way.
static bool reach_sphere(ep_planner *planner, ep_instant until, ep_course *inside)
{
    const ep_body *body = planner->target.body;
    ep_course course = outbound(planner);
    ep_forecast forecast =
        ep_rehearse_coast(planner->state, planner->ship->class, &course, course.epoch, until, &planner->work);
    const ep_leg *leg = forecast.legs.items;
    for (; leg->course.frame != &body->inertial && leg < ep_last_leg(&forecast); leg++) {
        if (leg->course.frame != course.frame) {
            ep_warn(planner->plan, EP_WARNING_SPHERE, ep_instant_seconds(leg->start, hz_of(planner)),
                    "on the way the ship passes into %s", ep_sphere_label(leg->course.frame));
        }
    }
    *inside = leg->course;
    ep_segment_end reason = leg->reason;
    free(forecast.legs.items);
    return inside->frame == &body->inertial ||
           EP_FAIL(planner->error, EP_NO_SOLUTION, "", "that transfer %s before it reaches the sphere of %s",
                   reason == EP_END_DESCENT ? "comes down"
                   : reason == EP_END_LIMIT ? "outlasts what one query can follow"
                                            : "strays",
                   ep_body_label(body));
}

/// Plans the pass with its aim `offset` to the side, and measures how much angular momentum about the body it lacks.
static bool try_pass(ep_planner *planner, pass *flyby, double offset, double *shortfall)
{
    ep_body *body = planner->target.body;
    ep_vec3 unused;
    if (!ep_join(planner, &flyby->trip, ep_add_scaled(flyby->centre, flyby->side, offset), &unused) ||
        !ep_depart(planner, flyby->trip)) {
        return false;
    }
    if (!reach_sphere(planner, flyby->trip.arrival, &flyby->inside)) {
        return false;
    }
    const ep_conic *conic = &flyby->inside.conic;
    planner->plan->arrival_time = ep_instant_seconds(flyby->inside.epoch, hz_of(planner)) - conic->phase;
    planner->plan->miss = fabs(conic->periapsis - flyby->periapsis);

    ep_point entry = flyby->inside.point;
    ep_vec3 aside = ep_rotate(body->tilt, ep_flatten(entry.position, ep_unit(entry.velocity)));
    *shortfall = flyby->periapsis * ep_conic_speed_at(conic, flyby->periapsis) -
                 copysign(conic->momentum, ep_dot(aside, flyby->side));
    return true;
}

bool ep_check_target_body(ep_planner *planner)
{
    const ep_body *body = planner->target.body;
    return body == NULL || (body->parent != NULL && &body->parent->inertial == planner->course.frame) ||
           EP_FAIL(planner->error, EP_NO_SOLUTION, "target",
                   "a plan stays within one sphere, and %s is no satellite of %s; queue a burn that leaves it, then "
                   "plan with the outer \"body\"",
                   ep_body_label(body), ep_body_label(ep_centre_of(planner->course.frame)));
}

static bool pass_periapsis(ep_planner *planner, double *periapsis)
{
    const ep_body *body = planner->target.body;
    const double *altitude = planner->request->altitude;
    *periapsis = altitude != NULL ? body->def->radius + *altitude : ep_body_top(body) + body->def->radius / 10;
    double highest = EP_ENTER_AT * body->sphere - body->def->radius;
    return (*periapsis > body->def->radius + body->terrain.highest && *periapsis < EP_ENTER_AT * body->sphere) ||
           EP_INVALID(planner->error, "altitude",
                      "to clear the ground of %s within its sphere, it must be from %.6g to %.6g m",
                      ep_body_label(body), body->terrain.highest, highest);
}

/// A pass that is higher than the default will do, but an altitude that was asked for has to be met.
static bool accept_pass(ep_planner *planner, const pass *flyby)
{
    const ep_body *body = planner->target.body;
    return planner->plan->miss <= NEAR_ENOUGH * flyby->periapsis ||
           (planner->request->altitude == NULL && flyby->inside.conic.periapsis > flyby->periapsis) ||
           EP_FAIL(planner->error, EP_NO_SOLUTION, "target",
                   "the nearest to that pass is at an altitude of %.6g m over %s; change plane first, or plan an "
                   "intercept with another flight time",
                   flyby->inside.conic.periapsis - body->def->radius, ep_body_label(body));
}

/// The angular momentum about the body is nearly in proportion to the offset, so the secant method soon finds it.
static bool aim_pass(ep_planner *planner, pass *flyby)
{
    ep_plan best = {.miss = INFINITY};
    pass nearest = *flyby;
    double offset = 0;
    double last_offset = 0;
    double last_shortfall = 0;
    double shortfall = 0;
    for (int i = 0; i < AIMING_STEPS && best.miss > 0.01 && try_pass(planner, flyby, offset, &shortfall); i++) {
        if (planner->plan->miss < best.miss) {
            best = *planner->plan;
            nearest = *flyby;
        }
        double step = i == 0 ? flyby->periapsis / 2 : shortfall * (offset - last_offset) / (last_shortfall - shortfall);
        last_offset = offset;
        last_shortfall = shortfall;
        offset += isfinite(step) ? step : 0;
    }
    *planner->plan = best;
    return best.burn_count > 0 && accept_pass(planner, &nearest) &&
           check_coast(planner, &nearest.inside,
                       ep_instant_after(nearest.inside.epoch, ep_max(-nearest.inside.conic.phase, 0), hz_of(planner)),
                       true);
}

static bool pass_body(ep_planner *planner, ep_trip trip)
{
    pass flyby = {.trip = trip};
    ep_point body;
    ep_vec3 arrival;
    if (!pass_periapsis(planner, &flyby.periapsis) || !ep_target_point(planner, trip.arrival, &body)) {
        return false;
    }
    bool keeps_plane = planner->request->kind == EP_PLAN_HOHMANN;
    flyby.centre = keeps_plane ? ep_flatten(body.position, ep_planner_pole(planner)) : body.position;
    if (ep_distance(flyby.centre, body.position) > planner->target.body->sphere / 2) {
        return EP_FAIL(planner->error, EP_NO_SOLUTION, "target",
                       "it will be %.4g m off the ship's plane; change plane first, or plan an intercept",
                       ep_distance(flyby.centre, body.position));
    }
    if (!ep_join(planner, &flyby.trip, flyby.centre, &arrival)) {
        return false;
    }
    // Within the transfer's plane, so that even half a turn stays in it; and on the side that makes the pass prograde.
    flyby.side = ep_unit(ep_cross(ep_sub(arrival, body.velocity), ep_cross(flyby.centre, arrival)));
    return aim_pass(planner, &flyby);
}

bool ep_travel(ep_planner *planner, ep_trip trip)
{
    return planner->target.body != NULL ? pass_body(planner, trip) : meet_entity(planner, trip);
}
