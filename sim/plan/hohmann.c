// Hohmann transfers: to a circular orbit, or at the next window to a target.
#include "sim/base/error.h"
#include "sim/plan/trip.h"
#include "sim/rules/coast_floor.h"

/// Enough halvings to pin any wait to the last bit.
enum {
    BISECTIONS = 64
};

/// Half an ellipse from the ship's place at `departure` to `radius` on the far side.
static ep_trip half_ellipse(const ep_planner *planner, ep_instant departure, double radius)
{
    double gm = planner->course.conic.gm;
    ep_vec3 position = ep_planner_point(planner, departure).position;
    double start = ep_length(position);
    double axis = (start + radius) / 2;
    ep_vec3 ahead = ep_unit(ep_cross(ep_planner_pole(planner), position));
    return (ep_trip){.departure = departure,
                     .arrival = ep_stated_after(planner, departure, EP_PI * axis * sqrt(axis / gm)),
                     .velocity = ep_scale(ahead, sqrt(gm * radius / (start * axis))),
                     .branch.pole = ep_planner_pole(planner)};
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
    ep_trip trip = half_ellipse(planner, departure, radius);
    if (!ep_depart(planner, trip) || !ep_arrive(planner, trip.arrival, &end)) {
        return false;
    }
    ep_vec3 ahead = ep_unit(ep_cross(ep_planner_pole(planner), end.position));
    return ep_plan_burn(planner, trip.arrival,
                        ep_sub(ep_scale(ahead, sqrt(centre->def->gm / ep_length(end.position))), end.velocity));
}

/// The target's orbit in the frame of the plan.
static bool orbit_of_target(ep_planner *planner, ep_course *orbit)
{
    ep_point point;
    if (!ep_check_target_body(planner) || !ep_target_point(planner, planner->start, &point)) {
        return false;
    }
    *orbit = planner->target.body != NULL ? (ep_course){.conic = planner->target.body->orbit}
                                          : ep_course_falling(planner->course.frame, planner->start, point);
    return (isfinite(orbit->conic.period + planner->course.conic.period) && orbit->conic.momentum > 0) ||
           EP_FAIL(planner->error, EP_NO_SOLUTION, "target", "a Hohmann transfer needs two closed orbits");
}

/// The transfer to `orbit` that leaves after `wait`, and by what part of a turn the target is then past its end.
static double lead_after(const ep_planner *planner, const ep_course *orbit, double wait, ep_trip *trip)
{
    const ep_conic *conic = &orbit->conic;
    ep_instant departure = ep_later(ep_stated_after(planner, planner->start, wait), planner->start);
    ep_vec3 far_side = ep_scale(ep_planner_point(planner, departure).position, -1);
    double angle = ep_angle_about(ep_conic_normal(conic), conic->major, far_side);
    double phase = 0;
    ep_conic_phase_at_angle(conic, angle, &phase);
    *trip = half_ellipse(planner, departure, ep_conic_radius_at_angle(conic, angle));
    return (conic->phase + ep_seconds_between(orbit->epoch, trip->arrival, ep_state_hz(planner->state)) - phase) /
           conic->period;
}

/// The part of `turns` that is left after the nearest whole number.
static double wrapped(double turns)
{
    return turns - floor(turns + 0.5);
}

/// The lead grows at a mean `rate`, in turns a second, and the orbits' eccentricities only make it wobble about that.
/// So the window lies within half a cycle of where the mean puts it.
static ep_trip next_window(const ep_planner *planner, const ep_course *orbit, double rate)
{
    ep_trip trip;
    double cycle = 1 / fabs(rate);
    double guess = -wrapped(lead_after(planner, orbit, 0, &trip)) / rate;
    guess += guess < 0 ? cycle : 0;
    double early = ep_max(guess - cycle / 2, 0);
    double late = guess + cycle / 2;
    for (int i = 0; i < BISECTIONS; i++) {
        double wait = (early + late) / 2;
        double mean = rate * (wait - guess);
        double lead = mean + wrapped(lead_after(planner, orbit, wait, &trip) - mean);
        if (lead * rate < 0) {
            early = wait;
        } else {
            late = wait;
        }
    }
    return trip;
}

static bool hohmann_to_target(ep_planner *planner)
{
    ep_course orbit;
    if (planner->request->radius != NULL || planner->request->trigger != NULL) {
        return EP_INVALID(planner->error, "target", "it decides the radius and the departure");
    }
    if (!orbit_of_target(planner, &orbit)) {
        return false;
    }
    double sense = copysign(1, ep_dot(ep_conic_normal(&orbit.conic), ep_planner_pole(planner)));
    double rate = 1 / orbit.conic.period - sense / planner->course.conic.period;
    if (!(2 / fabs(rate) < EP_MAX_TIME - ep_instant_seconds(planner->start, ep_state_hz(planner->state)))) {
        return EP_FAIL(planner->error, EP_NO_SOLUTION, "target",
                       "the two orbits have the same period, so no window comes; plan an intercept");
    }
    return ep_travel(planner, next_window(planner, &orbit, rate));
}

bool ep_plan_hohmann(ep_planner *planner)
{
    return planner->request->target != NULL ? hohmann_to_target(planner) : hohmann_to_orbit(planner);
}
