#include "sim/state/schedule.h"

#include <string.h>

/// The bit of an entity's slot that says that it is among the stepped entities.
static const uint32_t EVERY_TICK = (uint32_t)1 << 31;

static void put(ep_schedule *schedule, size_t index, ep_wakeup wakeup)
{
    schedule->heap.items[index] = wakeup;
    wakeup.entity->slot = (uint32_t)index + 1;
}

/// Moves the gap at `index` up or down to where `wakeup` belongs.
static void settle(ep_schedule *schedule, size_t index, ep_wakeup wakeup)
{
    const ep_wakeup *heap = schedule->heap.items;
    while (index > 0 && wakeup.tick < heap[(index - 1) / 2].tick) {
        put(schedule, index, heap[(index - 1) / 2]);
        index = (index - 1) / 2;
    }
    for (size_t child = 2 * index + 1; child < schedule->heap.count; child = 2 * index + 1) {
        child += child + 1 < schedule->heap.count && heap[child + 1].tick < heap[child].tick;
        if (heap[child].tick >= wakeup.tick) {
            break;
        }
        put(schedule, index, heap[child]);
        index = child;
    }
    put(schedule, index, wakeup);
}

static void cancel(ep_schedule *schedule, ep_entity *entity)
{
    size_t slot = entity->slot;
    entity->slot = 0;
    if (slot & EVERY_TICK) {
        ep_entities *every_tick = &schedule->every_tick;
        every_tick->items[slot & ~EVERY_TICK] = NULL;
        while (every_tick->count > 0 && every_tick->items[every_tick->count - 1] == NULL) {
            every_tick->count--;
        }
    } else if (slot > 0 && slot <= --schedule->heap.count) {
        settle(schedule, slot - 1, schedule->heap.items[schedule->heap.count]);
    }
}

void ep_schedule_set(ep_schedule *schedule, ep_entity *entity, int64_t tick)
{
    cancel(schedule, entity);
    if (tick != EP_NEVER) {
        EP_PUSH(&schedule->heap, (ep_wakeup){.tick = tick, .entity = entity});
        settle(schedule, schedule->heap.count - 1, (ep_wakeup){.tick = tick, .entity = entity});
    }
}

void ep_schedule_next(ep_schedule *schedule, ep_entity *entity, int64_t tick)
{
    if (schedule->every_tick.count > 0 && schedule->every_tick_due != tick) {
        ep_schedule_set(schedule, entity, tick);
    } else if ((entity->slot & EVERY_TICK) == 0) {
        cancel(schedule, entity);
        entity->slot = EVERY_TICK | (uint32_t)schedule->every_tick.count;
        EP_PUSH(&schedule->every_tick, entity);
        schedule->every_tick_due = tick;
    }
}

int64_t ep_schedule_next_tick(const ep_schedule *schedule)
{
    int64_t tick = schedule->heap.count > 0 ? schedule->heap.items[0].tick : EP_NEVER;
    return schedule->every_tick.count > 0 && schedule->every_tick_due < tick ? schedule->every_tick_due : tick;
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
    ep_entities newcomers = {.items = awake->items + awake->count, .count = added, .capacity = added};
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
    if (schedule->every_tick_due <= tick) {
        EP_EACH (stepped, &schedule->every_tick) {
            ep_prefetch_flags_after(&schedule->every_tick, stepped);
            if (*stepped != NULL) {
                sorted += sorted == awake->count && (sorted == 0 || awake->items[sorted - 1]->id < (*stepped)->id);
                rouse(*stepped, awake);
            }
        }
        schedule->every_tick.count = 0;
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
    free(schedule->every_tick.items);
}
