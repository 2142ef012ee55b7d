// Vectors in three dimensions.
#pragma once

#include "epicycle/types.h"
#include "sim/math/elementary.h"

/// For what takes or returns vectors on a tick's path. A call would pass them through memory, where the processor
/// stalls on reading two parts at once that it has just written one by one. Where speed is not the aim,
/// forcing it only slows the compiler.
#if defined __OPTIMIZE__ && !defined __SANITIZE_ADDRESS__
#define EP_INLINE static inline __attribute__((always_inline))
#else
#define EP_INLINE static inline
#endif

#define EP_ZERO ((ep_vec3){0, 0, 0})
#define EP_RIGHT ((ep_vec3){1, 0, 0})
#define EP_UP ((ep_vec3){0, 1, 0})
#define EP_FORWARD ((ep_vec3){0, 0, -1})

EP_INLINE ep_vec3 ep_add(ep_vec3 a, ep_vec3 b)
{
    return (ep_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

EP_INLINE ep_vec3 ep_sub(ep_vec3 a, ep_vec3 b)
{
    return (ep_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

EP_INLINE ep_vec3 ep_scale(ep_vec3 v, double factor)
{
    return (ep_vec3){v.x * factor, v.y * factor, v.z * factor};
}

/// a + b * factor
EP_INLINE ep_vec3 ep_add_scaled(ep_vec3 a, ep_vec3 b, double factor)
{
    return ep_add(a, ep_scale(b, factor));
}

/// a * along_a + b * along_b
EP_INLINE ep_vec3 ep_combine(ep_vec3 a, double along_a, ep_vec3 b, double along_b)
{
    return ep_add(ep_scale(a, along_a), ep_scale(b, along_b));
}

EP_INLINE double ep_dot(ep_vec3 a, ep_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

EP_INLINE ep_vec3 ep_cross(ep_vec3 a, ep_vec3 b)
{
    return (ep_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

EP_INLINE double ep_length(ep_vec3 v)
{
    return sqrt(ep_dot(v, v));
}

EP_INLINE double ep_distance(ep_vec3 a, ep_vec3 b)
{
    return ep_length(ep_sub(a, b));
}

EP_INLINE bool ep_is_zero(ep_vec3 v)
{
    return v.x == 0 && v.y == 0 && v.z == 0;
}

/// The direction of `v`, or zero if it has none.
EP_INLINE ep_vec3 ep_unit(ep_vec3 v)
{
    double length = ep_length(v);
    return length > 0 ? (ep_vec3){v.x / length, v.y / length, v.z / length} : EP_ZERO;
}

/// `v`, shortened if it is longer than `most`.
EP_INLINE ep_vec3 ep_limited(ep_vec3 v, double most)
{
    return ep_dot(v, v) > most * most ? ep_scale(ep_unit(v), most) : v;
}

/// The part of `v` at right angles to the unit vector `normal`.
EP_INLINE ep_vec3 ep_flatten(ep_vec3 v, ep_vec3 normal)
{
    return ep_add_scaled(v, normal, -ep_dot(v, normal));
}

/// The angle from `from` to `to`, anticlockwise about the unit vector `axis`, in (-pi, pi].
EP_INLINE double ep_angle_about(ep_vec3 axis, ep_vec3 from, ep_vec3 to)
{
    return ep_atan2(ep_dot(ep_cross(from, to), axis), ep_dot(ep_flatten(from, axis), to));
}

/// Some unit vector at right angles to the unit vector `v`.
EP_INLINE ep_vec3 ep_perpendicular(ep_vec3 v)
{
    return ep_unit(ep_flatten(fabs(v.y) < 0.9 ? EP_UP : EP_RIGHT, v));
}

// These two work part by part.

EP_INLINE ep_vec3 ep_multiply(ep_vec3 a, ep_vec3 b)
{
    return (ep_vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

/// Dividing by a zero part gives zero.
EP_INLINE ep_vec3 ep_divide(ep_vec3 a, ep_vec3 b)
{
    return (ep_vec3){b.x != 0 ? a.x / b.x : 0, b.y != 0 ? a.y / b.y : 0, b.z != 0 ? a.z / b.z : 0};
}

/// The size of the largest part.
EP_INLINE double ep_largest(ep_vec3 v)
{
    return ep_max(fabs(v.x), ep_max(fabs(v.y), fabs(v.z)));
}

/// The size of each part.
EP_INLINE ep_vec3 ep_sizes_of(ep_vec3 v)
{
    return (ep_vec3){fabs(v.x), fabs(v.y), fabs(v.z)};
}

// The lesser, and the greater, of each part.
EP_INLINE ep_vec3 ep_least(ep_vec3 a, ep_vec3 b)
{
    return (ep_vec3){ep_min(a.x, b.x), ep_min(a.y, b.y), ep_min(a.z, b.z)};
}

EP_INLINE ep_vec3 ep_most(ep_vec3 a, ep_vec3 b)
{
    return (ep_vec3){ep_max(a.x, b.x), ep_max(a.y, b.y), ep_max(a.z, b.z)};
}
