// What turns instants into places on a conic, counting each time that it has to.
#pragma once

#include "sim/base/instant.h"
#include "sim/orbit/conic.h"

typedef struct ep_clock {
    int tick_hz;
    uint64_t kepler_solves;
} ep_clock;

static inline ep_point ep_clock_solve(ep_clock *clock, const ep_conic *conic, ep_instant epoch, ep_instant at)
{
    clock->kepler_solves++;
    return ep_conic_at(conic, ep_seconds_between(epoch, at, clock->tick_hz));
}
