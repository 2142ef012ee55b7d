#include "sim/state/point_tree.h"

enum {
    LEAF = 6
};

static ep_point_box box_around(const ep_point_trees *trees, size_t first, size_t count)
{
    const ep_tree_point *points = trees->points.items + first;
    ep_vec3 low = points[0].position;
    ep_vec3 high = low;
    double range = 0;
    for (size_t i = 0; i < count; i++) {
        low = ep_least(low, points[i].position);
        high = ep_most(high, points[i].position);
        range = ep_max(range, points[i].range);
    }
    ep_vec3 middle = ep_combine(low, 0.5, high, 0.5);
    return (ep_point_box){.middle = middle,
                          .half = ep_most(ep_sub(high, middle), ep_sub(middle, low)),
                          .range = range,
                          .first = first,
                          .count = count};
}

/// Puts first those that are below the middle of the box's longest side, and returns how many they are.
static size_t partition(ep_tree_point *points, const ep_point_box *box)
{
    double longest = ep_largest(box->half);
    ep_vec3 axis = {.x = box->half.x == longest};
    axis.y = axis.x == 0 && box->half.y == longest;
    axis.z = axis.x + axis.y == 0;
    size_t below = 0;
    for (size_t i = 0; i < box->count; i++) {
        if (ep_dot(points[i].position, axis) < ep_dot(box->middle, axis)) {
            ep_tree_point point = points[i];
            points[i] = points[below];
            points[below++] = point;
        }
    }
    // Points that coincide are parted anyhow.
    return below > 0 && below < box->count ? below : box->count / 2;
}

static void split(ep_point_trees *trees, size_t index)
{
    ep_point_box box = trees->boxes.items[index];
    if (box.count <= LEAF) {
        return;
    }
    size_t below = partition(trees->points.items + box.first, &box);
    size_t parts = trees->boxes.items[index].parts = trees->boxes.count;
    EP_PUSH(&trees->boxes, box_around(trees, box.first, below));
    EP_PUSH(&trees->boxes, box_around(trees, box.first + below, box.count - below));
    split(trees, parts);
    split(trees, parts + 1);
}

size_t ep_point_tree_build(ep_point_trees *trees, size_t first)
{
    size_t root = trees->boxes.count;
    EP_PUSH(&trees->boxes, box_around(trees, first, trees->points.count - first));
    split(trees, root);
    return root;
}

EP_INLINE double squared_gap(const ep_point_box *box, ep_vec3 position)
{
    ep_vec3 beyond = ep_sub(ep_sizes_of(ep_sub(position, box->middle)), box->half);
    // Doubling what is positive and cancelling the rest needs no branch.
    beyond = ep_add(beyond, ep_sizes_of(beyond));
    return ep_dot(beyond, beyond) / 4;
}

EP_INLINE double squared_distance(ep_vec3 a, ep_vec3 b)
{
    return ep_dot(ep_sub(a, b), ep_sub(a, b));
}

static bool is_in_range(const ep_range_query *query, double range, double squared)
{
    double reach = range * query->scale + query->margin;
    return squared <= reach * reach;
}

bool ep_point_tree_any(ep_point_trees *trees, size_t root, const ep_range_query *query)
{
    const ep_point_box *box = &trees->boxes.items[root];
    if (!is_in_range(query, box->range, squared_gap(box, query->position))) {
        return false;
    }
    if (box->parts != 0) {
        const ep_point_box *parts = &trees->boxes.items[box->parts];
        bool nearer = squared_gap(&parts[1], query->position) < squared_gap(&parts[0], query->position);
        return ep_point_tree_any(trees, box->parts + nearer, query) ||
               ep_point_tree_any(trees, box->parts + !nearer, query);
    }
    trees->work += box->count;
    for (size_t i = box->first; i < box->first + box->count; i++) {
        const ep_tree_point *point = &trees->points.items[i];
        if (is_in_range(query, point->range, squared_distance(point->position, query->position)) &&
            query->test(query->context, point->index)) {
            return true;
        }
    }
    return false;
}

EP_INLINE bool is_within_horizon(const ep_nearest *nearest, double squared)
{
    return nearest->limit > 0 && squared <= nearest->horizon * nearest->horizon;
}

static void offer_box(ep_point_trees *trees, const ep_point_box *box, const ep_vec3 *position, ep_nearest *nearest)
{
    while (box->parts != 0) {
        const ep_point_box *parts = &trees->boxes.items[box->parts];
        double gaps[] = {squared_gap(&parts[0], *position), squared_gap(&parts[1], *position)};
        bool nearer = gaps[1] < gaps[0];
        if (is_within_horizon(nearest, gaps[nearer])) {
            offer_box(trees, &parts[nearer], position, nearest);
        }
        if (!is_within_horizon(nearest, gaps[!nearer])) {
            return;
        }
        box = &parts[!nearer];
    }
    trees->work += box->count;
    for (size_t i = box->first; i < box->first + box->count; i++) {
        double squared = squared_distance(trees->points.items[i].position, *position);
        if (is_within_horizon(nearest, squared)) {
            ep_nearest_offer(nearest, trees->points.items[i].index, sqrt(squared));
        }
    }
}

void ep_point_tree_offer(ep_point_trees *trees, size_t root, ep_vec3 position, ep_nearest *nearest)
{
    offer_box(trees, &trees->boxes.items[root], &position, nearest);
}

void ep_point_tree_within(const ep_point_trees *trees, size_t root, ep_vec3 position, double radius,
                          ep_keyed_list *found)
{
    // So few are quicker to go through than their boxes are.
    enum {
        FEW = 32
    };
    const ep_point_box *box = &trees->boxes.items[root];
    if (squared_gap(box, position) > radius * radius) {
        return;
    }
    ep_vec3 corner = ep_add(ep_sizes_of(ep_sub(position, box->middle)), box->half);
    if (box->count > FEW && ep_dot(corner, corner) > radius * radius) {
        ep_point_tree_within(trees, box->parts, position, radius, found);
        ep_point_tree_within(trees, box->parts + 1, position, radius, found);
        return;
    }
    EP_RESERVE(found, found->count + box->count);
    size_t first = found->count;
    size_t count = first;
    for (const ep_tree_point *point = &trees->points.items[box->first];
         point < &trees->points.items[box->first + box->count]; point++) {
        double squared = squared_distance(point->position, position);
        found->items[count] = (ep_keyed_id){.key = squared, .id = point->index};
        count += squared <= radius * radius;
    }
    for (size_t i = first; i < count; i++) {
        found->items[i].key = sqrt(found->items[i].key);
    }
    found->count = count;
}

void ep_point_tree_cover(const ep_point_trees *trees, size_t root, ep_box_visitor *visit, void *context)
{
    const ep_point_box *box = &trees->boxes.items[root];
    if (ep_length(box->half) <= box->range) {
        visit(context, box);
    } else if (box->parts != 0) {
        ep_point_tree_cover(trees, box->parts, visit, context);
        ep_point_tree_cover(trees, box->parts + 1, visit, context);
    } else {
        for (size_t i = box->first; i < box->first + box->count; i++) {
            ep_point_box single = box_around(trees, i, 1);
            visit(context, &single);
        }
    }
}

void ep_point_trees_clear(ep_point_trees *trees)
{
    trees->points.count = trees->boxes.count = 0;
}

void ep_point_trees_free(ep_point_trees *trees)
{
    free(trees->points.items);
    free(trees->boxes.items);
}
