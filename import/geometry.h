// Transforms that may scale, shear and mirror, bounds, and rounding.
#pragma once

#include "sim/base/memory.h"
#include "sim/contact/mesh.h"
#include "sim/math/quaternion.h"

/// Lengths are rounded to a tenth of a millimetre.
#define EP_STEPS_PER_METRE (1 / EP_FLAT)
/// No box of a class may be thinner.
#define EP_THINNEST_BOX 0.01

typedef EP_ARRAY(ep_vec3) ep_points;

/// Where each axis goes, and the origin.
typedef struct ep_affine {
    ep_vec3 x, y, z, origin;
} ep_affine;

static inline ep_vec3 ep_affine_direction(const ep_affine *transform, ep_vec3 v)
{
    return ep_add_scaled(ep_combine(transform->x, v.x, transform->y, v.y), transform->z, v.z);
}

static inline ep_vec3 ep_affine_point(const ep_affine *transform, ep_vec3 point)
{
    return ep_add(transform->origin, ep_affine_direction(transform, point));
}

static inline bool ep_affine_mirrors(const ep_affine *transform)
{
    return ep_dot(ep_cross(transform->x, transform->y), transform->z) < 0;
}

/// The transform that applies `inner` and then `outer`.
ep_affine ep_affine_compose(const ep_affine *outer, const ep_affine *inner);

/// The transform that takes these three unit vectors to +X, +Y and +Z, and then scales.
ep_affine ep_affine_onto_axes(ep_vec3 right, ep_vec3 up, ep_vec3 back, double scale);

/// The rotation whose +Z is along `back`, and whose +Y is nearest to `up`. It is none if they span no plane.
ep_quat ep_orientation_from(ep_vec3 up, ep_vec3 back);

typedef struct ep_range {
    ep_vec3 low, high;
} ep_range;

#define EP_EMPTY_RANGE ((ep_range){.low = {INFINITY, INFINITY, INFINITY}, .high = {-INFINITY, -INFINITY, -INFINITY}})

ep_range ep_range_with(ep_range range, ep_vec3 point);
ep_range ep_range_of(const ep_points *points);

static inline ep_vec3 ep_range_size(ep_range range)
{
    return ep_sub(range.high, range.low);
}

static inline ep_vec3 ep_range_centre(ep_range range)
{
    return ep_combine(range.low, 0.5, range.high, 0.5);
}

/// To the nearest step, and never to -0.
double ep_rounded(double value);
ep_vec3 ep_rounded_vector(ep_vec3 v);

/// Orders two `ep_vec3`s.
int ep_compare_points(const void *a, const void *b);

/// The distinct points, rounded and in order, for the caller to free.
ep_points ep_welded(const ep_points *points);
