#include "sim/guidance/homing.h"

static double engine_of(const ep_craft *craft)
{
    return ep_largest(craft->thrust) / craft->mass;
}

static double time_to_go(double range, double closing, double boost)
{
    return 2 * range / (closing + sqrt(closing * closing + 2 * boost * range));
}

double ep_time_to_hit(const ep_craft *craft, ep_point target)
{
    double range = ep_length(target.position);
    ep_vec3 sight = ep_unit(target.position);
    double closing = -ep_dot(target.velocity, sight);
    double crossing = ep_length(ep_flatten(target.velocity, sight));
    double spare = ep_craft_delta_v(craft) - crossing;
    double fastest = ep_max(closing, (closing + spare) / 2);
    if (!(spare >= 0 && fastest > 0 && range > 0)) {
        return range > 0 ? INFINITY : 0;
    }
    return crossing / engine_of(craft) + ep_max(time_to_go(range, closing, engine_of(craft)), range / fastest);
}

ep_vec3 ep_steer_homing(const ep_craft *craft, ep_point target, ep_vec3 evasion)
{
    static const double NAVIGATION_GAIN = 4;
    // Some thrust always goes to closing, or a missile with too little to steer would only circle.
    static const double MOST_ACROSS = 0.98;
    double engine = engine_of(craft);
    double range = ep_length(target.position);
    if (range == 0) {
        return EP_ZERO;
    }
    ep_vec3 sight = ep_unit(target.position);
    double closing = -ep_dot(target.velocity, sight);

    // It keeps as much change of speed in hand, for steering, as it has closing speed.
    double throttle = ep_clamp((ep_craft_delta_v(craft) - closing) / (2 * engine), 0, 1);
    double boost = ep_max(throttle, 1e-3) * engine / 2;
    double seconds = ep_max(time_to_go(range, closing, boost), 2 * craft->tick);
    ep_vec3 miss = ep_flatten(ep_combine(target.velocity, seconds, evasion, seconds * seconds / 2), sight);
    ep_vec3 across = ep_limited(ep_scale(miss, NAVIGATION_GAIN / (seconds * seconds)), MOST_ACROSS * engine);
    return ep_add_scaled(across, sight, throttle * sqrt(engine * engine - ep_dot(across, across)));
}
