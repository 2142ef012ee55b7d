// What the server measures of itself. None of it decides anything.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    EP_BUCKETS = 11
};

typedef struct ep_histogram {
    uint64_t counts[EP_BUCKETS]; ///< By the first bound that is not below the value.
    double sum;
} ep_histogram;

typedef enum ep_phase {
    EP_PHASE_SIMULATE,
    EP_PHASE_REPLICATE,
    EP_PHASE_REQUESTS,
    EP_PHASE_SAVE,
    EP_PHASE_COUNT,
} ep_phase;

typedef struct ep_metrics {
    double started_at;
    ep_histogram phases[EP_PHASE_COUNT];
    ep_histogram ticks; ///< All the work from one advance of the clock to the next.
    double worked;      ///< The work clock's reading at the last.
    int64_t last_tick;
    ep_histogram commits;
    uint64_t stream_in, stream_out, datagrams_in, datagrams_out; ///< Bytes.
    uint64_t packets_sent, packets_lost;
    uint64_t dropped;    ///< Connections, to keep within the bounds.
    double turn_seconds; ///< That requests and JSON snapshots were charged.
    size_t save_bytes;
    double warp_achieved, sampled_at;
    int64_t sampled_tick;
} ep_metrics;

/// The upper bound of each bucket, in seconds.
extern const double ep_bucket_bounds[EP_BUCKETS];

void ep_observe(ep_histogram *histogram, double seconds);

struct ep_context;
/// The stopwatch's reading, or 0 if the core has none.
double ep_phase_start(const struct ep_context *context);
void ep_phase_end(struct ep_context *context, ep_phase phase, double start);
/// Call it after each I/O event.
void ep_sample_clock(struct ep_context *context);
/// Wall seconds by which the world is behind its clock.
double ep_clock_lag(const struct ep_context *context);
double ep_warp_achieved(const struct ep_context *context);
