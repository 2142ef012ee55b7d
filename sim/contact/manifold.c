#include "sim/contact/manifold.h"

#include "sim/base/assert.h"

static double distance_from_first(const ep_manifold_point *points, int count, ep_vec3 position)
{
    double least = INFINITY;
    for (int i = 0; i < count; i++) {
        ep_vec3 offset = ep_sub(points[i].position, position);
        least = ep_min(least, ep_dot(offset, offset));
    }
    return least;
}

/// How good a point is to take after the first `taken`.
static double worth_of(const ep_manifold_point *points, int taken, const ep_manifold_point *point, ep_vec3 middle)
{
    // Among points that are level, this starts with a corner, and with the same one from step to step.
    static const double DEPTH_OF_A_METRE_OUT = 0.01;
    return taken > 0 ? distance_from_first(points, taken, point->position)
                     : DEPTH_OF_A_METRE_OUT * ep_distance(point->position, middle) - point->separation;
}

void ep_manifold_add_best(ep_manifold *manifold, ep_manifold_point *points, int count, int most, double margin)
{
    assert(manifold->count + most <= EP_MANIFOLD_POINTS);
    int near = 0;
    ep_bounds bounds = EP_NO_BOUNDS;
    for (int i = 0; i < count; i++) {
        if (points[i].separation <= margin) {
            bounds = ep_bounds_union(bounds, (ep_bounds){.low = points[i].position, .high = points[i].position});
            points[near++] = points[i];
        }
    }
    ep_vec3 middle = ep_combine(bounds.low, 0.5, bounds.high, 0.5);
    for (int taken = 0; taken < near && taken < most; taken++) {
        int best = taken;
        double greatest = -INFINITY;
        for (int i = taken; i < near && near > most; i++) {
            double worth = worth_of(points, taken, &points[i], middle);
            if (worth > greatest) {
                greatest = worth;
                best = i;
            }
        }
        ep_manifold_point chosen = points[best];
        points[best] = points[taken];
        points[taken] = manifold->points[manifold->count++] = chosen;
    }
}
