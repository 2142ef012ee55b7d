// The ground around a site, from cubics through its heights at every metre, and a cache of those heights.
//
// Where a cubic would miss, as at a shore or on a ridge, the terrain itself answers. Either way the answer follows from
// the plot and the point alone, whatever the cache holds.
#pragma once

#include "sim/math/quaternion.h"
#include "sim/universe/terrain_cache.h"

/// A body's ground, in the coordinates of a site on it.
typedef struct ep_plot {
    const ep_terrain *terrain;
    ep_quat orientation; ///< Of the site, in the body's fixed axes.
    ep_vec3 centre;      ///< Of the body.
    uint64_t key;        ///< Another terrain or site must have another.
    int64_t tick;        ///< Tells the cache what is in use.
} ep_plot;

/// Empty when zeroed.
typedef struct ep_heightmap {
    struct ep_tile_label *labels;
    struct ep_tile *tiles;
    size_t count;
    ep_terrain_cache octaves;

    /// A copy of the cell that each asker was last in. They are read in order, while the tiles are all over memory.
    struct ep_last_cell *last_cells;
    size_t last_cell_count; ///< A power of two, or 0.
} ep_heightmap;

/// How far a point is over the ground, to about a millimetre, or with no `heightmap` exactly. `normal` may be NULL.
double ep_heightmap_height(ep_heightmap *heightmap, const ep_plot *plot, ep_vec3 point, ep_vec3 *normal);

/// A point, and the answers about it.
typedef struct ep_height_query {
    ep_vec3 point;
    size_t
        asker; ///< It decides nothing. A point that moves a little at a time is answered sooner if it keeps its number.
    double height;
    ep_vec3 normal;
} ep_height_query;

/// Makes room to remember so many askers.
void ep_heightmap_expect(ep_heightmap *heightmap, size_t askers);

/// The same bits for many points, and sooner, since it waits for their memory all at once.
void ep_heightmap_answer(ep_heightmap *heightmap, const ep_plot *plot, ep_height_query *queries, size_t count);

void ep_heightmap_free(ep_heightmap *heightmap);
