// Seeded gradient noise in three dimensions, four octaves at a time.
#pragma once

#include "epicycle/types.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    EP_NOISE_LANES = 4
};

/// A value for each octave.
typedef double ep_noise_lanes __attribute__((vector_size(8 * EP_NOISE_LANES), aligned(8)));

/// Some octaves, each with the cell of its lattice that was last sampled. Its slopes are most of a sample's cost.
typedef struct ep_octaves {
    uint64_t seeds[EP_NOISE_LANES];
    ep_noise_lanes frequency;
    ep_noise_lanes shift[3], low[3];
    uint64_t corners[8][EP_NOISE_LANES]; ///< Their hashes. The bits of an index, from the top, are x, y and z.
    ep_noise_lanes slopes[8][3];
} ep_octaves;

/// Sets up the octaves from `first`, of which there are `count` or as many as fit. Each has twice the frequency of the
/// one before, and octave 0 has `frequency`.
void ep_start_octaves(ep_octaves *octaves, uint64_t seed, double frequency, int first, int count);

/// For each octave, a smooth function from -1 to 1 with features about one wave apart. No earlier sample changes a bit
/// of it, and nor does the processor.
void ep_sample_octaves(ep_octaves *octaves, const ep_vec3 *point, double noise[EP_NOISE_LANES]);
