// Balls that move in straight lines for a short while, and where a line passes through one.
//
// Times are counted backward, in seconds before the moment for which the balls are given.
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

/// It gives each end exactly.
static inline double ep_between(double from, double to, double fraction)
{
    return fraction == 1 ? to : from + (to - from) * fraction;
}

EP_INLINE ep_vec3 ep_along_line(const ep_timed_line *line, double fraction)
{
    return ep_add_scaled(line->start, ep_sub(line->end, line->start), fraction);
}

/// Appends the ball to `found` if it comes within `margin` of the line.
EP_INLINE void ep_try_ball(const ep_ball *ball, const ep_timed_line *line, double margin, ep_overlaps *found)
{
    ep_vec3 start = ep_add_scaled(ep_sub(line->start, ball->position), ball->velocity, line->start_ago);
    ep_vec3 shift = ep_add_scaled(ep_sub(line->end, line->start), ball->velocity, line->end_ago - line->start_ago);
    double reach = (ball->radius + margin) * (ball->radius + margin);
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
            EP_PUSH(found, (ep_overlap){.index = ball->index,
                                        .enter = ep_max(nearest - half, 0),
                                        .leave = ep_min(nearest + half, 1)});
        }
    }
}
