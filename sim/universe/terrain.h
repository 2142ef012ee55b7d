// The one height function of a body, in its fixed axes. Gear, queries and clients all use it.
#pragma once

#include "epicycle/query.h"
#include "sim/base/memory.h"
#include "sim/math/vector.h"

/// A pad has faded into the land at this many of its radii.
#define EP_PAD_REACH 3

static inline double ep_pad_radius(const ep_pad_def *pad)
{
    return pad->radius > 0 ? pad->radius : 100;
}

typedef struct ep_pad {
    ep_vec3 direction;
    double radius, height;
} ep_pad;

typedef struct ep_terrain {
    const ep_body_def *def;
    uint64_t seed;
    const ep_pad *pads;
    double highest; ///< No height is above this.
} ep_terrain;

/// The terrain of `def`, with its pads in `arena`.
ep_terrain ep_terrain_make(const ep_body_def *def, uint64_t seed, ep_arena *arena);

/// The height of the ground or the sea above the radius, in a unit `direction`.
double ep_terrain_height(const ep_terrain *terrain, ep_vec3 direction);

ep_ground ep_terrain_ground(const ep_terrain *terrain, ep_vec3 direction);

/// A bound on the ground's rise for each metre along the datum, within `distance` of a unit `direction`. It is sure,
/// and so is far above any slope that there really is.
double ep_terrain_steepest(const ep_terrain *terrain, ep_vec3 direction, double distance);

/// Longitude 0 is +X, east runs toward -Z, and north is +Y.
static inline ep_vec3 ep_direction_at(ep_sincos latitude, ep_sincos longitude)
{
    return (ep_vec3){latitude.cos * longitude.cos, latitude.sin, 0 - latitude.cos * longitude.sin};
}

static inline ep_vec3 ep_direction_at_deg(double latitude_deg, double longitude_deg)
{
    return ep_direction_at(ep_sincos_deg(latitude_deg), ep_sincos_deg(longitude_deg));
}
