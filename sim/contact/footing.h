// Finding what legs stand on, by sweeping the lower end of their capsule down.
#pragma once

#include "sim/contact/pieces.h"

/// A search, which starts with no footing.
typedef struct ep_foot_probe {
    const ep_rigid_body *walker;
    ep_vec3 position; ///< Of the walker's centre.
    double depth;     ///< How far below the soles to look.
    double highest;   ///< How far above the soles an edge may be, and be stepped on.
    double seconds;
    bool is_after_step; ///< What moves is then where the step leaves it.
    ep_footing best;    ///< The highest so far that can be stood on.
    double steep_gap;   ///< The gap to the highest that cannot.
} ep_foot_probe;

/// It is filled in where it lies. Clearing all of it, or copying it, would take as long as most searches do.
EP_INLINE void ep_start_probe(ep_foot_probe *probe, const ep_rigid_body *walker, ep_vec3 position, double depth,
                              double seconds)
{
    static const ep_footing NONE = {.gap = INFINITY};
    probe->walker = walker;
    probe->position = position;
    probe->depth = depth;
    probe->highest = walker->legs.step;
    probe->seconds = seconds;
    probe->is_after_step = false;
    probe->best = NONE;
    probe->steep_gap = INFINITY;
}

void ep_probe_piece(ep_foot_probe *probe, const ep_piece *piece);
void ep_probe_heightfield(ep_foot_probe *probe, double height, ep_vec3 normal);

/// Takes on the motion of the body that the footing is on.
void ep_ride(ep_footing *footing, const ep_rigid_body *ground, ep_vec3 position, ep_vec3 up, double seconds);
