// Convex polytopes: the convex hull of some points, or a flat polygon that is solid from both sides.
#pragma once

#include "sim/base/memory.h"
#include "sim/math/vector.h"

typedef struct ep_face {
    ep_vec3 normal;        ///< Outward.
    double offset;         ///< Of its plane, along the normal.
    uint16_t first, count; ///< Of the polytope's corners. They go anticlockwise about the normal.
} ep_face;

/// Indices of vertices. Each wing is in one of the two faces, and off the edge.
typedef struct ep_edge {
    uint8_t ends[2], wings[2];
} ep_edge;

typedef struct ep_polytope {
    const ep_vec3 *vertices;
    const ep_face *faces;
    const uint8_t *corners; ///< Indices of vertices.
    const ep_edge *edges;
    int vertex_count, face_count, edge_count;
    double core; ///< No face is nearer than this to the origin.
} ep_polytope;

/// Its vertices are at 1 or -1 along each axis.
extern const ep_polytope ep_cube;

static inline bool ep_is_flat(const ep_polytope *polytope)
{
    return polytope->face_count == 2;
}

/// NULL if the points are flat, or so nearly so in places that their faces do not close. There are at most
/// EP_MAX_CONVEX_POINTS.
const ep_polytope *ep_convex_hull(const ep_vec3 *points, int count, ep_arena *arena);

/// From the corners of a convex polygon, which go anticlockwise about `normal`.
const ep_polytope *ep_flat_polytope(const ep_vec3 *corners, int count, ep_vec3 normal, ep_arena *arena);

/// The moments of inertia of one kilogram that fills it, about the axes through the origin.
ep_vec3 ep_polytope_inertia(const ep_polytope *polytope);
