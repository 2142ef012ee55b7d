// A bounding-volume hierarchy over things that never move.
#pragma once

#include "sim/contact/shape.h"

typedef struct ep_tree_node {
    ep_bounds bounds;
    uint32_t item; ///< For a leaf: the index of the bounds that it was made from.
    uint32_t skip; ///< The first node that is not below it. For a leaf that is the next.
} ep_tree_node;

/// In depth-first order, so that a search needs no stack. Empty when zeroed.
typedef struct ep_tree {
    const ep_tree_node *nodes;
    uint32_t count;
} ep_tree;

ep_tree ep_tree_build(const ep_bounds *bounds, size_t count, ep_arena *arena);

/// Finds the next item whose bounds overlap these. `cursor` starts at 0.
EP_INLINE bool ep_tree_next(const ep_tree *tree, const ep_bounds *bounds, uint32_t *cursor, uint32_t *item)
{
    while (*cursor < tree->count) {
        const ep_tree_node *node = &tree->nodes[*cursor];
        if (!ep_bounds_overlap(&node->bounds, bounds)) {
            *cursor = node->skip;
        } else if (node->skip == ++*cursor) {
            *item = node->item;
            return true;
        }
    }
    return false;
}

/// The same for those whose bounds a ray meets. It may be cut short between calls.
bool ep_tree_next_along(const ep_tree *tree, const ep_ray *ray, uint32_t *cursor, uint32_t *item);
