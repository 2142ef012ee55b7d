#include "sim/math/quaternion.h"

#include <float.h>

ep_quat ep_normalise(ep_quat q)
{
    double length = sqrt(q.w * q.w + q.x * q.x + q.y * q.y + q.z * q.z);
    if (fabs(length - 1) <= 2 * DBL_EPSILON) {
        return q;
    }
    return (ep_quat){q.w / length, q.x / length, q.y / length, q.z / length};
}

static ep_quat from_half_angle(ep_vec3 axis, ep_sincos half)
{
    return (ep_quat){half.cos, axis.x * half.sin, axis.y * half.sin, axis.z * half.sin};
}

ep_quat ep_turn(ep_vec3 axis, double radians)
{
    return from_half_angle(axis, ep_sincos_of(radians / 2));
}

ep_quat ep_turn_deg(ep_vec3 axis, double degrees)
{
    return from_half_angle(axis, ep_sincos_deg(degrees / 2));
}

ep_quat ep_quat_from_axes(ep_vec3 up, ep_vec3 back)
{
    // Each row is the quaternion times four of one of its own parts. The row with the largest is the most accurate.
    ep_vec3 x = ep_cross(up, back);
    ep_vec3 y = up;
    ep_vec3 z = back;
    const ep_quat rows[] = {
        {1 + x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x},
        {y.z - z.y, 1 + x.x - y.y - z.z, y.x + x.y, z.x + x.z},
        {z.x - x.z, y.x + x.y, 1 - x.x + y.y - z.z, z.y + y.z},
        {x.y - y.x, z.x + x.z, z.y + y.z, 1 - x.x - y.y + z.z},
    };
    return ep_normalise(rows[rows[0].w >= 1 ? 0 : rows[1].x >= 1 ? 1 : rows[2].y >= 1 ? 2 : 3]);
}

ep_quat ep_turn_between(ep_vec3 from, ep_vec3 to)
{
    ep_vec3 halfway = ep_add(from, to);
    halfway = ep_length(halfway) > 1e-9 ? ep_unit(halfway) : ep_perpendicular(from);
    ep_vec3 axis = ep_cross(from, halfway);
    return ep_normalise((ep_quat){ep_dot(from, halfway), axis.x, axis.y, axis.z});
}

ep_vec3 ep_rotation_vector(ep_quat q)
{
    ep_vec3 axis = ep_scale((ep_vec3){q.x, q.y, q.z}, q.w < 0 ? -1 : 1);
    return ep_scale(ep_unit(axis), 2 * ep_atan2(ep_length(axis), fabs(q.w)));
}
