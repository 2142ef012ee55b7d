// Kepler's equation with no loop and no branch, so that one source serves any number of lanes.
//
// A closed formula gives the anomaly to three digits, and one step of the sixth order gives the rest. Where that step
// would be too long, as on a parabola, the solution says so, and `ep_solve_kepler` finds it by iteration.
#pragma once

#include "sim/math/lanes.h"

/// The members of an `ep_conic` that the equation needs.
typedef struct ep_kepler_conic {
    ep_lanes gm, beta, periapsis, focal, momentum, period, phase;
} ep_kepler_conic;

/// An anomaly `s`, and its universal functions, on the way to the solution for `time`.
typedef struct ep_kepler {
    ep_lanes time, s, g0, g1, g2, g3;
    ep_lanes doubt; ///< The solution holds only if this is below 1, which NaN is not.
} ep_kepler;

/// A little over pi squared, so that the series alone serves every ellipse.
#define EP_SERIES_LIMIT 10.0

/// Fills in the functions of `at->s`, for which beta s^2 is within the limit.
EP_LANE_INLINE void ep_kepler_set_functions(ep_kepler *at, ep_lanes beta)
{
    static const double EVEN[14] = {1 / 2.0,
                                    1 / 24.0,
                                    1 / 720.0,
                                    1 / 40320.0,
                                    1 / 3628800.0,
                                    1 / 479001600.0,
                                    1 / 87178291200.0,
                                    1 / 20922789888000.0,
                                    1 / 6402373705728000.0,
                                    1 / 2.43290200817664e18,
                                    1 / 1.1240007277776077e21,
                                    1 / 6.204484017332394e23,
                                    1 / 4.0329146112660565e26,
                                    1 / 3.0488834461171387e29};
    static const double ODD[14] = {1 / 6.0,
                                   1 / 120.0,
                                   1 / 5040.0,
                                   1 / 362880.0,
                                   1 / 39916800.0,
                                   1 / 6227020800.0,
                                   1 / 1307674368000.0,
                                   1 / 355687428096000.0,
                                   1 / 1.21645100408832e17,
                                   1 / 5.109094217170944e19,
                                   1 / 2.585201673888498e22,
                                   1 / 1.5511210043330986e25,
                                   1 / 1.0888869450418352e28,
                                   1 / 8.841761993739702e30};
    ep_lanes square = at->s * at->s;
    at->g2 = square * ep_lanes_series(EVEN, -beta * square);
    at->g3 = square * at->s * ep_lanes_series(ODD, -beta * square);
    at->g0 = 1 - beta * at->g2;
    at->g1 = at->s - beta * at->g3;
}

/// The phase on an ellipse. A period is taken in two halves, whose products with up to 2^26 turns are exact, so whole
/// turns cost no precision.
EP_LANE_INLINE void ep_kepler_set_phase(ep_kepler *at, const ep_kepler_conic *conic, ep_lanes seconds)
{
    ep_lanes turns = ep_lanes_round((conic->phase + seconds) * (1 / conic->period));
    ep_lanes high = ep_lanes_from(ep_lanes_bits(conic->period) & UINT64_MAX << 27);
    at->time = conic->phase + ((seconds - turns * high) - turns * (conic->period - high));
    at->doubt = ep_lanes_abs(turns) * 0x1p-26;
}

/// The cubic of F. L. Markley, Celestial Mechanics 63 (1995), in his letters.
EP_LANE_INLINE ep_lanes ep_kepler_guess_ellipse(const ep_kepler_conic *conic, ep_lanes time)
{
    static const double SCALE = 1 / (EP_PI * EP_PI - 6);
    ep_lanes per_gm = 1 / conic->gm;
    ep_lanes e = conic->focal * per_gm;
    ep_lanes lack = conic->periapsis * conic->beta * per_gm; // 1 - e, without the cancellation.
    ep_lanes m = time * (EP_TAU * (1 / conic->period));
    ep_lanes alpha = 3 * EP_PI * EP_PI * SCALE + (EP_PI - ep_lanes_abs(m)) * (1.6 * EP_PI * SCALE / (1 + e));
    ep_lanes d = 3 * lack + alpha * e;
    ep_lanes q = (2 * lack) * (alpha * d) - m * m;
    ep_lanes r = (alpha * d) * ((3 * m) * (d - lack)) + m * m * m;
    ep_lanes cube = ep_lanes_abs(r) + ep_lanes_sqrt(q * q * q + r * r);
    ep_lanes w = cube * ep_lanes_rough_inverse_cbrt(cube);
    ep_lanes per_radian = conic->period * conic->beta * per_gm * (1 / EP_TAU);
    return (2 * r * w / (w * (w + q) + q * q) + m) * (per_radian / d);
}

/// The cubic of S. Mikkola, Celestial Mechanics 40 (1987). It gives sinh(H / 3), from which the functions follow.
EP_LANE_INLINE ep_kepler ep_kepler_guess_hyperbola(const ep_kepler_conic *conic, ep_lanes seconds)
{
    ep_kepler at = {.time = conic->phase + seconds};
    ep_lanes root = ep_lanes_sqrt(-conic->beta);
    ep_lanes e = conic->focal / conic->gm;
    ep_lanes scale = -conic->beta / (4 * conic->focal + 0.5 * conic->gm);
    ep_lanes p = conic->periapsis * scale;
    ep_lanes r = ep_lanes_abs(at.time) * root * scale;
    ep_lanes cube = 0.5 * r + ep_lanes_sqrt(0.25 * r * r + p * p * p);
    ep_lanes w = cube * ep_lanes_rough_inverse_cbrt(cube);
    ep_lanes sine = r * w / (w * (w + p) + p * p);
    ep_lanes square = sine * sine;
    sine += 0.071 * sine * square * square / ((1 + 0.45 * square) * (1 + 4 * square) * e);
    square = sine * sine;
    ep_lanes cosine = ep_lanes_sqrt(1 + square);
    ep_lanes per_radian = ep_lanes_where_over(at.time, 0, 1 / root, -1 / root);
    at.s = 3 * ep_lanes_log(sine + cosine) * per_radian;
    ep_kepler_set_functions(&at, conic->beta);
    ep_lanes size = -conic->beta * at.s * at.s;
    at.g0 = ep_lanes_where_over(size, EP_SERIES_LIMIT, cosine * (1 + 4 * square), at.g0);
    at.g1 = ep_lanes_where_over(size, EP_SERIES_LIMIT, sine * (3 + 4 * square) * per_radian, at.g1);
    at.g2 = ep_lanes_where_over(size, EP_SERIES_LIMIT, (1 - at.g0) / conic->beta, at.g2);
    at.g3 = ep_lanes_where_over(size, EP_SERIES_LIMIT, (at.s - at.g1) / conic->beta, at.g3);
    return at;
}

/// The functions a short `step` on, by their addition formulas. The step may be finer than `s` itself can hold.
EP_LANE_INLINE ep_kepler ep_kepler_moved(ep_lanes beta, ep_kepler at, ep_lanes step)
{
    ep_lanes square = step * step;
    ep_lanes d2 = square * (0.5 - beta * (1 / 24.0) * square);
    ep_lanes d3 = square * step * (1 / 6.0 - beta * (1 / 120.0) * square);
    ep_lanes d1 = step - beta * d3;
    ep_lanes rise = at.g1 * d1 + at.g0 * d2;
    return (ep_kepler){.time = at.time,
                       .s = at.s + step,
                       .g0 = at.g0 - beta * rise,
                       .g1 = at.g1 + (at.g0 * d1 - beta * at.g1 * d2),
                       .g2 = at.g2 + rise,
                       .g3 = at.g3 + (at.g2 * step + at.g1 * d2 + at.g0 * d3),
                       .doubt = at.doubt};
}

/// Newton's step, times the reversion of the equation's Taylor series. `most` bounds the series' terms.
EP_LANE_INLINE ep_kepler ep_kepler_corrected(const ep_kepler_conic *conic, ep_kepler at, double most)
{
    ep_lanes rate = 1 / (conic->periapsis + conic->focal * at.g2);
    ep_lanes newton = (at.time - conic->periapsis * at.s - conic->focal * at.g3) * rate;
    ep_lanes a = (0.5 * conic->focal * at.g1) * (newton * rate);
    ep_lanes b = (1 / 6.0 * conic->focal * at.g0) * newton * (newton * rate);
    ep_lanes z = conic->beta * newton * newton;
    ep_lanes a2 = a * a;
    ep_lanes odd = a * ((5 * (b - a2) + z * (1 / 12.0)) - 1);
    ep_lanes even = a2 * ((2 - 0.5 * z) + (14 * a2 - 21 * b)) + b * ((0.05 * z - 1) + 3 * b);
    at.doubt += (a2 + ep_lanes_abs(b) + ep_lanes_abs(z)) * (1 / most);
    return ep_kepler_moved(conic->beta, at, newton + newton * (odd + even));
}

EP_LANE_INLINE ep_kepler ep_kepler_finish_ellipse(const ep_kepler_conic *conic, ep_kepler guess)
{
    return ep_kepler_corrected(conic, guess, 1e-6);
}

/// Its guess is the rougher, so it takes two steps.
EP_LANE_INLINE ep_kepler ep_kepler_finish_hyperbola(const ep_kepler_conic *conic, ep_kepler guess)
{
    return ep_kepler_corrected(conic, ep_kepler_corrected(conic, guess, 5e-5), 1e-6);
}

/// A position and a velocity along a conic's major and minor axes.
typedef struct ep_kepler_plane {
    ep_lanes x, y, x_speed, y_speed;
} ep_kepler_plane;

/// `rate` is one over the radius.
EP_LANE_INLINE ep_kepler_plane ep_kepler_in_plane(const ep_kepler_conic *conic, ep_kepler at, ep_lanes rate)
{
    return (ep_kepler_plane){.x = conic->periapsis - conic->gm * at.g2,
                             .y = conic->momentum * at.g1,
                             .x_speed = -conic->gm * at.g1 * rate,
                             .y_speed = conic->momentum * at.g0 * rate};
}
