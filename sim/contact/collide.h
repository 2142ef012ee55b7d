// Where any two shapes touch, now or as one of them moves.
#pragma once

#include "sim/contact/manifold.h"

/// Metres. Shapes this near count as touching.
#define EP_CONTACT_MARGIN 0.02

/// The manifold has only those points whose separation is within `margin`.
ep_manifold ep_collide(const ep_placed_shape *first, const ep_placed_shape *second, double margin);

/// The gap to a round shape, and the normal of a plane that does part the two: it is never taken to be that of a face
/// that is nearly alike. If the gap is over `margin`, it may be too small, and there is no normal.
double ep_part_from_round(const ep_placed_shape *first, const ep_placed_shape *round, double margin, ep_vec3 *normal);

/// A quick test. If it is true, they are never within `margin` as `second` moves along `shift`.
bool ep_are_clearly_apart(const ep_placed_shape *first, const ep_placed_shape *second, ep_vec3 shift, double margin);

/// Moves `second` along `shift` until the two touch, gives their manifold there, and returns the part of the way that
/// it went. Shapes that would pass each other have no points, so nothing is stopped by an edge that it misses.
double ep_collide_moving(ep_manifold *manifold, const ep_placed_shape *first, const ep_placed_shape *second,
                         ep_vec3 shift, double margin);
