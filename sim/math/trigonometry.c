// Circular functions: an exact reduction to a small angle, then its Taylor series.
#include "sim/math/elementary.h"

#include <stdbool.h>
#include <stdint.h>

/// A number carried in two doubles, where one would round too soon.
typedef struct pair {
    double high, low;
} pair;

static const pair HALF_PI = {.high = 0x1.921fb54442d18p+0, .low = 0x1.1a62633145c07p-54};

static pair exact_sum(double a, double b)
{
    double sum = a + b;
    double part_of_b = sum - a;
    return (pair){.high = sum, .low = (a - (sum - part_of_b)) + (b - part_of_b)};
}

/// The sine and cosine of `angle` plus a number of quarter turns, for an angle within an eighth of a turn.
static ep_sincos sincos_near(pair angle, double quarters)
{
    static const double SINE[] = {
        -1 / 6.0,        1 / 120.0,        -1 / 5040.0,          1 / 362880.0,
        -1 / 39916800.0, 1 / 6227020800.0, -1 / 1307674368000.0, 1 / 355687428096000.0,
    };
    static const double COSINE[] = {
        1 / 24.0, -1 / 720.0, 1 / 40320.0, -1 / 3628800.0, 1 / 479001600.0, -1 / 87178291200.0, 1 / 20922789888000.0,
    };
    double x = angle.high;
    double square = x * x;
    double sine = x + (x * square * EP_POLYNOMIAL(SINE, square) + angle.low * (1 - square / 2));
    double cosine = 1 - (square / 2 - (square * square * EP_POLYNOMIAL(COSINE, square) - x * angle.low));
    // Subtracting from zero, unlike negating, never makes a negative zero.
    switch ((uint64_t)(int64_t)quarters & 3) {
    case 0:
        return (ep_sincos){.sin = sine, .cos = cosine};
    case 1:
        return (ep_sincos){.sin = cosine, .cos = 0 - sine};
    case 2:
        return (ep_sincos){.sin = 0 - sine, .cos = 0 - cosine};
    default:
        return (ep_sincos){.sin = 0 - cosine, .cos = sine};
    }
}

ep_sincos ep_sincos_of(double radians)
{
    // A quarter turn in pieces of 33 bits, so that each product with a count below 2^20 is exact.
    static const double PIECES[] = {0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69, 0x1.b839a252049c1p-104};
    if (!isfinite(radians)) {
        return (ep_sincos){.sin = NAN, .cos = NAN};
    }
    if (fabs(radians) > 0x1p20) {
        radians = fmod(radians, EP_TAU);
    }
    double quarters = floor(radians * (2 / EP_PI) + 0.5);
    pair coarse = exact_sum(radians - quarters * PIECES[0], -quarters * PIECES[1]);
    pair fine = exact_sum(coarse.high, -quarters * PIECES[2]);
    return sincos_near(exact_sum(fine.high, (coarse.low + fine.low) - quarters * PIECES[3]), quarters);
}

ep_sincos ep_sincos_deg(double degrees)
{
    if (!isfinite(degrees)) {
        return (ep_sincos){.sin = NAN, .cos = NAN};
    }
    degrees = fmod(degrees, 360);
    double quarters = floor(degrees / 90 + 0.5);
    return sincos_near((pair){.high = ep_radians(degrees - 90 * quarters), .low = 0}, quarters);
}

/// The arctangent of a slope from 0 to 1, as that of the nearest eighth plus a small turn.
static pair arctangent(double slope)
{
    static const pair OF_EIGHTHS[] = {
        [2] = {.high = 0x1.f5b75f92c80ddp-3, .low = 0x1.8ab6e3cf7afbdp-57},
        {.high = 0x1.6f61941e4def1p-2, .low = -0x1.c63aae6f6e918p-56},
        {.high = 0x1.dac670561bb4fp-2, .low = 0x1.a2b7f222f65e2p-56},
        {.high = 0x1.1e00babdefeb4p-1, .low = -0x1.928df287a668fp-58},
        {.high = 0x1.4978fa3269ee1p-1, .low = 0x1.2419a87f2a458p-56},
        {.high = 0x1.700a7c5784634p-1, .low = -0x1.8c34d25aadef6p-56},
        {.high = 0x1.921fb54442d18p-1, .low = 0x1.1a62633145c07p-55},
    };
    static const double SERIES[] = {-1 / 3.0,  1 / 5.0,  -1 / 7.0,  1 / 9.0,  -1 / 11.0, 1 / 13.0,
                                    -1 / 15.0, 1 / 17.0, -1 / 19.0, 1 / 21.0, -1 / 23.0};
    // Turning back from the first eighth would cancel half of the result, so the series covers that range itself.
    int eighths = slope < 3 / 16.0 ? 0 : (int)(8 * slope + 0.5);
    double near = eighths / 8.0;
    double turn = (slope - near) / (1 + slope * near);
    double tail = turn * (turn * turn) * EP_POLYNOMIAL(SERIES, turn * turn);
    pair sum = exact_sum(OF_EIGHTHS[eighths].high, turn);
    return (pair){.high = sum.high, .low = sum.low + (tail + OF_EIGHTHS[eighths].low)};
}

static pair quarters_minus(double quarters, pair angle)
{
    pair difference = exact_sum(quarters * HALF_PI.high, -angle.high);
    return (pair){.high = difference.high, .low = difference.low + (quarters * HALF_PI.low - angle.low)};
}

double ep_atan2(double y, double x)
{
    if (x == 0 && y == 0) {
        return 0;
    }
    bool is_steep = fabs(y) > fabs(x);
    double slope = is_steep ? fabs(x / y) : fabs(y / x);
    if (isnan(slope)) {
        return NAN;
    }
    pair angle = is_steep ? quarters_minus(1, arctangent(slope)) : arctangent(slope);
    if (x < 0) {
        angle = quarters_minus(2, angle);
    }
    return y < 0 ? -(angle.high + angle.low) : angle.high + angle.low;
}
