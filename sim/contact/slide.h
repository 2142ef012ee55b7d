// Collide and slide: moving a capsule as near to where it is going as static geometry lets it, and never through.
#pragma once

#include "sim/contact/pieces.h"

/// The cosine of 50 degrees, the steepest ground that can be stood on.
#define EP_STEEPEST 0.6427876096865394

enum {
    EP_MOST_PLANES = 24
};

/// A plane that has one piece wholly behind it.
typedef struct ep_plane {
    ep_vec3 normal;
    double gap;      ///< From the capsule.
    double approach; ///< How far the piece comes along the normal in this step.
    double push;     ///< How far it has moved the capsule.
    const ep_piece *piece;
} ep_plane;

typedef struct ep_slider {
    ep_placed_shape placed;
    ep_vec3 up;
    ep_piece_span pieces;
    double seconds;
    bool has_started; ///< The pieces that move are now where the step leaves them.
    int count;
    ep_plane planes[EP_MOST_PLANES]; ///< The nearest, as the last slide left them.
} ep_slider;

/// Moves the capsule. If it is `on_foot`, only what it could stand on lifts it, and nothing presses it down.
void ep_slide(ep_slider *slider, ep_vec3 shift, bool on_foot);

/// Moves it straight up or down until something is in the way, and returns how far it went.
double ep_slide_upright(ep_slider *slider, double rise);

/// The direction in which all that it touches holds it up, or zero.
ep_vec3 ep_support_of(ep_slider *slider);

/// Whether a capsule has its head in a shape, as one may that was put under a low roof.
bool ep_has_head_in(const ep_placed_shape *capsule, ep_vec3 up, const ep_placed_shape *other, double depth);
