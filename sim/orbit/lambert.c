// Lagrange's time equation in the variables of Lancaster and Blanchard: `lambda` describes the triangle of the two
// points and the centre, and `x` picks a conic. It is below 1 for an ellipse, and the flight time falls as it rises.
#include "sim/orbit/lambert.h"

#include "sim/base/assert.h"
#include "sim/orbit/universal.h"

/// Bisections of log(1 + x), over a range that covers any flight that a world can hold.
enum {
    BISECTIONS = 64
};
static const double LOG_RANGE = 30;

static double companion(double lambda, double x)
{
    return sqrt(1 - lambda * lambda * (1 - x) * (1 + x));
}

/// The flight time, in units of sqrt(semiperimeter^3 / 2 gm).
static double flight_time(double lambda, double x)
{
    double beta = (1 - x) * (1 + x);
    double far = 2 * ep_universal_anomaly(beta, x, 1);
    double near = 2 * ep_universal_anomaly(beta, companion(lambda, x), lambda);
    return (ep_universal_at(beta, far).g3 - ep_universal_at(beta, near).g3) / 2;
}

static bool solve_for_x(double lambda, double time, double *x)
{
    double low = -LOG_RANGE;
    double high = LOG_RANGE;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        *x = ep_expm1(middle);
        if (flight_time(lambda, *x) > time) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low > -LOG_RANGE && high < LOG_RANGE;
}

static ep_vec3 plane_of(ep_vec3 start, ep_vec3 end, ep_vec3 pole)
{
    ep_vec3 normal = ep_cross(start, end);
    // Nearer to opposite than this, rounding would tilt the plane by more than the points can be off it.
    if (ep_length(normal) < 1e-8) {
        return ep_unit(ep_flatten(pole, start));
    }
    return ep_unit(ep_scale(ep_flatten(normal, start), ep_dot(normal, pole) < 0 ? -1 : 1));
}

bool ep_solve_lambert(double gm, ep_vec3 from, ep_vec3 to, double seconds, ep_vec3 pole, ep_transfer *transfer)
{
    assert(gm > 0);
    double r1 = ep_length(from);
    double r2 = ep_length(to);
    double chord = ep_distance(from, to);
    if (!(r1 > 0 && r2 > 0 && chord > 0 && seconds > 0)) {
        return false;
    }
    ep_vec3 start = ep_unit(from);
    ep_vec3 end = ep_unit(to);
    ep_vec3 normal = plane_of(start, end, pole);
    double semiperimeter = (r1 + r2 + chord) / 2;
    double way = ep_dot(ep_cross(start, end), normal) < 0 ? -1 : 1;
    double lambda = way * sqrt(r1 * r2) * ep_length(ep_add(start, end)) / 2 / semiperimeter;
    double x;
    if (!solve_for_x(lambda, seconds * sqrt(2 * gm / semiperimeter) / semiperimeter, &x)) {
        return false;
    }
    double y = companion(lambda, x);
    double scale = sqrt(gm * semiperimeter / 2);
    double skew = (r1 - r2) / chord * (lambda * y + x);
    double momentum = scale * sqrt(r1 * r2) * ep_distance(start, end) / chord * (y + lambda * x);
    transfer->departure =
        ep_combine(start, scale * (lambda * y - x - skew) / r1, ep_cross(normal, start), momentum / r1);
    transfer->arrival = ep_combine(end, -scale * (lambda * y - x + skew) / r2, ep_cross(normal, end), momentum / r2);
    return isfinite(ep_length(transfer->departure) + ep_length(transfer->arrival));
}
