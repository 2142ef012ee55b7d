// Boxes, spheres, capsules and polytopes: their sizes, their bounds, and where a ray meets them.
#pragma once

#include "sim/contact/polytope.h"
#include "sim/math/quaternion.h"

/// A short loop whose turns are laid end to end, so that its arrays can stay in registers.
#define EP_UNROLLED _Pragma("GCC unroll 8") for

/// Its tag is in its members. With a `radius` it is round: all within that of the segment from -half.y to half.y along
/// Y. With a `polytope` it is that, which the box `half` holds. Otherwise it is that box.
typedef struct ep_shape {
    ep_vec3 half;
    double radius;
    const ep_polytope *polytope;
} ep_shape;

/// A shape in a place.
typedef struct ep_placed_shape {
    ep_shape shape;
    ep_vec3 position;
    ep_quat orientation;
} ep_placed_shape;

typedef struct ep_bounds {
    ep_vec3 low, high;
} ep_bounds;

/// Where a rotation takes each axis. It turns a vector in half the work that its quaternion would.
typedef struct ep_axes {
    ep_vec3 x, y, z;
} ep_axes;

EP_INLINE ep_axes ep_axes_of(ep_quat q)
{
    ep_vec3 twice = {2 * q.x, 2 * q.y, 2 * q.z};
    ep_vec3 w = ep_scale(twice, q.w);
    ep_vec3 square = {twice.x * q.x, twice.y * q.y, twice.z * q.z};
    double xy = twice.x * q.y;
    double yz = twice.y * q.z;
    double zx = twice.z * q.x;
    return (ep_axes){{1 - (square.y + square.z), xy + w.z, zx - w.y},
                     {xy - w.z, 1 - (square.x + square.z), yz + w.x},
                     {zx + w.y, yz - w.x, 1 - (square.x + square.y)}};
}

EP_INLINE ep_vec3 ep_into_axes(const ep_axes *axes, ep_vec3 v)
{
    return (ep_vec3){ep_dot(axes->x, v), ep_dot(axes->y, v), ep_dot(axes->z, v)};
}

EP_INLINE ep_vec3 ep_out_of_axes(const ep_axes *axes, ep_vec3 v)
{
    return ep_add_scaled(ep_combine(axes->x, v.x, axes->y, v.y), axes->z, v.z);
}

static inline bool ep_is_round(ep_shape shape)
{
    return shape.radius > 0;
}

static inline bool ep_is_box(ep_shape shape)
{
    return shape.radius == 0 && shape.polytope == NULL;
}

/// No part of the shape is farther than this from its centre.
EP_INLINE double ep_shape_reach(ep_shape shape)
{
    return ep_length(shape.half) + shape.radius;
}

/// No part of its surface is nearer than this.
static inline double ep_shape_core(ep_shape shape)
{
    if (shape.polytope != NULL) {
        return shape.polytope->core;
    }
    return ep_min(shape.half.x, ep_min(shape.half.y, shape.half.z)) + shape.radius;
}

/// The moments of inertia of one kilogram, spread evenly through the shape.
ep_vec3 ep_shape_inertia(ep_shape shape);

/// `placed`, which was in the coordinates of something at `pose`, in the coordinates around that.
ep_placed_shape ep_place_shape(const ep_placed_shape *placed, const ep_pose *pose);

/// How far the shape extends from its centre along a unit `direction`.
double ep_shape_extent(const ep_placed_shape *placed, ep_vec3 direction);

/// Holds the shape all along `shift`, with `margin` to spare.
EP_INLINE ep_bounds ep_shape_bounds(const ep_placed_shape *placed, ep_vec3 shift, double margin)
{
    ep_axes own = ep_axes_of(placed->orientation);
    ep_axes sizes = {ep_sizes_of(own.x), ep_sizes_of(own.y), ep_sizes_of(own.z)};
    double skin = placed->shape.radius + margin;
    ep_vec3 middle = ep_add_scaled(placed->position, shift, 0.5);
    ep_vec3 half = ep_add(ep_out_of_axes(&sizes, placed->shape.half), (ep_vec3){skin, skin, skin});
    half = ep_add_scaled(half, ep_sizes_of(shift), 0.5);
    return (ep_bounds){.low = ep_sub(middle, half), .high = ep_add(middle, half)};
}

/// With no branch, since which axis parts two bounds cannot be foreseen.
EP_INLINE bool ep_bounds_overlap(const ep_bounds *a, const ep_bounds *b)
{
    double x = ep_max(a->low.x - b->high.x, b->low.x - a->high.x);
    double y = ep_max(a->low.y - b->high.y, b->low.y - a->high.y);
    double z = ep_max(a->low.z - b->high.z, b->low.z - a->high.z);
    return ep_max(ep_max(x, y), z) <= 0;
}

#define EP_NO_BOUNDS ((ep_bounds){.low = {INFINITY, INFINITY, INFINITY}, .high = {-INFINITY, -INFINITY, -INFINITY}})

EP_INLINE ep_bounds ep_bounds_union(ep_bounds a, ep_bounds b)
{
    return (ep_bounds){.low = ep_least(a.low, b.low), .high = ep_most(a.high, b.high)};
}

/// The box that fills the bounds.
EP_INLINE ep_placed_shape ep_box_of_bounds(ep_bounds bounds)
{
    return (ep_placed_shape){.shape.half = ep_scale(ep_sub(bounds.high, bounds.low), 0.5),
                             .position = ep_combine(bounds.low, 0.5, bounds.high, 0.5),
                             .orientation = EP_IDENTITY};
}

/// Bounds that hold these, in the coordinates of something at `pose`.
ep_bounds ep_bounds_seen_from(ep_bounds bounds, const ep_pose *pose);

/// The outward normal of the face that looks most nearly along `direction`. For a round shape it is that direction.
ep_vec3 ep_face_toward(const ep_placed_shape *placed, ep_vec3 direction);

/// Whether a box, grown by `margin`, holds the point.
bool ep_box_contains(const ep_placed_shape *box, ep_vec3 point, double margin);

typedef struct ep_ray {
    ep_vec3 origin;
    ep_vec3 direction; ///< Unit.
    double length;     ///< Each hit cuts it short.
    ep_vec3 normal;    ///< At the last hit.
} ep_ray;

/// Whether the ray enters the shape. One that starts inside does not.
bool ep_cast_ray(ep_ray *ray, const ep_placed_shape *placed);

/// A vector's parts by index.
static inline double ep_part(ep_vec3 v, int axis)
{
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

static inline ep_vec3 ep_axis(int axis)
{
    return (ep_vec3){axis == 0, axis == 1, axis == 2};
}

/// The index of the greatest part, or of the first that is.
static inline int ep_largest_axis(ep_vec3 v)
{
    return v.x >= v.y && v.x >= v.z ? 0 : v.y >= v.z ? 1 : 2;
}

/// As most floors and walls of an interior are.
EP_INLINE bool ep_is_unturned(const ep_placed_shape *placed)
{
    return ep_is_zero((ep_vec3){placed->orientation.x, placed->orientation.y, placed->orientation.z});
}

/// The outward normal of the face of an unturned box that looks most nearly along `direction`.
EP_INLINE ep_vec3 ep_axis_toward(ep_vec3 direction)
{
    switch (ep_largest_axis(ep_sizes_of(direction))) {
    case 0:
        return (ep_vec3){copysign(1, direction.x), 0, 0};
    case 1:
        return (ep_vec3){0, copysign(1, direction.y), 0};
    default:
        return (ep_vec3){0, 0, copysign(1, direction.z)};
    }
}

/// Whether a point is over the face of a box at the origin that has this normal.
EP_INLINE bool ep_is_over_face(ep_vec3 half, ep_vec3 normal, ep_vec3 point)
{
    return (normal.x != 0 || fabs(point.x) <= half.x) && (normal.y != 0 || fabs(point.y) <= half.y) &&
           (normal.z != 0 || fabs(point.z) <= half.z);
}
