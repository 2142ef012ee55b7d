// The attitude that a hold asks for, as a function of where a hull is and how it moves.
#pragma once

#include "epicycle/command.h"
#include "sim/math/quaternion.h"
#include "sim/orbit/conic.h"

typedef struct ep_attitude {
    ep_quat orientation;
    ep_vec3 angular_velocity;
} ep_attitude;

/// What a hold steers by, all in the axes of one frame.
typedef struct ep_bearings {
    ep_point point;  ///< From the centre that is orbited, or for EP_HOLD_TARGET from the target.
    ep_vec3 gravity; ///< How the velocity changes.
    bool fixes_roll; ///< Whether the orbit's plane also decides the turn about the axis that is pointed.
} ep_bearings;

/// The attitude to hold. What the hold leaves open, or cannot tell, stays as it is in `present`.
ep_attitude ep_hold_attitude(ep_hold hold, ep_bearings bearings, ep_quat present);

/// `present`, turned the shortest way to put one of its own axes along a unit `direction`.
ep_quat ep_point_axis(ep_quat present, ep_vec3 axis, ep_vec3 direction);
