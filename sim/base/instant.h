// Arithmetic on world time. Durations come from differences of integers, never from a running sum.
#pragma once

#include "epicycle/types.h"

/// The tick of something that will not happen.
#define EP_NEVER INT64_MAX
#define EP_NEVER_INSTANT ((ep_instant){.tick = EP_NEVER, .fraction = 0})

static inline ep_instant ep_at_tick(int64_t tick)
{
    return (ep_instant){.tick = tick, .fraction = 0};
}

static inline bool ep_instant_before(ep_instant a, ep_instant b)
{
    return a.tick < b.tick || (a.tick == b.tick && a.fraction < b.fraction);
}

static inline bool ep_instant_equal(ep_instant a, ep_instant b)
{
    return a.tick == b.tick && a.fraction == b.fraction;
}

static inline ep_instant ep_earlier(ep_instant a, ep_instant b)
{
    return ep_instant_before(b, a) ? b : a;
}

static inline ep_instant ep_later(ep_instant a, ep_instant b)
{
    return ep_instant_before(a, b) ? b : a;
}

/// The first tick boundary that is not before `at`.
static inline int64_t ep_instant_ceiling(ep_instant at)
{
    return at.tick + (at.fraction > 0);
}

/// The last tick of any world at this rate.
static inline int64_t ep_last_tick(int tick_hz)
{
    return (int64_t)EP_MAX_TIME * tick_hz;
}

static inline double ep_seconds_between(ep_instant from, ep_instant to, int tick_hz)
{
    int64_t ticks = to.tick - from.tick;
    double fraction = to.fraction - from.fraction;
    if (fraction == 0) {
        return (double)ticks / tick_hz;
    }
    // Whole seconds stay apart until the last sum, so that the tick rate does not show in the result.
    int64_t whole = ticks / tick_hz;
    return (double)whole + ((double)(ticks % tick_hz) + fraction) / tick_hz;
}
double ep_instant_seconds(ep_instant at, int tick_hz);

/// The instant at a world time of 0 or more. The double nearest to a tick boundary means that boundary.
ep_instant ep_instant_from_seconds(double seconds, int tick_hz);

/// The instant 0 or more `seconds` after `from`, or never if that is past the end of time.
ep_instant ep_instant_after(ep_instant from, double seconds, int tick_hz);
