// Static geometry: convex pieces in a tree. It is built once for a class or a part, and all their entities share it.
#pragma once

#include "sim/contact/tree.h"

typedef struct ep_collider {
    ep_placed_shape placed;
    uint64_t door; ///< The bit of the door that it is, or 0.
    bool when_open;
} ep_collider;

typedef struct ep_geometry {
    const ep_collider *colliders;
    size_t count;
    ep_tree tree;
    double extent; ///< None of it is farther than this from the origin.
} ep_geometry;

static inline bool ep_is_solid(const ep_collider *collider, uint64_t open_doors)
{
    return ((open_doors & collider->door) != 0) == collider->when_open;
}

/// It copies the colliders.
ep_geometry ep_geometry_build(const ep_collider *colliders, size_t count, ep_arena *arena);

/// No part of a shape is farther than this from the origin.
double ep_farthest_from_origin(const ep_placed_shape *placed);
