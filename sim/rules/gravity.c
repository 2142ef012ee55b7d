#include "sim/rules/gravity.h"

static const ep_vec3 DECK_GRAVITY = {0, -9.81, 0};

/// Metres per second squared. Nobody can walk in less.
static const double WEIGHTLESS = 1e-4;

EP_INLINE ep_vec3 direction_or_up(ep_vec3 vector)
{
    return ep_is_zero(vector) ? EP_UP : ep_unit(vector);
}

EP_INLINE ep_gravity felt(ep_vec3 up, ep_vec3 acceleration)
{
    return (ep_gravity){
        .up = up, .acceleration = acceleration, .is_weightless = -ep_dot(acceleration, up) < WEIGHTLESS};
}

/// The body's spin lightens it, but does not tilt it.
static ep_gravity on_surface(const ep_pull *pull, const ep_point *point)
{
    ep_vec3 out = ep_sub(point->position, pull->centre);
    ep_vec3 up = direction_or_up(out);
    ep_vec3 wind = ep_cross(pull->spin, out);
    ep_vec3 whole = ep_sub(ep_body_gravity(pull->body, out), ep_cross(pull->spin, wind));
    return felt(up, ep_scale(up, ep_dot(whole, up)));
}

/// With the Coriolis term, so that what is thrown flies straight as it is seen from outside.
static ep_gravity in_ring(const ep_pull *pull, const ep_point *point)
{
    ep_vec3 turning = ep_add_scaled(ep_cross(pull->spin, point->position), point->velocity, 2);
    return felt(direction_or_up(ep_scale(ep_flatten(point->position, EP_UP), -1)), ep_cross(turning, pull->spin));
}

static const ep_interior_def *interior_of(const ep_frame *frame)
{
    return ep_host_of(frame) != NULL ? ep_host_of(frame)->class->interior : NULL;
}

ep_pull ep_pull_in(ep_frame *frame)
{
    if (frame->kind == EP_FRAME_SURFACE) {
        const ep_body *body = ep_body_of(frame);
        ep_pose site = ep_frame_pose(frame, ep_at_tick(0));
        return (ep_pull){.body = body,
                         .centre = ep_scale(ep_unrotate(site.orientation, site.position), -1),
                         .spin = ep_scale(ep_unrotate(site.orientation, EP_UP), ep_body_spin(body))};
    }
    const ep_interior_def *interior = interior_of(frame);
    if (interior == NULL) {
        return (ep_pull){.uniform = felt(EP_UP, EP_ZERO)};
    }
    if (interior->spun) {
        const ep_attitude *hull = &ep_host_of(frame)->attitude;
        return (ep_pull){.spin = ep_scale(EP_UP, ep_unrotate(hull->orientation, hull->angular_velocity).y),
                         .is_ring = true};
    }
    ep_vec3 acceleration = interior->gravity != NULL ? *interior->gravity : DECK_GRAVITY;
    return (ep_pull){.uniform = felt(direction_or_up(ep_scale(acceleration, -1)), acceleration)};
}

ep_gravity ep_gravity_from(const ep_pull *pull, const ep_point *point)
{
    return pull->body != NULL ? on_surface(pull, point) : pull->is_ring ? in_ring(pull, point) : pull->uniform;
}

ep_gravity ep_gravity_at(ep_frame *frame, ep_point point)
{
    ep_pull pull = ep_pull_in(frame);
    return ep_gravity_from(&pull, &point);
}

ep_quat ep_upright(ep_frame *frame, ep_vec3 position, double yaw_deg)
{
    ep_vec3 up = ep_gravity_at(frame, (ep_point){.position = position}).up;
    ep_vec3 ahead = ep_flatten(interior_of(frame) != NULL && interior_of(frame)->spun ? EP_UP : EP_FORWARD, up);
    ahead = ep_length(ahead) > 1e-6 ? ep_unit(ahead) : ep_perpendicular(up);
    return ep_normalise(ep_compose(ep_quat_from_axes(up, ep_scale(ahead, -1)), ep_turn_deg(EP_UP, yaw_deg)));
}
