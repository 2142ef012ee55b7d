// The elementary functions, built from + - * / and sqrt so that they give the same bits on every machine.
//
// The C library's do not: they vary with its version and with the processor. Each of these is within 2 ulp.
#pragma once

#include <math.h>

#define EP_PI 3.14159265358979323846
#define EP_TAU (2 * EP_PI)

typedef struct ep_sincos {
    double sin, cos;
} ep_sincos;

/// Within 2 ulp up to a million radians. Beyond that the angle is first folded by the double nearest to 2 pi.
ep_sincos ep_sincos_of(double radians);
/// Exact at every multiple of 90.
ep_sincos ep_sincos_deg(double degrees);
/// For finite arguments. It is 0 at the origin.
double ep_atan2(double y, double x);

double ep_exp(double x);
double ep_expm1(double x);
/// For a positive, finite `x`.
double ep_log(double x);
double ep_log1p(double x);
double ep_asinh(double x);
double ep_cbrt(double x);

static inline double ep_degrees(double radians)
{
    return radians * (180 / EP_PI);
}

static inline double ep_radians(double degrees)
{
    return degrees * (EP_PI / 180);
}

// fmin and fmax may return either of two zeros, so these stand in for them.

static inline double ep_min(double a, double b)
{
    return b < a ? b : a;
}

static inline double ep_max(double a, double b)
{
    return b > a ? b : a;
}

static inline double ep_clamp(double value, double low, double high)
{
    return ep_min(ep_max(value, low), high);
}

/// The sum of `coefficients[i] * x^i`.
static inline double ep_polynomial(const double *coefficients, int count, double x)
{
    double sum = coefficients[count - 1];
    for (int i = count - 2; i >= 0; i--) {
        sum = sum * x + coefficients[i];
    }
    return sum;
}

#define EP_POLYNOMIAL(coefficients, x) ep_polynomial(coefficients, sizeof(coefficients) / sizeof(double), x)
