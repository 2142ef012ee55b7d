// The one source of every version in batch.h. A file includes it once it has chosen its lanes.
#pragma once

#include "sim/orbit/batch.h"
#include "sim/orbit/kepler.h"

/// Each stage runs over this many vectors before the next starts, so that the processor can overlap their work.
enum {
    EP_BATCH_VECTORS = 8,
    EP_BATCH_SIZE = EP_BATCH_VECTORS * EP_LANES
};

/// Conics of one kind that wait to be solved together.
typedef struct ep_queue {
    const ep_conic *conics[EP_BATCH_SIZE];
    double seconds[EP_BATCH_SIZE];
    ep_point *points[EP_BATCH_SIZE];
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
    return (ep_kepler_conic){{EP_OF_EACH(conics, gm)},        {EP_OF_EACH(conics, beta)},
                             {EP_OF_EACH(conics, periapsis)}, {EP_OF_EACH(conics, focal)},
                             {EP_OF_EACH(conics, momentum)},  {EP_OF_EACH(conics, period)},
                             {EP_OF_EACH(conics, phase)}};
}

EP_LANE_INLINE void ep_deliver(const ep_queue *queue, const ep_kepler_plane *planes, const ep_kepler *solutions)
{
    for (size_t i = 0; i < queue->count; i++) {
        const ep_conic *conic = queue->conics[i];
        const ep_kepler_plane *plane = &planes[i / EP_LANES];
        size_t lane = i % EP_LANES;
        if (solutions[i / EP_LANES].doubt[lane] < 1) {
            *queue->points[i] =
                ep_conic_point(conic, plane->x[lane], plane->y[lane], plane->x_speed[lane], plane->y_speed[lane]);
        } else {
            *queue->points[i] = ep_conic_at(conic, queue->seconds[i]);
        }
    }
}

EP_LANE_INLINE void ep_solve_queue(ep_queue *queue, bool is_bound)
{
    ep_kepler_conic conics[EP_BATCH_VECTORS];
    ep_kepler at[EP_BATCH_VECTORS];
    ep_kepler_plane planes[EP_BATCH_VECTORS];
    size_t vectors = (queue->count + EP_LANES - 1) / EP_LANES;
    for (size_t i = queue->count; i < vectors * EP_LANES; i++) {
        queue->conics[i] = queue->conics[0];
        queue->seconds[i] = 0;
    }
    for (size_t i = 0; i < vectors; i++) {
        ep_lanes seconds;
        memcpy(&seconds, &queue->seconds[i * EP_LANES], sizeof seconds);
        conics[i] = ep_gather(&queue->conics[i * EP_LANES]);
        if (is_bound) {
            ep_kepler_set_phase(&at[i], &conics[i], seconds);
        } else {
            at[i] = ep_kepler_guess_hyperbola(&conics[i], seconds);
        }
    }
    for (size_t i = 0; is_bound && i < vectors; i++) {
        at[i].s = ep_kepler_guess_ellipse(&conics[i], at[i].time);
    }
    for (size_t i = 0; is_bound && i < vectors; i++) {
        ep_kepler_set_functions(&at[i], conics[i].beta);
    }
    for (size_t i = 0; i < vectors; i++) {
        ep_kepler solved =
            is_bound ? ep_kepler_finish_ellipse(&conics[i], at[i]) : ep_kepler_finish_hyperbola(&conics[i], at[i]);
        planes[i] = ep_kepler_in_plane(&conics[i], solved, 1 / (conics[i].periapsis + conics[i].focal * solved.g2));
        at[i].doubt = solved.doubt;
    }
    ep_deliver(queue, planes, at);
    queue->count = 0;
}

EP_LANE_INLINE void ep_solve_batch(const ep_conic *const *conics, const double *seconds, ep_point *points, size_t count)
{
    ep_queue queues[2];
    queues[0].count = queues[1].count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + EP_BATCH_SIZE < count) {
            __builtin_prefetch(conics[i + EP_BATCH_SIZE]);
            __builtin_prefetch(&conics[i + EP_BATCH_SIZE]->minor);
            __builtin_prefetch(&points[i + EP_BATCH_SIZE], 1);
        }
        ep_queue *queue = &queues[conics[i]->beta > 0];
        queue->conics[queue->count] = conics[i];
        queue->seconds[queue->count] = seconds[i];
        queue->points[queue->count++] = &points[i];
        if (queues[false].count == EP_BATCH_SIZE || i + 1 == count) {
            ep_solve_queue(&queues[false], false);
        }
        if (queues[true].count == EP_BATCH_SIZE || i + 1 == count) {
            ep_solve_queue(&queues[true], true);
        }
    }
}
