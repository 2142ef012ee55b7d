#include "server/session/pacing.h"

#include "sim/base/instant.h"

#include <math.h>

static double ticks_since_anchor(const ep_pacing *pacing, double now)
{
    return fmax((now - pacing->anchor) * pacing->rate * pacing->tick_hz, 0);
}

int64_t ep_pacing_target(const ep_pacing *pacing, double now)
{
    double left = (double)(ep_last_tick(pacing->tick_hz) - pacing->anchor_tick);
    return pacing->anchor_tick + (int64_t)fmin(ticks_since_anchor(pacing, now), left);
}

double ep_pacing_time_of(const ep_pacing *pacing, int64_t tick)
{
    if (pacing->rate == 0 || tick > ep_last_tick(pacing->tick_hz)) {
        return INFINITY;
    }
    return pacing->anchor + (double)(tick - pacing->anchor_tick) / (pacing->rate * pacing->tick_hz);
}

void ep_pacing_change(ep_pacing *pacing, double now, int64_t tick, double rate)
{
    double part = fmod(ticks_since_anchor(pacing, now), 1);
    pacing->anchor = rate > 0 ? now - part / (rate * pacing->tick_hz) : now;
    pacing->anchor_tick = tick;
    pacing->rate = rate;
}
