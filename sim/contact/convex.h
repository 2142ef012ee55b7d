// A polytope against another or a box, by separating axes and clipping, and against a round shape.
#pragma once

#include "sim/contact/manifold.h"

/// Neither is round.
void ep_collide_polytopes(ep_manifold *manifold, const ep_placed_shape *first, const ep_placed_shape *second,
                          double margin);

/// All in the polytope's own coordinates. The normal points out of it, and is that of a face if their cosine is
/// `aligned` or more.
void ep_collide_polytope_and_round(ep_manifold *manifold, const ep_polytope *polytope, ep_line line, double radius,
                                   double margin, double aligned);
