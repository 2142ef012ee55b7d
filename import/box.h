// Fitting a box to a mesh.
#pragma once

#include "import/geometry.h"

typedef struct ep_fitted_box {
    ep_vec3 position, size;
    ep_quat orientation;
    bool is_exact; ///< The points were its corners, and nothing else.
} ep_fitted_box;

/// The box whose corners these are, however it is turned, or else their bounds along the axes of `orientation`.
ep_fitted_box ep_fit_box(const ep_points *points, ep_quat orientation);
