// Balls that move in nearly straight lines, in trees of moving boxes.
//
// A box is split only when a search first enters it, so the cost of a new swarm is spread over its searches, and the
// parts that nobody looks at cost next to nothing. Boxes divide by velocity too, so a convoy stays in tight ones.
#pragma once

#include "sim/base/memory.h"
#include "sim/orbit/conic.h"

/// Times are seconds since the swarm began.
typedef struct ep_ball {
    ep_point point; ///< At time 0.
    double radius;
    double pull; ///< The ball grows as far as this acceleration could carry it, from `lead` seconds before time 0.
    ep_id id;
    size_t serial; ///< How many were added before it.
} ep_ball;

typedef struct ep_swarm_box {
    ep_point middle, half;
    double radius, pull; ///< The greatest of its balls'.
    size_t first, count;
    size_t parts; ///< The index of the first of its two parts, or 0 if it is whole.
} ep_swarm_box;

/// Empty when zeroed.
typedef struct ep_swarm {
    double lead;
    double lifetime; ///< For which the boxes are shaped. They hold their balls for longer, but ever more loosely.
    size_t work;     ///< Boxes and balls that searches have looked at.
    EP_ARRAY(ep_ball) balls;
    EP_ARRAY(bool) is_gone; ///< By serial. Whoever owns the swarm sets these.
    EP_ARRAY(ep_swarm_box) boxes;
    EP_ARRAY(size_t) roots; ///< Boxes that between them hold all but the newest balls.
} ep_swarm;

/// `distance` is how near their centres come, and `radius` is the ball's by the end. Returns true to end a search.
typedef bool ep_ball_visitor(void *context, const ep_ball *ball, double distance, double radius);

/// A ball that moves in a straight line between two times.
typedef struct ep_sweep {
    ep_point point; ///< At time 0.
    double from, until;
    double radius; ///< The visitor may shrink it.
    ep_ball_visitor *visit;
    void *context;
    bool favours_newest; ///< Try the latest balls first, rather than the largest tree.
} ep_sweep;

/// Empties the swarm, and keeps its memory.
void ep_swarm_restart(ep_swarm *swarm, double lead, double lifetime);
void ep_swarm_free(ep_swarm *swarm);

/// Returns the ball's serial.
size_t ep_swarm_add(ep_swarm *swarm, ep_ball ball);

/// Visits the balls that the sweep touches, the nearer boxes first. Says whether the visitor ended the search.
bool ep_swarm_sweep(ep_swarm *swarm, const ep_sweep *sweep);
