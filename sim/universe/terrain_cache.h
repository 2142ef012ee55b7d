// The terrain's height, for whoever asks about many places that are near each other.
#pragma once

#include "sim/math/noise.h"
#include "sim/universe/terrain.h"

enum {
    EP_CONTINENT_OCTAVES = 6,
    EP_RIDGE_OCTAVES = 6,
    EP_DETAIL_OCTAVES = 16
};

/// What a layer's octaves were started for.
typedef struct ep_layer_label {
    uint64_t seed;
    double wavelength; ///< 0 until they have been.
    int count;
} ep_layer_label;

#define EP_TERRAIN_LAYER(most)                                                                                         \
    struct {                                                                                                           \
        ep_layer_label label;                                                                                          \
        ep_octaves octaves[((most) + EP_NOISE_LANES - 1) / EP_NOISE_LANES];                                            \
    }

/// The last cell of each octave. It is empty when zeroed, and never stale, whatever terrain it was last used for.
typedef struct ep_terrain_cache {
    EP_TERRAIN_LAYER(EP_CONTINENT_OCTAVES) continents;
    EP_TERRAIN_LAYER(EP_RIDGE_OCTAVES) ridges;
    EP_TERRAIN_LAYER(EP_DETAIL_OCTAVES) detail;
} ep_terrain_cache;

/// The bits of `ep_terrain_height`. `cache` may be NULL.
double ep_terrain_height_with(ep_terrain_cache *cache, const ep_terrain *terrain, ep_vec3 direction);
