#include "sim/state/occupancy_grid.h"
#include "sim/contact/shape.h"

enum {
    BITS_A_BALL = 128,
    /// That a ball may mark along each axis.
    MOST_CELLS = 4,
    MOST_LARGE_BALLS = 16
};

/// Cells from the origin. Adding it makes every coordinate positive, so that a cast rounds them all down.
static const double FARTHEST = 0x1p40;
/// As a share of a coordinate: far more than rounding can move it.
static const double BLUR = 1e-12;

typedef struct cells {
    uint64_t low[3], high[3];
} cells;

void ep_occupancy_grid_free(ep_occupancy_grid *grid)
{
    free(grid->words.items);
    free(grid->large.items);
}

EP_INLINE ep_vec3 in_grid(const ep_occupancy_grid *grid, ep_vec3 position, double ago)
{
    return ep_add_scaled(ep_sub(position, grid->origin), grid->velocity, ago);
}

EP_INLINE uint64_t cell_of(double coordinate)
{
    return (uint64_t)(int64_t)(coordinate + FARTHEST);
}

/// Those within `radius` of the box between two points. False if they are too many, or too far out.
EP_INLINE bool find_cells(const ep_occupancy_grid *grid, ep_vec3 a, ep_vec3 b, double radius, cells *found)
{
    ep_vec3 margin = {radius, radius, radius};
    ep_vec3 low = ep_scale(ep_sub(ep_least(a, b), margin), grid->cells_a_metre);
    ep_vec3 high = ep_scale(ep_add(ep_most(a, b), margin), grid->cells_a_metre);
    if (!(ep_largest(ep_sub(high, low)) < MOST_CELLS - 1 && ep_largest(low) < FARTHEST / 2)) {
        return false;
    }
    *found = (cells){.low = {cell_of(low.x), cell_of(low.y), cell_of(low.z)},
                     .high = {cell_of(high.x), cell_of(high.y), cell_of(high.z)}};
    return true;
}

EP_INLINE uint64_t bit_of(const ep_occupancy_grid *grid, uint64_t x, uint64_t y, uint64_t z)
{
    return (x * 0x9e3779b97f4a7c15 + y * 0xc2b2ae3d27d4eb4f + z * 0x165667b19e3779f9) >> grid->shift;
}

static void mark(ep_occupancy_grid *grid, const cells *box)
{
    for (uint64_t x = box->low[0]; x <= box->high[0]; x++) {
        for (uint64_t y = box->low[1]; y <= box->high[1]; y++) {
            for (uint64_t z = box->low[2]; z <= box->high[2]; z++) {
                uint64_t bit = bit_of(grid, x, y, z);
                grid->words.items[bit / 64] |= (uint64_t)1 << bit % 64;
            }
        }
    }
}

static void fit_cells(ep_occupancy_grid *grid, const ep_ball *balls, size_t count, double span,
                      const ep_timed_line *typical)
{
    grid->origin = balls[0].position;
    grid->velocity = EP_ZERO;
    for (size_t i = 0; i < count; i++) {
        grid->velocity = ep_add_scaled(grid->velocity, balls[i].velocity, 1 / (double)count);
    }
    double widths = 0;
    for (size_t i = 0; i < count; i++) {
        widths += 2 * balls[i].radius + ep_largest(ep_sub(balls[i].velocity, grid->velocity)) * span;
    }
    double length =
        ep_distance(in_grid(grid, typical->start, typical->start_ago), in_grid(grid, typical->end, typical->end_ago));
    grid->cells_a_metre = 1 / (2 * ep_max(widths / (double)count, length));
    size_t words = 1;
    for (grid->shift = 64 - 6; words * 64 < count * BITS_A_BALL; grid->shift--) {
        words *= 2;
    }
    EP_RESERVE(&grid->words, words);
    memset(grid->words.items, 0, words * sizeof *grid->words.items);
}

void ep_mark_occupancy(ep_occupancy_grid *grid, const ep_ball_forest *forest, size_t root, const ep_timed_line *typical)
{
    size_t count;
    const ep_ball *balls = ep_balls_of_tree(forest, root, &count);
    grid->large.count = 0;
    grid->is_useless = count == 0;
    if (count > 0) {
        fit_cells(grid, balls, count, forest->span, typical);
    }
    for (const ep_ball *ball = balls; !grid->is_useless && ball < balls + count; ball++) {
        ep_vec3 now = in_grid(grid, ball->position, 0);
        ep_vec3 then = ep_add_scaled(now, ep_sub(grid->velocity, ball->velocity), forest->span);
        double radius = ball->radius + BLUR * (ep_largest(ball->position) + ep_largest(grid->origin) + 1e9);
        cells box;
        if (find_cells(grid, now, then, radius, &box)) {
            mark(grid, &box);
        } else {
            EP_PUSH(&grid->large, (ep_ball){.position = now, .radius = radius + ep_distance(now, then)});
            grid->is_useless = grid->large.count > MOST_LARGE_BALLS;
        }
    }
}

/// A box of at most two cells each way has only corners, and trying all eight needs no branch.
EP_INLINE bool is_any_corner_marked(const ep_occupancy_grid *grid, const cells *box)
{
    uint64_t marks = 0;
    EP_UNROLLED (int corner = 0; corner < 8; corner++) {
        uint64_t bit = bit_of(grid, (corner & 1 ? box->high : box->low)[0], (corner & 2 ? box->high : box->low)[1],
                              (corner & 4 ? box->high : box->low)[2]);
        marks |= grid->words.items[bit / 64] >> bit % 64;
    }
    return marks & 1;
}

bool ep_may_be_occupied(const ep_occupancy_grid *grid, const ep_timed_line *line)
{
    ep_vec3 start = in_grid(grid, line->start, line->start_ago);
    ep_vec3 end = in_grid(grid, line->end, line->end_ago);
    cells box;
    if (grid->is_useless || !find_cells(grid, start, end, 0, &box) ||
        ((box.high[0] - box.low[0]) | (box.high[1] - box.low[1]) | (box.high[2] - box.low[2])) > 1) {
        return true;
    }
    EP_EACH (ball, &grid->large) {
        if (ep_largest(ep_sub(start, ball->position)) <= ball->radius + ep_largest(ep_sub(end, start))) {
            return true;
        }
    }
    return is_any_corner_marked(grid, &box);
}
