#include "tests/support/brute_transfer.h"

#include "sim/lookup/lookup.h"
#include "sim/math/quaternion.h"
#include "sim/orbit/elements.h"
#include "sim/orbit/lambert.h"
#include "tests/support/expect.h"

enum {
    DEPARTURES = 200,
    FLIGHT_TIMES = 60,
    PLACES = 120
};

/// An orbit around a body: a circle at the bottom of a chain, and a moon's further up.
typedef struct perch {
    double gm;
    ep_quat tilt;
    ep_conic orbit;
    bool is_plane_free;
} perch;

typedef struct chain {
    perch perches[EP_MAX_BODY_DEPTH + 1];
    int top;
    double sense; ///< -1 for an arrival, which is an escape in reverse.
} chain;

static chain chain_up(perch bottom, const ep_body *body, const ep_body *other, double sense)
{
    chain links = {.perches = {bottom}, .sense = sense};
    for (; !ep_frame_is_within(&other->inertial, &body->inertial); body = body->parent) {
        REQUIRE(body->parent != NULL, "the two bodies are in different systems");
        links.perches[++links.top] =
            (perch){.gm = body->parent->def->gm, .tilt = body->parent->tilt, .orbit = body->orbit};
    }
    return links;
}

/// What it would cost to leave with this excess speed if every plane and phase were the best.
static double ideal_cost(const chain *links, int level, double speed)
{
    for (; level >= 0; level--) {
        const perch *here = &links->perches[level];
        double radius = here->orbit.periapsis;
        speed = fabs(sqrt(speed * speed + 2 * here->gm / radius) - here->orbit.momentum / radius);
    }
    return speed;
}

/// The same in the true planes, from the best of the places around each orbit.
static double true_cost(const chain *links, int level, ep_vec3 excess)
{
    if (level < 0 || links->perches[level].is_plane_free) {
        return ideal_cost(links, level, ep_length(excess));
    }
    const perch *here = &links->perches[level];
    double gm = here->gm;
    double speed = ep_length(excess);
    ep_vec3 asymptote = ep_unit(ep_unrotate(here->tilt, excess));
    ep_vec3 best = {INFINITY, 0, 0};
    for (int i = 0; i < PLACES; i++) {
        ep_point host;
        ep_conic_point_at_anomaly(&here->orbit, 360.0 * i / PLACES, &host);
        // Battin's velocity for the hyperbola through a point that has a given asymptote.
        ep_vec3 up = ep_unit(host.position);
        double root = sqrt(1 + 4 * gm / (ep_length(host.position) * speed * speed * (1 + ep_dot(up, asymptote))));
        ep_vec3 velocity = ep_combine(asymptote, speed / 2 * (root + 1), up, speed / 2 * (root - 1));
        ep_vec3 change = ep_add_scaled(velocity, host.velocity, -links->sense);
        best = ep_length(change) < ep_length(best) ? change : best;
    }
    return true_cost(links, level - 1, best);
}

static double try_arc(const chain ends[2], ep_point from, ep_point to, double seconds, double best)
{
    ep_transfer arc;
    if (!ep_solve_lambert(ends[0].perches[ends[0].top].gm, from.position, to.position, seconds,
                          ep_unit(ep_cross(from.position, from.velocity)), &arc)) {
        return best;
    }
    ep_vec3 leaving = ep_sub(arc.departure, from.velocity);
    ep_vec3 arriving = ep_sub(to.velocity, arc.arrival);
    if (ideal_cost(&ends[0], ends[0].top - 1, ep_length(leaving)) +
            ideal_cost(&ends[1], ends[1].top - 1, ep_length(arriving)) >=
        best) {
        return best;
    }
    return fmin(best, true_cost(&ends[0], ends[0].top - 1, leaving) + true_cost(&ends[1], ends[1].top - 1, arriving));
}

static double half_ellipse_time(double gm, double radius, double other)
{
    return EP_PI * sqrt(pow((radius + other) / 2, 3) / gm);
}

/// Half an ellipse down or up to a circle in the same plane, from each place of the first orbit.
static double to_circle(const chain ends[2])
{
    const perch *start = &ends[0].perches[ends[0].top];
    const ep_conic *circle = &ends[1].perches[0].orbit;
    double best = INFINITY;
    for (int i = 0; i < PLACES; i++) {
        ep_point from;
        ep_conic_point_at_anomaly(&start->orbit, 360.0 * i / PLACES, &from);
        ep_vec3 up = ep_unit(from.position);
        ep_point to = {ep_scale(up, -circle->periapsis),
                       ep_scale(ep_unit(ep_flatten(from.velocity, up)), -circle->momentum / circle->periapsis)};
        best =
            try_arc(ends, from, to, half_ellipse_time(circle->gm, ep_length(from.position), circle->periapsis), best);
    }
    return best;
}

static double to_body(const chain ends[2])
{
    const ep_conic *from = &ends[0].perches[ends[0].top].orbit;
    const ep_conic *to = &ends[1].perches[ends[1].top].orbit;
    double hohmann = half_ellipse_time(from->gm, from->gm / from->beta, to->gm / to->beta);
    // A low orbit is at every place many times a day, so each place is tried with each of the moon's.
    bool is_low = ends[0].top == 0 && 20 * from->period < to->period;
    double span = is_low ? from->period : 2 / fabs(1 / from->period - 1 / to->period);
    double best = INFINITY;
    for (int i = 0; i < DEPARTURES; i++) {
        double departure = span * i / DEPARTURES;
        for (int j = 0; j < (is_low ? 3 * FLIGHT_TIMES : FLIGHT_TIMES); j++) {
            double seconds = hohmann * (is_low ? 0.7 + 0.15 * (j % 3) : 0.4 + 1.2 * j / FLIGHT_TIMES);
            double arrival = is_low ? to->period * floor(j / 3.0) / FLIGHT_TIMES : departure + seconds;
            best = try_arc(ends, ep_conic_at(from, departure), ep_conic_at(to, arrival), seconds, best);
        }
    }
    return best;
}

static perch circle_around(const ep_body *body, double altitude, double inclination_deg, bool is_plane_free)
{
    ep_orbit elements = {.periapsis = body->def->radius + altitude, .inclination_deg = inclination_deg};
    return (perch){.gm = body->def->gm,
                   .tilt = body->tilt,
                   .orbit = ep_conic_from_elements(body->def->gm, &elements),
                   .is_plane_free = is_plane_free};
}

double brute_force_transfer(test_world *place, brute_trip trip)
{
    const ep_body *from = ep_find_body(&place->world->directory, trip.from, "", &(ep_error){0});
    const ep_body *to = ep_find_body(&place->world->directory, trip.to, "", &(ep_error){0});
    chain ends[] = {
        chain_up(circle_around(from, trip.from_altitude, trip.inclination_deg, trip.is_plane_free), from, to, 1),
        chain_up(circle_around(to, trip.to_altitude, 0, true), to, from, -1)};
    return ends[1].top == 0 ? to_circle(ends) : to_body(ends);
}
