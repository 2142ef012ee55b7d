// The middle phase: the convex pieces of static bodies that are near something.
#pragma once

#include "sim/contact/rigid_body.h"

typedef struct ep_piece {
    ep_placed_shape placed; ///< In the scene's coordinates.
    const ep_rigid_body *body;
} ep_piece;

typedef EP_ARRAY(ep_piece) ep_pieces;

typedef struct ep_piece_span {
    const ep_piece *items;
    size_t count;
} ep_piece_span;

/// Holds all of a body, as it is now.
ep_bounds ep_body_bounds(const ep_rigid_body *rigid);

/// Adds the solid pieces of a body whose bounds overlap these. A body without geometry is one piece, wherever it is.
void ep_gather_pieces(const ep_rigid_body *rigid, const ep_bounds *bounds, ep_pieces *pieces);

/// Whether the ray enters a solid piece of the body.
bool ep_cast_at_body(ep_ray *ray, const ep_rigid_body *rigid);
