// Firing timers.
#pragma once

#include "sim/lookup/lookup.h"

/// The tick at which the first timer is due, or never.
static inline int64_t ep_next_timer_tick(const ep_world *world)
{
    const ep_game_record *first = ep_first_timer(&world->records);
    return first != NULL ? first->due : EP_NEVER;
}

/// Fires the timers that are due at the present tick. Returns the work that it did, in looks.
size_t ep_fire_timers(ep_world *world);
