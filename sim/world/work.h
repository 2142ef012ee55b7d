// How much a world has been made to do, so that a server can charge it to whoever asked. It decides nothing here.
#pragma once

#include "epicycle/world.h"
#include "sim/state/state.h"

/// Running totals, which a patch may start again.
typedef struct ep_world_work {
    uint64_t visits;  ///< Of entities, rigid bodies and the galaxy's cells.
    uint64_t samples; ///< Of terrain, and of stars.
    uint64_t looks, kepler_solves;
    uint64_t guidance_steps; ///< Of autopilots. Unlike the rest, they follow from the saved state alone.
} ep_world_work;

ep_world_work ep_world_work_done(const ep_world *world);

/// The world keeps it until it is given another, or a zeroed one.
void ep_world_use_meter(ep_world *world, ep_replanning_meter meter);
