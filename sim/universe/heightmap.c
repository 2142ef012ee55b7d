#include "sim/universe/heightmap.h"

#include "sim/base/hash.h"

enum {
    CELLS = 8,         ///< Along a tile's side, of a metre each.
    NODES = CELLS + 3, ///< A cell's cubic goes through four each way.
    WAYS = 8,          ///< The places in the cache that a tile may have.
    FEWEST_TILES = 16,
    MOST_TILES = 8192
};

/// Metres by which a cubic may miss at the points where it is tried.
static const double TOLERANCE = 4e-4;

/// Metres. The terrain's shortest waves are seldom so rough.
static const double ROUGHEST = 4e-3;

/// The grid is on the plane that touches the body at the site. It serves out to this tangent of the angle from there.
static const double WIDEST_TANGENT = 1;

typedef enum cell_kind {
    UNTRIED,
    SMOOTH,
    CREASED
} cell_kind;

typedef struct ep_tile_label {
    uint64_t plot;
    int64_t x, z;
    int64_t used; ///< One more than the last tick that asked for it, or 0.
} label;

/// It is filled in as its cells are asked for.
typedef struct ep_tile {
    uint8_t kinds[CELLS][CELLS];
    uint16_t known[NODES]; ///< A bit for each height.
    double heights[NODES][NODES];
} tile;

/// Where a point is in the grid.
typedef struct spot {
    double x, z;     ///< Its cell's low corner.
    int column, row; ///< Its cell, within the tile.
    tile *tile;
} spot;

static double height_toward(const ep_plot *plot, ep_vec3 from_centre)
{
    return ep_terrain_height(plot->terrain, ep_unit(ep_rotate(plot->orientation, from_centre)));
}

static double height_in_grid(const ep_plot *plot, double x, double z)
{
    return height_toward(plot, (ep_vec3){x, plot->terrain->def->radius, z});
}

static double true_height_over(const ep_plot *plot, ep_vec3 from_centre)
{
    return ep_length(from_centre) - plot->terrain->def->radius - height_toward(plot, from_centre);
}

/// The normal is from two more heights, where the terrain's own would take five.
static double ask_terrain(const ep_plot *plot, ep_vec3 from_centre, ep_vec3 *normal)
{
    static const double STEP = 0.01;
    double height = true_height_over(plot, from_centre);
    if (normal != NULL) {
        ep_vec3 up = ep_unit(from_centre);
        ep_vec3 along = ep_perpendicular(up);
        ep_vec3 across = ep_cross(up, along);
        ep_vec3 fall = ep_combine(along, true_height_over(plot, ep_add_scaled(from_centre, along, STEP)) - height,
                                  across, true_height_over(plot, ep_add_scaled(from_centre, across, STEP)) - height);
        *normal = ep_unit(ep_add_scaled(fall, up, STEP));
    }
    return height;
}

/// Forgets all that it held.
static void resize(ep_heightmap *heightmap, size_t count)
{
    ep_heightmap_free(heightmap);
    heightmap->labels = ep_allocate(count * sizeof(label));
    heightmap->tiles = ep_allocate(count * sizeof(tile));
    heightmap->count = count;
}

/// The place that has the tile, or else the one of its places that has gone longest unused.
static label *place_for(const ep_heightmap *heightmap, label wanted, bool *is_there)
{
    uint64_t hash = ep_hash_mix(wanted.plot + ((uint64_t)wanted.x << 32), (uint64_t)wanted.z);
    label *first = &heightmap->labels[(hash * WAYS) & (heightmap->count - 1)];
    label *oldest = first;
    for (label *place = first; place < first + WAYS; place++) {
        *is_there = place->x == wanted.x && place->z == wanted.z && place->plot == wanted.plot && place->used != 0;
        if (*is_there) {
            return place;
        }
        if (place->used < oldest->used) {
            oldest = place;
        }
    }
    return oldest;
}

/// The cache grows sooner than give up a tile that is in use.
static tile *tile_for(ep_heightmap *heightmap, label wanted)
{
    if (heightmap->count == 0) {
        resize(heightmap, FEWEST_TILES);
    }
    bool is_there = false;
    label *place = place_for(heightmap, wanted, &is_there);
    if (!is_there && place->used == wanted.used && heightmap->count < MOST_TILES) {
        resize(heightmap, 2 * heightmap->count);
        return tile_for(heightmap, wanted);
    }
    tile *found = &heightmap->tiles[place - heightmap->labels];
    if (!is_there) {
        memset(found->kinds, UNTRIED, sizeof found->kinds);
        memset(found->known, 0, sizeof found->known);
    }
    *place = wanted;
    return found;
}

static spot spot_at(ep_heightmap *heightmap, const ep_plot *plot, double x, double z)
{
    spot at = {.x = floor(x), .z = floor(z)};
    at.column = (int)((uint64_t)(int64_t)at.x % CELLS);
    at.row = (int)((uint64_t)(int64_t)at.z % CELLS);
    at.tile = tile_for(heightmap, (label){.plot = plot->key,
                                          .x = (int64_t)at.x - at.column,
                                          .z = (int64_t)at.z - at.row,
                                          .used = plot->tick + 1});
    return at;
}

typedef struct cubic {
    double value, slope;
} cubic;

EP_INLINE double third_difference(const double values[4])
{
    return (values[3] - values[0]) + 3 * (values[1] - values[2]);
}

/// The cubic through values at -1, 0, 1 and 2, at `t`.
EP_INLINE cubic cubic_at(const double values[4], double t)
{
    double second = (values[0] + values[2]) / 2 - values[1];
    double third = third_difference(values) * (1 / 6.0);
    double first = (values[2] - values[0]) / 2 - third;
    return (cubic){.value = values[1] + t * (first + t * (second + t * third)),
                   .slope = first + t * (2 * second + 3 * t * third)};
}

/// The slopes along x and z, with the height between them.
EP_INLINE ep_vec3 interpolate(const spot *at, double along_x, double along_z)
{
    double values[4];
    double slopes[4];
    for (int i = 0; i < 4; i++) {
        cubic line = cubic_at(&at->tile->heights[at->row + i][at->column], along_x);
        values[i] = line.value;
        slopes[i] = line.slope;
    }
    cubic across = cubic_at(values, along_z);
    return (ep_vec3){cubic_at(slopes, along_z).value, across.value, across.slope};
}

static void measure_nodes(const ep_plot *plot, const spot *at)
{
    for (int i = 0; i < 4; i++) {
        for (int j = 0; j < 4; j++) {
            uint16_t bit = (uint16_t)(1U << (at->column + j));
            if ((at->tile->known[at->row + i] & bit) == 0) {
                at->tile->known[at->row + i] |= bit;
                at->tile->heights[at->row + i][at->column + j] = height_in_grid(plot, at->x + j - 1, at->z + i - 1);
            }
        }
    }
}

static bool fits_at(const ep_plot *plot, const spot *at, double along_x, double along_z)
{
    double truth = height_in_grid(plot, at->x + along_x, at->z + along_z);
    return fabs(interpolate(at, along_x, along_z).y - truth) < TOLERANCE;
}

/// In metres. It is next to nothing on smooth ground, and large where a crease runs aslant among the nodes.
static double roughness_of(const spot *at)
{
    double rows[4];
    for (int i = 0; i < 4; i++) {
        rows[i] = third_difference(&at->tile->heights[at->row + i][at->column]);
    }
    return fabs(third_difference(rows));
}

/// A crease can pass any one of these tests by chance, but hardly all.
static cell_kind try_cell(const ep_plot *plot, const spot *at)
{
    measure_nodes(plot, at);
    bool fits = roughness_of(at) < ROUGHEST && fits_at(plot, at, 0.25, 0.375) && fits_at(plot, at, 0.625, 0.75);
    return fits ? SMOOTH : CREASED;
}

double ep_heightmap_height(ep_heightmap *heightmap, const ep_plot *plot, ep_vec3 point, ep_vec3 *normal)
{
    ep_vec3 out = ep_sub(point, plot->centre);
    if (heightmap == NULL || !(ep_max(fabs(out.x), fabs(out.z)) < WIDEST_TANGENT * out.y)) {
        return ask_terrain(plot, out, normal);
    }
    double radius = plot->terrain->def->radius;
    double scale = radius / out.y;
    double x = out.x * scale;
    double z = out.z * scale;
    spot at = spot_at(heightmap, plot, x, z);
    uint8_t *kind = &at.tile->kinds[at.row][at.column];
    if (*kind == UNTRIED) {
        *kind = (uint8_t)try_cell(plot, &at);
    }
    if (*kind == CREASED) {
        return ask_terrain(plot, out, normal);
    }
    ep_vec3 ground = interpolate(&at, x - at.x, z - at.z);
    double distance = ep_length(out);
    if (normal != NULL) {
        ep_vec3 rise = {ground.x, -(ground.x * out.x + ground.z * out.z) / out.y, ground.z};
        *normal = ep_unit(ep_combine(out, 1 / distance, rise, -scale));
    }
    return distance - radius - ground.y;
}

void ep_heightmap_free(ep_heightmap *heightmap)
{
    free(heightmap->labels);
    free(heightmap->tiles);
}
