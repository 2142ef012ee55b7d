// Cutting a polygon into triangles. Assimp's way fills in parts of concave ones, such as the side of a staircase.
#pragma once

#include "import/geometry.h"

/// Appends three corners for each triangle, wound as `polygon` is. It uses up the polygon's points.
void ep_triangulate(ep_points *polygon, ep_points *corners);
