// The terrain's height, for whoever asks about many places that are near each other.
#pragma once

#include "sim/math/noise.h"
#include "sim/universe/terrain.h"

enum {
    EP_CONTINENT_OCTAVES = 6,
    EP_RIDGE_OCTAVES = 6,
    EP_DETAIL_OCTAVES = 16
};

/// The last cell of each octave. It is empty when zeroed, and never stale, whatever terrain it was last used for.
typedef struct ep_terrain_cache {
    ep_noise_cell continents[EP_CONTINENT_OCTAVES], ridges[EP_RIDGE_OCTAVES], detail[EP_DETAIL_OCTAVES];
} ep_terrain_cache;

/// The bits of `ep_terrain_height`. `cache` may be NULL.
double ep_terrain_height_with(ep_terrain_cache *cache, const ep_terrain *terrain, ep_vec3 direction);
