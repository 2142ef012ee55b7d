// Trees of boxes over points that stand still. They are quick to build, for things that will have moved by next time.
#pragma once

#include "sim/math/vector.h"
#include "sim/state/nearest.h"

typedef struct ep_tree_point {
    ep_vec3 position;
    double range; ///< For `ep_point_tree_any`.
    size_t index; ///< The caller's.
} ep_tree_point;

typedef struct ep_point_box {
    ep_vec3 middle, half;
    double range; ///< The greatest of its points'.
    size_t first, count;
    size_t parts; ///< The index of the first of its two parts, or 0 for a leaf.
} ep_point_box;

/// Any number of trees, each known by the index of its root box. Empty when zeroed.
typedef struct ep_point_trees {
    EP_ARRAY(ep_tree_point) points;
    EP_ARRAY(ep_point_box) boxes;
    size_t work; ///< Points that searches have looked at.
} ep_point_trees;

/// Makes a tree of the points from `first` on, of which there is at least one, and returns its root. It reorders them.
size_t ep_point_tree_build(ep_point_trees *trees, size_t first);

/// Asks `test` about points that are within `scale` times their own range, plus `margin`, of a position.
typedef struct ep_range_query {
    ep_vec3 position;
    double scale, margin;
    bool (*test)(void *context, size_t index);
    void *context;
} ep_range_query;

/// Whether any passes.
bool ep_point_tree_any(ep_point_trees *trees, size_t root, const ep_range_query *query);

/// Offers, by their indices, all the points that could be among the nearest to a position.
void ep_point_tree_offer(ep_point_trees *trees, size_t root, ep_vec3 position, ep_nearest *nearest);

/// Appends the distance and the index of each point that is within a radius of a position. It only reads the trees.
void ep_point_tree_within(const ep_point_trees *trees, size_t root, ep_vec3 position, double radius,
                          ep_keyed_list *found);

typedef void ep_box_visitor(void *context, const ep_point_box *box);

/// Visits boxes that between them hold every point once. None has a half diagonal of more than its points' range,
/// unless it is a leaf, whose points are then visited as boxes of their own.
void ep_point_tree_cover(const ep_point_trees *trees, size_t root, ep_box_visitor *visit, void *context);

/// Keeps the memory.
void ep_point_trees_clear(ep_point_trees *trees);
void ep_point_trees_free(ep_point_trees *trees);
