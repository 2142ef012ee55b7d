// Convex hulls with few enough points for a class, by Qhull.
#pragma once

#include "import/geometry.h"

typedef struct ep_convex {
    ep_points points;    ///< Rounded. Its owner frees them. There are none if what it was made from is flat.
    double loss;         ///< How far outside it the farthest of those that were left out is.
    double origin_depth; ///< How far inside it the origin is. Outside, it is negative.
    ep_vec3 centroid;
} ep_convex;

ep_convex ep_convex_around(const ep_points *points);
