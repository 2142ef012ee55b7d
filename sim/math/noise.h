// Seeded gradient noise in three dimensions.
#pragma once

#include "sim/math/vector.h"

/// A smooth function from -1 to 1, with features about one unit apart.
double ep_noise(uint64_t seed, ep_vec3 point);
