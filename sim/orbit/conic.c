#include "sim/orbit/conic.h"

#include "sim/base/assert.h"
#include "sim/orbit/kepler.h"
#include "sim/orbit/universal.h"

#include <float.h>

static double period_of(double gm, double beta)
{
    return beta > 0 ? EP_TAU * (gm / beta) / sqrt(beta) : INFINITY;
}

static double phase_at_anomaly(const ep_conic *conic, double s)
{
    return conic->periapsis * s + conic->focal * ep_universal_at(conic->beta, s).g3;
}

/// Sets the conic's phase and axes, given the anomaly `s` at which it points along `outward` and turns to `ahead`.
static void anchor(ep_conic *conic, double s, ep_vec3 outward, ep_vec3 ahead)
{
    // The axes follow from the anomaly, rather than from the eccentricity vector, so that the two agree even on a
    // near circle, where rounding decides where the periapsis is.
    ep_universal g = ep_universal_at(conic->beta, s);
    ep_vec3 angle = ep_unit((ep_vec3){conic->periapsis - conic->gm * g.g2, conic->momentum * g.g1, 0});
    conic->phase = conic->periapsis * s + conic->focal * g.g3;
    conic->major = ep_combine(outward, angle.x, ahead, -angle.y);
    conic->minor = ep_combine(outward, angle.y, ahead, angle.x);
}

ep_conic ep_conic_through(double gm, ep_point point)
{
    assert(gm > 0);
    double radius = ep_length(point.position);
    double speed_squared = ep_dot(point.velocity, point.velocity);
    ep_vec3 outward = ep_unit(point.position);
    ep_vec3 momentum = ep_cross(point.position, point.velocity);
    if (ep_length(momentum) <= 4 * DBL_EPSILON * radius * sqrt(speed_squared)) {
        momentum = EP_ZERO; // Only the rounding of a radial path is left, and that has no plane.
    }
    ep_conic conic = {.gm = gm, .beta = 2 * gm / radius - speed_squared, .momentum = ep_length(momentum)};
    // These are `focal` times G0 and times G1.
    double along = radius * speed_squared - gm;
    double across = ep_dot(point.position, point.velocity);
    conic.focal = conic.beta > 0 ? sqrt(along * along + conic.beta * across * across)
                                 : sqrt(gm * gm - conic.beta * conic.momentum * conic.momentum);
    conic.periapsis = conic.momentum * conic.momentum / (gm + conic.focal);
    conic.period = period_of(gm, conic.beta);
    double s = conic.focal > 0 ? ep_universal_anomaly(conic.beta, along / conic.focal, across / conic.focal) : 0;
    anchor(&conic, s, outward, ep_unit(ep_cross(momentum, outward)));
    return conic;
}

ep_conic ep_conic_from_shape(double gm, double periapsis, double eccentricity, ep_vec3 major, ep_vec3 minor)
{
    assert(gm > 0 && periapsis > 0 && eccentricity >= 0);
    double beta = gm * (1 - eccentricity) / periapsis;
    return (ep_conic){
        .gm = gm,
        .beta = beta,
        .periapsis = periapsis,
        .focal = gm * eccentricity,
        .momentum = sqrt(gm * periapsis * (1 + eccentricity)),
        .period = period_of(gm, beta),
        .major = major,
        .minor = minor,
    };
}

static ep_kepler_conic lane_of(const ep_conic *conic)
{
    return (ep_kepler_conic){.gm = conic->gm,
                             .beta = conic->beta,
                             .periapsis = conic->periapsis,
                             .focal = conic->focal,
                             .momentum = conic->momentum,
                             .period = conic->period,
                             .phase = conic->phase};
}

double ep_conic_phase(const ep_conic *conic, double seconds)
{
    double phase = conic->phase + seconds;
    if (fabs(phase) <= conic->period / 2) {
        return phase;
    }
    ep_kepler_conic lane = lane_of(conic);
    ep_kepler quick;
    ep_kepler_set_phase(&quick, &lane, seconds);
    if (quick.doubt < 1) {
        return ep_clamp(quick.time, -conic->period / 2, conic->period / 2);
    }
    // fmod is exact however many periods there are, but slow.
    phase = conic->phase + fmod(seconds, conic->period);
    return phase - conic->period * floor(phase / conic->period + 0.5);
}

static ep_point by_iteration(const ep_conic *conic, double seconds)
{
    ep_kepler_conic lane = lane_of(conic);
    ep_universal g = ep_solve_kepler(conic->beta, conic->periapsis, conic->focal, ep_conic_phase(conic, seconds));
    double radius = conic->periapsis + conic->focal * g.g2;
    // A radial path reverses at the centre, where it has no one velocity.
    ep_kepler_plane plane =
        ep_kepler_in_plane(&lane, (ep_kepler){.g0 = g.g0, .g1 = g.g1, .g2 = g.g2}, radius > 0 ? 1 / radius : 0);
    return ep_conic_point(conic, plane.x, plane.y, plane.x_speed, plane.y_speed);
}

ep_point ep_conic_at(const ep_conic *conic, double seconds)
{
    ep_kepler_conic lane = lane_of(conic);
    ep_kepler at;
    if (conic->beta > 0) {
        ep_kepler_set_phase(&at, &lane, seconds);
        at.s = ep_kepler_guess_ellipse(&lane, at.time);
        ep_kepler_set_functions(&at, conic->beta);
        at = ep_kepler_finish_ellipse(&lane, at);
    } else {
        at = ep_kepler_finish_hyperbola(&lane, ep_kepler_guess_hyperbola(&lane, seconds));
    }
    ep_kepler_plane plane = ep_kepler_in_plane(&lane, at, 1 / (conic->periapsis + conic->focal * at.g2));
    return at.doubt < 1 ? ep_conic_point(conic, plane.x, plane.y, plane.x_speed, plane.y_speed)
                        : by_iteration(conic, seconds);
}

ep_point ep_propagate(double gm, ep_point point, double seconds)
{
    if (seconds == 0) {
        return point;
    }
    ep_conic conic = ep_conic_through(gm, point);
    return ep_conic_at(&conic, seconds);
}

double ep_conic_apoapsis(const ep_conic *conic)
{
    return conic->beta > 0 ? conic->periapsis + 2 * conic->focal / conic->beta : INFINITY;
}

ep_vec3 ep_conic_normal(const ep_conic *conic)
{
    return ep_cross(conic->major, conic->minor);
}

double ep_conic_speed_at(const ep_conic *conic, double radius)
{
    return sqrt(ep_max(2 * conic->gm / radius - conic->beta, 0));
}

double ep_conic_radius_at_angle(const ep_conic *conic, double radians)
{
    double radius =
        conic->periapsis * (conic->gm + conic->focal) / (conic->gm + conic->focal * ep_sincos_of(radians).cos);
    return ep_clamp(radius, conic->periapsis, ep_conic_apoapsis(conic));
}

bool ep_conic_phase_at_angle(const ep_conic *conic, double radians, double *phase)
{
    // tan(angle / 2) is momentum / periapsis times G1 / G0 of half the anomaly.
    ep_sincos half = ep_sincos_of((radians - EP_TAU * floor(radians / EP_TAU + 0.5)) / 2);
    double g0 = conic->momentum * fabs(half.cos);
    double g1 = conic->periapsis * half.sin;
    double scale_squared = g0 * g0 + conic->beta * g1 * g1;
    if (!(scale_squared > 0)) {
        return false;
    }
    double scale = sqrt(scale_squared);
    *phase = phase_at_anomaly(conic, 2 * ep_universal_anomaly(conic->beta, g0 / scale, g1 / scale));
    return true;
}

bool ep_conic_phase_at_radius(const ep_conic *conic, double radius, double *phase)
{
    if (conic->focal == 0 || radius < conic->periapsis || radius > ep_conic_apoapsis(conic)) {
        return false;
    }
    // r = periapsis + focal G2, and G2 is twice the square of G1 of half the anomaly.
    double g1_squared = (radius - conic->periapsis) / (2 * conic->focal);
    double g0 = sqrt(ep_max(1 - conic->beta * g1_squared, 0));
    *phase = phase_at_anomaly(conic, 2 * ep_universal_anomaly(conic->beta, g0, sqrt(g1_squared)));
    return true;
}

double ep_conic_wait_until_within(const ep_conic *conic, double seconds, double radius)
{
    double crossing;
    if (!ep_conic_phase_at_radius(conic, radius, &crossing)) {
        return radius < conic->periapsis ? INFINITY : 0;
    }
    double phase = ep_conic_phase(conic, seconds);
    return ep_max(phase <= crossing ? -crossing - phase : conic->period - crossing - phase, 0);
}

double ep_conic_wait_until_beyond(const ep_conic *conic, double seconds, double radius)
{
    double crossing;
    if (!ep_conic_phase_at_radius(conic, radius, &crossing)) {
        return radius <= conic->periapsis ? 0 : INFINITY;
    }
    double phase = ep_conic_phase(conic, seconds);
    return fabs(phase) < crossing ? crossing - phase : 0;
}
