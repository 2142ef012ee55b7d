#include "sim/state/ball_tree.h"

#include <stdint.h>

enum {
    LEAF = 4,
    /// A tree of fewer balls is as quick as a grid.
    FEWEST_IN_GRID = 64,
    /// The lines that size a grid's cells. Each of them tries every ball, which costs less than one split.
    SAMPLED_LINES = 2
};

/// As a share of a coordinate: far more than rounding can move it.
static const double BLUR = 1e-12;

/// A coordinate, and how much greater it was for each second ago.
typedef struct plane {
    double offset, rate;
} plane;

typedef struct ep_ball_node {
    uint32_t first, count;
    uint32_t children;   ///< The index of the first of two, or 0 if it has not been split.
    uint32_t large_tree; ///< Of a root, its place among those plus one, or 0.
    int axis;
    plane top, bottom; ///< Of the first child, and of the second.
} node;

typedef struct ep_gridded_tree {
    ep_timed_line samples[SAMPLED_LINES];
    size_t searches;
    ep_ball_grid grid; ///< It is made once there are enough samples.
} gridded_tree;

void ep_forest_restart(ep_ball_forest *forest, double span)
{
    forest->span = span;
    forest->balls.count = forest->nodes.count = forest->large_count = 0;
}

void ep_forest_free(ep_ball_forest *forest)
{
    free(forest->balls.items);
    free(forest->nodes.items);
    EP_EACH (tree, &forest->large_trees) {
        ep_ball_grid_free(&tree->grid);
    }
    free(forest->large_trees.items);
}

static size_t add_node(ep_ball_forest *forest, size_t first, size_t count)
{
    EP_PUSH(&forest->nodes, (node){.first = (uint32_t)first, .count = (uint32_t)count});
    return forest->nodes.count - 1;
}

size_t ep_forest_add_tree(ep_ball_forest *forest, size_t first)
{
    return add_node(forest, first, forest->balls.count - first);
}

EP_INLINE double part_of(const ep_vec3 *vector, int axis)
{
    double part;
    memcpy(&part, (const char *)vector + (size_t)axis * sizeof part, sizeof part);
    return part;
}

/// The plane beyond all of the balls, in the direction of `sign`. It is exact at both ends of the span.
static plane plane_beyond(const ep_ball *balls, size_t count, int axis, double sign, double span)
{
    double now = -INFINITY;
    double then = -INFINITY;
    for (const ep_ball *ball = balls; ball < balls + count; ball++) {
        double edge = sign * part_of(&ball->position, axis) + ball->radius;
        now = ep_max(now, edge);
        then = ep_max(then, edge - sign * part_of(&ball->velocity, axis) * span);
    }
    return (plane){.offset = sign * (now + BLUR * (fabs(now) + fabs(then) + 1e6)),
                   .rate = span > 0 ? sign * (then - now) / span : 0};
}

static void split(ep_ball_forest *forest, size_t index)
{
    node parent = forest->nodes.items[index];
    ep_ball *balls = forest->balls.items + parent.first;
    ep_vec3 low = balls[0].position;
    ep_vec3 high = low;
    for (size_t i = 1; i < parent.count; i++) {
        low = ep_least(low, balls[i].position);
        high = ep_most(high, balls[i].position);
    }
    ep_vec3 size = ep_sub(high, low);
    parent.axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    double middle = (part_of(&low, parent.axis) + part_of(&high, parent.axis)) / 2;
    size_t below = 0;
    for (size_t i = 0; i < parent.count; i++) {
        // Swapping every time costs less than a branch that cannot be predicted.
        ep_ball ball = balls[i];
        balls[i] = balls[below];
        balls[below] = ball;
        below += part_of(&ball.position, parent.axis) < middle;
    }
    below = below > 0 && below < parent.count ? below : parent.count / 2;
    parent.top = plane_beyond(balls, below, parent.axis, 1, forest->span);
    parent.bottom = plane_beyond(balls + below, parent.count - below, parent.axis, -1, forest->span);
    parent.children = (uint32_t)add_node(forest, parent.first, below);
    add_node(forest, parent.first + below, parent.count - below);
    forest->nodes.items[index] = parent;
}

typedef struct search {
    ep_ball_forest *forest;
    const ep_timed_line *line;
    double margin;
    ep_overlaps *found;
} search;

typedef struct stretch {
    double from, to;
} stretch;

/// Keeps the part where a gap, which goes steadily from `start` to `end` along the whole line, is not positive.
EP_INLINE bool clip(stretch *part, double start, double end)
{
    if (start > 0 && end > 0) {
        return false;
    }
    if (start > 0) {
        part->from = ep_max(part->from, start / (start - end));
    } else if (end > 0) {
        part->to = ep_min(part->to, start / (start - end));
    }
    return part->from <= part->to;
}

static void descend(const search *job, size_t index, stretch part)
{
    const ep_timed_line *line = job->line;
    while (job->forest->nodes.items[index].count > LEAF) {
        if (job->forest->nodes.items[index].children == 0) {
            split(job->forest, index);
        }
        const node *fork = &job->forest->nodes.items[index];
        double start = part_of(&line->start, fork->axis);
        double end = part_of(&line->end, fork->axis);
        double top = fork->top.offset + job->margin;
        double bottom = fork->bottom.offset - job->margin;
        stretch low = part;
        stretch high = part;
        bool is_low =
            clip(&low, start - top - fork->top.rate * line->start_ago, end - top - fork->top.rate * line->end_ago);
        bool is_high = clip(&high, bottom - start + fork->bottom.rate * line->start_ago,
                            bottom - end + fork->bottom.rate * line->end_ago);
        if (!is_low && !is_high) {
            return;
        }
        index = fork->children + is_high;
        part = is_high ? high : low;
        if (is_low && is_high) {
            descend(job, index - 1, low);
        }
    }
    const node *leaf = &job->forest->nodes.items[index];
    for (size_t i = leaf->first; i < leaf->first + leaf->count; i++) {
        ep_try_ball(&job->forest->balls.items[i], line, job->margin, job->found);
    }
}

static gridded_tree *large_tree_of(ep_ball_forest *forest, node *root)
{
    if (root->large_tree == 0) {
        if (forest->large_count == forest->large_trees.count) {
            EP_PUSH(&forest->large_trees, (gridded_tree){0});
        }
        forest->large_trees.items[forest->large_count].searches = 0;
        root->large_tree = (uint32_t)++forest->large_count;
    }
    return &forest->large_trees.items[root->large_tree - 1];
}

/// Returns false if the tree itself has to be searched.
static bool search_large(const search *job, node *root)
{
    ep_ball_forest *forest = job->forest;
    gridded_tree *tree = large_tree_of(forest, root);
    const ep_ball *balls = forest->balls.items + root->first;
    if (tree->searches < SAMPLED_LINES) {
        tree->samples[tree->searches++] = *job->line;
        for (size_t i = 0; i < root->count; i++) {
            ep_try_ball(&balls[i], job->line, job->margin, job->found);
        }
        return true;
    }
    if (tree->searches++ == SAMPLED_LINES) {
        ep_fill_ball_grid(&tree->grid, balls, root->count, forest->span, tree->samples, SAMPLED_LINES);
    }
    return ep_search_ball_grid(&tree->grid, job->line, job->margin, job->found);
}

void ep_forest_search(ep_ball_forest *forest, size_t root, const ep_timed_line *line, double margin, ep_overlaps *found)
{
    search job = {.forest = forest, .line = line, .margin = margin, .found = found};
    if (forest->nodes.items[root].count < FEWEST_IN_GRID || !search_large(&job, &forest->nodes.items[root])) {
        descend(&job, root, (stretch){.from = 0, .to = 1});
    }
}

ep_ball_grid *ep_grid_of_tree(const ep_ball_forest *forest, size_t root)
{
    uint32_t place = forest->nodes.items[root].large_tree;
    gridded_tree *tree = place > 0 ? &forest->large_trees.items[place - 1] : NULL;
    return tree != NULL && tree->searches > SAMPLED_LINES ? &tree->grid : NULL;
}
