// EP_LANES doubles that are worked on at once. Each lane gets the bits that a lone double would.
//
// A file defines EP_LANES before it includes this, and EP_LANE_TARGET if the width needs more than the baseline.
#pragma once

#include "sim/math/elementary.h"
#include "sim/math/vector.h"

#include <stdint.h>
#include <string.h>

#ifndef EP_LANES
#define EP_LANES 1
#endif
#ifndef EP_LANE_TARGET
#define EP_LANE_TARGET
#endif
#define EP_LANE_INLINE EP_INLINE EP_LANE_TARGET

#if EP_LANES == 1
typedef double ep_lanes;
typedef uint64_t ep_lane_bits;
#else
typedef double ep_lanes __attribute__((vector_size(8 * EP_LANES)));
typedef uint64_t ep_lane_bits __attribute__((vector_size(8 * EP_LANES)));
#endif

EP_LANE_INLINE ep_lane_bits ep_lanes_bits(ep_lanes value)
{
    ep_lane_bits bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

EP_LANE_INLINE ep_lanes ep_lanes_from(ep_lane_bits bits)
{
    ep_lanes value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#if EP_LANES == 1

EP_LANE_INLINE ep_lanes ep_lanes_abs(ep_lanes x)
{
    return fabs(x);
}

EP_LANE_INLINE ep_lanes ep_lanes_sqrt(ep_lanes x)
{
    return sqrt(x);
}

/// `yes` where `x` is over `limit`, and `no` elsewhere.
EP_LANE_INLINE ep_lanes ep_lanes_where_over(ep_lanes x, double limit, ep_lanes yes, ep_lanes no)
{
    return x > limit ? yes : no;
}

#else

EP_LANE_INLINE ep_lanes ep_lanes_abs(ep_lanes x)
{
    return ep_lanes_from(ep_lanes_bits(x) & UINT64_MAX >> 1);
}

/// C has no square root of a vector, so a file names its processor's.
EP_LANE_INLINE ep_lanes ep_lanes_sqrt(ep_lanes x)
{
#ifdef EP_LANE_SQRT
    return EP_LANE_SQRT(x);
#else
    for (int i = 0; i < EP_LANES; i++) {
        x[i] = sqrt(x[i]);
    }
    return x;
#endif
}

EP_LANE_INLINE ep_lanes ep_lanes_where_over(ep_lanes x, double limit, ep_lanes yes, ep_lanes no)
{
    ep_lane_bits is_over = (ep_lane_bits)(x > limit);
    return ep_lanes_from((is_over & ep_lanes_bits(yes)) | (~is_over & ep_lanes_bits(no)));
}

#endif

/// Adding this to a number below 2^51 leaves the nearest whole number in the low bits.
#define EP_ROUNDER 0x1.8p52

EP_LANE_INLINE ep_lanes ep_lanes_round(ep_lanes x)
{
    return (x + EP_ROUNDER) - EP_ROUNDER;
}

/// A whole number below 2^52, as a double. AVX2 has no instruction for that.
EP_LANE_INLINE ep_lanes ep_lanes_count(ep_lane_bits whole)
{
    return ep_lanes_from(whole | 0x4330000000000000) - 0x1p52;
}

/// One over the cube root of a positive number, to five digits.
EP_LANE_INLINE ep_lanes ep_lanes_rough_inverse_cbrt(ep_lanes x)
{
    // Taking away a third of the bits takes a third of the exponent, which is within 4%. A series does the rest.
    ep_lanes top = (0x553ef0ff + EP_ROUNDER) - ep_lanes_count(ep_lanes_bits(x) >> 32) * (1 / 3.0);
    ep_lanes guess = ep_lanes_from(ep_lanes_bits(top) << 32);
    ep_lanes miss = 1 - (x * guess) * (guess * guess);
    return guess + (guess * miss) * ((1 / 3.0 + 2 / 9.0 * miss) + (miss * miss) * (14 / 81.0 + 35 / 243.0 * miss));
}

/// The sum of `terms[i] * x^i`, by Estrin's scheme, whose products do not wait for each other as Horner's do.
EP_LANE_INLINE ep_lanes ep_lanes_series(const double terms[14], ep_lanes x)
{
    const double *c = terms;
    ep_lanes x2 = x * x;
    ep_lanes x4 = x2 * x2;
    ep_lanes low = ((c[0] + c[1] * x) + (c[2] + c[3] * x) * x2) + ((c[4] + c[5] * x) + (c[6] + c[7] * x) * x2) * x4;
    ep_lanes high = ((c[8] + c[9] * x) + (c[10] + c[11] * x) * x2) + (c[12] + c[13] * x) * x4;
    return low + high * (x4 * x4);
}

/// The logarithm of a number of 1 or more.
EP_LANE_INLINE ep_lanes ep_lanes_log(ep_lanes x)
{
    static const double ATANH[14] = {2 / 1.0,  2 / 3.0,  2 / 5.0,  2 / 7.0,  2 / 9.0,  2 / 11.0, 2 / 13.0,
                                     2 / 15.0, 2 / 17.0, 2 / 19.0, 2 / 21.0, 2 / 23.0, 2 / 25.0, 2 / 27.0};
    static const uint64_t ROOT_OF_HALF = 0x3fe6a09e667f3bcd;
    ep_lane_bits exponent = (ep_lanes_bits(x) - ROOT_OF_HALF) >> 52;
    ep_lanes mantissa = ep_lanes_from(ep_lanes_bits(x) - (exponent << 52));
    ep_lanes ratio = (mantissa - 1) / (mantissa + 1);
    return ep_lanes_count(exponent) * 0.6931471805599453 + ratio * ep_lanes_series(ATANH, ratio * ratio);
}
