// A spatial hash of moving balls, which finds those that a short line meets.
//
// The cells move with the balls' mean velocity. Each ball is in the one cell that holds its centre, and a search
// reaches out by the widest of them. The few that are much wider than the rest are tried one by one.
#pragma once

#include <stdint.h>

#include "sim/state/ball.h"

/// Empty when zeroed.
typedef struct ep_ball_grid {
    ep_vec3 origin, velocity;
    ep_vec3 low, high; ///< Around the centres of the balls that are in cells.
    double reach;      ///< No part of those has been farther from its centre along any axis.
    double cells_a_metre;
    bool is_useless; ///< Its cells would be crowded.

    ep_balls balls, large;
    EP_ARRAY(struct ep_cell_link) links; ///< For each of `balls`.
    EP_ARRAY(uint32_t) buckets;          ///< The first ball of each, plus one, or 0.
    int shift;                           ///< From a cell's hash to its bucket.

    double span;
    EP_ARRAY(uint64_t) marks; ///< A Bloom filter of the cells that are beside a ball. Empty until it is asked for.
    double longest_marked;    ///< The filter holds for lines that go no farther than this along any axis.
} ep_ball_grid;

void ep_ball_grid_free(ep_ball_grid *grid);

/// Copies some balls, which move for `span` seconds, into cells that suit lines like the samples.
void ep_fill_ball_grid(ep_ball_grid *grid, const ep_ball *balls, size_t count, double span,
                       const ep_timed_line *samples, size_t sample_count);

/// Appends the balls that come within `margin` of the line. If that would take long it appends none, and is false.
bool ep_search_ball_grid(const ep_ball_grid *grid, const ep_timed_line *line, double margin, ep_overlaps *found);

/// If this is false, the line meets none of the balls. It is much quicker than a search, for lines like the samples.
bool ep_may_meet_ball(ep_ball_grid *grid, const ep_timed_line *line);
