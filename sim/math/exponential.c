// Exponentials, logarithms and roots: the binary exponent is split off, and a series covers what is left.
#include "sim/math/lanes.h"

#include <float.h>
#include <stdint.h>

// The high part has 40 bits, so that its product with any exponent is exact.
static const double LN2_HIGH = 0x1.62e42fefa2p-1;
static const double LN2_LOW = 0x1.9ef35793c7673p-41;

enum {
    EXPONENT_BIAS = 1023,
    MANTISSA_BITS = 52
};

static double power_of_two(int exponent)
{
    return ep_lanes_from((uint64_t)(exponent + EXPONENT_BIAS) << MANTISSA_BITS);
}

/// e^x = 2^exponent * (1 + head + tail).
typedef struct split {
    int exponent;
    double head, tail;
} split;

static split split_exponential(double x)
{
    static const double SERIES[] = {
        1 / 2.0,      1 / 6.0,       1 / 24.0,       1 / 120.0,       1 / 720.0,        1 / 5040.0,        1 / 40320.0,
        1 / 362880.0, 1 / 3628800.0, 1 / 39916800.0, 1 / 479001600.0, 1 / 6227020800.0, 1 / 87178291200.0,
    };
    double exponent = floor(x * (1 / LN2_HIGH) + 0.5);
    double exact = x - exponent * LN2_HIGH;
    double head = exact - exponent * LN2_LOW;
    double lost = (exact - head) - exponent * LN2_LOW;
    return (split){
        .exponent = (int)exponent, .head = head, .tail = head * head * EP_POLYNOMIAL(SERIES, head) + lost * (1 + head)};
}

double ep_exp(double x)
{
    if (!(fabs(x) < 750)) {
        return x < 0 ? 0 : x * INFINITY;
    }
    split parts = split_exponential(x);
    // Scaled in two halves, so that the result may overflow or be subnormal while neither factor is.
    int half = parts.exponent / 2;
    return (1 + (parts.head + parts.tail)) * power_of_two(half) * power_of_two(parts.exponent - half);
}

double ep_expm1(double x)
{
    if (!(fabs(x) < 36)) {
        return ep_exp(x) - 1;
    }
    split parts = split_exponential(x);
    double scale = power_of_two(parts.exponent);
    return ((scale - 1) + scale * parts.head) + scale * parts.tail;
}

/// log(x) + nudge, for a nudge near the last bit of the result.
static double nudged_log(double x, double nudge)
{
    static const double SERIES[] = {2 / 3.0,  2 / 5.0,  2 / 7.0,  2 / 9.0,  2 / 11.0, 2 / 13.0,
                                    2 / 15.0, 2 / 17.0, 2 / 19.0, 2 / 21.0, 2 / 23.0};
    int lift = x < DBL_MIN ? 64 : 0;
    uint64_t bits = ep_lanes_bits(x * power_of_two(lift));
    int exponent = (int)(bits >> MANTISSA_BITS) - EXPONENT_BIAS - lift;
    double mantissa = ep_lanes_from((bits & (((uint64_t)1 << MANTISSA_BITS) - 1)) | ep_lanes_bits(1));
    if (mantissa * mantissa > 2) {
        mantissa /= 2;
        exponent++;
    }
    // log(1 + f) = 2 atanh(s), whose first term 2s equals f - s f. That keeps the exact f in front.
    double f = mantissa - 1;
    double s = f / (2 + f);
    double shortfall = s * (f - s * s * EP_POLYNOMIAL(SERIES, s * s));
    return (exponent * LN2_HIGH + f) - (shortfall - (exponent * LN2_LOW + nudge));
}

double ep_log(double x)
{
    return nudged_log(x, 0);
}

/// log(1 + x + nudge), for a small nudge.
static double nudged_log1p(double x, double nudge)
{
    double sum = 1 + x;
    return nudged_log(sum, ((x - (sum - 1)) + nudge) / sum);
}

double ep_log1p(double x)
{
    if (fabs(x) < 0x1p-14) {
        return x + x * x * ((-1 / 2.0 + x * (1 / 3.0)) - x * x * (1 / 4.0));
    }
    return nudged_log1p(x, 0);
}

double ep_asinh(double x)
{
    double size = fabs(x);
    if (size > 0x1p28) {
        return copysign(ep_log(size) + (LN2_HIGH + LN2_LOW), x);
    }
    double excess = size * size / (1 + sqrt(1 + size * size));
    double sum = size + excess;
    return copysign(nudged_log1p(sum, excess - (sum - size)), x);
}

double ep_cbrt(double x)
{
    if (x == 0 || !isfinite(x)) {
        return x;
    }
    int lift = fabs(x) < DBL_MIN ? 20 : 0;
    double size = fabs(x) * power_of_two(3 * lift);
    // A third of the bits is a third of the exponent: a guess within 6%, which each Newton step squares.
    double root = ep_lanes_from(ep_lanes_bits(size) / 3 + ep_lanes_bits(1) / 3 * 2);
    for (int i = 0; i < 4; i++) {
        root -= (root - size / (root * root)) / 3;
    }
    return copysign(root * power_of_two(-lift), x);
}
