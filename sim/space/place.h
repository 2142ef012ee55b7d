// Places in the galaxy, as whole sectors plus an offset. A lone double would be 30 km coarse at Sol.
#pragma once

#include "sim/math/vector.h"

/// Metres. An offset within one sector resolves 0.1 mm.
#define EP_SECTOR_SIZE 0x1p40

typedef struct ep_sector {
    int64_t x, y, z;
} ep_sector;

typedef struct ep_place {
    ep_sector sector;
    ep_vec3 offset; ///< From the sector's centre.
} ep_place;

/// `place` moved by `shift`, in the sector that then holds it.
ep_place ep_place_moved(ep_place place, ep_vec3 shift);

/// The vector from one place to another.
ep_vec3 ep_place_between(ep_place from, ep_place to);
