// Each entity's next look: the earliest tick at which anything could happen to it. Derived, and never saved.
#pragma once

#include "sim/state/entity.h"

typedef struct ep_appointment {
    int64_t tick;
    ep_entity *entity;
} ep_appointment;

/// A binary heap by tick and then by id. Empty when zeroed.
typedef EP_ARRAY(ep_appointment) ep_schedule;

/// Replaces the entity's appointment. EP_NEVER leaves it with none.
void ep_schedule_set(ep_schedule *schedule, ep_entity *entity, int64_t tick);

/// EP_NEVER if the schedule is empty.
int64_t ep_schedule_next_tick(const ep_schedule *schedule);

/// Takes out the first entity that is due by `tick`, or returns NULL.
ep_entity *ep_schedule_take(ep_schedule *schedule, int64_t tick);
