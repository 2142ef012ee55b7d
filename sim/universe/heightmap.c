#include "sim/universe/heightmap.h"

#include "sim/base/hash.h"
#include "sim/base/memory.h"

enum {
    CELLS = 8,         ///< Along a tile's side, of a metre each.
    NODES = CELLS + 3, ///< A cell's cubic goes through four each way.
    WAYS = 8,          ///< The places in the cache that a tile may have.
    FEWEST_TILES = 16,
    MOST_TILES = 8192,
    FEWEST_LAST_CELLS = 16,
    QUERIES_AT_ONCE = 16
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

/// A smooth cell.
typedef struct ep_last_cell {
    uint64_t plot;
    double x, z;
    size_t place; ///< Of its tile, plus one, or 0 if there is no cell.
    double heights[4][4];
} last_cell;

/// Where a point is in the grid.
typedef struct spot {
    ep_vec3 out;             ///< From the body's centre.
    bool is_in_grid;         ///< If not, the rest is unset.
    double scale;            ///< What takes `out` onto the grid's plane.
    double x, z;             ///< Its cell's low corner.
    double along_x, along_z; ///< From that.
    int column, row;         ///< Its cell, within the tile.
    label wanted;
    uint64_t hash;
    size_t place; ///< Of the tile, in the cache.
    tile *tile;
} spot;

static double height_toward(ep_terrain_cache *octaves, const ep_plot *plot, ep_vec3 from_centre)
{
    return ep_terrain_height_with(octaves, plot->terrain, ep_unit(ep_rotate(plot->orientation, from_centre)));
}

static double height_in_grid(ep_terrain_cache *octaves, const ep_plot *plot, double x, double z)
{
    return height_toward(octaves, plot, (ep_vec3){x, plot->terrain->def->radius, z});
}

static double true_height_over(ep_terrain_cache *octaves, const ep_plot *plot, ep_vec3 from_centre)
{
    return ep_length(from_centre) - plot->terrain->def->radius - height_toward(octaves, plot, from_centre);
}

/// The normal is from two more heights, where the terrain's own would take five.
static double ask_terrain(ep_terrain_cache *octaves, const ep_plot *plot, ep_vec3 from_centre, ep_vec3 *normal)
{
    static const double STEP = 0.01;
    double height = true_height_over(octaves, plot, from_centre);
    if (normal != NULL) {
        ep_vec3 up = ep_unit(from_centre);
        ep_vec3 along = ep_perpendicular(up);
        ep_vec3 across = ep_cross(up, along);
        ep_vec3 fall =
            ep_combine(along, true_height_over(octaves, plot, ep_add_scaled(from_centre, along, STEP)) - height, across,
                       true_height_over(octaves, plot, ep_add_scaled(from_centre, across, STEP)) - height);
        *normal = ep_unit(ep_add_scaled(fall, up, STEP));
    }
    return height;
}

/// Forgets all that it held.
static void resize(ep_heightmap *heightmap, size_t count)
{
    free(heightmap->labels);
    free(heightmap->tiles);
    for (size_t i = 0; i < heightmap->last_cell_count; i++) {
        heightmap->last_cells[i].place = 0;
    }
    heightmap->labels = ep_allocate(count * sizeof(label));
    heightmap->tiles = ep_allocate(count * sizeof(tile));
    heightmap->count = count;
}

EP_INLINE bool is_label_of(const label *place, const spot *at)
{
    return place->x == at->wanted.x && place->z == at->wanted.z && place->plot == at->wanted.plot && place->used != 0;
}

/// The first of the places that a tile may have.
EP_INLINE label *places_for(const ep_heightmap *heightmap, const spot *at)
{
    return &heightmap->labels[(at->hash * WAYS) & (heightmap->count - 1)];
}

/// Takes the place that has gone longest unused. The cache grows sooner than give up a tile that is in use.
static label *start_tile(ep_heightmap *heightmap, const spot *at)
{
    label *first = places_for(heightmap, at);
    label *oldest = first;
    for (label *place = first; place < first + WAYS; place++) {
        oldest = place->used < oldest->used ? place : oldest;
    }
    if (oldest->used == at->wanted.used && heightmap->count < MOST_TILES) {
        resize(heightmap, 2 * heightmap->count);
        return start_tile(heightmap, at);
    }
    tile *fresh = &heightmap->tiles[oldest - heightmap->labels];
    memset(fresh->kinds, UNTRIED, sizeof fresh->kinds);
    memset(fresh->known, 0, sizeof fresh->known);
    *oldest = at->wanted;
    return oldest;
}

EP_INLINE void find_tile(ep_heightmap *heightmap, spot *at)
{
    label *place = places_for(heightmap, at);
    const label *end = place + WAYS;
    while (place < end && !is_label_of(place, at)) {
        place++;
    }
    place = place < end ? place : start_tile(heightmap, at);
    place->used = at->wanted.used;
    at->place = (size_t)(place - heightmap->labels);
}

/// Fills in all of a spot but its tile.
EP_INLINE void locate(spot *at, const ep_plot *plot, ep_vec3 point)
{
    ep_vec3 out = at->out = ep_sub(point, plot->centre);
    at->is_in_grid = ep_max(fabs(out.x), fabs(out.z)) < WIDEST_TANGENT * out.y;
    if (!at->is_in_grid) {
        return;
    }
    at->scale = plot->terrain->def->radius / out.y;
    at->x = floor(out.x * at->scale);
    at->z = floor(out.z * at->scale);
    at->along_x = out.x * at->scale - at->x;
    at->along_z = out.z * at->scale - at->z;
    at->column = (int)((uint64_t)(int64_t)at->x % CELLS);
    at->row = (int)((uint64_t)(int64_t)at->z % CELLS);
    at->wanted = (label){
        .plot = plot->key, .x = (int64_t)at->x - at->column, .z = (int64_t)at->z - at->row, .used = plot->tick + 1};
    at->hash = ep_hash_mix(plot->key + ((uint64_t)at->wanted.x << 32), (uint64_t)at->wanted.z);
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
EP_INLINE ep_vec3 interpolate_rows(const double *const rows[4], double along_x, double along_z)
{
    double values[4];
    double slopes[4];
    for (int i = 0; i < 4; i++) {
        cubic line = cubic_at(rows[i], along_x);
        values[i] = line.value;
        slopes[i] = line.slope;
    }
    cubic across = cubic_at(values, along_z);
    return (ep_vec3){cubic_at(slopes, along_z).value, across.value, across.slope};
}

EP_INLINE const double *row_of(const spot *at, int row)
{
    return &at->tile->heights[at->row + row][at->column];
}

EP_INLINE ep_vec3 interpolate(const spot *at, double along_x, double along_z)
{
    const double *const rows[4] = {row_of(at, 0), row_of(at, 1), row_of(at, 2), row_of(at, 3)};
    return interpolate_rows(rows, along_x, along_z);
}

static void measure_nodes(ep_terrain_cache *octaves, const ep_plot *plot, const spot *at)
{
    for (int i = 0; i < 4; i++) {
        for (int j = 0; j < 4; j++) {
            uint16_t bit = (uint16_t)(1U << (at->column + j));
            if ((at->tile->known[at->row + i] & bit) == 0) {
                at->tile->known[at->row + i] |= bit;
                at->tile->heights[at->row + i][at->column + j] =
                    height_in_grid(octaves, plot, at->x + j - 1, at->z + i - 1);
            }
        }
    }
}

static bool fits_at(ep_terrain_cache *octaves, const ep_plot *plot, const spot *at, double along_x, double along_z)
{
    double truth = height_in_grid(octaves, plot, at->x + along_x, at->z + along_z);
    return fabs(interpolate(at, along_x, along_z).y - truth) < TOLERANCE;
}

/// In metres. It is next to nothing on smooth ground, and large where a crease runs aslant among the nodes.
static double roughness_of(const spot *at)
{
    double rows[4];
    for (int i = 0; i < 4; i++) {
        rows[i] = third_difference(row_of(at, i));
    }
    return fabs(third_difference(rows));
}

/// A crease can pass any one of these tests by chance, but hardly all.
static cell_kind try_cell(ep_terrain_cache *octaves, const ep_plot *plot, const spot *at)
{
    measure_nodes(octaves, plot, at);
    bool fits = roughness_of(at) < ROUGHEST && fits_at(octaves, plot, at, 0.25, 0.375) &&
                fits_at(octaves, plot, at, 0.625, 0.75);
    return fits ? SMOOTH : CREASED;
}

/// `ground` is as `interpolate` gives it.
EP_INLINE double height_over(const ep_plot *plot, const spot *at, ep_vec3 ground, ep_vec3 *normal)
{
    ep_vec3 out = at->out;
    double distance = ep_length(out);
    if (normal != NULL) {
        ep_vec3 rise = {ground.x, -(ground.x * out.x + ground.z * out.z) / out.y, ground.z};
        *normal = ep_unit(ep_combine(out, 1 / distance, rise, -at->scale));
    }
    return distance - plot->terrain->def->radius - ground.y;
}

/// A spot that is in the grid has its place.
EP_INLINE double height_at(ep_heightmap *heightmap, const ep_plot *plot, spot *at, ep_vec3 *normal)
{
    ep_vec3 out = at->out;
    if (!at->is_in_grid) {
        return ask_terrain(&heightmap->octaves, plot, out, normal);
    }
    at->tile = &heightmap->tiles[at->place];
    uint8_t *kind = &at->tile->kinds[at->row][at->column];
    if (*kind == UNTRIED) {
        *kind = (uint8_t)try_cell(&heightmap->octaves, plot, at);
    }
    if (*kind == CREASED) {
        return ask_terrain(&heightmap->octaves, plot, out, normal);
    }
    return height_over(plot, at, interpolate(at, at->along_x, at->along_z), normal);
}

static void make_ready(ep_heightmap *heightmap)
{
    if (heightmap->count == 0) {
        resize(heightmap, FEWEST_TILES);
    }
}

double ep_heightmap_height(ep_heightmap *heightmap, const ep_plot *plot, ep_vec3 point, ep_vec3 *normal)
{
    if (heightmap == NULL) {
        return ask_terrain(NULL, plot, ep_sub(point, plot->centre), normal);
    }
    make_ready(heightmap);
    spot at;
    locate(&at, plot, point);
    if (at.is_in_grid) {
        find_tile(heightmap, &at);
    }
    return height_at(heightmap, plot, &at, normal);
}

static void prefetch_cell(const tile *own, const spot *at)
{
    ep_prefetch(&own->kinds[at->row][at->column]);
    for (int i = 0; i < 4; i++) {
        ep_prefetch(&own->heights[at->row + i][at->column]);
        ep_prefetch(&own->heights[at->row + i][at->column + 3]);
    }
}

void ep_heightmap_expect(ep_heightmap *heightmap, size_t askers)
{
    // Twice as many, so that several plots can share them.
    if (heightmap->last_cell_count < 2 * askers) {
        size_t count = FEWEST_LAST_CELLS;
        while (count < 2 * askers) {
            count *= 2;
        }
        free(heightmap->last_cells);
        heightmap->last_cells = ep_allocate(count * sizeof(last_cell));
        heightmap->last_cell_count = count;
    }
}

EP_INLINE last_cell *last_cell_of(const ep_heightmap *heightmap, const ep_plot *plot, const ep_height_query *query)
{
    return &heightmap->last_cells[(plot->key + query->asker) & (heightmap->last_cell_count - 1)];
}

/// Returns false unless the spot is in its asker's last cell.
EP_INLINE bool answer_again(ep_heightmap *heightmap, const ep_plot *plot, const spot *at, ep_height_query *query)
{
    const last_cell *last = last_cell_of(heightmap, plot, query);
    if (!at->is_in_grid || last->place == 0 || last->x != at->x || last->z != at->z || last->plot != plot->key) {
        return false;
    }
    // Its tile is still in use.
    heightmap->labels[last->place - 1].used = at->wanted.used;
    const double *const rows[4] = {last->heights[0], last->heights[1], last->heights[2], last->heights[3]};
    query->height = height_over(plot, at, interpolate_rows(rows, at->along_x, at->along_z), &query->normal);
    return true;
}

static void answer_afresh(ep_heightmap *heightmap, const ep_plot *plot, spot *at, ep_height_query *query)
{
    // Another's tile may have taken its place since, or made the cache grow.
    if (at->is_in_grid && !is_label_of(&heightmap->labels[at->place], at)) {
        find_tile(heightmap, at);
    }
    query->height = height_at(heightmap, plot, at, &query->normal);
    if (at->is_in_grid && at->tile->kinds[at->row][at->column] == SMOOTH) {
        last_cell *last = last_cell_of(heightmap, plot, query);
        *last = (last_cell){.plot = plot->key, .x = at->x, .z = at->z, .place = at->place + 1};
        for (int i = 0; i < 4; i++) {
            memcpy(last->heights[i], row_of(at, i), sizeof last->heights[i]);
        }
    }
}

/// Each pass asks for the memory that the next will read.
static void answer_few(ep_heightmap *heightmap, const ep_plot *plot, spot *spots, ep_height_query *const *queries,
                       size_t count)
{
    for (spot *at = spots; at < spots + count; at++) {
        if (at->is_in_grid) {
            find_tile(heightmap, at);
            prefetch_cell(&heightmap->tiles[at->place], at);
        }
    }
    for (size_t i = 0; i < count; i++) {
        answer_afresh(heightmap, plot, &spots[i], queries[i]);
    }
}

void ep_heightmap_answer(ep_heightmap *heightmap, const ep_plot *plot, ep_height_query *queries, size_t count)
{
    make_ready(heightmap);
    ep_heightmap_expect(heightmap, 1);
    spot spots[QUERIES_AT_ONCE];
    ep_height_query *waiting[QUERIES_AT_ONCE];
    size_t waiting_count = 0;
    for (ep_height_query *query = queries; query < queries + count; query++) {
        if (queries + count - query > QUERIES_AT_ONCE) {
            const last_cell *later = last_cell_of(heightmap, plot, query + QUERIES_AT_ONCE);
            ep_prefetch(later);
            ep_prefetch(later->heights[1]);
            ep_prefetch(&later->heights[3][3]);
        }
        spot *at = &spots[waiting_count];
        locate(at, plot, query->point);
        if (answer_again(heightmap, plot, at, query)) {
            continue;
        }
        for (int way = 0; at->is_in_grid && way < WAYS; way += 2) {
            ep_prefetch(places_for(heightmap, at) + way);
        }
        waiting[waiting_count++] = query;
        if (waiting_count == QUERIES_AT_ONCE) {
            answer_few(heightmap, plot, spots, waiting, waiting_count);
            waiting_count = 0;
        }
    }
    answer_few(heightmap, plot, spots, waiting, waiting_count);
}

void ep_heightmap_free(ep_heightmap *heightmap)
{
    free(heightmap->labels);
    free(heightmap->tiles);
    free(heightmap->last_cells);
}
