// The classical way: the eccentric or hyperbolic anomaly, and Lagrange's f and g from the starting state. In this
// many bits no double is exactly a parabola, and the cancellation near one does no harm.
#include "tests/support/reference_orbit.h"

#include <mpfr.h>

#include "tests/support/expect.h"

enum {
    BITS = 256
};

#define NUMBER(name) MPFR_DECL_INIT(name, BITS)
#define NEAREST MPFR_RNDN

/// Kepler's equation, as `mean` = `sign` (x - `along` sin x + `across` (1 - cos x)), in the change of anomaly x.
/// For an escape the sign is -1 and the functions are hyperbolic.
typedef struct equation {
    int sign;
    mpfr_ptr mean, along, across;
} equation;

static void set_dot(mpfr_t out, ep_vec3 a, ep_vec3 b)
{
    NUMBER(term);
    const double parts[3][2] = {{a.x, b.x}, {a.y, b.y}, {a.z, b.z}};
    mpfr_set_zero(out, 1);
    for (int i = 0; i < 3; i++) {
        mpfr_set_d(term, parts[i][0], NEAREST);
        mpfr_mul_d(term, term, parts[i][1], NEAREST);
        mpfr_add(out, out, term, NEAREST);
    }
}

/// Sets the sine of x and 1 less its cosine, and then the equation's residual and its slope, which is r / |a|.
static void evaluate(equation kepler, mpfr_t x, mpfr_t sine, mpfr_t versine, mpfr_t residual, mpfr_t slope)
{
    (kepler.sign > 0 ? mpfr_sin_cos : mpfr_sinh_cosh)(sine, versine, x, NEAREST);
    mpfr_mul(slope, kepler.along, versine, NEAREST);
    mpfr_ui_sub(versine, 1, versine, NEAREST);
    mpfr_fmms(residual, kepler.across, versine, kepler.along, sine, NEAREST);
    mpfr_add(residual, residual, x, NEAREST);
    mpfr_mul_si(residual, residual, kepler.sign, NEAREST);
    mpfr_sub(residual, residual, kepler.mean, NEAREST);
    mpfr_ui_sub(slope, 1, slope, NEAREST);
    mpfr_mul_si(slope, slope, kepler.sign, NEAREST);
    mpfr_fma(slope, kepler.across, sine, slope, NEAREST);
}

/// Bisection in doubles, which only saves `solve` most of its rounds. Near a parabola it may be far off.
static double first_guess(equation kepler, double low, double high)
{
    double mean = mpfr_get_d(kepler.mean, NEAREST);
    double along = mpfr_get_d(kepler.along, NEAREST);
    double across = mpfr_get_d(kepler.across, NEAREST);
    double x = 0;
    for (int i = 0; i < 56; i++) {
        x = copysign(sqrt(low * high), mean);
        double sine = kepler.sign > 0 ? sin(x) : sinh(x);
        double versine = kepler.sign > 0 ? 2 * pow(sin(x / 2), 2) : -2 * pow(sinh(x / 2), 2);
        double residual = kepler.sign * (x - along * sine + across * versine) - mean;
        *(residual * mean > 0 ? &high : &low) = fabs(x);
    }
    return x;
}

/// Newton's method, which halves a bracket instead whenever its step is large or leaves the bracket.
static void solve(equation kepler, mpfr_t x, mpfr_t sine, mpfr_t versine, mpfr_t slope)
{
    NUMBER(step);
    double mean = mpfr_get_d(kepler.mean, NEAREST);
    double low = kepler.sign > 0 ? fmax(fabs(mean) - 3, 1e-30) : 1e-30;
    double high = kepler.sign > 0 ? fabs(mean) + 3 : 100;
    mpfr_set_d(x, first_guess(kepler, low, high), NEAREST);
    for (int i = 0; i < 400; i++) {
        evaluate(kepler, x, sine, versine, step, slope);
        double size = fabs(mpfr_get_d(x, NEAREST));
        *(mpfr_sgn(step) * mean > 0 ? &high : &low) = size;
        mpfr_div(step, step, slope, NEAREST);
        double change = fabs(mpfr_get_d(step, NEAREST));
        if (change < 1e-30 * size) {
            return;
        }
        mpfr_sub(x, x, step, NEAREST);
        double next = copysign(1, mean) * mpfr_get_d(x, NEAREST);
        if (change > 0.2 * fmin(size, 1) || next < low * (1 - 1e-15) || next > high * (1 + 1e-15)) {
            mpfr_set_d(x, copysign(sqrt(low * high), mean), NEAREST);
        }
    }
    REQUIRE(false, "the reference did not converge");
}

static double combined(mpfr_t f, double a, mpfr_t g, double b)
{
    NUMBER(first);
    NUMBER(second);
    mpfr_mul_d(first, f, a, NEAREST);
    mpfr_mul_d(second, g, b, NEAREST);
    mpfr_add(first, first, second, NEAREST);
    return mpfr_get_d(first, NEAREST);
}

static ep_vec3 combination(mpfr_t f, mpfr_t g, ep_point start)
{
    return (ep_vec3){combined(f, start.position.x, g, start.velocity.x),
                     combined(f, start.position.y, g, start.velocity.y),
                     combined(f, start.position.z, g, start.velocity.z)};
}

/// `ratio` is the starting radius over |a|, and `motion` the mean motion.
static ep_point lagrange(equation kepler, mpfr_t ratio, mpfr_t motion, ep_point start)
{
    NUMBER(x);
    NUMBER(sine);
    NUMBER(versine);
    NUMBER(radius);
    NUMBER(f);
    NUMBER(g);
    solve(kepler, x, sine, versine, radius);
    mpfr_mul_si(versine, versine, kepler.sign, NEAREST);
    mpfr_div(f, versine, ratio, NEAREST);
    mpfr_ui_sub(f, 1, f, NEAREST);
    mpfr_fmma(g, ratio, sine, kepler.across, versine, NEAREST);
    mpfr_div(g, g, motion, NEAREST);
    ep_vec3 position = combination(f, g, start);
    mpfr_mul(f, motion, sine, NEAREST);
    mpfr_div(f, f, ratio, NEAREST);
    mpfr_div(f, f, radius, NEAREST);
    mpfr_neg(f, f, NEAREST);
    mpfr_div(g, versine, radius, NEAREST);
    mpfr_ui_sub(g, 1, g, NEAREST);
    return (ep_point){position, combination(f, g, start)};
}

ep_point reference_orbit(double gm, ep_point start, double seconds)
{
    NUMBER(radius);
    NUMBER(along);
    NUMBER(across);
    NUMBER(ratio);
    NUMBER(motion);
    NUMBER(mean);
    set_dot(radius, start.position, start.position);
    mpfr_sqrt(radius, radius, NEAREST);
    set_dot(along, start.velocity, start.velocity);
    mpfr_mul(along, along, radius, NEAREST);
    mpfr_div_d(along, along, gm, NEAREST);
    mpfr_sub_ui(along, along, 1, NEAREST);
    mpfr_ui_sub(ratio, 1, along, NEAREST);
    equation kepler = {mpfr_sgn(ratio) > 0 ? 1 : -1, mean, along, across};
    mpfr_abs(ratio, ratio, NEAREST);
    mpfr_div(radius, ratio, radius, NEAREST); // Now 1 / |a|.
    mpfr_mul_d(motion, radius, gm, NEAREST);
    mpfr_sqrt(motion, motion, NEAREST);
    set_dot(across, start.position, start.velocity);
    mpfr_mul(across, across, radius, NEAREST);
    mpfr_div(across, across, motion, NEAREST);
    mpfr_mul(motion, motion, radius, NEAREST);
    mpfr_mul_d(mean, motion, seconds, NEAREST);
    return lagrange(kepler, ratio, motion, start);
}
