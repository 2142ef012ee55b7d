// Where two shapes touch, and the geometry that the ways of finding that share.
#pragma once

#include "sim/contact/shape.h"

enum {
    EP_MANIFOLD_POINTS = 8
};

typedef struct ep_manifold_point {
    ep_vec3 position;  ///< Midway between the two surfaces.
    double separation; ///< Negative in an overlap.
} ep_manifold_point;

typedef struct ep_manifold {
    ep_vec3 normal;    ///< From the first shape to the second.
    double separation; ///< The gap along the normal, which is never more than their distance.
    int count;
    ep_manifold_point points[EP_MANIFOLD_POINTS];
} ep_manifold;

/// Leaves it with no points. Their room is not cleared, which would take longer than finding them.
EP_INLINE void ep_manifold_start(ep_manifold *manifold, ep_vec3 normal, double separation)
{
    manifold->normal = normal;
    manifold->separation = separation;
    manifold->count = 0;
}

/// Adds a point unless its separation is over `margin`.
static inline void ep_manifold_add(ep_manifold *manifold, ep_vec3 position, double separation, double margin)
{
    if (separation <= margin && manifold->count < EP_MANIFOLD_POINTS) {
        manifold->points[manifold->count++] = (ep_manifold_point){.position = position, .separation = separation};
    }
}

/// The points from `middle` - `half` to `middle` + `half`.
typedef struct ep_line {
    ep_vec3 middle, half;
} ep_line;

/// How far along `line` the point nearest to `point` is, from -1 to 1.
static inline double ep_line_part(ep_line line, ep_vec3 point)
{
    double square = ep_dot(line.half, line.half);
    return square > 0 ? ep_clamp(ep_dot(ep_sub(point, line.middle), line.half) / square, -1, 1) : 0;
}

static inline ep_vec3 ep_line_nearest(ep_line line, ep_vec3 point)
{
    return ep_add_scaled(line.middle, line.half, ep_line_part(line, point));
}

/// The point of `a` that is nearest to `b`.
static inline ep_vec3 ep_line_nearest_to(ep_line a, ep_line b)
{
    // Seen along b, the line of b is a point.
    ep_vec3 along = ep_unit(b.half);
    ep_line seen = {.middle = ep_flatten(a.middle, along), .half = ep_flatten(a.half, along)};
    ep_vec3 guess = ep_add_scaled(a.middle, a.half, ep_line_part(seen, ep_flatten(b.middle, along)));
    return ep_line_nearest(a, ep_line_nearest(b, guess));
}

/// Adds those of any number of points that are within `margin`. If they are too many it takes the deepest, and then
/// each time the one that is farthest from all so far. It reorders them.
void ep_manifold_add_best(ep_manifold *manifold, ep_manifold_point *points, int count, int most, double margin);
