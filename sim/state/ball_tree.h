// Balls that move in straight lines for a short while, in bounding interval hierarchies (Wächter and Keller, 2006).
//
// A node's planes move with what they bound, so a velocity that all share costs nothing. A node is split only when a
// search first enters it. Times are counted backward, in seconds before the moment for which the balls are given.
#pragma once

#include "sim/base/memory.h"
#include "sim/math/vector.h"

typedef struct ep_ball {
    ep_vec3 position, velocity;
    double radius;
    size_t index; ///< Its owner's.
} ep_ball;

typedef EP_ARRAY(ep_ball) ep_balls;

/// The steady move of a point. A ray's two times are the same.
typedef struct ep_timed_line {
    ep_vec3 start, end;
    double start_ago, end_ago;
} ep_timed_line;

/// The stretch of a line that is in a ball, as fractions of it.
typedef struct ep_overlap {
    size_t index;
    double enter, leave;
} ep_overlap;

typedef EP_ARRAY(ep_overlap) ep_overlaps;

/// Any number of trees. Empty when zeroed.
typedef struct ep_ball_forest {
    double span; ///< No line may start longer ago.
    ep_balls balls;
    EP_ARRAY(struct ep_ball_node) nodes;
} ep_ball_forest;

/// Empties it, and keeps its memory.
void ep_forest_restart(ep_ball_forest *forest, double span);
void ep_forest_free(ep_ball_forest *forest);

/// Makes a tree of the balls from `first` to the last, and returns its root.
size_t ep_forest_add_tree(ep_ball_forest *forest, size_t first);

/// In no fixed order.
const ep_ball *ep_balls_of_tree(const ep_ball_forest *forest, size_t root, size_t *count);

/// Appends the balls of a tree that come within `margin` of the line. Their order must decide nothing.
void ep_forest_search(ep_ball_forest *forest, size_t root, const ep_timed_line *line, double margin,
                      ep_overlaps *found);

/// It gives each end exactly.
static inline double ep_between(double from, double to, double fraction)
{
    return fraction == 1 ? to : from + (to - from) * fraction;
}

EP_INLINE ep_vec3 ep_along_line(const ep_timed_line *line, double fraction)
{
    return ep_add_scaled(line->start, ep_sub(line->end, line->start), fraction);
}
