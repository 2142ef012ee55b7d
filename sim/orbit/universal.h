// The universal anomaly `s`, in which ellipses, parabolas, hyperbolas and radial paths obey the same formulas.
//
// It advances at ds/dt = 1/r. `beta` is 2 gm / r - v^2: positive on an ellipse, where s sqrt(beta) is the eccentric
// anomaly, and negative on a hyperbola.
#pragma once

/// Gn = s^n cn(beta s^2), from Stumpff's functions. G0 is like a cosine, and each is the integral of the one before.
typedef struct ep_universal {
    double g0, g1, g2, g3;
} ep_universal;

ep_universal ep_universal_at(double beta, double s);

/// The `s` at which G0 and G1 have these values. On an ellipse it is within half a turn of 0.
double ep_universal_anomaly(double beta, double g0, double g1);

/// Solves Kepler's equation, `time` = `periapsis` s + `focal` G3(s), where `focal` is gm times the eccentricity.
/// `time` counts from the periapsis, and on an ellipse is within half a period.
ep_universal ep_solve_kepler(double beta, double periapsis, double focal, double time);
