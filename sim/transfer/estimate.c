#include "sim/transfer/estimate.h"

#include "sim/orbit/elements.h"

/// Seconds. Nobody waits longer than this just for two planes to cross.
static const double YEAR = 365.25 * 86400;

enum {
    MOST_REVOLUTIONS = 4,
    ANGLE_SECTIONS = 14 ///< Golden sections, which leave less than half a degree of a turn.
};

static double outermost_radius(const ep_conic *orbit, double seconds)
{
    return isfinite(orbit->period) ? ep_conic_apoapsis(orbit) : ep_length(ep_conic_at(orbit, seconds).position);
}

double ep_escape_cost(const ep_route_end *end, int level, ep_escape escape, double speed)
{
    if (level < 0) {
        return escape == EP_ESCAPE_DIRECT ? speed : INFINITY;
    }
    const ep_route_level *here = &end->levels[level];
    const ep_conic *orbit = &here->orbit;
    double near = orbit->periapsis;
    double far = ep_conic_apoapsis(orbit);
    double low = ep_low_radius(here);
    double high = ep_high_radius(here);
    double burns = 0;
    double change = ep_speed_inside(here, near, speed) - orbit->momentum / near;
    if (escape == EP_ESCAPE_DIVE) {
        burns = far > 3 * low ? ep_speed_inside(here, low, speed) - ep_apsis_speed(here->gm, low, far) : INFINITY;
        change = orbit->momentum / far - ep_apsis_speed(here->gm, far, low);
    } else if (escape == EP_ESCAPE_LOOP) {
        burns = high > 1.5 * far ? ep_speed_inside(here, low, speed) - ep_apsis_speed(here->gm, low, high) : INFINITY;
        burns += ep_apsis_speed(here->gm, high, near) - ep_apsis_speed(here->gm, high, low);
        change = ep_apsis_speed(here->gm, near, high) - orbit->momentum / near;
    }
    return fabs(burns) + ep_escape_cost(end, level - 1, EP_ESCAPE_DIRECT, fabs(change));
}

ep_vec3 ep_excess_velocity(const ep_estimate *estimate, int end)
{
    return end == EP_DEPARTURE ? ep_sub(estimate->cruise.departure, estimate->hosts[end].velocity)
                               : ep_sub(estimate->hosts[end].velocity, estimate->cruise.arrival);
}

static ep_vec3 pole_of(ep_point point)
{
    ep_vec3 pole = ep_unit(ep_cross(point.position, point.velocity));
    return ep_is_zero(pole) ? ep_perpendicular(ep_unit(point.position)) : pole;
}

/// Whether the cruise goes under the floor, or out of the sphere.
static bool strays(const ep_route_level *level, const ep_estimate *estimate)
{
    ep_point start = {.position = estimate->hosts[EP_DEPARTURE].position, .velocity = estimate->cruise.departure};
    ep_conic conic = ep_conic_through(level->gm, start);
    return ep_min(ep_conic_wait_until_within(&conic, 0, level->floor),
                  ep_conic_wait_until_beyond(&conic, 0, level->edge)) < estimate->flight_time;
}

/// Sets the cruise and its cost, if this branch is cheaper than what the estimate has.
static void try_branch(const ep_route *route, ep_lambert_branch branch, ep_estimate *estimate, int *solves)
{
    const ep_route_level *level = ep_cruise_level(route, EP_DEPARTURE);
    ep_estimate tried = *estimate;
    ++*solves;
    if (!ep_solve_lambert_branch(level->gm, tried.hosts[EP_DEPARTURE].position, tried.hosts[EP_ARRIVAL].position,
                                 tried.flight_time, branch, &tried.cruise)) {
        return;
    }
    tried.delta_v = 0;
    for (int end = 0; end < 2; end++) {
        tried.delta_v += ep_escape_cost(&route->ends[end], route->ends[end].depth - 1, EP_ESCAPE_DIRECT,
                                        ep_length(ep_excess_velocity(&tried, end)));
    }
    if (tried.delta_v < estimate->delta_v && !strays(level, &tried)) {
        *estimate = tried;
    }
}

static void cruise_to_body(const ep_route *route, ep_estimate *estimate, int *solves)
{
    const ep_conic *from = &ep_cruise_level(route, EP_DEPARTURE)->orbit;
    const ep_conic *to = &ep_cruise_level(route, EP_ARRIVAL)->orbit;
    estimate->hosts[EP_ARRIVAL] = ep_conic_at(to, estimate->departure + estimate->flight_time);
    ep_vec3 pole = pole_of(estimate->hosts[EP_DEPARTURE]);
    try_branch(route, (ep_lambert_branch){.pole = pole}, estimate, solves);
    if (ep_dot(pole, ep_conic_normal(to)) < 0.5) {
        try_branch(route, (ep_lambert_branch){.pole = ep_scale(pole, -1)}, estimate, solves);
    }
    double turns = estimate->flight_time * (1 / from->period + 1 / to->period) / 2;
    bool are_alike = ep_max(from->period, to->period) < 2 * ep_min(from->period, to->period);
    for (int count = 1; are_alike && count <= MOST_REVOLUTIONS; count++) {
        for (int side = 0; side < 2 && fabs(count + 0.5 - turns) < 1; side++) {
            try_branch(route, (ep_lambert_branch){.pole = pole, .revolutions = count, .is_right = side}, estimate,
                       solves);
        }
    }
}

/// The heading nearest to `ahead` that gives the route's inclination. Adds what it costs if the latitude is too high.
static ep_vec3 final_heading(const ep_route *route, ep_point point, double *cost)
{
    ep_vec3 up = ep_unit(point.position);
    ep_vec3 ahead = ep_cross(pole_of(point), up);
    if (!route->has_inclination) {
        return ahead;
    }
    *cost += fabs(ep_dot(point.velocity, ahead)) * ep_max(fabs(up.y) - ep_sincos_deg(route->inclination_deg).sin, 0);
    return ep_heading_for_inclination(up, ahead, route->inclination_deg);
}

/// The transfer that meets the circle after turning through `angle`. It changes plane at its higher end.
static ep_estimate circle_at_angle(const ep_route *route, ep_estimate estimate, double angle, int *solves)
{
    const ep_conic *circle = &ep_cruise_level(route, EP_ARRIVAL)->orbit;
    ep_point start = estimate.hosts[EP_DEPARTURE];
    ep_vec3 up = ep_unit(start.position);
    double extra = 0;
    bool turns_first = ep_length(start.position) > circle->periapsis;
    ep_vec3 ahead = turns_first ? final_heading(route, start, &extra) : ep_cross(pole_of(start), up);
    ep_sincos turn = ep_sincos_of(angle);
    double speed = circle->momentum / circle->periapsis;
    ep_point end = {.position = ep_combine(up, circle->periapsis * turn.cos, ahead, circle->periapsis * turn.sin),
                    .velocity = ep_combine(up, -speed * turn.sin, ahead, speed * turn.cos)};
    if (!turns_first) {
        end.velocity = ep_scale(final_heading(route, end, &extra), speed);
    }
    estimate.hosts[EP_ARRIVAL] = end;
    try_branch(route, (ep_lambert_branch){.pole = ep_cross(up, ahead)}, &estimate, solves);
    estimate.delta_v += extra;
    return estimate;
}

/// Any point of the circle will do, so a golden-section search finds the cheapest.
static ep_estimate cruise_to_circle(const ep_route *route, ep_estimate blank, int *solves)
{
    static const double GOLDEN = 0.3819660112501051;
    double near = 0;
    double far = EP_TAU;
    double angle = GOLDEN * EP_TAU;
    ep_estimate best = circle_at_angle(route, blank, angle, solves);
    for (int i = 0; i < ANGLE_SECTIONS; i++) {
        double next = angle + GOLDEN * (far - angle);
        ep_estimate tried = circle_at_angle(route, blank, next, solves);
        if (tried.delta_v < best.delta_v) {
            best = tried;
            near = angle;
            angle = next;
        } else {
            far = near;
            near = next;
        }
    }
    return best;
}

ep_estimate ep_estimate_transfer(const ep_route *route, double departure, double flight_time, int *solves)
{
    ep_estimate estimate = {.departure = departure, .flight_time = flight_time, .delta_v = INFINITY};
    estimate.hosts[EP_DEPARTURE] = ep_conic_at(&ep_cruise_level(route, EP_DEPARTURE)->orbit, departure);
    if (route->ends[EP_ARRIVAL].depth == 0) {
        return cruise_to_circle(route, estimate, solves);
    }
    cruise_to_body(route, &estimate, solves);
    return estimate;
}

static double half_period(double gm, double radius, double other)
{
    double axis = (radius + other) / 2;
    return EP_PI * axis * sqrt(axis / gm);
}

/// An escape never comes round again, so its chances are over soon after its periapsis.
static void scale_for_escape(const ep_route *route, ep_route_scales *scales)
{
    const ep_conic *from = &ep_cruise_level(route, EP_DEPARTURE)->orbit;
    ep_point start = ep_conic_at(from, route->earliest);
    double crossing = ep_length(start.position) / ep_length(start.velocity);
    scales->horizon = ep_max(-ep_conic_phase(from, route->earliest), 0) + crossing / 2;
    scales->synodic = scales->slowest = scales->horizon;
    scales->shortest = ep_min(scales->shortest, crossing / 4);
}

ep_route_scales ep_scales_of(const ep_route *route)
{
    const ep_route_level *level = ep_cruise_level(route, EP_DEPARTURE);
    const ep_conic *from = &level->orbit;
    const ep_conic *to = &ep_cruise_level(route, EP_ARRIVAL)->orbit;
    double far = outermost_radius(from, route->earliest);
    ep_route_scales scales = {
        .synodic = from->period,
        .fastest = from->period,
        .slowest = from->period,
        .horizon = from->period,
        .hohmann = half_period(level->gm, (from->periapsis + far) / 2, (to->periapsis + ep_conic_apoapsis(to)) / 2),
        .shortest = 0.3 * half_period(level->gm, from->periapsis, to->periapsis),
        .longest = 1.7 * half_period(level->gm, far, ep_conic_apoapsis(to)),
    };
    if (route->ends[EP_ARRIVAL].depth > 0) {
        scales.fastest = ep_min(from->period, to->period);
        scales.slowest = ep_max(from->period, to->period);
        scales.synodic = 1 / ep_max(1 / scales.fastest - 1 / scales.slowest, 0.1 / scales.slowest);
        scales.horizon = ep_max(ep_min(2 * scales.synodic, 10 * scales.slowest), ep_min(scales.slowest, YEAR));
        // Orbits that are nearly alike meet too seldom to wait for, and catch up over several revolutions instead.
        if (scales.synodic > 8 * scales.slowest) {
            scales.longest = (MOST_REVOLUTIONS + 0.5) * scales.slowest;
        }
    }
    if (!isfinite(from->period)) {
        scale_for_escape(route, &scales);
    }
    return scales;
}
