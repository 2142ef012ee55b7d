// Dead reckoning: how wrong a client's copy of an entity may be before it is corrected.
#pragma once

#include "sim/math/quaternion.h"

/// With the rounding of a record, a position is within 2 mm.
#define EP_POSITION_TOLERANCE 0.001
#define EP_SPEED_TOLERANCE 0.01
#define EP_ANGLE_TOLERANCE 0.001
/// What the arithmetic of a coast may be off by, as a share of its position and of its speed.
#define EP_ROUNDING_OF_POSITION 1e-15
#define EP_ROUNDING_OF_SPEED 1e-13

static inline bool ep_is_astray(ep_vec3 position, ep_vec3 velocity, const ep_pose *truth)
{
    ep_vec3 miss = ep_sub(position, truth->position);
    ep_vec3 slip = ep_sub(velocity, truth->velocity);
    double tolerance = EP_POSITION_TOLERANCE + EP_ROUNDING_OF_POSITION * ep_largest(position);
    return ep_dot(slip, slip) > EP_SPEED_TOLERANCE * EP_SPEED_TOLERANCE || ep_dot(miss, miss) > tolerance * tolerance ||
           (ep_is_zero(truth->velocity) && !ep_is_zero(velocity));
}

static inline bool ep_is_copy_wrong(const ep_pose *copy, const ep_pose *truth)
{
    ep_quat turn = ep_compose(copy->orientation, ep_inverse(truth->orientation));
    return ep_is_astray(copy->position, copy->velocity, truth) ||
           turn.x * turn.x + turn.y * turn.y + turn.z * turn.z > EP_ANGLE_TOLERANCE * EP_ANGLE_TOLERANCE / 4;
}
