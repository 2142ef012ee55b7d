// The height function of every body, worked out on the client with the same bits as on the server.
//
// A sampler shares nothing with a client or with another sampler, so a thread that makes meshes can have its own.
#pragma once

#include "epicycle/types.h"

typedef struct ep_terrain_sampler ep_terrain_sampler;

/// Takes the result of `world.definition`. NULL on failure, as for a generator that is newer than this library.
EP_API ep_terrain_sampler *ep_terrain_sampler_create(const char *definition, ep_error *error);
EP_API void ep_terrain_sampler_destroy(ep_terrain_sampler *sampler);

/// What `terrain.get` returns. The vectors are in the body's fixed frame.
typedef struct ep_terrain_point {
    double height; ///< Of the ground or the sea, over the body's radius.
    double depth;  ///< Of the sea, or 0 on land.
    ep_vec3 normal, position;
} ep_terrain_point;

/// The ground in each of `count` directions, of any length, from the centre of a body. That is a name or a frame id.
EP_API bool ep_terrain_sampler_get(ep_terrain_sampler *sampler, const char *body, const ep_vec3 *directions,
                                   ep_terrain_point *points, size_t count, ep_error *error);
