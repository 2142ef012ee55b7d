#include "sim/state/schedule.h"

#include <string.h>

/// The bit of an entity's slot that says that it is among the regulars.
static const uint32_t REGULAR = (uint32_t)1 << 31;

static void put(ep_schedule *schedule, size_t index, ep_appointment appointment)
{
    schedule->heap.items[index] = appointment;
    appointment.entity->slot = (uint32_t)index + 1;
}

/// Moves the gap at `index` up or down to where `appointment` belongs.
static void settle(ep_schedule *schedule, size_t index, ep_appointment appointment)
{
    const ep_appointment *heap = schedule->heap.items;
    while (index > 0 && appointment.tick < heap[(index - 1) / 2].tick) {
        put(schedule, index, heap[(index - 1) / 2]);
        index = (index - 1) / 2;
    }
    for (size_t child = 2 * index + 1; child < schedule->heap.count; child = 2 * index + 1) {
        child += child + 1 < schedule->heap.count && heap[child + 1].tick < heap[child].tick;
        if (heap[child].tick >= appointment.tick) {
            break;
        }
        put(schedule, index, heap[child]);
        index = child;
    }
    put(schedule, index, appointment);
}

static void cancel(ep_schedule *schedule, ep_entity *entity)
{
    size_t slot = entity->slot;
    entity->slot = 0;
    if (slot & REGULAR) {
        ep_entities *regulars = &schedule->regulars;
        regulars->items[slot & ~REGULAR] = NULL;
        while (regulars->count > 0 && regulars->items[regulars->count - 1] == NULL) {
            regulars->count--;
        }
    } else if (slot > 0 && slot <= --schedule->heap.count) {
        settle(schedule, slot - 1, schedule->heap.items[schedule->heap.count]);
    }
}

void ep_schedule_set(ep_schedule *schedule, ep_entity *entity, int64_t tick)
{
    cancel(schedule, entity);
    if (tick != EP_NEVER) {
        EP_PUSH(&schedule->heap, (ep_appointment){tick, entity});
        settle(schedule, schedule->heap.count - 1, (ep_appointment){tick, entity});
    }
}

void ep_schedule_next(ep_schedule *schedule, ep_entity *entity, int64_t tick)
{
    if (schedule->regulars.count > 0 && schedule->regulars_tick != tick) {
        ep_schedule_set(schedule, entity, tick);
    } else if ((entity->slot & REGULAR) == 0) {
        cancel(schedule, entity);
        entity->slot = REGULAR | (uint32_t)schedule->regulars.count;
        EP_PUSH(&schedule->regulars, entity);
        schedule->regulars_tick = tick;
    }
}

int64_t ep_schedule_next_tick(const ep_schedule *schedule)
{
    int64_t tick = schedule->heap.count > 0 ? schedule->heap.items[0].tick : EP_NEVER;
    return schedule->regulars.count > 0 && schedule->regulars_tick < tick ? schedule->regulars_tick : tick;
}

static void rouse(ep_entity *entity, ep_entities *awake)
{
    entity->slot = 0;
    entity->is_awake = true;
    EP_PUSH(awake, entity);
}

/// The first `sorted` are in order already. The rest, which are usually few, are sorted and merged in from the back.
static void restore_order(ep_entities *awake, size_t sorted)
{
    size_t added = awake->count - sorted;
    EP_RESERVE(awake, awake->count + added);
    ep_entities newcomers = {awake->items + awake->count, added, added};
    memcpy(newcomers.items, awake->items + sorted, added * sizeof *awake->items);
    ep_sort_by_id(&newcomers);
    while (added > 0) {
        size_t place = sorted + added - 1;
        bool is_newcomer = sorted == 0 || newcomers.items[added - 1]->id > awake->items[sorted - 1]->id;
        awake->items[place] = is_newcomer ? newcomers.items[--added] : awake->items[--sorted];
    }
}

void ep_schedule_take(ep_schedule *schedule, int64_t tick, ep_entities *awake)
{
    size_t sorted = awake->count;
    if (schedule->regulars_tick <= tick) {
        EP_EACH (regular, &schedule->regulars) {
            if (*regular != NULL) {
                sorted += sorted == awake->count && (sorted == 0 || awake->items[sorted - 1]->id < (*regular)->id);
                rouse(*regular, awake);
            }
        }
        schedule->regulars.count = 0;
    }
    while (schedule->heap.count > 0 && schedule->heap.items[0].tick <= tick) {
        ep_entity *due = schedule->heap.items[0].entity;
        cancel(schedule, due);
        rouse(due, awake);
    }
    if (sorted < awake->count) {
        restore_order(awake, sorted);
    }
}

void ep_schedule_free(ep_schedule *schedule)
{
    free(schedule->heap.items);
    free(schedule->regulars.items);
}
