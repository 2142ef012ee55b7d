// The plans that travel: Hohmann transfers and Lambert intercepts, to an orbit, an entity or a pass by a body.
#include "sim/base/error.h"
#include "sim/orbit/lambert.h"
#include "sim/rules/coast.h"
#include "sim/world/planner.h"

enum {
    PHASING_STEPS = 40,
    AIMING_STEPS = 12,
    DEPARTURES = 72
};

/// When a transfer leaves and arrives, and the velocity with which it leaves.
typedef struct transfer {
    ep_instant departure, arrival;
    ep_vec3 velocity;
} transfer;

static int hz_of(const ep_planner *planner)
{
    return ep_state_hz(planner->state);
}

static ep_instant stated_after(const ep_planner *planner, ep_instant from, double seconds)
{
    return ep_stated_instant(planner, ep_instant_after(from, seconds, hz_of(planner)));
}

static ep_vec3 pole_of(const ep_planner *planner)
{
    return planner->course.conic.momentum > 0 ? ep_conic_normal(&planner->course.conic) : EP_UP;
}

static bool depart(ep_planner *planner, transfer trip)
{
    *planner->plan = (ep_plan){.miss = NAN};
    return ep_plan_burn(planner, trip.departure,
                        ep_sub(trip.velocity, ep_planner_point(planner, trip.departure).velocity));
}

/// Flies the plan so far by the world's own rules, until `until` or until it enters `stop_in`.
static ep_leg rehearse(ep_planner *planner, ep_instant until, const ep_frame *stop_in)
{
    ep_forecast_options options = {
        .duration = ep_max(ep_seconds_between(ep_now(planner->state), until, hz_of(planner)), 1e-9),
        .burns = planner->plan->burns,
        .burn_count = planner->plan->burn_count,
        .stop_in = stop_in,
        .work = &planner->work,
    };
    // Propellant is the pilot's concern: a plan says what the trip would take.
    ep_class_def tireless = *planner->ship->class;
    tireless.exhaust_velocity = 0;
    ep_entity ship = *planner->ship;
    ship.class = &tireless;
    ep_forecast forecast = ep_forecast_of(planner->state, &ship, options);
    ep_leg last = *ep_last_leg(&forecast);
    free(forecast.legs.items);
    return last;
}

/// Where the plan so far really has the ship at `at`. It fails if the transfer is cut short.
static bool arrive(ep_planner *planner, ep_instant at, ep_point *point)
{
    if (at.tick == EP_NEVER) {
        return EP_FAIL(planner->error, EP_NO_SOLUTION, "", "the plan would run past the end of time");
    }
    ep_leg leg = rehearse(planner, at, NULL);
    if (leg.reason == EP_END_DESCENT || leg.course.frame != planner->course.frame) {
        return EP_FAIL(planner->error, EP_NO_SOLUTION, "", "on the way the ship would %s %s",
                       leg.reason == EP_END_DESCENT ? "come down on" : "pass into",
                       ep_body_of(leg.course.frame) ? ep_body_label(ep_body_of(leg.course.frame))
                                                    : "interstellar space");
    }
    *point = ep_leg_point(planner->state, &leg, leg.course.frame, at);
    return true;
}

static bool meet_entity(ep_planner *planner, transfer trip)
{
    ep_point own;
    ep_point other;
    if (planner->request->altitude != NULL) {
        return EP_INVALID(planner->error, "altitude", "only a pass by a body has an altitude");
    }
    if (!depart(planner, trip) || !arrive(planner, trip.arrival, &own) ||
        !ep_target_point(planner, trip.arrival, &other)) {
        return false;
    }
    planner->plan->miss = ep_distance(own.position, other.position);
    return ep_plan_burn(planner, trip.arrival, ep_sub(other.velocity, own.velocity));
}

/// Sets the velocity with which a transfer leaves, to be at `aim` when it arrives.
static bool join(ep_planner *planner, transfer *trip, ep_vec3 aim, ep_vec3 *arrival_velocity)
{
    ep_transfer solution;
    if (trip->departure.tick == EP_NEVER || trip->arrival.tick == EP_NEVER ||
        !ep_solve_lambert(planner->course.conic.gm, ep_planner_point(planner, trip->departure).position, aim,
                          ep_seconds_between(trip->departure, trip->arrival, hz_of(planner)), pole_of(planner),
                          &solution)) {
        return EP_FAIL(planner->error, EP_NO_SOLUTION, "", "no transfer joins those two points in that time");
    }
    trip->velocity = solution.departure;
    *arrival_velocity = solution.arrival;
    return true;
}

/// A pass by a body, aimed to one side of its centre.
typedef struct pass {
    transfer trip;
    ep_vec3 centre; ///< Where the body is at the arrival.
    ep_vec3 side;   ///< Unit, at right angles to the approach.
    double periapsis;
} pass;

/// Plans the pass with its aim `offset` to the side, and measures how much angular momentum about the body it lacks.
static bool try_pass(ep_planner *planner, pass *flyby, double offset, double *shortfall)
{
    ep_body *body = planner->target.body;
    ep_vec3 unused;
    if (!join(planner, &flyby->trip, ep_add_scaled(flyby->centre, flyby->side, offset), &unused) ||
        !depart(planner, flyby->trip)) {
        return false;
    }
    ep_leg leg = rehearse(planner, flyby->trip.arrival, &body->inertial);
    if (leg.course.frame != &body->inertial) {
        return EP_FAIL(planner->error, EP_NO_SOLUTION, "", "that transfer %s before it reaches the sphere of %s",
                       leg.reason == EP_END_DESCENT ? "comes down" : "strays", ep_body_label(body));
    }
    const ep_conic *conic = &leg.course.conic;
    planner->plan->arrival_time = ep_instant_seconds(leg.course.epoch, hz_of(planner)) - conic->phase;
    planner->plan->miss = fabs(conic->periapsis - flyby->periapsis);
    ep_point entry = leg.course.point;
    ep_vec3 aside = ep_rotate(body->tilt, ep_flatten(entry.position, ep_unit(entry.velocity)));
    *shortfall = flyby->periapsis * ep_conic_speed_at(conic, flyby->periapsis) -
                 copysign(conic->momentum, ep_dot(aside, flyby->side));
    return true;
}

static bool pass_periapsis(ep_planner *planner, double *periapsis)
{
    const ep_body *body = planner->target.body;
    const double *altitude = planner->request->altitude;
    *periapsis = altitude != NULL ? body->def->radius + *altitude : ep_body_top(body) + body->def->radius / 10;
    if (body->parent == NULL || &body->parent->inertial != planner->course.frame) {
        return EP_FAIL(planner->error, EP_NO_SOLUTION, "target", "%s does not orbit %s, as the ship does",
                       ep_body_label(body), ep_body_label(ep_centre_of(planner->course.frame)));
    }
    return (*periapsis > 0 && *periapsis < EP_ENTER_AT * body->sphere) ||
           EP_INVALID(planner->error, "altitude", "it must lie within the sphere of %s", ep_body_label(body));
}

/// The angular momentum about the body is nearly in proportion to the offset, so the secant method soon finds it.
/// Where the plane forbids so low a pass, the plan is the nearest that was tried.
static bool aim_pass(ep_planner *planner, pass *flyby)
{
    ep_plan best = {.miss = INFINITY};
    double offset = 0;
    double last_offset = 0;
    double last_shortfall = 0;
    double shortfall = 0;
    for (int i = 0; i < AIMING_STEPS && best.miss > 0.01 && try_pass(planner, flyby, offset, &shortfall); i++) {
        best = planner->plan->miss < best.miss ? *planner->plan : best;
        double step = i == 0 ? flyby->periapsis / 2 : shortfall * (offset - last_offset) / (last_shortfall - shortfall);
        last_offset = offset;
        last_shortfall = shortfall;
        offset += isfinite(step) ? step : 0;
    }
    *planner->plan = best;
    return best.burn_count > 0;
}

static bool pass_body(ep_planner *planner, transfer trip)
{
    pass flyby = {trip};
    ep_point body;
    ep_vec3 arrival;
    if (!pass_periapsis(planner, &flyby.periapsis) || !ep_target_point(planner, trip.arrival, &body)) {
        return false;
    }
    bool keeps_plane = planner->request->kind == EP_PLAN_HOHMANN;
    flyby.centre = keeps_plane ? ep_flatten(body.position, pole_of(planner)) : body.position;
    if (ep_distance(flyby.centre, body.position) > planner->target.body->sphere / 2) {
        return EP_FAIL(planner->error, EP_NO_SOLUTION, "target",
                       "it will be %.4g m off the ship's plane; change plane first, or plan an intercept",
                       ep_distance(flyby.centre, body.position));
    }
    if (!join(planner, &flyby.trip, flyby.centre, &arrival)) {
        return false;
    }
    // Within the transfer's plane, so that even half a turn stays in it; and on the side that makes the pass prograde.
    flyby.side = ep_unit(ep_cross(ep_sub(arrival, body.velocity), ep_cross(flyby.centre, arrival)));
    return aim_pass(planner, &flyby);
}

static bool travel(ep_planner *planner, transfer trip)
{
    return planner->target.body != NULL ? pass_body(planner, trip) : meet_entity(planner, trip);
}

/// Half an ellipse from the ship's place at `departure` to `radius` on the far side.
static transfer half_ellipse(const ep_planner *planner, ep_instant departure, double radius)
{
    double gm = planner->course.conic.gm;
    ep_vec3 position = ep_planner_point(planner, departure).position;
    double start = ep_length(position);
    double axis = (start + radius) / 2;
    ep_vec3 ahead = ep_unit(ep_cross(pole_of(planner), position));
    return (transfer){departure, stated_after(planner, departure, EP_PI * axis * sqrt(axis / gm)),
                      ep_scale(ahead, sqrt(gm * radius / (start * axis)))};
}

static bool hohmann_to_orbit(ep_planner *planner)
{
    const ep_plan_request *request = planner->request;
    const ep_body *centre = ep_centre_of(planner->course.frame);
    if ((request->radius != NULL) == (request->altitude != NULL)) {
        return EP_INVALID(planner->error, "", "give a \"target\", or exactly one of \"altitude\" and \"radius\"");
    }
    double radius = request->radius != NULL ? *request->radius : centre->def->radius + *request->altitude;
    if (radius <= ep_floor_for(planner->ship->class, planner->course.frame)) {
        return EP_FAIL(planner->error, EP_NO_SOLUTION, "", "that orbit is within the air or the ground of %s",
                       ep_body_label(centre));
    }
    ep_instant departure;
    ep_point end;
    if (!ep_planner_trigger(planner, (ep_trigger){.at = EP_AT_PERIAPSIS}, &departure)) {
        return false;
    }
    transfer trip = half_ellipse(planner, departure, radius);
    if (!depart(planner, trip) || !arrive(planner, trip.arrival, &end)) {
        return false;
    }
    ep_vec3 ahead = ep_unit(ep_cross(pole_of(planner), end.position));
    return ep_plan_burn(planner, trip.arrival,
                        ep_sub(ep_scale(ahead, sqrt(centre->def->gm / ep_length(end.position))), end.velocity));
}

/// The Hohmann transfer to the target's radius that leaves at `departure`, and by what angle the target then leads it.
static bool try_phase(ep_planner *planner, ep_instant departure, double *radius, transfer *trip, double *lead)
{
    ep_point other;
    if (departure.tick == EP_NEVER) {
        return EP_FAIL(planner->error, EP_NO_SOLUTION, "", "the window is past the end of time");
    }
    *trip = half_ellipse(planner, departure, *radius);
    if (!ep_target_point(planner, trip->arrival, &other)) {
        return false;
    }
    *radius = ep_length(other.position);
    *lead =
        ep_angle_about(pole_of(planner), ep_scale(ep_planner_point(planner, departure).position, -1), other.position);
    return true;
}

/// How fast the target gains on the ship, in radians per second, over their orbits as a whole.
static bool drift_rate(ep_planner *planner, double *radius, double *rate)
{
    ep_point other;
    if (!ep_target_point(planner, planner->start, &other)) {
        return false;
    }
    ep_course orbit = ep_course_falling(planner->course.frame, planner->start, other);
    *radius = ep_length(other.position);
    *rate = copysign(EP_TAU / orbit.conic.period, ep_dot(ep_conic_normal(&orbit.conic), pole_of(planner))) -
            EP_TAU / planner->course.conic.period;
    return (isfinite(orbit.conic.period + planner->course.conic.period) && fabs(*rate) > EP_TAU / EP_MAX_TIME) ||
           EP_FAIL(planner->error, EP_NO_SOLUTION, "target",
                   "a Hohmann transfer needs two closed orbits of different periods");
}

static bool hohmann_to_target(ep_planner *planner)
{
    double radius;
    double rate;
    double lead;
    transfer trip;
    if (planner->request->radius != NULL || planner->request->trigger != NULL) {
        return EP_INVALID(planner->error, "target", "it decides the radius and the departure");
    }
    if (!drift_rate(planner, &radius, &rate)) {
        return false;
    }
    double wait = 0;
    for (int i = 0; i < PHASING_STEPS; i++) {
        double guessed = radius;
        if (!try_phase(planner, ep_later(stated_after(planner, planner->start, wait), planner->start), &radius, &trip,
                       &lead)) {
            return false;
        }
        if (fabs(lead) < 1e-12 && fabs(radius - guessed) < 1e-12 * radius) {
            break;
        }
        wait -= lead / rate;
        wait += wait < 0 ? EP_TAU / fabs(rate) : 0;
    }
    return travel(planner, trip);
}

bool ep_plan_hohmann(ep_planner *planner)
{
    return planner->request->target != NULL ? hohmann_to_target(planner) : hohmann_to_orbit(planner);
}

/// The intercept that leaves at `departure`, and what its burns add up to. One that dips to the ground costs all.
static bool try_intercept(ep_planner *planner, ep_instant departure, transfer *trip, double *cost)
{
    *trip = (transfer){departure, stated_after(planner, departure, planner->request->flight_time)};
    ep_point other;
    ep_vec3 arrival;
    if (!ep_target_point(planner, trip->arrival, &other) || !join(planner, trip, other.position, &arrival)) {
        return false;
    }
    ep_point start = ep_planner_point(planner, departure);
    ep_course course = ep_course_falling(planner->course.frame, departure, (ep_point){start.position, trip->velocity});
    double floor = ep_floor_for(planner->ship->class, course.frame);
    bool dips = floor > 0 && ep_conic_wait_until_within(&course.conic, 0, floor) < planner->request->flight_time;
    *cost = dips ? INFINITY
                 : ep_distance(trip->velocity, start.velocity) +
                       (planner->target.body ? 0 : ep_distance(arrival, other.velocity));
    return true;
}

static ep_instant cheapest_departure(ep_planner *planner)
{
    double period = planner->course.conic.period;
    double lowest = INFINITY;
    ep_instant best = stated_after(planner, planner->start, isfinite(period) ? period / DEPARTURES : 1);
    for (int i = 1; i <= DEPARTURES && isfinite(period); i++) {
        ep_instant departure = stated_after(planner, planner->start, period * i / DEPARTURES);
        transfer trip;
        double cost;
        if (ep_instant_before(departure, planner->limit) && try_intercept(planner, departure, &trip, &cost) &&
            cost < lowest) {
            lowest = cost;
            best = departure;
        }
    }
    return best;
}

bool ep_plan_intercept(ep_planner *planner)
{
    bool has_trigger = planner->request->trigger != NULL;
    ep_instant departure = has_trigger ? planner->start : cheapest_departure(planner);
    transfer trip;
    double cost;
    return (!has_trigger || ep_planner_trigger(planner, (ep_trigger){0}, &departure)) &&
           try_intercept(planner, departure, &trip, &cost) && travel(planner, trip);
}
