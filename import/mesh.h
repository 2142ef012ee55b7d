// Welding loose triangles into one mesh.
#pragma once

#include "import/geometry.h"

typedef struct ep_face {
    size_t corners[3];
} ep_face;

/// Its owner frees the items of both.
typedef struct ep_welded_mesh {
    ep_points vertices;
    EP_ARRAY(ep_face) faces;
} ep_welded_mesh;

/// `corners` has three for each triangle. Triangles with no area are dropped, and so are repeats, whichever way they
/// face. The result does not depend on the order of the triangles.
ep_welded_mesh ep_weld_triangles(const ep_points *corners);
