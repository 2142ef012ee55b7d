// Chains of balls that move in straight lines. A long chain is bundled into trees of larger balls, so that a search
// among thousands that fly together looks at few of them.
#pragma once

#include "sim/base/memory.h"
#include "sim/orbit/conic.h"

/// A chain is the index of its first ball plus one, or 0.
typedef size_t ep_chain;

typedef struct ep_ball {
    ep_id id; ///< 0 for a bundle.
    int64_t tick;
    ep_point point; ///< At that tick.
    double radius;
    ep_chain next;
    ep_chain held; ///< What a bundle holds.
    size_t count;  ///< The entities in it, at every depth.
} ep_ball;

typedef struct ep_swarm {
    EP_ARRAY(ep_ball) balls;
    double tick_seconds;
    int64_t expiry; ///< A bundle holds its balls until the end of this tick.
} ep_swarm;

/// Returns true to end a search.
typedef bool ep_ball_visitor(void *context, ep_id id);

/// A ball that moves in a straight line, from a tick before `now` until `seconds` after it.
typedef struct ep_sweep {
    int64_t now;
    ep_point point;
    double radius, seconds;
    ep_ball_visitor *visit;
    void *context;
} ep_sweep;

void ep_swarm_add(ep_swarm *swarm, ep_chain *chain, ep_id id, int64_t tick, ep_point point, double radius);

/// Visits the balls of a chain that the sweep touches, in no fixed order. Says whether the visitor ended the search.
bool ep_swarm_sweep(ep_swarm *swarm, ep_chain *chain, const ep_sweep *sweep);
/// The same for the balls of every chain.
bool ep_swarm_sweep_all(const ep_swarm *swarm, const ep_sweep *sweep);
