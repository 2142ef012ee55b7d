#include "sim/contact/tree.h"

#include "sim/base/keyed_sort.h"

#include <string.h>

typedef struct builder {
    const ep_bounds *bounds;
    ep_tree_node *nodes;
    uint32_t count;
    ep_keyed_list order;
    double *costs;
} builder;

static double area_of(ep_bounds bounds)
{
    ep_vec3 size = ep_sub(bounds.high, bounds.low);
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

static void sort_along(builder *build, uint32_t *items, size_t count, int axis)
{
    build->order.count = 0;
    for (size_t i = 0; i < count; i++) {
        const ep_bounds *own = &build->bounds[items[i]];
        EP_PUSH(&build->order,
                (ep_keyed_id){.key = ep_part(own->low, axis) + ep_part(own->high, axis), .id = items[i]});
    }
    ep_keyed_sort(&build->order);
    for (size_t i = 0; i < count; i++) {
        items[i] = (uint32_t)build->order.items[i].id;
    }
}

/// Lowers `least` to the cost of the best split of these items, by the surface area heuristic, and if so sets `split`.
/// Each side gets at least an eighth, which bounds the depth.
static bool find_split(builder *build, const uint32_t *items, size_t count, double *least, size_t *split)
{
    bool is_found = false;
    ep_bounds left = EP_NO_BOUNDS;
    ep_bounds right = EP_NO_BOUNDS;
    for (size_t i = count; i-- > 1;) {
        right = ep_bounds_union(right, build->bounds[items[i]]);
        build->costs[i] = area_of(right) * (double)(count - i);
    }
    for (size_t i = 1; i < count - count / 8; i++) {
        left = ep_bounds_union(left, build->bounds[items[i - 1]]);
        double cost = area_of(left) * (double)i + build->costs[i];
        if (i >= count / 8 && cost < *least) {
            *least = cost;
            *split = i;
            is_found = true;
        }
    }
    return is_found;
}

static void add_nodes(builder *build, uint32_t *items, size_t count)
{
    ep_tree_node *node = &build->nodes[build->count++];
    *node = (ep_tree_node){.bounds = EP_NO_BOUNDS, .item = items[0]};
    for (size_t i = 0; i < count; i++) {
        node->bounds = ep_bounds_union(node->bounds, build->bounds[items[i]]);
    }
    if (count > 1) {
        double least = INFINITY;
        size_t split = count / 2;
        int best = 0;
        for (int axis = 0; axis < 3; axis++) {
            sort_along(build, items, count, axis);
            if (find_split(build, items, count, &least, &split)) {
                best = axis;
            }
        }
        sort_along(build, items, count, best);
        add_nodes(build, items, split);
        add_nodes(build, items + split, count - split);
    }
    node->skip = build->count;
}

ep_tree ep_tree_build(const ep_bounds *bounds, size_t count, ep_arena *arena)
{
    if (count == 0) {
        return (ep_tree){0};
    }
    builder build = {.bounds = bounds,
                     .nodes = ep_arena_allocate(arena, (2 * count - 1) * sizeof(ep_tree_node)),
                     .costs = ep_allocate(count * sizeof(double))};
    uint32_t *items = ep_allocate(count * sizeof *items);
    for (size_t i = 0; i < count; i++) {
        items[i] = (uint32_t)i;
    }
    add_nodes(&build, items, count);
    free(items);
    free(build.costs);
    ep_keyed_list_free(&build.order);
    return (ep_tree){.nodes = build.nodes, .count = build.count};
}

static bool meets(const ep_bounds *bounds, const ep_ray *ray)
{
    // Metres, for rounding at the bounds of something flat.
    static const double SKIN = 1e-6;
    double entry = 0;
    double exit = ray->length;
    for (int axis = 0; axis < 3; axis++) {
        double low = ep_part(bounds->low, axis) - SKIN - ep_part(ray->origin, axis);
        double high = ep_part(bounds->high, axis) + SKIN - ep_part(ray->origin, axis);
        double rate = ep_part(ray->direction, axis);
        if (rate != 0) {
            entry = ep_max(entry, (rate > 0 ? low : high) / rate);
            exit = ep_min(exit, (rate > 0 ? high : low) / rate);
        } else if (low > 0 || high < 0) {
            return false;
        }
    }
    return entry <= exit;
}

bool ep_tree_next_along(const ep_tree *tree, const ep_ray *ray, uint32_t *cursor, uint32_t *item)
{
    while (*cursor < tree->count) {
        const ep_tree_node *node = &tree->nodes[*cursor];
        if (!meets(&node->bounds, ray)) {
            *cursor = node->skip;
        } else if (node->skip == ++*cursor) {
            *item = node->item;
            return true;
        }
    }
    return false;
}
