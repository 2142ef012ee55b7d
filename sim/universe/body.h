// A star, planet or moon: its orbit, its sphere of influence, and its two frames.
#pragma once

#include "sim/space/frame.h"
#include "sim/universe/clock.h"
#include "sim/universe/terrain.h"

/// A sphere is entered inside the first of these parts of its radius and left outside the second, so that a path
/// along its edge does not flap.
#define EP_ENTER_AT 0.95
#define EP_LEAVE_AT 1.05

typedef struct ep_body {
    const ep_body_def *def;
    ep_clock *clock;
    struct ep_body *parent; ///< NULL for a star, which has no orbit and no fixed frame.
    struct ep_body *children;
    ep_conic orbit;
    ep_quat tilt;
    double sphere;
    double clearing;    ///< No child's sphere ever comes as near as this. Infinite if it has none.
    double air_ceiling; ///< An altitude, or 0.
    ep_terrain terrain;
    ep_frame inertial, fixed;
} ep_body;

/// The body if `frame` is its inertial frame, which is where orbits are, or else NULL.
static inline ep_body *ep_centre_of(const ep_frame *frame)
{
    return frame->kind == EP_FRAME_SYSTEM || frame->kind == EP_FRAME_BODY ? frame->source : NULL;
}

/// The body whose gravity rules in `frame`, or NULL between the stars.
ep_body *ep_body_of(const ep_frame *frame);

/// Its name if it has one, or else its frame's id.
const char *ep_body_label(const ep_body *body);

/// The distance from the centre that is above all air and ground.
double ep_body_top(const ep_body *body);

/// Radians per second about its +Y.
double ep_body_spin(const ep_body *body);

/// The velocity of the air and the ground at a position of the inertial frame.
ep_vec3 ep_body_wind(const ep_body *body, ep_vec3 position);

EP_INLINE ep_vec3 ep_body_gravity(const ep_body *body, ep_vec3 position)
{
    // Softened within a metre of the centre, so that flying through a point mass stays finite.
    double square = ep_max(ep_dot(position, position), 1);
    return ep_scale(position, -body->def->gm / (square * sqrt(square)));
}

/// The density of the air at a distance from the centre.
double ep_body_air(const ep_body *body, double distance);

// The evaluators of the two frames, whose source is the body.
ep_frame_evaluator ep_body_inertial_pose, ep_body_fixed_pose;
