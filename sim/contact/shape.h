// Boxes, spheres and capsules: their sizes, their bounds, and where a ray meets them.
#pragma once

#include "sim/math/quaternion.h"

/// A box if `radius` is 0. Otherwise it is all within `radius` of the segment from -half.y to half.y along Y.
typedef struct ep_shape {
    ep_vec3 half;
    double radius;
} ep_shape;

/// A shape in a place.
typedef struct ep_figure {
    ep_shape shape;
    ep_vec3 position;
    ep_quat orientation;
} ep_figure;

typedef struct ep_bounds {
    ep_vec3 low, high;
} ep_bounds;

static inline bool ep_is_box(ep_shape shape)
{
    return shape.radius == 0;
}

/// No part of the shape is farther than this from its centre.
static inline double ep_shape_reach(ep_shape shape)
{
    return ep_length(shape.half) + shape.radius;
}

/// No part of its surface is nearer than this.
static inline double ep_shape_core(ep_shape shape)
{
    return ep_min(shape.half.x, ep_min(shape.half.y, shape.half.z)) + shape.radius;
}

/// The moments of inertia of one kilogram, spread evenly through the shape.
ep_vec3 ep_shape_inertia(ep_shape shape);

/// `figure`, which was in the coordinates of something at `pose`, in the coordinates around that.
ep_figure ep_figure_placed(const ep_figure *figure, const ep_pose *pose);

/// How far the figure extends from its centre along a unit `direction`.
double ep_figure_extent(const ep_figure *figure, ep_vec3 direction);

/// Holds the figure all along `shift`, with `margin` to spare.
ep_bounds ep_figure_bounds(const ep_figure *figure, ep_vec3 shift, double margin);

/// Whether a box, grown by `margin`, holds the point.
bool ep_box_contains(const ep_figure *box, ep_vec3 point, double margin);

typedef struct ep_ray {
    ep_vec3 origin;
    ep_vec3 direction; ///< Unit.
    double length;     ///< Each hit cuts it short.
    ep_vec3 normal;    ///< At the last hit.
} ep_ray;

/// Whether the ray enters the figure. One that starts inside does not.
bool ep_cast_ray(ep_ray *ray, const ep_figure *figure);

/// A vector's parts by index.
static inline double ep_part(ep_vec3 v, int axis)
{
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

static inline ep_vec3 ep_axis(int axis)
{
    return (ep_vec3){axis == 0, axis == 1, axis == 2};
}
