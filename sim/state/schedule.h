// Each entity's next look: the earliest tick at which anything could happen to it. Derived, and never saved.
#pragma once

#include "sim/state/entity.h"

typedef struct ep_wakeup {
    int64_t tick;
    ep_entity *entity;
} ep_wakeup;

/// Empty when zeroed.
typedef struct ep_schedule {
    EP_ARRAY(ep_wakeup) heap; ///< By tick.
    /// Those that are looked at tick after tick skip the heap, and keep their order. A gap is NULL.
    ep_entities every_tick;
    int64_t every_tick_due;
} ep_schedule;

/// Replaces the entity's wake-up. EP_NEVER leaves it with none.
void ep_schedule_set(ep_schedule *schedule, ep_entity *entity, int64_t tick);
/// The same for the very next tick, which is cheaper.
void ep_schedule_next(ep_schedule *schedule, ep_entity *entity, int64_t tick);

/// EP_NEVER if the schedule is empty.
int64_t ep_schedule_next_tick(const ep_schedule *schedule);

/// Moves all that are due by `tick` into `awake`, which stays in order of id, and marks them so.
void ep_schedule_take(ep_schedule *schedule, int64_t tick, ep_entities *awake);

void ep_schedule_free(ep_schedule *schedule);
