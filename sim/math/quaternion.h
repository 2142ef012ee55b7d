// Rotations as unit quaternions.
#pragma once

#include "sim/math/vector.h"

#define EP_IDENTITY ((ep_quat){1, 0, 0, 0})

/// The rotation that applies `b` and then `a`.
EP_INLINE ep_quat ep_compose(ep_quat a, ep_quat b)
{
    return (ep_quat){
        a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
        a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
        a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
        a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
    };
}

EP_INLINE ep_quat ep_inverse(ep_quat q)
{
    return (ep_quat){q.w, -q.x, -q.y, -q.z};
}

EP_INLINE ep_vec3 ep_rotate(ep_quat q, ep_vec3 v)
{
    ep_vec3 axis = {q.x, q.y, q.z};
    ep_vec3 twice = ep_scale(ep_cross(axis, v), 2);
    return ep_add(v, ep_add_scaled(ep_cross(axis, twice), twice, q.w));
}

EP_INLINE ep_vec3 ep_unrotate(ep_quat q, ep_vec3 v)
{
    return ep_rotate(ep_inverse(q), v);
}

/// Scales `q` to unit length. One that is already there to within rounding keeps its bits.
ep_quat ep_normalise(ep_quat q);

/// An anticlockwise turn about a unit `axis`.
ep_quat ep_turn(ep_vec3 axis, double radians);
ep_quat ep_turn_deg(ep_vec3 axis, double degrees);

/// The square of half an angle, up to which five terms give its sine and cosine. A tick's turn is nearly always less.
#define EP_SHORT_TURN 0.01

/// The turn by twice the rotation vector `half`, whose `square` is within that.
EP_INLINE ep_quat ep_short_turn(ep_vec3 half, double square)
{
    double fourth = square * square;
    double cosine = 1 + square * ((-1 / 2.0 + square * (1 / 24.0)) + fourth * (-1 / 720.0 + square * (1 / 40320.0)));
    double sine_per_radian =
        1 + square * ((-1 / 6.0 + square * (1 / 120.0)) + fourth * (-1 / 5040.0 + square * (1 / 362880.0)));
    return (ep_quat){cosine, half.x * sine_per_radian, half.y * sine_per_radian, half.z * sine_per_radian};
}

/// `orientation` after turning for `seconds` at a constant `angular_velocity`, which is in the frame's axes.
EP_INLINE ep_quat ep_spin(ep_quat orientation, ep_vec3 angular_velocity, double seconds)
{
    ep_vec3 half = ep_scale(angular_velocity, seconds / 2);
    double square = ep_dot(half, half);
    if (square == 0) {
        return orientation;
    }
    ep_quat turn = square <= EP_SHORT_TURN ? ep_short_turn(half, square)
                                           : ep_turn(ep_unit(angular_velocity), ep_length(angular_velocity) * seconds);
    ep_quat q = ep_compose(turn, orientation);
    // Its length is off by rounding alone, which one step of Newton's method takes out.
    double factor = 1.5 - 0.5 * ((q.w * q.w + q.x * q.x) + (q.y * q.y + q.z * q.z));
    return (ep_quat){q.w * factor, q.x * factor, q.y * factor, q.z * factor};
}

/// The rotation whose +Y is the unit vector `up`, and whose +Z is the unit vector `back`, at right angles to it.
ep_quat ep_quat_from_axes(ep_vec3 up, ep_vec3 back);

/// The shortest rotation from one unit vector to another.
ep_quat ep_turn_between(ep_vec3 from, ep_vec3 to);

/// The axis of a rotation times its angle, which is at most half a turn.
ep_vec3 ep_rotation_vector(ep_quat q);
