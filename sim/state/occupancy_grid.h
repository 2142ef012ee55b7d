// A bitmap of the cells of space that some balls pass through, which rules out most lines before a tree is searched.
//
// The cells move with the balls' mean velocity, and are hashed, so a bit that is set proves nothing.
#pragma once

#include "sim/state/ball_tree.h"

/// Empty when zeroed.
typedef struct ep_occupancy_grid {
    ep_vec3 origin, velocity;
    double cells_a_metre;
    int shift; ///< From a hash to the index of a bit.
    EP_ARRAY(uint64_t) words;
    ep_balls large; ///< Those that cover too many cells, and are tried one by one.
    bool is_useless;
} ep_occupancy_grid;

void ep_occupancy_grid_free(ep_occupancy_grid *grid);

/// Marks where the balls of a tree have been within the forest's span. The cells are sized for lines like `typical`.
void ep_mark_occupancy(ep_occupancy_grid *grid, const ep_ball_forest *forest, size_t root,
                       const ep_timed_line *typical);

/// If this is false, the line meets none of the balls.
bool ep_may_be_occupied(const ep_occupancy_grid *grid, const ep_timed_line *line);
