#include "sim/state/schedule.h"

static bool comes_first(ep_appointment a, ep_appointment b)
{
    return a.tick < b.tick || (a.tick == b.tick && a.entity->id < b.entity->id);
}

static void put(ep_schedule *schedule, size_t index, ep_appointment appointment)
{
    schedule->items[index] = appointment;
    appointment.entity->slot = index + 1;
}

/// Moves the gap at `index` up or down to where `appointment` belongs.
static void settle(ep_schedule *schedule, size_t index, ep_appointment appointment)
{
    while (index > 0 && comes_first(appointment, schedule->items[(index - 1) / 2])) {
        put(schedule, index, schedule->items[(index - 1) / 2]);
        index = (index - 1) / 2;
    }
    for (size_t child = 2 * index + 1; child < schedule->count; child = 2 * index + 1) {
        child += child + 1 < schedule->count && comes_first(schedule->items[child + 1], schedule->items[child]);
        if (!comes_first(schedule->items[child], appointment)) {
            break;
        }
        put(schedule, index, schedule->items[child]);
        index = child;
    }
    put(schedule, index, appointment);
}

void ep_schedule_set(ep_schedule *schedule, ep_entity *entity, int64_t tick)
{
    size_t slot = entity->slot;
    if (tick != EP_NEVER) {
        if (slot == 0) {
            EP_PUSH(schedule, (ep_appointment){tick, entity});
        }
        settle(schedule, (slot > 0 ? slot : schedule->count) - 1, (ep_appointment){tick, entity});
    } else if (slot > 0) {
        entity->slot = 0;
        if (slot <= --schedule->count) {
            settle(schedule, slot - 1, schedule->items[schedule->count]);
        }
    }
}

int64_t ep_schedule_next_tick(const ep_schedule *schedule)
{
    return schedule->count > 0 ? schedule->items[0].tick : EP_NEVER;
}

ep_entity *ep_schedule_take(ep_schedule *schedule, int64_t tick)
{
    if (ep_schedule_next_tick(schedule) > tick) {
        return NULL;
    }
    ep_entity *entity = schedule->items[0].entity;
    ep_schedule_set(schedule, entity, EP_NEVER);
    return entity;
}
