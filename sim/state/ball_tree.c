#include "sim/state/ball_tree.h"

#include <stdint.h>

enum {
    LEAF = 4
};

/// As a share of a coordinate: far more than rounding can move it.
static const double BLUR = 1e-12;

/// A coordinate, and how much greater it was for each second ago.
typedef struct plane {
    double offset, rate;
} plane;

typedef struct ep_ball_node {
    uint32_t first, count;
    uint32_t children; ///< The index of the first of two, or 0 if it has not been split.
    int axis;
    plane top, bottom; ///< Of the first child, and of the second.
} node;

void ep_forest_restart(ep_ball_forest *forest, double span)
{
    forest->span = span;
    forest->balls.count = forest->nodes.count = 0;
}

void ep_forest_free(ep_ball_forest *forest)
{
    free(forest->balls.items);
    free(forest->nodes.items);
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

const ep_ball *ep_balls_of_tree(const ep_ball_forest *forest, size_t root, size_t *count)
{
    *count = forest->nodes.items[root].count;
    return *count > 0 ? forest->balls.items + forest->nodes.items[root].first : NULL;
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

static void try_ball(const search *job, const ep_ball *ball)
{
    const ep_timed_line *line = job->line;
    ep_vec3 start = ep_add_scaled(ep_sub(line->start, ball->position), ball->velocity, line->start_ago);
    ep_vec3 shift = ep_add_scaled(ep_sub(line->end, line->start), ball->velocity, line->end_ago - line->start_ago);
    double reach = (ball->radius + job->margin) * (ball->radius + job->margin);
    double square = ep_dot(shift, shift);
    // Most are much too far apart to be worth a division.
    if (ep_dot(start, start) > 2 * (square + reach)) {
        return;
    }
    double nearest = square > 0 ? -ep_dot(start, shift) / square : 0;
    ep_vec3 miss = ep_add_scaled(start, shift, nearest);
    if (ep_dot(miss, miss) <= reach) {
        double half = square > 0 ? sqrt((reach - ep_dot(miss, miss)) / square) : 1;
        if (nearest - half <= 1 && nearest + half >= 0) {
            EP_PUSH(job->found, (ep_overlap){.index = ball->index,
                                             .enter = ep_max(nearest - half, 0),
                                             .leave = ep_min(nearest + half, 1)});
        }
    }
}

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
        try_ball(job, &job->forest->balls.items[i]);
    }
}

void ep_forest_search(ep_ball_forest *forest, size_t root, const ep_timed_line *line, double margin, ep_overlaps *found)
{
    descend(&(search){.forest = forest, .line = line, .margin = margin, .found = found}, root,
            (stretch){.from = 0, .to = 1});
}
