// Seeded gradient noise in three dimensions.
#pragma once

#include "sim/math/vector.h"

#include <stdint.h>

/// A value for each end of a cell along z.
typedef double ep_noise_pair __attribute__((vector_size(16), aligned(8)));

/// The cell of the lattice that was last sampled, whose slopes are most of a sample's cost. Empty when zeroed.
typedef struct ep_noise_cell {
    bool is_known;
    uint64_t seed;
    ep_vec3 shift;
    ep_vec3 low;
    ep_noise_pair slopes[2][2][3]; ///< By the corner's x and y, and then by axis.
} ep_noise_cell;

/// A smooth function from -1 to 1, with features about one unit apart. What `last` holds changes no bit of it.
double ep_noise(ep_noise_cell *last, uint64_t seed, ep_vec3 point);
