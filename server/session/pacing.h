// The tick that the wall clock calls for. It is reckoned from an anchor, never summed, so it cannot drift.
#pragma once

#include <stdint.h>

typedef struct ep_pacing {
    int tick_hz;
    double rate;   ///< World seconds in a wall second. 0 is a pause.
    double anchor; ///< The wall time at which the world was at `anchor_tick`.
    int64_t anchor_tick;
} ep_pacing;

int64_t ep_pacing_target(const ep_pacing *pacing, double now);

/// The wall time at which `tick` falls due. Infinite in a pause, or for never.
double ep_pacing_time_of(const ep_pacing *pacing, int64_t tick);

/// Goes on from `tick` at a new rate. Whatever the world was behind is forgiven, but not the part of a tick.
void ep_pacing_change(ep_pacing *pacing, double now, int64_t tick, double rate);
