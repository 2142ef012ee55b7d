// Moving balls in bounding interval hierarchies (Wächter and Keller, 2006).
//
// A node's planes move with what they bound, so a velocity that all share costs nothing. A node is split only when a
// search first enters it. A large tree that is searched often also gets a grid, which answers for short lines.
#pragma once

#include "sim/state/ball_grid.h"

/// Any number of trees. Empty when zeroed.
typedef struct ep_ball_forest {
    double span; ///< No line may start longer ago.
    ep_balls balls;
    EP_ARRAY(struct ep_ball_node) nodes;
    EP_ARRAY(struct ep_gridded_tree) large_trees;
    size_t large_count; ///< Of those that are in use. The rest keep their memory.
} ep_ball_forest;

/// Empties it, and keeps its memory.
void ep_forest_restart(ep_ball_forest *forest, double span);
void ep_forest_free(ep_ball_forest *forest);

/// Makes a tree of the balls from `first` to the last, and returns its root.
size_t ep_forest_add_tree(ep_ball_forest *forest, size_t first);

/// Appends the balls of a tree that come within `margin` of the line. Their order must decide nothing.
void ep_forest_search(ep_ball_forest *forest, size_t root, const ep_timed_line *line, double margin,
                      ep_overlaps *found);

/// The grid that a tree has been given by its searches so far, or NULL. It lasts until the next search.
ep_ball_grid *ep_grid_of_tree(const ep_ball_forest *forest, size_t root);
