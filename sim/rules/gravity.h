// Gravity as a property of a frame: radial on a surface, uniform on a deck, centrifugal in a spun ring.
#pragma once

#include "sim/state/state.h"

typedef struct ep_gravity {
    ep_vec3 up; ///< Unit. Where nothing pulls it is still the way that people would stand.
    ep_vec3 acceleration;
    bool is_weightless;
} ep_gravity;

/// A frame's gravity in its own coordinates, worked out once for all that is in it.
typedef struct ep_pull {
    const ep_body *body; ///< NULL but on a surface.
    ep_vec3 centre;      ///< Of the body.
    ep_vec3 spin;        ///< Of the body or the ring.
    bool is_ring;
    ep_gravity uniform; ///< Anywhere else.
} ep_pull;

ep_pull ep_pull_in(ep_frame *frame);
ep_gravity ep_gravity_from(const ep_pull *pull, const ep_point *point);

/// What is felt at a point of a frame. In open space, that is nothing.
ep_gravity ep_gravity_at(ep_frame *frame, ep_point point);

/// Upright at `position`. Yaw 0 faces -Z, or in a ring along its axis.
ep_quat ep_upright(ep_frame *frame, ep_vec3 position, double yaw_deg);
