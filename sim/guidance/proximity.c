#include "sim/guidance/proximity.h"

/// Straight for the goal, unless the sphere is in the way. Then along the tangent, or out of the sphere.
static ep_vec3 way_round(const ep_closing *closing, ep_vec3 position, ep_vec3 goal)
{
    static const double PASSING_RADII = 1.1;
    ep_vec3 straight = ep_unit(ep_sub(goal, position));
    ep_vec3 inward = ep_sub(closing->obstacle, position);
    double distance = ep_length(inward);
    double radius = PASSING_RADII * closing->keep_out;
    double along = ep_dot(inward, straight);
    if (distance == 0 || (distance > radius && (along <= 0 || along >= ep_distance(goal, position)))) {
        return straight;
    }
    inward = ep_unit(inward);
    double most_inward = distance > radius ? sqrt(1 - (radius / distance) * (radius / distance))
                                           : ep_max((distance - radius) / (radius - closing->keep_out) / 2, -1);
    if (ep_dot(straight, inward) <= most_inward) {
        return straight;
    }
    ep_vec3 aside = ep_flatten(straight, inward);
    aside = ep_length(aside) > 1e-6 ? ep_unit(aside) : ep_perpendicular(inward);
    return ep_combine(inward, most_inward, aside, sqrt(1 - most_inward * most_inward));
}

/// The ship turns with the hull only as far as it has to, so a port on the axis of a fast spin is easy to reach.
static ep_vec3 carried(const ep_closing *closing, ep_vec3 position, ep_vec3 goal)
{
    ep_vec3 here = ep_cross(closing->spin, position);
    ep_vec3 there = ep_cross(closing->spin, goal);
    bool is_farther_out = closing->keep_out > 0 && ep_dot(here, here) > ep_dot(there, there);
    return is_farther_out ? ep_scale(here, ep_dot(there, there) / ep_dot(here, here)) : here;
}

static ep_vec3 wanted_velocity(const ep_closing *closing, ep_vec3 position, ep_vec3 goal, double lag)
{
    // From far off it may go faster, so as to cover the distance in about this many seconds.
    static const double LONG_HAUL = 300;
    double distance = ep_distance(position, goal);
    double speed = ep_min(ep_stopping_speed(distance, closing->braking, 3 * lag), closing->top_speed);
    if (closing->keep_out == 0) {
        return ep_add_scaled(carried(closing, position, goal), ep_unit(ep_sub(goal, position)), speed);
    }
    double clear = ep_max(ep_distance(position, closing->obstacle) - closing->keep_out, 0);
    speed = ep_min(speed, sqrt(2 * closing->braking * (clear + closing->keep_out)));
    speed = ep_min(speed, ep_max(distance / LONG_HAUL, sqrt(closing->braking * LONG_HAUL)));
    return ep_add_scaled(carried(closing, position, goal), way_round(closing, position, goal), speed);
}

ep_vec3 ep_steer_closing(const ep_closing *closing, ep_point ship, double tick)
{
    static const double QUICKEST = 0.4;
    double lag = ep_max(QUICKEST, 1.5 * tick);
    ep_vec3 wanted = wanted_velocity(closing, ship.position, closing->goal, lag);
    ep_vec3 next = wanted_velocity(closing, ep_add_scaled(ship.position, ship.velocity, tick),
                                   ep_rotate(ep_spin(EP_IDENTITY, closing->spin, tick), closing->goal), lag);
    return ep_combine(ep_sub(next, wanted), 1 / tick, ep_sub(wanted, ship.velocity), 1 / lag);
}
