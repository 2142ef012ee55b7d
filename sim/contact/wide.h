// Vectors and twists of several rigid bodies at once, one to a lane. A file defines EP_LANES, as 2 or 4, before it
// includes this.
#pragma once

#include "sim/contact/solver.h"

#ifndef EP_LANES
#define EP_LANES 2
#endif
#include "sim/math/lanes.h"

typedef struct wide_vector {
    ep_lanes x, y, z;
} wide_vector;

typedef struct wide_twist {
    wide_vector linear, angular;
} wide_twist;

// NOLINTBEGIN(bugprone-macro-parentheses): a member cannot be bracketed
#if EP_LANES == 2
/// One member of each of an array of pointers.
#define ACROSS(items, member) ((ep_lanes){(items)[0]->member, (items)[1]->member})
#else
#define ACROSS(items, member)                                                                                          \
    ((ep_lanes){(items)[0]->member, (items)[1]->member, (items)[2]->member, (items)[3]->member})
#endif
#define VECTOR_ACROSS(items, member)                                                                                   \
    ((wide_vector){ACROSS(items, member.x), ACROSS(items, member.y), ACROSS(items, member.z)})
// NOLINTEND(bugprone-macro-parentheses)

EP_LANE_INLINE ep_lanes wide_number(double value)
{
    return value - (ep_lanes){0};
}

/// `b`, unless `a` is greater.
EP_LANE_INLINE ep_lanes wide_max(ep_lanes a, ep_lanes b)
{
#ifdef EP_LANE_MAX
    return EP_LANE_MAX(a, b);
#else
    ep_lane_bits is_greater = (ep_lane_bits)(a > b);
    return ep_lanes_from((is_greater & ep_lanes_bits(a)) | (~is_greater & ep_lanes_bits(b)));
#endif
}

EP_LANE_INLINE ep_lanes wide_if_positive(ep_lanes x, ep_lanes yes)
{
    return ep_lanes_where_over(x, 0, yes, wide_number(0));
}

EP_LANE_INLINE bool wide_any_positive(ep_lanes x)
{
    ep_lane_bits is_positive = (ep_lane_bits)(x > 0);
    uint64_t any = 0;
    EP_UNROLLED (int i = 0; i < EP_LANES; i++) {
        any |= is_positive[i];
    }
    return any != 0;
}

EP_LANE_INLINE wide_vector wide_add(wide_vector a, wide_vector b)
{
    return (wide_vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

EP_LANE_INLINE wide_vector wide_sub(wide_vector a, wide_vector b)
{
    return (wide_vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

EP_LANE_INLINE wide_vector wide_scale(wide_vector v, ep_lanes factor)
{
    return (wide_vector){v.x * factor, v.y * factor, v.z * factor};
}

EP_LANE_INLINE ep_lanes wide_dot(wide_vector a, wide_vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

EP_LANE_INLINE wide_vector wide_cross(wide_vector a, wide_vector b)
{
    return (wide_vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// The matrix with these rows, times `v`.
EP_LANE_INLINE wide_vector wide_apply(const wide_vector rows[3], wide_vector v)
{
    return (wide_vector){wide_dot(rows[0], v), wide_dot(rows[1], v), wide_dot(rows[2], v)};
}

/// The matrix with these columns, times `v`.
EP_LANE_INLINE wide_vector wide_combine(const wide_vector columns[3], wide_vector v)
{
    return wide_add(wide_add(wide_scale(columns[0], v.x), wide_scale(columns[1], v.y)), wide_scale(columns[2], v.z));
}

EP_LANE_INLINE void load_twins(ep_twist *const from[EP_LANES], int index, ep_lanes *first, ep_lanes *second)
{
#if EP_LANES == 2
    *first = __builtin_shufflevector(from[0]->twins[index], from[1]->twins[index], 0, 2);
    *second = __builtin_shufflevector(from[0]->twins[index], from[1]->twins[index], 1, 3);
#else
    ep_lanes even = __builtin_shufflevector(from[0]->twins[index], from[2]->twins[index], 0, 1, 2, 3);
    ep_lanes odd = __builtin_shufflevector(from[1]->twins[index], from[3]->twins[index], 0, 1, 2, 3);
    *first = __builtin_shufflevector(even, odd, 0, 4, 2, 6);
    *second = __builtin_shufflevector(even, odd, 1, 5, 3, 7);
#endif
}

EP_LANE_INLINE void store_twins(ep_twist *const to[EP_LANES], int index, ep_lanes first, ep_lanes second)
{
#if EP_LANES == 2
    to[0]->twins[index] = __builtin_shufflevector(first, second, 0, 2);
    to[1]->twins[index] = __builtin_shufflevector(first, second, 1, 3);
#else
    ep_lanes even = __builtin_shufflevector(first, second, 0, 4, 2, 6);
    ep_lanes odd = __builtin_shufflevector(first, second, 1, 5, 3, 7);
    to[0]->twins[index] = __builtin_shufflevector(even, even, 0, 1);
    to[1]->twins[index] = __builtin_shufflevector(odd, odd, 0, 1);
    to[2]->twins[index] = __builtin_shufflevector(even, even, 2, 3);
    to[3]->twins[index] = __builtin_shufflevector(odd, odd, 2, 3);
#endif
}

EP_LANE_INLINE wide_twist wide_load(ep_twist *const from[EP_LANES])
{
    wide_twist twist;
    load_twins(from, 0, &twist.linear.x, &twist.linear.y);
    load_twins(from, 1, &twist.linear.z, &twist.angular.x);
    load_twins(from, 2, &twist.angular.y, &twist.angular.z);
    return twist;
}

EP_LANE_INLINE void wide_store(ep_twist *const to[EP_LANES], wide_twist twist)
{
    store_twins(to, 0, twist.linear.x, twist.linear.y);
    store_twins(to, 1, twist.linear.z, twist.angular.x);
    store_twins(to, 2, twist.angular.y, twist.angular.z);
}
