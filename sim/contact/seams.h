// Internal edges: making the pieces of a flat or concave surface act as one.
#pragma once

#include "sim/contact/manifold.h"
#include "sim/contact/pieces.h"

/// Where a body meets a piece. The normal points at the piece.
typedef struct ep_touch {
    const ep_piece *piece;
    ep_manifold manifold;
    ep_vec3 face;  ///< The piece's face that is touched, or zero.
    double offset; ///< Of that face's plane, along it.
} ep_touch;

typedef EP_ARRAY(ep_touch) ep_touches;

/// Empties each manifold that is on an edge under a face that the body is on, and merges those that share a plane.
void ep_mend_seams(const ep_placed_shape *placed, ep_touches *touches);
