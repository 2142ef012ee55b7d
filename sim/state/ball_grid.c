#include "sim/state/ball_grid.h"

#include "sim/contact/shape.h"

#include <string.h>

enum {
    MOST_LARGE_BALLS = 16,
    /// That a search may cross along each axis.
    MOST_CELLS = 4,
    /// That a ball may share its bucket with, on average.
    MOST_COMPANY = 8,
    /// The filter has two words for each bucket, and so over 30 bits for each of a ball's eight marks.
    MARK_BITS = 7
};

/// Cells from the origin. Adding it makes every coordinate positive, so that a cast rounds them all down.
static const double FARTHEST = 0x1p40;
/// As a share of a coordinate: far more than rounding can move it.
static const double BLUR = 1e-12;
/// How much longer than the samples a line may be, and still cross only two cells along each axis.
static const double SLACK = 1.25;

typedef struct ep_cell_link {
    uint64_t cell;
    uint32_t next;  ///< In the same bucket, plus one, or 0.
    uint32_t after; ///< How many more that leads to.
} cell_link;

typedef struct cell {
    uint64_t x, y, z;
} cell;

void ep_ball_grid_free(ep_ball_grid *grid)
{
    free(grid->balls.items);
    free(grid->large.items);
    free(grid->links.items);
    free(grid->buckets.items);
    free(grid->marks.items);
}

EP_INLINE ep_vec3 in_grid(const ep_ball_grid *grid, ep_vec3 position, double ago)
{
    return ep_add_scaled(ep_sub(position, grid->origin), grid->velocity, ago);
}

EP_INLINE cell cell_at(const ep_ball_grid *grid, ep_vec3 point)
{
    ep_vec3 at = ep_add_scaled((ep_vec3){FARTHEST, FARTHEST, FARTHEST}, point, grid->cells_a_metre);
    return (cell){(uint64_t)(int64_t)at.x, (uint64_t)(int64_t)at.y, (uint64_t)(int64_t)at.z};
}

/// No two cells that one search crosses have the same.
EP_INLINE uint64_t hash_of(uint64_t x, uint64_t y, uint64_t z)
{
    return x * 0x9e3779b97f4a7c15 + y * 0xc2b2ae3d27d4eb4f + z * 0x165667b19e3779f9;
}

EP_INLINE double reach_of(const ep_ball_grid *grid, const ep_ball *ball)
{
    return ball->radius + ep_largest(ep_sub(ball->velocity, grid->velocity)) * grid->span;
}

/// Sets apart those that reach farther than `most`. False if they are too many.
static bool sort_by_size(ep_ball_grid *grid, const ep_ball *balls, size_t count, double most)
{
    ep_vec3 low = {INFINITY, INFINITY, INFINITY};
    ep_vec3 high = ep_scale(low, -1);
    double widest = 0;
    EP_RESERVE(&grid->balls, count);
    grid->balls.count = grid->large.count = 0;
    for (const ep_ball *ball = balls; ball < balls + count && grid->large.count <= MOST_LARGE_BALLS; ball++) {
        double reach = reach_of(grid, ball);
        if (reach > most) {
            EP_PUSH(&grid->large, *ball);
            continue;
        }
        grid->balls.items[grid->balls.count++] = *ball;
        widest = ep_max(widest, reach);
        low = ep_least(low, ball->position);
        high = ep_most(high, ball->position);
    }
    grid->low = ep_sub(low, grid->origin);
    grid->high = ep_sub(high, grid->origin);
    grid->reach = widest + BLUR * (ep_largest(low) + ep_largest(high) + 1e9);
    return grid->large.count <= MOST_LARGE_BALLS;
}

/// Returns how many pairs of balls share a bucket.
static size_t link_balls(ep_ball_grid *grid)
{
    size_t buckets = 2;
    for (grid->shift = 63; buckets < 2 * grid->balls.count; grid->shift--) {
        buckets *= 2;
    }
    EP_RESERVE(&grid->buckets, buckets);
    EP_RESERVE(&grid->links, grid->balls.count);
    memset(grid->buckets.items, 0, buckets * sizeof *grid->buckets.items);
    size_t pairs = 0;
    for (size_t i = 0; i < grid->balls.count; i++) {
        cell own = cell_at(grid, ep_sub(grid->balls.items[i].position, grid->origin));
        uint64_t hash = hash_of(own.x, own.y, own.z);
        uint32_t next = grid->buckets.items[hash >> grid->shift];
        uint32_t after = next > 0 ? grid->links.items[next - 1].after + 1 : 0;
        grid->links.items[i] = (cell_link){.cell = hash, .next = next, .after = after};
        grid->buckets.items[hash >> grid->shift] = (uint32_t)i + 1;
        pairs += after;
    }
    return pairs;
}

void ep_fill_ball_grid(ep_ball_grid *grid, const ep_ball *balls, size_t count, double span,
                       const ep_timed_line *samples, size_t sample_count)
{
    ep_vec3 velocities = EP_ZERO;
    for (size_t i = 0; i < count; i++) {
        velocities = ep_add(velocities, balls[i].velocity);
    }
    grid->span = span;
    grid->marks.count = 0;
    grid->origin = balls[0].position;
    grid->velocity = ep_scale(velocities, 1 / (double)count);
    double reaches = 0;
    for (size_t i = 0; i < count; i++) {
        reaches += reach_of(grid, &balls[i]);
    }
    // At most half can be over twice the mean, a quarter over four times, and so on.
    double most = 2 * reaches / (double)count;
    while (!sort_by_size(grid, balls, count, most)) {
        most *= 2;
    }
    double longest = 0;
    for (const ep_timed_line *line = samples; line < samples + sample_count; line++) {
        longest = ep_max(
            longest, ep_distance(in_grid(grid, line->start, line->start_ago), in_grid(grid, line->end, line->end_ago)));
    }
    grid->cells_a_metre = 1 / (SLACK * longest + 2 * grid->reach);
    double width = ep_max(ep_largest(grid->low), ep_largest(grid->high)) * grid->cells_a_metre;
    grid->is_useless = !(width < FARTHEST / 2) || 2 * link_balls(grid) > MOST_COMPANY * count;
}

static void search_cells(const ep_ball_grid *grid, cell low, cell high, const ep_timed_line *line, double margin,
                         ep_overlaps *found)
{
    for (uint64_t x = low.x; x <= high.x; x++) {
        for (uint64_t y = low.y; y <= high.y; y++) {
            for (uint64_t z = low.z; z <= high.z; z++) {
                uint64_t hash = hash_of(x, y, z);
                for (uint32_t next = grid->buckets.items[hash >> grid->shift]; next > 0;
                     next = grid->links.items[next - 1].next) {
                    if (grid->links.items[next - 1].cell == hash) {
                        ep_try_ball(&grid->balls.items[next - 1], line, margin, found);
                    }
                }
            }
        }
    }
}

EP_INLINE bool passes_filter(const ep_ball_grid *grid, const ep_timed_line *line)
{
    ep_vec3 start = in_grid(grid, line->start, line->start_ago);
    ep_vec3 shift = ep_sub(in_grid(grid, line->end, line->end_ago), start);
    ep_vec3 middle = ep_add_scaled(start, shift, 0.5);
    double length = ep_largest(shift);
    if (!(length <= grid->longest_marked)) {
        return true;
    }
    EP_EACH (ball, &grid->large) {
        double apart = ep_largest(ep_sub(middle, ep_sub(ball->position, grid->origin)));
        if (apart * (1 - BLUR) <= reach_of(grid, ball) + length + grid->reach) {
            return true;
        }
    }
    // It is no farther from any centre for being brought into their box.
    cell own = cell_at(grid, ep_least(ep_most(middle, grid->low), grid->high));
    uint64_t bit = hash_of(own.x, own.y, own.z) >> (grid->shift - MARK_BITS);
    return grid->marks.items[bit / 64] >> bit % 64 & 1;
}

bool ep_search_ball_grid(const ep_ball_grid *grid, const ep_timed_line *line, double margin, ep_overlaps *found)
{
    if (grid->is_useless) {
        return false;
    }
    if (margin == 0 && grid->marks.count > 0 && !passes_filter(grid, line)) {
        return true;
    }
    ep_vec3 start = in_grid(grid, line->start, line->start_ago);
    ep_vec3 end = in_grid(grid, line->end, line->end_ago);
    ep_vec3 reach = ep_scale((ep_vec3){1, 1, 1}, grid->reach + margin);
    ep_vec3 from = ep_most(ep_sub(ep_least(start, end), reach), grid->low);
    ep_vec3 to = ep_least(ep_add(ep_most(start, end), reach), grid->high);
    if (from.x <= to.x && from.y <= to.y && from.z <= to.z) {
        cell low = cell_at(grid, from);
        cell high = cell_at(grid, to);
        if (((high.x - low.x) | (high.y - low.y) | (high.z - low.z)) >= MOST_CELLS) {
            return false;
        }
        search_cells(grid, low, high, line, margin, found);
    }
    EP_EACH (ball, &grid->large) {
        ep_try_ball(ball, line, margin, found);
    }
    return true;
}

/// Marks the eight cells that are within half of one from each centre. A line can meet the ball only if its own middle
/// is in one of those.
static void mark_cells(ep_ball_grid *grid)
{
    // Of a cell, for the rounding of its number.
    static const double MARGIN = 0.01;
    double width = 1 / grid->cells_a_metre;
    ep_vec3 half = ep_scale((ep_vec3){1, 1, 1}, width / 2);
    grid->longest_marked = (1 - MARGIN) * width - 2 * grid->reach;
    size_t words = (size_t)1 << (64 - grid->shift + MARK_BITS - 6);
    EP_RESERVE(&grid->marks, words);
    uint64_t *marks = memset(grid->marks.items, 0, words * sizeof *marks);
    grid->marks.count = words;
    int shift = grid->shift - MARK_BITS;
    EP_EACH (ball, &grid->balls) {
        cell low = cell_at(grid, ep_sub(ep_sub(ball->position, grid->origin), half));
        EP_UNROLLED (uint64_t corner = 0; corner < 8; corner++) {
            uint64_t bit = hash_of(low.x + (corner >> 2), low.y + (corner >> 1 & 1), low.z + (corner & 1)) >> shift;
            marks[bit / 64] |= (uint64_t)1 << bit % 64;
        }
    }
}

bool ep_may_meet_ball(ep_ball_grid *grid, const ep_timed_line *line)
{
    if (!grid->is_useless && grid->marks.count == 0) {
        mark_cells(grid);
    }
    return grid->is_useless || passes_filter(grid, line);
}
