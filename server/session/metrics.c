#include "server/session/metrics.h"

#include "server/session/context.h"

#include <math.h>

/// Seconds. Two of them are half of a tick at 64 Hz, and the whole.
const double ep_bucket_bounds[EP_BUCKETS] = {0.0001,   0.001, 0.002, 0.004, 0.0078125, 0.012,
                                             0.015625, 0.05,  0.25,  1,     INFINITY};

void ep_observe(ep_histogram *histogram, double seconds)
{
    size_t bucket = 0;
    while (seconds > ep_bucket_bounds[bucket]) {
        bucket++;
    }
    histogram->counts[bucket]++;
    histogram->sum += seconds;
}

double ep_phase_start(const ep_context *context)
{
    return context->settings.stopwatch != NULL ? context->settings.stopwatch() : 0;
}

void ep_phase_end(ep_context *context, ep_phase phase, double start)
{
    ep_observe(&context->metrics.phases[phase], ep_phase_start(context) - start);
}

void ep_sample_clock(ep_context *context)
{
    ep_metrics *metrics = &context->metrics;
    int64_t tick = ep_world_tick(context->world);
    if (tick != metrics->last_tick) {
        double worked = context->settings.work_clock != NULL ? context->settings.work_clock() : 0;
        ep_observe(&metrics->ticks, worked - metrics->worked);
        metrics->worked = worked;
        metrics->last_tick = tick;
    }
    if (context->now >= metrics->sampled_at + 1) {
        metrics->warp_achieved =
            (double)(tick - metrics->sampled_tick) / context->pacing.tick_hz / (context->now - metrics->sampled_at);
        metrics->sampled_at = context->now;
        metrics->sampled_tick = tick;
    }
}

double ep_clock_lag(const ep_context *context)
{
    return fmax(context->now - ep_pacing_time_of(&context->pacing, ep_world_tick(context->world) + 1), 0);
}

double ep_warp_achieved(const ep_context *context)
{
    return context->pacing.rate > 0 ? context->metrics.warp_achieved : 0;
}
