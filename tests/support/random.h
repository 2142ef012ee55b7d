// Seeded draws for property tests.
#pragma once

#include "sim/base/hash.h"
#include "sim/math/quaternion.h"

static inline double between(ep_random *random, double low, double high)
{
    return ep_random_between(random, low, high);
}

/// As likely in each decade.
static inline double scaled_between(ep_random *random, double low, double high)
{
    return exp(between(random, log(low), log(high)));
}

static inline ep_vec3 any_direction(ep_random *random)
{
    double y = between(random, -1, 1);
    double angle = between(random, 0, EP_TAU);
    return (ep_vec3){sqrt(1 - y * y) * cos(angle), y, sqrt(1 - y * y) * sin(angle)};
}

static inline ep_vec3 any_vector(ep_random *random, double shortest, double longest)
{
    ep_vec3 direction = any_direction(random);
    return ep_scale(direction, scaled_between(random, shortest, longest));
}

static inline ep_quat any_rotation(ep_random *random)
{
    ep_vec3 axis = any_direction(random);
    return ep_turn(axis, between(random, -EP_PI, EP_PI));
}
