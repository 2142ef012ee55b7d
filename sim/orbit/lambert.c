// Lagrange's time equation in the variables of Lancaster and Blanchard: `lambda` describes the triangle of the two
// points and the centre, and `x` picks a conic. It is below 1 for an ellipse. Within one revolution the flight time
// falls as `x` rises. With more, it falls to a least value and rises again, which makes the two branches.
#include "sim/orbit/lambert.h"

#include "sim/base/assert.h"
#include "sim/orbit/universal.h"

#include <stdlib.h>

enum {
    MOST_STEPS = 80,       ///< Enough to bisect the whole range, should Newton's method never help.
    FOLD_BISECTIONS = 24,  ///< The time is flat where the branches meet, so that need not be found exactly.
    REVOLUTIONS_AROUND = 2 ///< How many more and fewer than a likely number of revolutions are tried.
};

/// The search is in a logarithm `u` of `x`, against which that of the time is nearly straight. This range of it covers
/// any flight that a world can hold.
static const double LOG_RANGE = 30;

/// Newton's method doubles the digits with each step, so after one as short as this the answer is exact.
static const double LAST_STEP = 1e-9;

/// Points that are nearer than this part of their radius are one, since rounding decides the way between them.
static const double SAME_POINT = 1e-10;

static const double MOST_REVOLUTIONS = 1e6;

typedef struct time_equation {
    double lambda;
    int revolutions;
} time_equation;

/// The flight time at one `u`, in units of sqrt(semiperimeter^3 / 2 gm).
typedef struct flight {
    double time;
    double slope; ///< Of its logarithm against `u`.
} flight;

static double companion(double lambda, double x)
{
    return sqrt(1 - lambda * lambda * (1 - x) * (1 + x));
}

static double x_of(time_equation equation, double u)
{
    double grown = ep_expm1(u);
    return equation.revolutions == 0 ? grown : grown / (grown + 2);
}

static flight flight_at(time_equation equation, double u)
{
    double lambda = equation.lambda;
    double x = x_of(equation, u);
    double y = companion(lambda, x);
    double beta = (1 - x) * (1 + x);
    double far = 2 * ep_universal_anomaly(beta, x, 1);
    double near = 2 * ep_universal_anomaly(beta, y, lambda);
    double time = (ep_universal_at(beta, far).g3 - ep_universal_at(beta, near).g3) / 2;
    if (equation.revolutions > 0) {
        time += equation.revolutions * EP_PI / (beta * sqrt(beta));
    }
    double rise = 3 * x - (2 - 2 * lambda * lambda * lambda * x / y) / time;
    return (flight){.time = time, .slope = rise / (equation.revolutions == 0 ? 1 - x : 2)};
}

/// The `u` of the quickest flight with whole revolutions, where the two branches meet. Its `x` is from 0 to 1/2.
static double fold_of(time_equation equation)
{
    double low = 0;
    double high = 1.1;
    for (int i = 0; i < FOLD_BISECTIONS; i++) {
        double middle = (low + high) / 2;
        *(flight_at(equation, middle).slope < 0 ? &low : &high) = middle;
    }
    return (low + high) / 2;
}

/// Newton's method, kept by bisection between a `u` whose flight is too `slow` and one whose flight is too `quick`.
static bool solve_between(time_equation equation, double time, double slow, double quick, double u, double *x)
{
    for (int i = 0; i < MOST_STEPS; i++) {
        flight tried = flight_at(equation, u);
        *(tried.time > time ? &slow : &quick) = u;
        double step = tried.time > 0 ? ep_log(time / tried.time) / tried.slope : NAN;
        bool is_inside = (u + step - slow) * (u + step - quick) <= 0;
        u = is_inside ? u + step : (slow + quick) / 2;
        // Next to a parabola the slope is a small difference over another, so there only the time can be trusted.
        if (is_inside && fabs(step) < LAST_STEP && fabs(tried.time - time) < LAST_STEP * time) {
            break;
        }
    }
    *x = x_of(equation, u);
    return fabs(u) < LOG_RANGE - LAST_STEP;
}

static bool solve_for_x(double lambda, double time, ep_lambert_branch branch, double *x)
{
    time_equation equation = {.lambda = lambda, .revolutions = branch.revolutions};
    if (branch.revolutions == 0) {
        return solve_between(equation, time, -LOG_RANGE, LOG_RANGE, 0, x);
    }
    if (time < branch.revolutions * EP_PI) {
        return false;
    }
    // Any flight that is too quick parts the branches, and the ellipse of least energy usually is one.
    double parting = flight_at(equation, 0).time < time ? 0 : fold_of(equation);
    double side = branch.is_right ? 1 : -1;
    return flight_at(equation, parting).time <= time &&
           solve_between(equation, time, side * LOG_RANGE, parting, parting + side, x);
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

bool ep_solve_lambert_branch(double gm, ep_vec3 from, ep_vec3 to, double seconds, ep_lambert_branch branch,
                             ep_transfer *transfer)
{
    assert(gm > 0 && branch.revolutions >= 0);
    double r1 = ep_length(from);
    double r2 = ep_length(to);
    double chord = ep_distance(from, to);
    if (!(r1 > 0 && r2 > 0 && chord > 0 && seconds > 0)) {
        return false;
    }
    ep_vec3 start = ep_unit(from);
    ep_vec3 end = ep_unit(to);
    ep_vec3 normal = plane_of(start, end, branch.pole);
    double semiperimeter = (r1 + r2 + chord) / 2;
    double way = ep_dot(ep_cross(start, end), normal) < 0 ? -1 : 1;
    double lambda = way * sqrt(r1 * r2) * ep_length(ep_add(start, end)) / 2 / semiperimeter;
    double x;
    if (!solve_for_x(lambda, seconds * sqrt(2 * gm / semiperimeter) / semiperimeter, branch, &x)) {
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

bool ep_solve_lambert(double gm, ep_vec3 from, ep_vec3 to, double seconds, ep_vec3 pole, ep_transfer *transfer)
{
    return ep_solve_lambert_branch(gm, from, to, seconds, (ep_lambert_branch){.pole = pole}, transfer);
}

/// Any ellipse of the right period returns to its start, and the cheapest keeps the ship's heading.
static bool solve_phasing(const ep_rendezvous *trip, int revolutions, ep_transfer *transfer)
{
    double rate = EP_TAU * revolutions / trip->seconds;
    double beta = ep_cbrt(trip->gm * rate * trip->gm * rate);
    double square = 2 * trip->gm / ep_length(trip->from.position) - beta;
    transfer->departure = transfer->arrival = ep_scale(ep_unit(trip->from.velocity), sqrt(ep_max(square, 0)));
    return revolutions > 0 && !ep_is_zero(transfer->departure);
}

static bool dips(const ep_rendezvous *trip, ep_vec3 velocity)
{
    ep_conic conic = ep_conic_through(trip->gm, (ep_point){.position = trip->from.position, .velocity = velocity});
    return trip->floor > 0 && ep_conic_wait_until_within(&conic, 0, trip->floor) < trip->seconds;
}

static void consider(const ep_rendezvous *trip, ep_lambert_branch branch, ep_cheapest_transfer *best)
{
    ep_vec3 from = trip->from.position;
    ep_transfer transfer;
    best->solves++;
    if (ep_distance(from, trip->to.position) < SAME_POINT * ep_length(from)
            ? !solve_phasing(trip, branch.revolutions, &transfer)
            : !ep_solve_lambert_branch(trip->gm, from, trip->to.position, trip->seconds, branch, &transfer)) {
        return;
    }
    double delta_v = ep_distance(transfer.departure, trip->from.velocity) +
                     (trip->is_flyby ? 0 : ep_distance(transfer.arrival, trip->to.velocity));
    if (delta_v < best->delta_v && !dips(trip, transfer.departure)) {
        *best =
            (ep_cheapest_transfer){.transfer = transfer, .branch = branch, .delta_v = delta_v, .solves = best->solves};
    }
}

/// How many whole revolutions an orbit with this `beta` makes during the trip.
static int revolutions_with(const ep_rendezvous *trip, double beta)
{
    double turns = beta > 0 ? trip->seconds * beta * sqrt(beta) / (EP_TAU * trip->gm) : 0;
    return (int)ep_min(turns, MOST_REVOLUTIONS);
}

static double beta_of(double gm, ep_point point)
{
    return 2 * gm / ep_length(point.position) - ep_dot(point.velocity, point.velocity);
}

ep_cheapest_transfer ep_find_cheapest_transfer(const ep_rendezvous *trip)
{
    ep_cheapest_transfer best = {.delta_v = INFINITY};
    ep_vec3 pole = ep_unit(ep_cross(trip->from.position, trip->from.velocity));
    pole = ep_is_zero(pole) ? EP_UP : pole;
    consider(trip, (ep_lambert_branch){.pole = pole}, &best);
    consider(trip, (ep_lambert_branch){.pole = ep_scale(pole, -1)}, &best);

    // A cheap transfer is like the ship's orbit, or the target's, or the Hohmann ellipse between the two points.
    int likely[] = {
        revolutions_with(trip, beta_of(trip->gm, trip->from)),
        revolutions_with(trip, beta_of(trip->gm, trip->to)),
        revolutions_with(trip, 2 * trip->gm / (ep_length(trip->from.position) + ep_length(trip->to.position))),
    };
    for (int i = 0; i < 3; i++) {
        for (int count = likely[i] - REVOLUTIONS_AROUND; count <= likely[i] + REVOLUTIONS_AROUND; count++) {
            bool is_new = count > 0;
            for (int before = 0; before < i; before++) {
                is_new = is_new && abs(count - likely[before]) > REVOLUTIONS_AROUND;
            }
            if (is_new) {
                consider(trip, (ep_lambert_branch){.pole = pole, .revolutions = count}, &best);
                consider(trip, (ep_lambert_branch){.pole = pole, .revolutions = count, .is_right = true}, &best);
            }
        }
    }
    return best;
}
