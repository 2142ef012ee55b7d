// Coasts of one frame that wait to be located together, which is several times faster than one by one.
#pragma once

#include "sim/state/entity.h"

#define EP_HANDFUL 64

typedef struct ep_handful {
    ep_clock *clock;
    int64_t now;
    size_t count;
    ep_entity *entities[EP_HANDFUL];
    ep_point points[EP_HANDFUL];
} ep_handful;

/// Gives each the point that `ep_course_at` would, empties the handful, and returns how many it had.
size_t ep_locate(ep_handful *some);
