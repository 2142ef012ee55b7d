// A path around a point mass: where it leads, and when it arrives at a given radius or angle.
//
// A conic is held relative to its periapsis. Then no formula subtracts large terms, however far out the path starts,
// and every arrival time has a closed form. A *phase* is a time since the periapsis, negative before it, and on an
// ellipse within half a period. Other times count from the epoch, at which the conic was made.
#pragma once

#include "sim/math/vector.h"

/// A position and a velocity.
typedef struct ep_point {
    ep_vec3 position, velocity;
} ep_point;

typedef struct ep_conic {
    double gm;
    double beta;      ///< 2 gm / r - v^2, which is gm / a.
    double periapsis; ///< 0 for a radial path, which bounces at the centre.
    double focal;     ///< gm times the eccentricity.
    double momentum;  ///< The length of r x v.
    double period;    ///< Infinite for an escape.
    double phase;     ///< At the epoch.
    ep_vec3 major;    ///< Unit, toward the periapsis.
    ep_vec3 minor;    ///< Unit, along the velocity at the periapsis. Zero for a radial path.
} ep_conic;

/// The conic through `point`, which is not at the centre.
ep_conic ep_conic_through(double gm, ep_point point);

/// A conic at its periapsis, from its shape.
ep_conic ep_conic_from_shape(double gm, double periapsis, double eccentricity, ep_vec3 major, ep_vec3 minor);

/// A state from its parts along the major and minor axes.
static inline ep_point ep_conic_point(const ep_conic *conic, double x, double y, double x_speed, double y_speed)
{
    return (ep_point){.position = ep_combine(conic->major, x, conic->minor, y),
                      .velocity = ep_combine(conic->major, x_speed, conic->minor, y_speed)};
}

/// The state `seconds` after the epoch, or before it. This is the one function here that solves Kepler's equation.
ep_point ep_conic_at(const ep_conic *conic, double seconds);

/// The state `seconds` after `point`. No time at all returns `point` itself.
ep_point ep_propagate(double gm, ep_point point, double seconds);

double ep_conic_phase(const ep_conic *conic, double seconds);

/// Infinite for an escape.
double ep_conic_apoapsis(const ep_conic *conic);
/// The unit vector along r x v, or zero for a radial path.
ep_vec3 ep_conic_normal(const ep_conic *conic);
/// The speed wherever the conic passes `radius`.
double ep_conic_speed_at(const ep_conic *conic, double radius);

/// The distance from the centre at an angle from `major`, short of any asymptote.
double ep_conic_radius_at_angle(const ep_conic *conic, double radians);

/// The phase at an angle from `major`. False on a radial path, or at or past an asymptote.
bool ep_conic_phase_at_angle(const ep_conic *conic, double radians, double *phase);
/// The phase, 0 or more, at which the conic rises through `radius`. False if it never does.
bool ep_conic_phase_at_radius(const ep_conic *conic, double radius, double *phase);

// How long after `seconds` the conic is next inside, or outside, `radius`: 0 if it is already, infinite if never.
double ep_conic_wait_until_within(const ep_conic *conic, double seconds, double radius);
double ep_conic_wait_until_beyond(const ep_conic *conic, double seconds, double radius);
