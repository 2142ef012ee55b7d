#include "sim/base/instant.h"

#include <math.h>

double ep_instant_seconds(ep_instant at, int tick_hz)
{
    return ep_seconds_between(ep_at_tick(0), at, tick_hz);
}

ep_instant ep_instant_after(ep_instant from, double seconds, int tick_hz)
{
    if (!(seconds <= EP_MAX_TIME)) {
        return EP_NEVER_INSTANT;
    }
    double whole = floor(seconds);
    double ticks = from.fraction + (seconds - whole) * tick_hz;
    ep_instant after = {.tick = from.tick + (int64_t)whole * tick_hz + (int64_t)ticks,
                        .fraction = ticks - floor(ticks)};
    return ep_instant_ceiling(after) <= ep_last_tick(tick_hz) ? after : EP_NEVER_INSTANT;
}

ep_instant ep_instant_from_seconds(double seconds, int tick_hz)
{
    ep_instant exact = ep_instant_after(ep_at_tick(0), seconds, tick_hz);
    ep_instant boundary = ep_at_tick(exact.tick + (exact.fraction > 0.5));
    return ep_instant_seconds(boundary, tick_hz) == seconds ? boundary : exact;
}
