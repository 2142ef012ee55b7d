#include "sim/orbit/universal.h"

#include "sim/base/assert.h"
#include "sim/orbit/kepler.h"

#include <float.h>

/// Far more than the bisections that would exhaust a double; three or four steps are usual.
enum {
    MAX_ITERATIONS = 100
};

ep_universal ep_universal_at(double beta, double s)
{
    if (fabs(beta * s * s) <= EP_SERIES_LIMIT) {
        ep_kepler at = {.s = s};
        ep_kepler_set_functions(&at, beta);
        return (ep_universal){.g0 = at.g0, .g1 = at.g1, .g2 = at.g2, .g3 = at.g3};
    }
    double root = sqrt(fabs(beta));
    ep_sincos turn;
    if (beta > 0) {
        turn = ep_sincos_of(root * s);
    } else {
        double growth = ep_exp(root * s);
        turn = (ep_sincos){.sin = (growth - 1 / growth) / 2, .cos = (growth + 1 / growth) / 2};
    }
    return (ep_universal){
        .g0 = turn.cos, .g1 = turn.sin / root, .g2 = (1 - turn.cos) / beta, .g3 = (s - turn.sin / root) / beta};
}

double ep_universal_anomaly(double beta, double g0, double g1)
{
    if (beta == 0) {
        return g1;
    }
    double root = sqrt(fabs(beta));
    return (beta > 0 ? ep_atan2(root * g1, g0) : ep_asinh(root * g1)) / root;
}

/// The solution on a parabola, where G3 is s^3 / 6. It lies below that on an ellipse and above that on a hyperbola.
static double parabolic_anomaly(double periapsis, double focal, double time)
{
    double p = 2 * periapsis / focal;
    double w = 3 * time / focal;
    double root = ep_cbrt(w + sqrt(w * w + p * p * p));
    return 2 * w / (root * root + p + p * p / (root * root));
}

static double first_guess(double beta, double periapsis, double focal, double time)
{
    double gm = beta * periapsis + focal;
    if (focal < 0.3 * gm) {
        return time * beta / gm;
    }
    double s = parabolic_anomaly(periapsis, focal, time);
    if (beta >= 0) {
        return s;
    }
    // Kepler's equation also reads focal G1 = gm s - beta time, which turns any upper bound into a much closer one.
    return ep_min(s, ep_universal_anomaly(beta, 0, (gm * s - beta * time) / focal));
}

/// The functions a tiny `step` on, which may be finer than `s` itself can hold.
static ep_universal nudged(ep_universal g, double beta, double step)
{
    return (ep_universal){
        .g0 = g.g0 - beta * g.g1 * step, .g1 = g.g1 + g.g0 * step, .g2 = g.g2 + g.g1 * step, .g3 = g.g3 + g.g2 * step};
}

/// Halley's method inside a bracket, for a positive time.
static ep_universal solve_outbound(double beta, double periapsis, double focal, double time)
{
    double s = first_guess(beta, periapsis, focal, time);
    double low = 0;
    double high = 1.001 * (beta > 0 ? EP_PI / sqrt(beta) : s);
    ep_universal g = {0};
    for (int i = 0; i < MAX_ITERATIONS; i++) {
        g = ep_universal_at(beta, s);
        double residual = periapsis * s + focal * g.g3 - time;
        double radius = periapsis + focal * g.g2;
        // What one more Newton step would leave is of the order of this residual squared.
        if (fabs(residual) <= 1e-9 * time) {
            return nudged(g, beta, -residual / radius);
        }
        if (residual > 0) {
            high = s;
        } else {
            low = s;
        }
        double next = s - residual / (radius - residual * focal * g.g1 / (2 * radius));
        s = next > low && next < high ? next : (low + high) / 2;
    }
    return g;
}

ep_universal ep_solve_kepler(double beta, double periapsis, double focal, double time)
{
    assert(!(periapsis < 0 || focal < 0));
    if (fabs(time) < DBL_MIN) {
        return (ep_universal){.g0 = 1};
    }
    ep_universal g = solve_outbound(beta, periapsis, focal, fabs(time));
    return time > 0 ? g : (ep_universal){.g0 = g.g0, .g1 = -g.g1, .g2 = g.g2, .g3 = -g.g3};
}
