// Coasts of one frame that wait to be located together, which is several times faster than one by one.
#pragma once

#include "sim/state/entity.h"

#define EP_KEPLER_BATCH 64

typedef struct ep_kepler_batch {
    ep_clock *clock;
    int64_t now;
    size_t count;
    ep_entity *entities[EP_KEPLER_BATCH];
    ep_point points[EP_KEPLER_BATCH];
} ep_kepler_batch;

/// Gives each the point that `ep_course_at` would, empties the batch, and returns how many it had.
size_t ep_locate(ep_kepler_batch *some);
