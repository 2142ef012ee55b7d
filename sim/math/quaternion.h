// Rotations as unit quaternions.
#pragma once

#include "sim/math/vector.h"

#define EP_IDENTITY ((ep_quat){1, 0, 0, 0})

/// The rotation that applies `b` and then `a`.
static inline ep_quat ep_compose(ep_quat a, ep_quat b)
{
    return (ep_quat){
        a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
        a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
        a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
        a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
    };
}

static inline ep_quat ep_inverse(ep_quat q)
{
    return (ep_quat){q.w, -q.x, -q.y, -q.z};
}

static inline ep_vec3 ep_rotate(ep_quat q, ep_vec3 v)
{
    ep_vec3 axis = {q.x, q.y, q.z};
    ep_vec3 twice = ep_scale(ep_cross(axis, v), 2);
    return ep_add(v, ep_add_scaled(ep_cross(axis, twice), twice, q.w));
}

static inline ep_vec3 ep_unrotate(ep_quat q, ep_vec3 v)
{
    return ep_rotate(ep_inverse(q), v);
}

/// Scales `q` to unit length. One that is already there to within rounding keeps its bits.
ep_quat ep_normalise(ep_quat q);

/// An anticlockwise turn about a unit `axis`.
ep_quat ep_turn(ep_vec3 axis, double radians);
ep_quat ep_turn_deg(ep_vec3 axis, double degrees);

/// `orientation` after turning for `seconds` at a constant `angular_velocity`, which is in the frame's axes.
ep_quat ep_spin(ep_quat orientation, ep_vec3 angular_velocity, double seconds);

/// The rotation whose +Y is the unit vector `up`, and whose +Z is the unit vector `back`, at right angles to it.
ep_quat ep_quat_from_axes(ep_vec3 up, ep_vec3 back);

/// The shortest rotation from one unit vector to another.
ep_quat ep_turn_between(ep_vec3 from, ep_vec3 to);

/// The axis of a rotation times its angle, which is at most half a turn.
ep_vec3 ep_rotation_vector(ep_quat q);
