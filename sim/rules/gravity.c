#include "sim/rules/gravity.h"

static const ep_vec3 DECK_GRAVITY = {0, -9.81, 0};

/// Metres per second squared. Nobody can walk in less.
static const double WEIGHTLESS = 1e-4;

static ep_vec3 direction_or_up(ep_vec3 vector)
{
    return ep_is_zero(vector) ? EP_UP : ep_unit(vector);
}

static ep_gravity on_surface(ep_frame *frame, ep_vec3 position)
{
    const ep_body *body = ep_body_of(frame);
    ep_pose site = ep_frame_pose(frame, ep_at_tick(0));
    ep_vec3 fixed = ep_add(site.position, ep_rotate(site.orientation, position));
    ep_vec3 pull = ep_sub(ep_body_gravity(body, fixed), ep_body_wind(body, ep_body_wind(body, fixed)));
    ep_vec3 up = ep_unrotate(site.orientation, direction_or_up(fixed));
    return (ep_gravity){up, ep_scale(up, ep_dot(pull, ep_unit(fixed)))};
}

/// With the Coriolis term, so that what is thrown flies straight as it is seen from outside.
static ep_gravity in_ring(const ep_entity *hull, ep_point point)
{
    ep_vec3 spin = ep_scale(EP_UP, ep_unrotate(hull->attitude.orientation, hull->attitude.angular_velocity).y);
    ep_vec3 turning = ep_add_scaled(ep_cross(spin, point.position), point.velocity, 2);
    return (ep_gravity){direction_or_up(ep_scale(ep_flatten(point.position, EP_UP), -1)), ep_cross(turning, spin)};
}

static const ep_interior_def *interior_of(const ep_frame *frame)
{
    return ep_host_of(frame) != NULL ? ep_host_of(frame)->class->interior : NULL;
}

ep_gravity ep_gravity_at(ep_frame *frame, ep_point point)
{
    const ep_interior_def *interior = interior_of(frame);
    ep_gravity felt = {EP_UP};
    if (frame->kind == EP_FRAME_SURFACE) {
        felt = on_surface(frame, point.position);
    } else if (interior != NULL && interior->spun) {
        felt = in_ring(ep_host_of(frame), point);
    } else if (interior != NULL) {
        felt.acceleration = interior->gravity != NULL ? *interior->gravity : DECK_GRAVITY;
        felt.up = direction_or_up(ep_scale(felt.acceleration, -1));
    }
    felt.is_weightless = -ep_dot(felt.acceleration, felt.up) < WEIGHTLESS;
    return felt;
}

ep_quat ep_upright(ep_frame *frame, ep_vec3 position, double yaw_deg)
{
    ep_vec3 up = ep_gravity_at(frame, (ep_point){position}).up;
    ep_vec3 ahead = ep_flatten(interior_of(frame) != NULL && interior_of(frame)->spun ? EP_UP : EP_FORWARD, up);
    ahead = ep_length(ahead) > 1e-6 ? ep_unit(ahead) : ep_perpendicular(up);
    return ep_normalise(ep_compose(ep_quat_from_axes(up, ep_scale(ahead, -1)), ep_turn_deg(EP_UP, yaw_deg)));
}
