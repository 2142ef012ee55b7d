// The one source of every version in batch.h. A file includes it once it has chosen its lanes.
#pragma once

#include "sim/orbit/batch.h"
#include "sim/orbit/kepler.h"

/// Each stage runs over this many vectors before the next starts, so that the processor can overlap their work.
enum {
    EP_BATCH_VECTORS = 8,
    EP_BATCH_SIZE = EP_BATCH_VECTORS * EP_LANES
};

typedef struct ep_batch {
    const ep_conic *const *conics;
    const double *seconds;
    ep_point *points;
    size_t count;
} ep_batch;

/// Vectors that wait to be solved together as one kind, each by the index of its first conic. One that has both
/// ellipses and escapes is in both queues, and each keeps only its own lanes.
typedef struct ep_queue {
    size_t firsts[EP_BATCH_VECTORS];
    size_t count;
} ep_queue;

// A member of 2, 4 or 8 conics.
#define EP_OF_2(conics, member) (conics)[0]->member, (conics)[1]->member
#define EP_OF_4(conics, member) EP_OF_2(conics, member), EP_OF_2((conics) + 2, member)
#define EP_OF_8(conics, member) EP_OF_4(conics, member), EP_OF_4((conics) + 4, member)
#if EP_LANES == 2
#define EP_OF_EACH EP_OF_2
#elif EP_LANES == 4
#define EP_OF_EACH EP_OF_4
#else
#define EP_OF_EACH EP_OF_8
#endif

EP_LANE_INLINE ep_kepler_conic ep_gather(const ep_conic *const *conics)
{
    return (ep_kepler_conic){.gm = {EP_OF_EACH(conics, gm)},
                             .beta = {EP_OF_EACH(conics, beta)},
                             .periapsis = {EP_OF_EACH(conics, periapsis)},
                             .focal = {EP_OF_EACH(conics, focal)},
                             .momentum = {EP_OF_EACH(conics, momentum)},
                             .period = {EP_OF_EACH(conics, period)},
                             .phase = {EP_OF_EACH(conics, phase)}};
}

EP_LANE_INLINE void ep_deliver(ep_batch batch, size_t first, const ep_kepler_plane *plane, const ep_kepler *solution,
                               bool is_bound)
{
#pragma GCC unroll 8
    for (size_t lane = 0; lane < EP_LANES; lane++) {
        size_t i = first + lane;
        if ((batch.conics[i]->beta > 0) != is_bound) {
            continue;
        }
        if (solution->doubt[lane] < 1) {
            batch.points[i] = ep_conic_point(batch.conics[i], plane->x[lane], plane->y[lane], plane->x_speed[lane],
                                             plane->y_speed[lane]);
        } else {
            batch.points[i] = ep_conic_at(batch.conics[i], batch.seconds[i]);
        }
    }
}

/// Starts to bring a later vector into the processor's cache. Amid the arithmetic, that takes no time.
EP_LANE_INLINE void ep_fetch_ahead(ep_batch batch, size_t first)
{
    size_t later = first + EP_BATCH_SIZE;
    if (later + EP_LANES <= batch.count) {
#pragma GCC unroll 8
        for (size_t lane = 0; lane < EP_LANES; lane++) {
            __builtin_prefetch(batch.conics[later + lane]);
            __builtin_prefetch(&batch.conics[later + lane]->minor);
        }
    }
}

/// The same for its results. A processor waits on only so many fetches at once, so these go in a later stage.
EP_LANE_INLINE void ep_fetch_points_ahead(ep_batch batch, size_t first)
{
    size_t later = first + EP_BATCH_SIZE;
    if (later + EP_LANES <= batch.count) {
#pragma GCC unroll 8
        for (size_t lane = 0; lane < EP_LANES; lane++) {
            __builtin_prefetch(&batch.points[later + lane], 1);
        }
    }
}

EP_LANE_INLINE void ep_solve_queue(ep_batch batch, ep_queue *queue, bool is_bound)
{
    ep_kepler_conic conics[EP_BATCH_VECTORS];
    ep_kepler at[EP_BATCH_VECTORS];
    ep_kepler_plane planes[EP_BATCH_VECTORS];
    for (size_t i = 0; i < queue->count; i++) {
        ep_lanes seconds;
        memcpy(&seconds, &batch.seconds[queue->firsts[i]], sizeof seconds);
        conics[i] = ep_gather(&batch.conics[queue->firsts[i]]);
        if (is_bound) {
            ep_kepler_set_phase(&at[i], &conics[i], seconds);
        } else {
            ep_fetch_ahead(batch, queue->firsts[i]);
            at[i] = ep_kepler_guess_hyperbola(&conics[i], seconds);
        }
    }
    for (size_t i = 0; is_bound && i < queue->count; i++) {
        ep_fetch_ahead(batch, queue->firsts[i]);
        at[i].s = ep_kepler_guess_ellipse(&conics[i], at[i].time);
    }
    for (size_t i = 0; is_bound && i < queue->count; i++) {
        ep_kepler_set_functions(&at[i], conics[i].beta);
    }
    for (size_t i = 0; i < queue->count; i++) {
        ep_kepler solved =
            is_bound ? ep_kepler_finish_ellipse(&conics[i], at[i]) : ep_kepler_finish_hyperbola(&conics[i], at[i]);
        planes[i] = ep_kepler_in_plane(&conics[i], solved, 1 / (conics[i].periapsis + conics[i].focal * solved.g2));
        at[i].doubt = solved.doubt;
    }
    for (size_t i = 0; i < queue->count; i++) {
        ep_fetch_points_ahead(batch, queue->firsts[i]);
        ep_deliver(batch, queue->firsts[i], &planes[i], &at[i], is_bound);
    }
    queue->count = 0;
}

EP_LANE_INLINE size_t ep_count_bound(const ep_conic *const *conics)
{
    size_t count = 0;
#pragma GCC unroll 8
    for (size_t lane = 0; lane < EP_LANES; lane++) {
        count += conics[lane]->beta > 0;
    }
    return count;
}

EP_LANE_INLINE void ep_solve_batch(const ep_conic *const *conics, const double *seconds, ep_point *points, size_t count)
{
    if (count < EP_LANES) {
        for (size_t i = 0; i < count; i++) {
            points[i] = ep_conic_at(conics[i], seconds[i]);
        }
        return;
    }
    ep_batch batch = {.conics = conics, .seconds = seconds, .points = points, .count = count};
    ep_queue ellipses = {0};
    ep_queue escapes = {0};
    for (size_t next = 0; next < count; next += EP_LANES) {
        // The last vector reaches back into the one before, so that it is full.
        bool is_last = next + EP_LANES >= count;
        size_t first = is_last ? count - EP_LANES : next;
        size_t bound = ep_count_bound(&conics[first]);
        ellipses.firsts[ellipses.count] = escapes.firsts[escapes.count] = first;
        ellipses.count += bound > 0;
        escapes.count += bound < EP_LANES;
        if (escapes.count == EP_BATCH_VECTORS || is_last) {
            ep_solve_queue(batch, &escapes, false);
        }
        if (ellipses.count == EP_BATCH_VECTORS || is_last) {
            ep_solve_queue(batch, &ellipses, true);
        }
    }
}
