// Turning a mesh's triangles into as few convex polygons as is easy, so that a finely cut floor costs little.
#pragma once

#include "epicycle/class.h"
#include "sim/base/memory.h"

/// Metres. The importer rounds lengths to this, so vertices that are so near to a plane or a line are taken to be in
/// it.
#define EP_FLAT 1e-4

enum {
    EP_POLYGON_CORNERS = 8
};

typedef struct ep_polygon {
    int corners[EP_POLYGON_CORNERS]; ///< Indices of vertices, anticlockwise about the normal.
    int count;
    ep_vec3 normal;
} ep_polygon;

typedef EP_ARRAY(ep_polygon) ep_polygons;

/// They cover just what the triangles do, but for those with no area. The caller frees them.
ep_polygons ep_merge_triangles(const ep_vec3 *vertices, const ep_triangle *triangles, size_t count);
