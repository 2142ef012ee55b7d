#include "sim/state/hold.h"

ep_quat ep_point_axis(ep_quat present, ep_vec3 axis, ep_vec3 direction)
{
    if (ep_is_zero(direction)) {
        return present;
    }
    return ep_normalise(ep_compose(ep_turn_between(ep_rotate(present, axis), direction), present));
}

/// How fast the direction of `vector` turns while it changes at `rate`.
static ep_vec3 turning(ep_vec3 vector, ep_vec3 rate)
{
    double square = ep_dot(vector, vector);
    return square > 1e-12 ? ep_scale(ep_cross(vector, rate), 1 / square) : EP_ZERO;
}

typedef struct aim {
    ep_vec3 nose, roof;
} aim;

static aim aim_of(ep_hold hold, ep_vec3 forward, ep_vec3 outward, ep_vec3 normal)
{
    double sign = hold == EP_HOLD_PROGRADE || hold == EP_HOLD_NORMAL || hold == EP_HOLD_RADIAL_OUT ? 1 : -1;
    switch (hold) {
    case EP_HOLD_PROGRADE:
    case EP_HOLD_RETROGRADE:
        return (aim){.nose = ep_scale(forward, sign), .roof = normal};
    case EP_HOLD_NORMAL:
    case EP_HOLD_ANTINORMAL:
        return (aim){.nose = ep_scale(normal, sign), .roof = outward};
    case EP_HOLD_RADIAL_OUT:
    case EP_HOLD_RADIAL_IN:
        // As for a maneuver, radial is at right angles to the velocity, wherever there is a plane to say how.
        return (aim){.nose = ep_scale(ep_is_zero(normal) ? outward : ep_cross(forward, normal), sign), .roof = normal};
    case EP_HOLD_SURFACE_UP:
        return (aim){.nose = ep_cross(normal, outward), .roof = outward};
    default:
        return (aim){.nose = ep_scale(outward, -1), .roof = EP_ZERO};
    }
}

ep_attitude ep_hold_attitude(ep_hold hold, ep_bearings bearings, ep_quat present)
{
    ep_point point = bearings.point;
    ep_vec3 forward = ep_length(point.velocity) > 1e-6 ? ep_unit(point.velocity) : EP_ZERO;
    ep_vec3 outward = ep_unit(point.position);
    ep_vec3 across = ep_cross(outward, forward);
    aim wanted = aim_of(hold, forward, outward, ep_length(across) > 1e-9 ? ep_unit(across) : EP_ZERO);
    bool follows_velocity = hold == EP_HOLD_PROGRADE || hold == EP_HOLD_RETROGRADE || hold == EP_HOLD_RADIAL_OUT ||
                            hold == EP_HOLD_RADIAL_IN;
    ep_vec3 rate =
        follows_velocity ? turning(point.velocity, bearings.gravity) : turning(point.position, point.velocity);
    if (bearings.fixes_roll && !ep_is_zero(wanted.nose) && !ep_is_zero(wanted.roof)) {
        return (ep_attitude){.orientation = ep_quat_from_axes(wanted.roof, ep_scale(wanted.nose, -1)),
                             .angular_velocity = rate};
    }
    return hold == EP_HOLD_SURFACE_UP
               ? (ep_attitude){.orientation = ep_point_axis(present, EP_UP, wanted.roof), .angular_velocity = rate}
               : (ep_attitude){.orientation = ep_point_axis(present, EP_FORWARD, wanted.nose),
                               .angular_velocity = rate};
}
